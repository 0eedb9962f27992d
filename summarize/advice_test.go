package summarize_test

import (
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/route"
)

func TestDecisions(t *testing.T) {
	wall := func(x float64) sim.Thing { return sim.Wall(x+0.05, -7, x+0.05, 7) }
	for name, test := range map[string]struct {
		thing      sim.Thing
		stop, slow float64
		want       summarize.Decision
	}{
		"far wall":               {wall(3), 0.5, 1.5, summarize.Proceed},
		"near wall":              {wall(1), 0.5, 1.5, summarize.SlowDown},
		"near wall, bold robot":  {wall(1), 0.2, 0.8, summarize.Proceed},
		"near wall, timid robot": {wall(1), 1.2, 2, summarize.Stop},
		"box on the right":       {sim.Box(0.45, -0.35, 0.3, 0.4, 1), 0.5, 1.5, summarize.TurnLeft},
		"box on the left":        {sim.Box(0.45, 0.35, 0.3, 0.4, 1), 0.5, 1.5, summarize.TurnRight},
	} {
		r := newRig(t, testCamera(), mounted, func(o *summarize.Options) { o.StopDistance, o.SlowDistance = test.stop, test.slow })
		if got := r.look(start, test.thing); got.Decision != test.want {
			t.Errorf("%s: got %s, want %s: %s", name, got.Decision, test.want, got.Sentence)
		}
	}
}

func TestGapsFitTheRobot(t *testing.T) {
	door := sim.Doorway(1.1, 0.3, 0.9, 2, 6)
	got := newRig(t, testCamera()).look(start, door...)
	if len(got.Gaps) != 1 || !near(got.Gaps[0].Bearing, 14, 4) || !near(got.Gaps[0].Width, 0.9, 0.15) || !near(got.Steer.Bearing, 14, 5) {
		t.Errorf("a door 0.9 m wide gives %+v and %+v", got.Gaps, got.Steer)
	}
	got = newRig(t, testCamera(), func(o *summarize.Options) { o.Width = 1 }).look(start, door...)
	if len(got.Gaps) != 0 || got.Steer != (summarize.Steer{}) {
		t.Errorf("for a robot 1 m wide it gives %+v and %+v", got.Gaps, got.Steer)
	}
}

func TestSteerLeadsRoundAnObstacleTowardsTheNextStop(t *testing.T) {
	for _, side := range []float64{1, -1} {
		r := newRig(t, testCamera(), func(o *summarize.Options) {
			o.Stops = []route.Stop{{ID: "1", Placed: true}, {ID: "2", X: 5, Y: side, Placed: true}}
		})
		r.poses = true
		if got := r.look(start); !near(got.Steer.Bearing, 11*side, 1) {
			t.Errorf("in the open, steer is %+v", got.Steer)
		}
		for _, thing := range things(sim.Box(1.8, 0, 0.4, 0.6, 0.6), sim.Box(1.8, 0, 0.4, 0.6, 0.6).Darkened(), sim.Thing{
			Shape: sim.Pit, X: 2.1, Length: 0.8, Width: 0.6, Bottom: -0.3,
		}) {
			if got := r.look(start, thing); len(got.Gaps) != 2 || !near(got.Steer.Bearing, 27*side, 8) {
				t.Errorf("round %+v: %+v and %+v", thing, got.Gaps, got.Steer)
			}
		}
	}
}

func TestAnOpenWayIsNotAdvisedWhileSteerPointsBehind(t *testing.T) {
	for x, want := range map[float64]summarize.Decision{5: summarize.Proceed, -5: summarize.SlowDown} {
		r := newRig(t, testCamera(), mounted, func(o *summarize.Options) {
			o.Stops = []route.Stop{{ID: "1", Placed: true}, {ID: "2", X: x, Y: 1, Placed: true}}
		})
		r.poses = true
		if got := r.look(start); got.Decision != want {
			t.Errorf("with the next stop at x = %g, steer is %+v and the decision %s", x, got.Steer, got.Decision)
		}
	}
}

