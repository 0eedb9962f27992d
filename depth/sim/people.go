package sim

import (
	"math"

	"github.com/depthwatch/depthwatch/depth"
)

// PersonParts is how many things make up a person: head and trunk, and each side's foot, shin, thigh,
// upper arm and forearm.
const PersonParts = 12

const adult = 1.7 // metres: the height that the proportions below are of

// Person returns someone of a height who stands at pose, facing along it.
func Person(pose depth.Pose, height float64) []Thing { return person(pose, height, 0) }

// person has the left foot swing ahead of the hips by a distance, and the right as far behind.
func person(pose depth.Pose, height, swing float64) []Thing {
	scale := height / adult
	part := func(shape Shape, x, y, length, width, bottom, top float64) Thing {
		return Thing{
			Shape: shape, X: scale * x, Y: scale * y, Length: scale * length, Width: scale * width,
			Bottom: scale * bottom, Top: scale * top,
		}
	}
	parts := append(make([]Thing, 0, PersonParts),
		part(Cylinder, 0, 0, 0.18, 0.18, 1.45, adult), part(Cuboid, 0, 0, 0.22, 0.36, 0.85, 1.45))
	for _, side := range [...]float64{1, -1} {
		leg := side * swing
		parts = append(parts,
			part(Cuboid, leg+0.05, side*0.1, 0.25, 0.09, 0, 0.08),
			part(Cylinder, 0.8*leg, side*0.1, 0.11, 0.11, 0.05, 0.5),
			part(Cylinder, 0.35*leg, side*0.095, 0.16, 0.16, 0.48, 0.88),
			part(Cylinder, -0.2*leg, side*0.22, 0.09, 0.09, 1.12, 1.42),
			part(Cylinder, -0.45*leg, side*0.23, 0.075, 0.075, 0.78, 1.14))
	}
	return Place(pose, parts...)
}

// Point is a place on the map.
type Point struct{ X, Y float64 }

// Walker is a person who walks once along a path, swinging arms and legs, and stands before and after.
type Walker struct {
	Height float64
	Speed  float64 // metres a second
	Start  float64 // seconds
	Path   []Point // at least two, as the first stretch gives the heading
}

// Pose returns where the walker's hips are at a time in seconds.
func (w Walker) Pose(seconds float64) depth.Pose {
	pose, _, _ := w.progress(seconds)
	return pose
}

// At returns the walker's [PersonParts] things at a time in seconds, always in the same order.
func (w Walker) At(seconds float64) []Thing {
	const cycle, reach, easing = 1.3, 0.28, 0.3 // metres: two steps; a foot from the hips; to get into stride
	pose, walked, left := w.progress(seconds)
	swing := reach * min(walked/easing, left/easing, 1) * math.Sin(2*math.Pi*walked/(cycle*w.Height/adult))
	return person(pose, w.Height, swing)
}

func (w Walker) progress(seconds float64) (pose depth.Pose, walked, left float64) {
	due, length := w.Speed*max(seconds-w.Start, 0), 0.0
	for i, to := range w.Path[1:] {
		from := w.Path[i]
		stretch := math.Hypot(to.X-from.X, to.Y-from.Y)
		if due >= length {
			pose = Ahead(depth.Pose{X: from.X, Y: from.Y, Theta: math.Atan2(to.Y-from.Y, to.X-from.X)}, min(due-length, stretch))
		}
		length += stretch
	}
	return pose, min(due, length), max(length-due, 0)
}
