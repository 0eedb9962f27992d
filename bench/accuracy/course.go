package accuracy

import (
	"math/rand/v2"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize/route"
)

// Course is a room in which a robot with its front at the zero pose is sent to a goal on the x axis.
type Course struct {
	Setup
	Index   int
	Kind    string
	Walkers []sim.Walker
	// Finish is the x beyond which the robot is past everything.
	Finish float64
}

const loneBox = "lone box"

type courseKind struct {
	name  string
	build func(*Course, dice)
}

// courseKinds are odd in number, so that each meets both cameras.
func courseKinds() []courseKind {
	return []courseKind{
		{loneBox, func(c *Course, d dice) {
			c.Finish = 4.5
			c.put(d.box(d.between(2, 3), d.around(0.3)))
		}},
		{"clutter", func(c *Course, d dice) {
			c.put(d.hazard(d.between(2, 3), d.around(0.4))...)
			for range 2 + d.IntN(4) {
				c.put(d.hazard(d.between(2, 5), d.around(2.2))...)
			}
		}},
		{"chairs and ropes", func(c *Course, d dice) {
			x, y := d.between(2, 3), d.around(0.6)
			c.put(pick(d, sim.Rope(x, y-0.8, x+d.around(0.4), y+0.8), sim.Rail(x, y-0.8, x+d.around(0.4), y+0.8, d.between(0.2, 0.9), 0.02))...)
			for range 2 + d.IntN(3) {
				c.put(d.chair(d.between(2, 5), d.around(2))...)
			}
		}},
		{"doorway", func(c *Course, d dice) {
			c.Finish = 4.5
			width := d.between(0.85, 1.2)
			if d.chance(0.1) {
				width = 0.5
			}
			c.put(sim.Doorway(d.between(2.5, 3.5), d.around(1.2), width, 2, 5)...)
		}},
		{"people", func(c *Course, d dice) {
			c.put(sim.Person(depth.Pose{X: d.between(2.5, 5), Y: d.around(0.6), Theta: d.around(3)}, d.between(1.1, 1.9))...)
			for range 2 + d.IntN(3) {
				walker := d.crosser(d.between(1.5, 5), d.around(0.6))
				walker.Start = d.between(0, 6)
				c.Walkers = append(c.Walkers, walker)
			}
		}},
	}
}

// NewCourse returns room number index of a seed. The kinds of room take turns, and so do the two cameras.
func NewCourse(seed uint64, index int) *Course {
	const goal = 7 // metres
	d, kinds := dice{rand.New(rand.NewPCG(seed, ^uint64(index)))}, courseKinds()
	kind := kinds[index%len(kinds)]
	c := &Course{Setup: d.driving(cameraOf(index)), Index: index, Kind: kind.name, Finish: 6}
	c.Options.Stops = []route.Stop{{ID: "start", Placed: true}, {ID: "goal", X: goal, Placed: true}}
	c.put(sim.Walls(-2, -d.between(2.2, 4), 9, d.between(2.2, 4))...)
	kind.build(c, d)
	return c
}

// hasWay reports whether the robot could get past all that stands still, with sideMargin to spare all round.
func (c *Course) hasWay() bool {
	const side = 0.05 // metres between the places tried
	type place struct{ x, y int }
	body := c.body()
	body.Width += 2 * sideMargin
	open, tried := []place{{}}, map[place]bool{{}: true}
	for len(open) > 0 {
		at := open[len(open)-1]
		open = open[:len(open)-1]
		front := depth.Pose{X: side * float64(at.x), Y: side * float64(at.y)}
		if touched(c.Room, front, body) >= 0 {
			continue
		}
		if c.isPast(front) {
			return true
		}
		for _, next := range [...]place{{at.x - 1, at.y}, {at.x, at.y - 1}, {at.x, at.y + 1}, {at.x + 1, at.y}} {
			if !tried[next] {
				tried[next], open = true, append(open, next)
			}
		}
	}
	return false
}

func (c *Course) isPast(front depth.Pose) bool { return front.X > c.Finish+c.Options.Width }
