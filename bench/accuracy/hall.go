package accuracy

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize/route"
)

// A tour of a hall lasts this many frames with nothing moved, and as many again with things put in the way.
const stillFrames = 1400

// hall is a furnished room with a route round it, and a tour of that.
type hall struct {
	Setup
	frames []hallFrame
	things []intrusion
	// wanders says that the localiser's error lasts for seconds, and is not new in each pose.
	wanders bool
}

// hallFrame is the truth at one frame.
type hallFrame struct {
	base    depth.Pose
	thing   int     // the intrusion that stands in the hall, or -1
	free    float64 // metres straight on
	endsWay bool    // that intrusion does
	driven  float64
}

// intrusion is something that is put on the route for a while.
type intrusion struct {
	parts []sim.Thing
	put   int // the frame
}

func (h *hall) roomWith(thing int) sim.Room {
	room := h.Room
	if thing >= 0 {
		room.Things = slices.Concat(room.Things, h.things[thing].parts)
	}
	return room
}

func newHall(seed uint64, index int) (*hall, dice) {
	d := dice{rand.New(rand.NewPCG(seed, 0xc0ffee+uint64(index)))}
	h := &hall{Setup: d.driving(cameraOf(index)), wanders: index/2%2 == 0}
	length, width := d.between(7, 11), d.between(5, 7)
	for i, corner := range [...]sim.Point{{}, {X: length}, {X: length, Y: width}, {Y: width}} {
		h.Options.Stops = append(h.Options.Stops, route.Stop{ID: fmt.Sprint(i + 1), X: corner.X, Y: corner.Y, Placed: true})
	}
	h.put(sim.Walls(-d.between(2.2, 3.5), -d.between(2.2, 3.5), length+d.between(2.2, 3.5), width+d.between(2.2, 3.5))...)
	h.put(sim.Wall(2, width/2, length-2, width/2))
	for leg := range h.Options.Stops {
		start, legLength := h.leg(leg)
		for x := d.between(0, 1); x < legLength; x += d.between(1, 2.2) {
			side := -d.between(1.2, 1.9) // the outer one
			if x > 1.4 && x < legLength-2.6 && d.chance(0.4) {
				side = d.between(1.2, 1.6)
			}
			h.put(sim.Place(start, pick(d, []sim.Thing{d.furniture(x, side)}, []sim.Thing{d.furniture(x, side)}, d.chair(x, side), sim.Table(x, side, 1.2, 0.7, 0.75))...)...)
		}
	}
	h.tour(d)
	return h, d
}

// leg returns the pose in which the robot leaves a stop, and the distance to the next.
func (h *hall) leg(n int) (start depth.Pose, length float64) {
	stops := h.Options.Stops
	from, to := stops[n%len(stops)], stops[(n+1)%len(stops)]
	return depth.Pose{X: from.X, Y: from.Y, Theta: math.Atan2(to.Y-from.Y, to.X-from.X)}, math.Hypot(to.X-from.X, to.Y-from.Y)
}

// intruder draws something of 30 cm or more each way, with its near side at x.
func (d dice) intruder(x float64) []sim.Thing {
	y := d.around(0.15)
	return pick(d,
		[]sim.Thing{sim.Box(x, y, 0.3, 0.3, 0.3)},
		[]sim.Thing{sim.Box(x, y, d.between(0.3, 0.7), d.between(0.3, 0.7), d.between(0.3, 1.2)).Turned(d.around(30))},
		[]sim.Thing{sim.Column(x, y, d.between(0.3, 0.5), d.between(0.3, 1.2))},
		sim.Person(depth.Pose{X: x + 0.2, Y: y, Theta: d.around(3)}, d.between(1.1, 1.9)))
}

// tour drives lap after lap. In its second half, things are put on the route, before the robot's eyes or
// round the next corner. The robot drives up to each, and waits until it is taken away.
func (h *hall) tour(d dice) {
	const halt, gain = 0.35, 1.5 // metres before a thing; degrees a second for each degree off course
	var (
		now             = hallFrame{thing: -1}
		leg, pause      int
		nextThing, wait = stillFrames, 0
		speed           = d.between(0.45, 0.8)
		body            = h.body()
	)
	for frame := range 2 * stillFrames {
		start, length := h.leg(leg)
		along := (now.base.X-start.X)*math.Cos(start.Theta) + (now.base.Y-start.Y)*math.Sin(start.Theta)
		goal := sim.Ahead(start, min(along+1.5, length+0.5))
		off := math.Remainder(math.Atan2(goal.Y-now.base.Y, goal.X-now.base.X)-now.base.Theta, 2*math.Pi) * 180 / math.Pi
		if now.thing < 0 && frame >= nextThing && math.Abs(off) < 10 {
			on, x := start, along+body.Width/2+d.between(1, 3.5)
			if x > length-1 {
				on, length = h.leg(leg + 1)
				x = d.between(1.8, length-1)
			}
			now.thing, wait = len(h.things), int(d.between(3, 15)/tick.Seconds())
			h.things = append(h.things, intrusion{sim.Place(on, d.intruder(x)...), frame})
			_, length = h.leg(leg)
		}
		free, blocker := h.roomWith(now.thing).Free(body.FrontAt(now.base), body)
		now.free, now.endsWay = free, blocker >= len(h.Room.Things)
		h.frames = append(h.frames, now)

		forward, turn := speed, max(-turnRate, min(gain*off, turnRate))
		switch {
		case pause > 0:
			pause, forward, turn = pause-1, 0, 0
		case along > length:
			leg, pause, speed = leg+1, int(d.between(0, 3)/tick.Seconds()), d.between(0.45, 0.8)
		case math.Abs(off) > 15:
			forward, turn = 0, math.Copysign(turnRate, off)
		case now.endsWay && free < halt:
			if forward, turn, wait = 0, 0, wait-1; wait == 0 {
				now.thing, nextThing = -1, frame+int(d.between(3, 12)/tick.Seconds())
			}
		}
		now.base, now.driven = roll(now.base, forward, turn), now.driven+forward*tick.Seconds()
	}
}

// localiser gives map poses that are 5 cm out along each axis, and 1°, as standard deviations.
type localiser struct {
	dice
	keeps float64 // the share of its error that the next pose has too
	error depth.Pose
}

func (l *localiser) locate(base depth.Pose) *depth.Pose {
	const metres, radians = 0.05, math.Pi / 180
	next := func(old, deviation float64) float64 {
		return l.keeps*old + math.Sqrt(1-l.keeps*l.keeps)*deviation*l.NormFloat64()
	}
	l.error = depth.Pose{X: next(l.error.X, metres), Y: next(l.error.Y, metres), Theta: next(l.error.Theta, radians)}
	return &depth.Pose{X: base.X + l.error.X, Y: base.Y + l.error.Y, Theta: base.Theta + l.error.Theta}
}
