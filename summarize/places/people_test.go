package places_test

import (
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
)

func TestTheEndOfAWallIsNobody(t *testing.T) {
	r := newRobot(t, onMap, append(sim.Walls(-2, -3, 10, 3), sim.Box(-1, 1.85, 5, 2.3, 2.5), sim.Box(-1, -1.85, 5, 2.3, 2.5))...)
	r.things = append(append(r.things, sim.Person(depth.Pose{X: 7, Y: 0.5}, 1.7)...), sim.Person(depth.Pose{X: 7, Y: -0.4}, 1.2)...)
	r.options.Mount.Height, r.options.Mount.Pitch = 1.2, 25
	r.renderer = sim.NewRenderer(sim.NewCamera(848, 480, sim.Mount{Height: 1.2, Pitch: 25}), 1)
	r.start()
	for r.drive(2); r.base.X < 5; r.drive(0.2) {
		if people := r.nearby().People(); len(people) < 2 || !near(people[0].Distance, 6.6-r.base.X, 0.3) || !near(people[1].Distance, 6.6-r.base.X, 0.3) {
			t.Errorf("at %.1f m, the people are %+v", r.base.X, people)
		}
	}
}
