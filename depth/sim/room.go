// Package sim renders depth frames of made-up rooms, with a stereo camera's faults and exact ground truth.
//
// A [Room] holds things, among them the limbs of a [Walker]. A [Renderer] shows it through a [Camera],
// and a [Scanner] through a [Lidar]. A [Reporter] tells where the robot is, with the faults of real
// [Poses]. A [Tour] is a [depth.Source] that drives a robot through a small museum. The same seed
// gives the same readings.
//
// Lengths are in metres on a map with z up. Sensors and the truth take the pose of the middle of the
// robot's front edge, so from the zero pose x is forward and y is left. Reports give the pose of its
// base; [Body.FrontAt] and [Body.BaseAt] convert.
package sim

import (
	"fmt"
	"math"

	"github.com/depthwatch/depthwatch/depth"
)

// Room is an endless floor at z = 0 and what stands on it, hangs over it or is cut into it.
type Room struct {
	Things []Thing
	// Wave is how far the floor rises and sinks, in swells about a metre long.
	Wave float64
}

// Shape is a thing's form.
type Shape uint8

// The shapes.
const (
	Cuboid   Shape = iota
	Cylinder       // upright, with Width as its diameter
	Pit            // a cuboid cut out of the floor; list the steps of a stair from the top down
)

// Thing is an upright shape between two heights.
type Thing struct {
	Shape         Shape
	X, Y          float64 // its centre
	Yaw           float64 // degrees counter-clockwise about its centre
	Length, Width float64 // along its own x and y
	Bottom, Top   float64
	Slope         float64 // rise of a cuboid's top for each metre along its own x; Top is that of its centre
	// Ground makes a cuboid a floor to drive on. Only a step at its edge ends the way.
	Ground bool
	// Dark makes it black or glass: it hides what is behind it, and returns nothing.
	Dark bool
}

// Box returns a box on the floor whose near face is at x, centred on y.
func Box(x, y, length, width, height float64) Thing {
	return Thing{X: x + length/2, Y: y, Length: length, Width: width, Top: height}
}

// Column returns a round column or post whose near side is at x, centred on y.
func Column(x, y, diameter, height float64) Thing {
	return Thing{Shape: Cylinder, X: x + diameter/2, Y: y, Length: diameter, Width: diameter, Top: height}
}

// Wall returns a wall 2.6 m high and 10 cm thick, whose middle runs between two points.
func Wall(x0, y0, x1, y1 float64) Thing {
	return Thing{
		X: (x0 + x1) / 2, Y: (y0 + y1) / 2, Yaw: math.Atan2(y1-y0, x1-x0) / degree,
		Length: math.Hypot(x1-x0, y1-y0), Width: 0.1, Top: 2.6,
	}
}

// Walls returns the four walls around a rectangle with the given corners.
func Walls(x0, y0, x1, y1 float64) []Thing {
	return []Thing{Wall(x0, y0, x1, y0), Wall(x1, y0, x1, y1), Wall(x1, y1, x0, y1), Wall(x0, y1, x0, y0)}
}

// StepDown returns a floor that is lower by drop from x onwards, as far as any camera sees.
func StepDown(x, drop float64) Thing {
	const extent = 60
	return Thing{Shape: Pit, X: x + extent/2, Length: extent, Width: extent, Bottom: -drop}
}

// Above returns the part of t above a height: a shelf, a lintel or a hanging sign.
func (t Thing) Above(height float64) Thing {
	t.Bottom = height
	return t
}

// Raised returns t lifted by a height, as onto a landing.
func (t Thing) Raised(height float64) Thing {
	t.Bottom, t.Top = t.Bottom+height, t.Top+height
	return t
}

// Turned returns t turned counter-clockwise about its centre.
func (t Thing) Turned(degrees float64) Thing {
	t.Yaw += degrees
	return t
}

// Darkened returns t in black or glass.
func (t Thing) Darkened() Thing {
	t.Dark = true
	return t
}

// SeenFrom returns t on the axes of a robot at pose: x forward and y left.
func (t Thing) SeenFrom(pose depth.Pose) Thing {
	sin, cos := math.Sincos(pose.Theta)
	dx, dy := t.X-pose.X, t.Y-pose.Y
	t.X, t.Y, t.Yaw = dx*cos+dy*sin, dy*cos-dx*sin, t.Yaw-pose.Theta/degree
	return t
}

// Place returns things that were laid out around the origin, moved to a pose.
func Place(pose depth.Pose, things ...Thing) []Thing {
	sin, cos := math.Sincos(pose.Theta)
	placed := make([]Thing, len(things))
	for i, t := range things {
		t.X, t.Y, t.Yaw = pose.X+t.X*cos-t.Y*sin, pose.Y+t.X*sin+t.Y*cos, t.Yaw+pose.Theta/degree
		placed[i] = t.Raised(pose.Z)
	}
	return placed
}

// String describes t in a few words.
func (t Thing) String() string {
	shape := [...]string{Cuboid: "cuboid", Cylinder: "cylinder", Pit: "pit"}[t.Shape]
	if t.Ground {
		shape = fmt.Sprintf("ground sloping %.1f°", math.Atan(t.Slope)/degree)
	}
	if t.Dark {
		shape = "dark " + shape
	}
	return fmt.Sprintf("%s of %.2f by %.2f m at %.2f,%.2f, turned %.0f°, from %.2f to %.2f m high",
		shape, t.Length, t.Width, t.X, t.Y, t.Yaw, t.Bottom, t.Top)
}

const degree = math.Pi / 180