func TestTheSentenceTellsOfTheRoute(t *testing.T) {
	stops := []route.Stop{{ID: "3", Name: "fossil hall"}, {ID: strings.Repeat("é", 99), Name: "a\nb" + strings.Repeat("字", 99)}}
	r := newRig(t, sim.NewCamera(1280, 720, testCamera().Mount), mounted, func(o *summarize.Options) { o.Stops = stops })
	r.Report(depth.Report{Waypoint: "Fossil Hall", Progress: new(0.6)})
	if events := r.Events(); len(events) != 1 || events[0].Kind != summarize.WaypointReached || events[0].Waypoint != "3" {
		t.Errorf("the events are %+v", events)
	}
	scene := things(sim.Box(1.6, 1.4, 0.3, 0.4, 1), sim.Wall(4.08, -3.08, 8, -3.08))
	want := "At waypoint 3 (fossil hall), 60% of the tour. Clear for 6.0 m ahead, obstacle 2.0 m left, wall 5.1 m right."
	if got := r.look(start, scene...).Sentence.String(); got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}

	r.Report(depth.Report{Waypoint: depth.Waypoint(stops[1].ID)})
	if got := r.look(start, scene...).Sentence.String(); strings.Contains(got, "\n") || !strings.Contains(got, "6.0 m ahead") {
		t.Errorf("with long names: %q", got)
	}
}

// After a restart in mid-tour, odometry often speaks before the localiser.
func TestTheFirstMapPoseOutranksOdometryOnTheRoute(t *testing.T) {
	stops := []route.Stop{{ID: "1", Placed: true}, {ID: "2", X: 4, Placed: true}, {ID: "3", X: 8, Placed: true}, {ID: "4", X: 12, Placed: true}}
	for _, odom := range []depth.Pose{{}, {X: -3, Y: 5}, {X: 8}} {
		r := newRig(t, testCamera(), mounted, func(o *summarize.Options) { o.Stops = stops })
		r.Report(depth.Report{Odom: &odom})
		if r.Report(depth.Report{Pose: &depth.Pose{X: 8}}); r.Position().Waypoint != "3" || r.Position().Next != "4" {
			t.Errorf("after odometry at %+v, the position is %+v", odom, r.Position())
		}
	}
}

func TestADetourEndsOnTheCourseThatItLeft(t *testing.T) {
	tr := newTrip(t, lowCamera, sim.Poses{}).with(sim.Box(2.5, 0, 0.5, 1, 0.6))
	for got := tr.frame(); tr.base.X < 4.5; got = tr.move(0.1, 0.04, max(-4, min(got.Steer.Bearing/5, 4))) {
		if !goesOn(got) || tr.seconds() > 20 {
			t.Fatalf("at %+v: %s, %s", tr.base, got.Decision, got.Sentence)
		}
	}
	if !near(tr.base.Theta, 0, 0.06) {
		t.Errorf("past the box, the robot is at %+v", tr.base)
	}
}

// With its next stop behind it, the robot comes to face what stands beside it.
func TestATurnGoesOnPastWhatIsCloseBy(t *testing.T) {
	for name, c := range map[string]struct{ y, driven float64 }{"never seen": {0.94, 0}, "too near to measure, but remembered": {0.7, 1.5}} {
		t.Run(name, func(t *testing.T) {
			tr := newTrip(t, lowCamera, odometry, func(o *summarize.Options) {
				o.StopDistance = 1
				o.Stops = []route.Stop{{ID: "1", X: 5, Placed: true}, {ID: "2", X: -3, Y: 1.5, Placed: true}}
			})
			tr.with(sim.Box(c.driven-0.3, c.y, 0.6, 0.6, 1))
			tr.Report(depth.Report{Waypoint: "1"})
			tr.drive(c.driven)
			tr.always("no stop", func(got *summarize.Summary) bool { return got.Decision != summarize.Stop })
			tr.turn(170)
		})
	}
}
