package summarize_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

func TestWhatCreepsOutOfViewIsRememberedWhole(t *testing.T) {
	r, box := newRig(t, testCamera()), sim.Box(0.8, 0, 0.6, 0.3, 0.15)
	r.poses = true
	for x := 0.0; x < 0.6; x += 0.015 {
		if got := r.look(depth.Pose{X: x}, box); !near(got.Ahead.Free, 0.8-x, 0.1) {
			t.Fatalf("with the box at %.2f m: %s", 0.8-x, got.Sentence)
		}
	}
}

func TestALeapOfThePoseDoesNotClearTheBlindStretch(t *testing.T) {
	r := newRig(t, testCamera())
	r.poses = true
	pose, _ := driveUpToBag(t, r)
	r.poses = false
	for _, reported := range []depth.Pose{{X: pose.X + 0.8}, {X: 20, Y: 3, Theta: 1}, {}} {
		r.Report(depth.Report{Pose: new(body.BaseAt(reported))})
		wantAhead(t, r.look(pose, bag), 0.2, summarize.UntilObstacle)
	}
}

func TestABumpDoesNotClearTheBlindStretch(t *testing.T) {
	withAndWithoutPoses(t, func(t *testing.T, r *rig) {
		pose, before := driveUpToBag(t, r)
		for _, tilt := range []float64{-8, 0, 0} {
			camera := testCamera()
			camera.Mount.Pitch += tilt
			r.renderer.Reset(camera, uint64(r.now.UnixMilli()))
			wantAhead(t, r.look(pose, bag), before.Ahead.Free, summarize.UntilObstacle)
		}
	})
}

func TestAVisitorWhoCrossesIsNotApproaching(t *testing.T) {
	r := newRig(t, testCamera())
	for y := 1.0; y > 0; y -= 0.1 {
		if got := r.look(start, sim.Column(1.2, y, 0.4, 1.7)); got.Obstacles[0].Motion == summarize.Approaching {
			t.Fatalf("at %.1f m: %s", y, got.Sentence)
		}
	}
}

func TestThingsThatMergeAndPartAreToldOnce(t *testing.T) {
	r := newRig(t, testCamera())
	pair := things(sim.Box(1, 0, 0.2, 0.2, 0.5), sim.Box(1, -0.6, 0.2, 0.2, 0.5))
	r.look(start)
	for i := range 40 {
		if i/5%2 == 0 {
			r.look(start, pair...)
		} else {
			r.look(start, pair[0], pair[1], sim.Box(1, -0.3, 0.2, 0.4, 0.5))
		}
	}
	for range 5 {
		r.look(start)
	}
	want := []summarize.EventKind{summarize.Appeared, summarize.Cleared} // the second box is beside the way
	if !slices.Equal(r.told(), want) {
		t.Errorf("the events are %v, want %v", r.told(), want)
	}
}

func TestStillRecordingsReadTheSame(t *testing.T) {
	d435 := depth.Calibration{Intrinsics: depth.Intrinsics{Fx: 617.25, Fy: 617.55, Cx: 317.39, Cy: 245.98}}
	for name, frames := range map[string][]*depth.Frame{
		"lab":          load(t, "sdk-bag-lab/lab.bag", depth.Calibration{}, 12),
		"person-floor": load(t, "d435-person-floor/depth", d435, 100),
		"two-people":   loadTwoPeople(t),
	} {
		const settling = 4 // frames
		r := newRig(t, testCamera())
		var readings []string
		for _, frame := range frames {
			got, err := r.Frame(frame)
			if err != nil {
				t.Fatal(err)
			}
			readings, r.events = append(readings, got.Sentence.String()+string(got.Decision)), append(r.events, r.Events()...)
		}
		if changes := slices.Compact(readings[settling:]); len(changes) > 1 || slices.Contains(r.told(), summarize.Cleared) {
			t.Errorf("%s read %q, with the events %v", name, changes, r.told())
		}
	}
}

