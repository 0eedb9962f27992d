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

// world is a room with people in it. They give way: nobody steps towards the robot from nearby.
type world struct {
	still   sim.Room
	walkers []sim.Walker
	clocks  []float64 // each walker's seconds, which stand still while they wait
}

func newWorld(still sim.Room, walkers []sim.Walker) *world {
	return &world{still, walkers, make([]float64, len(walkers))}
}

// room returns the things that stand still, followed by each walker's parts.
func (w *world) room() sim.Room {
	room := w.still
	room.Things = slices.Clip(room.Things)
	for i, walker := range w.walkers {
		room.Things = append(room.Things, walker.At(w.clocks[i])...)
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
		if next := w.clocks[i] + tick.Seconds(); gap(next) >= min(berth, gap(w.clocks[i])) {
			w.clocks[i] = next
		}
	}
}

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
