package places_test

import (
	"math"
	"slices"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/places"
)

// corridor is 1.6 m wide, with a doorway of 0.9 m.
func corridor(more ...sim.Thing) []sim.Thing {
	return slices.Concat(sim.Walls(-1, -0.85, 12, 0.85), sim.Doorway(4, 0, 0.9, 2, 0.5), more)
}

func TestAWayIsUnknownThenOpenThenBlocked(t *testing.T) {
	r := newRobot(t, onMap, corridor()...)
	r.wait(1)
	if way := r.way(9, 0, places.NotKnown); !near(way.Unseen, 4, 1.5) || way.BlockedBy != nil {
		t.Errorf("before it is driven: %+v", way)
	}
	r.drive(9)

	r.restart(corridor()...)
	r.wait(1)
	if way := r.way(9, 0, places.Open); !near(way.Length, 9, 0.2) || !near(way.Narrowest, 0.9, 0.15) || way.Unseen > 0 || way.Remembered < 2 || way.Passes != nil || !near(way.Age, 3600, 20) {
		t.Errorf("an hour later: %+v", way)
	}

	cart := sim.Box(6, 0, 0.5, 0.9, 0.8)
	r.things = corridor(cart)
	r.drive(4)
	r.wait(1)
	if by := r.way(9, 0, places.Blocked).BlockedBy; cart.Distance(by.Place.X, by.Place.Y) > 0.2 || !near(by.Distance, 1.7, 0.3) || by.Appeared.IsZero() || by.Age > 1 {
		t.Errorf("it is blocked by %+v", by)
	}

	r.restart(corridor(cart)...)
	r.base.Theta = 3
	r.wait(1)
	if by := r.way(9, 0, places.Blocked).BlockedBy; cart.Distance(by.Place.X, by.Place.Y) > 0.2 || by.Age < 3600 {
		t.Errorf("out of sight, it is blocked by %+v", by)
	}
}

func TestAWayLeadsRoundWhatItCan(t *testing.T) {
	box := sim.Box(2.5, 0, 0.5, 0.8, 0.5)
	r := newRobot(t, onMap, hall()...)
	r.drive(4)
	r.restart(hall(box)...)
	r.wait(2)
	way := r.way(5, 0, places.Open)
	for _, p := range way.Points[1 : len(way.Points)-1] {
		if box.Distance(p.X, p.Y) < 0.1 {
			t.Errorf("it leads through %+v", p)
		}
	}
	if by := way.Passes; way.Length < 5.05 || way.Length > 6.2 || by == nil || box.Distance(by.Place.X, by.Place.Y) > 0.2 || !near(by.Distance, 2.2, 0.4) {
		t.Errorf("got %+v", way)
	}
}

func TestNoWayLeadsOverADropOrThroughAGapTooNarrow(t *testing.T) {
	for want, things := range map[summarize.Type][]sim.Thing{
		summarize.Drop:   append(sim.Walls(-1, -1, 12, 1), sim.StepDown(3, 0.17)),
		summarize.Object: append(sim.Walls(-1, -1, 12, 1), sim.Doorway(3, 0, 0.45, 2, 1)...),
	} {
		r := newRobot(t, onMap, things...)
		r.turn(360)
		r.drive(1.2)
		r.wait(1)
		if by := r.way(5, 0, places.Blocked).BlockedBy; by.Type != want || !near(by.Place.X, 3, 0.3) {
			t.Errorf("it is blocked by %+v, want a %s", by, want)
		}
	}
}

func TestARememberedPlaceNeverLengthensALook(t *testing.T) {
	r := newRobot(t, onMap, hall()...)
	r.drive(3)
	r.restart(hall()...)
	r.base.Theta = 3.14
	r.wait(1)
	if present, remembered, _ := r.nearby().Along(180, r.Site()); present.Free > 0.1 || present.Until != summarize.UntilUnknown || remembered.Free > 0.1 {
		t.Errorf("behind are %+v and %+v", present, remembered)
	}
}

func TestALookAlongABearing(t *testing.T) {
	r := newRobot(t, odometry, hall(sim.Column(1.7, -1.55, 0.4, 0.6))...)
	r.wait(1)
	if present, _, _ := r.nearby().Along(-40, r.Site()); present.Until != summarize.UntilObstacle || !near(present.Free, 1.95, 0.2) || present.Age > 1 {
		t.Errorf("at -40°: %+v", present)
	}
	r.turn(180)
	r.wait(11)
	present, _, remembered := r.nearby().Along(140, r.Site())
	if present.Until != summarize.UntilUnknown || present.Free > 0.3 || remembered.Until != summarize.UntilObstacle || !near(remembered.Age, 14, 2) {
		t.Errorf("long after, it is %+v and was %+v", present, remembered)
	}
}

// The pit is too far off to be marked. It shows only as floor that is missing, with some beside it.
func TestALookNeedsFloorUnderMostOfItsWidth(t *testing.T) {
	for _, x := range []float64{2, 2.8, 3.5} {
		room := sim.Room{Things: append(sim.Walls(-2, -4, 8, 4), sim.Thing{Shape: sim.Pit, X: x, Y: -2, Length: 1.6, Width: 1.6, Bottom: -0.4})}
		r := newRobot(t, onMap, room.Things...)
		r.wait(2)
		for nearby, bearing := r.nearby(), -42.0; bearing <= -20; bearing += 2 {
			// The middle half of the robot's width must have floor.
			truth, _ := room.Free(body.FrontAt(depth.Pose{Theta: bearing * math.Pi / 180}), sim.Body{Width: body.Width / 2, Height: body.Height})
			if present, _, _ := nearby.Along(bearing, r.Site()); present.Free > truth+0.3 {
				t.Errorf("with a pit at %g m, %g° is %+v, and truly %.2f m", x, bearing, present, truth)
			}
		}
	}
}

func TestARememberedDropEndsALook(t *testing.T) {
	r := newRobot(t, onMap, append(sim.Walls(-2, -4, 8, 4), sim.Thing{Shape: sim.Pit, X: 4.5, Y: -2, Length: 1.6, Width: 1.6, Bottom: -0.4})...)
	r.drive(2.5)
	r.turn(-40)
	r.wait(2)
	r.restart(r.things...)
	r.wait(1)
	for bearing := -30.0; bearing <= -16; bearing += 2 {
		if present, _, marked := r.nearby().Along(bearing, r.Site()); present.Free > 4.1 || marked.Until != summarize.UntilDrop || !near(marked.Age, 3600, 10) {
			t.Errorf("%g° is %+v, and by its marks %+v", bearing, present, marked)
		}
	}
}

func TestAGoalTooFarOffIsRefused(t *testing.T) {
	r := newRobot(t, onMap, hall()...)
	r.wait(0.5)
	if _, err := r.Way(r.nearby(), places.FurthestGoal+1, 0, 0.5); err == nil {
		t.Error("it was planned")
	}
	r.way(places.FurthestGoal-1, 0, places.NotKnown)
}