func TestTheSpaceBetweenLegsIsUnknownToASteepCamera(t *testing.T) {
	table, posts := sim.Table(2, 0, 0.7, 1.2, 0.75), things(sim.Column(2, -0.6, 0.05, 1.2), sim.Column(2, 0.6, 0.05, 1.2))
	for name, test := range map[string]struct {
		mount  sim.Mount
		things []sim.Thing
		passes bool
	}{
		"a table whose top is above the view": {sim.Mount{Height: 0.3, Pitch: 24}, table, false},
		"posts with open space between them":  {testCamera().Mount, posts, true},
		"a doorway":                           {sim.Mount{Height: 0.3, Pitch: 24}, sim.Doorway(2, 0, 1.1, 2, 3), true},
	} {
		r := newRig(t, sim.NewCamera(424, 240, test.mount))
		r.poses = true
		var got *summarize.Summary
		for i := range 16 {
			got = r.look(depth.Pose{X: 0.1 * float64(i)}, test.things...)
		}
		if test.passes && got.Decision != summarize.Proceed ||
			!test.passes && (got.Ahead.Until != summarize.UntilUnknown || !near(got.Ahead.Free, 0.5, 0.15)) {
			t.Errorf("%s: %s %s", name, got.Sentence, got.Decision)
		}
	}
}

func TestTurnsAreFollowedWithoutPoses(t *testing.T) {
	// Each wall is about as far off as the last, so only the turn itself shows.
	room := append(sim.Walls(-2, -3, 4.2, 3), sim.Box(2, 0, 0.3, 0.4, 0.15))
	r := newRig(t, sim.NewCamera(424, 240, sim.Mount{Height: 0.9, Pitch: 15}))
	var pose depth.Pose
	for ; pose.X < 1.6; pose.X += 0.05 {
		r.look(pose, room...)
	}
	for angle := 0.0; angle < 1.6; angle += 0.1 {
		got := r.look(depth.Pose{X: pose.X - 0.3 + 0.3*math.Cos(angle), Y: 0.3 * math.Sin(angle), Theta: angle}, room...)
		if held := got.Ahead.Free < 1.2; angle < 0.5 && !held || angle > 1.35 && held {
			t.Errorf("turned by %.1f rad: %s", angle, got.Sentence)
		}
	}
}

// The top leaves a low camera's view before the base does, and one this narrow may pass for two people.
func TestATopThatJutsIntoTheWayFromBesideItIsKept(t *testing.T) {
	for _, c := range []struct{ x, y, jut float64 }{{1.7, 0.6, 0.16}, {2.1, 0.6, 0.22}, {1.7, 0.65, 0.22}} {
		top := sim.Box(c.x-c.jut/2, c.y-c.jut/2, 0.4+c.jut, 0.4+c.jut, 1).Above(0.9)
		tr := newTrip(t, lowCamera, odometry).with(sim.Box(c.x, c.y, 0.4, 0.4, 1), top)
		tr.neverOverstates()
		tr.drive(c.x - c.jut - 0.45)
	}
}

func TestATopThatJutsOutIsKeptAboveTheView(t *testing.T) {
	for _, poses := range []sim.Poses{odometry, {}} {
		for _, height := range []float64{0.95, 1.07} {
			tr := newTrip(t, lowCamera, poses).with(sim.Box(2.4, 0, 0.8, 1.05, height).Above(height-0.08), sim.Box(2.62, 0, 0.36, 1.05, height-0.08))
			tr.neverOverstates()
			tr.drive(2.1)
		}
	}
}

func TestATopThatWasPlacedFromAfarGivesWayToANearView(t *testing.T) {
	tr := newTrip(t, highCamera, odometry).with(sim.Box(6, 0, 0.4, 0.7, 1.75).Turned(19))
	tr.noise(func(n *sim.Noise) { n.Ripple = 0.15 })
	tr.always("all that is free", func(got *summarize.Summary) bool { return tr.free() > 2 || got.Ahead.Free > tr.free()-0.1 })
	tr.wait(1)
	tr.drive(5.3)
}

// A line of sight that only clips the pit finds floor just behind a mark, but not all the way.
func TestTheCornerOfAPitStaysWhileTheRobotTurnsPastIt(t *testing.T) {
	for _, c := range []struct {
		mount                  sim.Mount
		y, yaw, drive, degrees float64
	}{{lowCamera, -0.1, -27, 1.5, 50}, {highCamera, -0.4, 28, 1.6, 70}} {
		pit := sim.Box(2.6, c.y, 0.8, 0.8, 0).Above(-0.17).Turned(c.yaw)
		pit.Shape = sim.Pit
		tr := newTrip(t, c.mount, odometry).with(pit)
		tr.drive(c.drive)
		tr.body.Width -= 0.1 // what only grazes the lane does not count
		tr.always("no more than is free", func(got *summarize.Summary) bool { return tr.free() > 1.5 || got.Ahead.Free <= 1.04*tr.free()+0.08 })
		tr.turn(c.degrees)
		tr.turn(-c.degrees)
	}
}

