// Package accuracy scores the summary against the simulator's ground truth: single frames of seeded
// scenes with [Score], every frame of scripted drives with [Replay], and a robot that follows the
// advice with [Drive].
package accuracy

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

// Scene is a room before a robot at the zero pose, and the right answer for it.
type Scene struct {
	Setup
	Kind  string
	Truth Truth

	// subject is the range of Room.Things that the scene is about, empty for a fault of the camera.
	subject struct{ from, to int }
}

// Truth is how far the way is free, and what ends it.
type Truth struct {
	// Least and Most are both the distance to the thing in the way. Where the view ends first, they
	// are where it ends across the robot's width, which differs from side to side under roll.
	// Nothing tells where inside the minimum range a thing is, so there Least is zero.
	Least float64         `json:"least"`
	Most  float64         `json:"most"`
	Until summarize.Limit `json:"until"`

	thing int // its index in the room, or -1
}

// NewScene returns scene number index of a seed. The kinds take turns.
//
// Only questions that have one answer are drawn. A scene is drawn again if the point that ends the
// way lies outside the image, or if the distance hangs on 4 cm of the robot's width.
func NewScene(seed uint64, index int) *Scene {
	d := dice{rand.New(rand.NewPCG(seed, uint64(index)))}
	all := kinds()
	kind := all[index%len(all)]
	for {
		s := &Scene{Kind: kind.name, Setup: Setup{Camera: d.camera(), Noise: d.Uint64(), Options: summarize.DefaultOptions()}}
		s.Room.Wave = d.between(0, 0.004)
		if d.chance(0.3) {
			s.Options.Width = d.between(0.35, 0.9)
		}
		s.Options.Height = max(s.Options.Height, s.Camera.Mount.Height+0.1)
		if d.chance(0.5) {
			s.tellMount(d)
		}
		kind.build(s, d)
		s.furnish(d)
		if s.settle(kind.blocks) {
			return s
		}
	}
}

// add puts the scene's subject into the room.
func (s *Scene) add(things ...sim.Thing) {
	s.subject.from = len(s.Room.Things)
	s.Room.Things = append(s.Room.Things, things...)
	s.subject.to = len(s.Room.Things)
}

// furnish adds walls, a ceiling and things that stand beside the robot's lane.
func (s *Scene) furnish(d dice) {
	var things []sim.Thing
	if d.chance(0.75) {
		const ceiling = 2.6
		end, left, right := d.between(3.5, 9), d.between(0.7, 4), -d.between(0.7, 4)
		room := append(sim.Walls(-2, right, end, left), sim.Box(-2, 0, 12, 9, ceiling+0.1).Above(ceiling))
		askew := depth.Pose{Theta: d.around(0.12)}
		for i, wall := range room[:4+d.IntN(2)] {
			if i < 4 {
				wall.Bottom = -1 // down to the foot of any step
			}
			things = append(things, wall.SeenFrom(askew))
		}
	}
	roomy := s.body()
	roomy.Width += 0.2
	for range d.IntN(5) {
		thing := d.furniture(d.between(0.5, 5), d.around(2.2))
		if x, _ := thing.Nearest(roomy); math.IsInf(x, 1) {
			thing.Bottom = -1
			things = append(things, thing)
		}
	}
	s.Room.Things = append(s.Room.Things, things...)
}

// settle works out the truth, and reports whether the scene has one answer and is of its kind.
func (s *Scene) settle(subjectBlocks bool) bool {
	const sideways, lengthways = 0.04, 0.1 // metres
	free, thing := s.Room.Free(depth.Pose{}, s.body())
	if subjectBlocks != (thing >= s.subject.from && thing < s.subject.to) {
		return false
	}
	for _, change := range []float64{-2 * sideways, 2 * sideways} {
		other, _ := s.Room.Free(depth.Pose{}, sim.Body{Width: s.Options.Width + change, Height: s.Options.Height})
		if math.Abs(min(other, s.Options.Range+1)-min(free, s.Options.Range+1)) > lengthways/2 {
			return false
		}
	}
	least, most := s.viewEnd()
	if end := min(most, s.Options.Range); free > end+4*lengthways {
		s.Truth = Truth{Least: min(least, end), Most: end, Until: summarize.UntilRange, thing: -1}
		if least < s.Options.Range {
			s.Truth.Until = summarize.UntilUnknown
		}
		return !subjectBlocks
	}
	if free > min(least, s.Options.Range*0.95)-lengthways {
		return false
	}
	s.Truth = Truth{Least: free, Most: free, Until: summarize.UntilObstacle, thing: thing}
	blocker := s.Room.Things[thing]
	switch {
	case free < s.Camera.MinRange:
		s.Truth.Least, s.Truth.Until = 0, summarize.UntilUnknown
		return s.Kind == tooNear // the others come so near only beside the image
	case blocker.Dark:
		s.Truth.Until = summarize.UntilUnknown
	case blocker.Shape == sim.Pit:
		s.Truth.Until = summarize.UntilDrop
	}
	return s.seesStartOf(blocker)
}

// seesStartOf reports whether the image holds the place where a thing begins: for a step or a dark
// thing the end of the floor, and for any other a part of its nearest edge that would stop the robot.
func (s *Scene) seesStartOf(thing sim.Thing) bool {
	const floorBefore, lowest, headroom = 0.1, 0.07, 0.1 // metres
	margin := float64(s.Camera.Intrinsics.Height) / 60   // pixels
	x, y := thing.Nearest(s.body())
	if thing.Dark || thing.Shape == sim.Pit {
		return s.Camera.Sees(x, y, 0, margin) && s.Camera.Sees(x-floorBefore, 0, 0, margin)
	}
	for z := max(thing.Bottom, lowest); z <= min(thing.Top, s.Options.Height-headroom); z += 0.02 {
		if s.Camera.Sees(x, y, z, margin) {
			return true
		}
	}
	return false
}

// viewEnd returns the nearest and farthest place, across the robot's width, where the floor leaves
// the top of the image. They are infinite for a camera that sees the horizon.
func (s *Scene) viewEnd() (least, most float64) {
	const step = 0.02 // metres
	if s.Camera.Mount.Pitch <= 0 {
		return math.Inf(1), math.Inf(1)
	}
	var ends []float64
	for _, side := range []float64{-0.5, 0, 0.5} {
		x := s.Options.Range + 1
		for x > 0 && !s.Camera.Sees(x, side*s.Options.Width, 0, 0) {
			x -= step
		}
		ends = append(ends, max(x, 0))
	}
	return slices.Min(ends), slices.Max(ends)
}
