package accuracy

import (
	"math"
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
)

// tick is the time between two frames of a drive.
const tick = 100 * time.Millisecond

func timeOf(frame int) time.Time { return time.Unix(1e9, 0).Add(time.Duration(frame) * tick) }

// world is a room with people in it. They give way: nobody steps towards the robot from nearby, or
// swings a limb into it.
type world struct {
	still   sim.Room
	walkers []sim.Walker
	clocks  []float64 // each walker's seconds, which stand still while they wait
	waiting []bool    // with the feet together
}

func newWorld(still sim.Room, walkers []sim.Walker) *world {
	return &world{still, walkers, make([]float64, len(walkers)), make([]bool, len(walkers))}
}

// room returns the things that stand still, followed by each walker's parts.
func (w *world) room() sim.Room {
	room := w.still
	room.Things = slices.Clip(room.Things)
	for i, walker := range w.walkers {
		parts := walker.At(w.clocks[i])
		if w.waiting[i] {
			parts = sim.Person(walker.Pose(w.clocks[i]), walker.Height)
		}
		room.Things = append(room.Things, parts...)
	}
	return room
}

// advance lets a tick pass, with the robot's front at pose.
func (w *world) advance(front depth.Pose, body sim.Body) {
	const berth = 0.55 // metres from the hips to the robot's outline
	centre := sim.Ahead(front, -body.Width/2)
	for i, walker := range w.walkers {
		gap := func(seconds float64) float64 {
			hips := walker.Pose(seconds)
			return math.Hypot(hips.X-centre.X, hips.Y-centre.Y) - body.Width/2
		}
		next := w.clocks[i] + tick.Seconds()
		w.waiting[i] = gap(next) < min(berth, gap(w.clocks[i])) || touched(sim.Room{Things: walker.At(next)}, front, body) >= 0
		if !w.waiting[i] {
			w.clocks[i] = next
		}
	}
}

// whole returns the index, in the room, of the thing that stands for thing i: a walker's head for each
// of their parts, and anything else for itself.
func (w *world) whole(i int) int { return i - max(i-len(w.still.Things), 0)%sim.PersonParts }

// touched returns the index of a thing that the robot touches, or -1.
func touched(room sim.Room, front depth.Pose, body sim.Body) int {
	return slices.IndexFunc(room.Things, func(t sim.Thing) bool { return t.Touches(front, body) })
}

// roll returns the pose of a base after a tick at a speed in metres, and a turn in degrees, a second.
func roll(base depth.Pose, speed, turn float64) depth.Pose {
	half := turn * tick.Seconds() * math.Pi / 360
	next := sim.Ahead(depth.Pose{X: base.X, Y: base.Y, Theta: base.Theta + half}, speed*tick.Seconds())
	next.Theta += half
	return next
}