// A lane that crosses only the corner shows too little of it to prove anything.
func TestTheCornerOfAPitOrABlackBoxIsInTheWayFromAnySide(t *testing.T) {
	withBothCameras(t, func(t *testing.T, mount sim.Mount) {
		for seed := range uint64(20) {
			random := rand.New(rand.NewPCG(7, seed))
			thing := sim.Box(2.6, 1.6*random.Float64()-0.8, 0.8, 0.8, 0.5).Turned(90 * random.Float64()).Darkened()
			if seed%4 > 0 {
				thing.Shape, thing.Dark, thing.Bottom, thing.Top = sim.Pit, false, -0.17, 0
			}
			tr := newTrip(t, mount, odometry).with(thing)
			tr.drive(1.1 + 0.5*random.Float64())
			tr.body.Width -= 0.1 // what only grazes the lane does not count
			tr.always(fmt.Sprint("no more than is free of ", thing), func(got *summarize.Summary) bool {
				return tr.free() > 1.5 || got.Ahead.Free <= 1.04*tr.free()+0.08
			})
			tr.turn(70)
			tr.turn(-140)
			tr.turn(70)
		}
	})
}

// A door rises out of view, and as it opens there is a surface just behind where it was, as under a top that juts out.
func TestADoorThatOpensLeavesNothingBehind(t *testing.T) {
	for name, leaf := range map[string]func(open float64) []sim.Thing{
		"swinging": func(open float64) []sim.Thing {
			return sim.Place(depth.Pose{X: 2, Y: 0.5, Theta: 1.6 * open}, sim.Box(0, -0.5, 0.04, 1, 2))
		},
		"sliding": func(open float64) []sim.Thing { return things(sim.Box(1.95, open, 0.04, 1, 2)) },
	} {
		t.Run(name, func(t *testing.T) {
			withBothCameras(t, func(t *testing.T, mount sim.Mount) {
				for _, distance := range []float64{0.6, 1.1} {
					tr := newTrip(t, mount, odometry)
					tr.before = func() { tr.with(append(sim.Doorway(2, 0, 1, 2.05, 3.5), leaf(min(max(tr.seconds()-3, 0), 1))...)...) }
					tr.move(2, 2-distance, 0)
					wantClear(t, tr.wait(3))
				}
			})
		})
	}
}

func TestASeatThatSlidesUnderTheViewHasNotMoved(t *testing.T) {
	tr := newTrip(t, sim.Mount{Height: 1.2, Pitch: 20}, odometry).with(sim.Place(depth.Pose{X: 2.5, Theta: 0.7}, sim.Chair(-0.22, 0)...)...)
	tr.tell = func(report depth.Report) {
		report.Odom.X *= 1.2 // as when the wheels slip
		tr.Report(report)
	}
	tr.neverOverstates()
	tr.always("a still chair", func(got *summarize.Summary) bool { return got.Obstacles[0].Motion == "" })
	tr.drive(2)
}

// With no floor in view before it, the face of a low box passes for the start of a ramp.
func TestTheFloorBehindALowBoxIsNoDrop(t *testing.T) {
	tr := newTrip(t, sim.Mount{Height: 0.32, Pitch: -1.4}, odometry).with(sim.Box(0.75, 0, 0.27, 0.4, 0.13))
	tr.always("no drop", func(got *summarize.Summary) bool { return !hasDrop(got) })
	tr.move(2, 0.4, 0)
}

func TestARememberedThingIsListedByItsNearestPoint(t *testing.T) {
	tr := newTrip(t, highCamera, exactPoses).with(sim.Box(2, 0, 0.3, 0.4, 0.15).Turned(3))
	if o := ahead(t, tr.drive(1.8)); !o.Remembered || !near(o.Distance, 0.2, 0.05) || !near(o.Bearing, 0, 20) {
		t.Errorf("the box is %+v", o)
	}
}
