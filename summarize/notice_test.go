package summarize_test

import (
	"math"
	"slices"
	"testing"

	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

// withAnyPoses runs a test with each camera, and with map poses, odometry and none.
func withAnyPoses(t *testing.T, test func(*testing.T, *trip)) {
	for name, poses := range map[string]sim.Poses{"map": exactPoses, "odometry": odometry, "none": {}} {
		t.Run(name, func(t *testing.T) {
			withBothCameras(t, func(t *testing.T, mount sim.Mount) { test(t, newTrip(t, mount, poses)) })
		})
	}
}

func (tr *trip) wantEvents(want ...summarize.EventKind) {
	tr.tb.Helper()
	if !slices.EqualFunc(tr.events, want, func(e summarize.Event, kind summarize.EventKind) bool { return e.Kind == kind }) {
		tr.tb.Fatalf("the events are %+v, want %v", tr.events, want)
	}
}

func TestDrivingPastFurnitureIsNoEvent(t *testing.T) {
	withAnyPoses(t, func(_ *testing.T, tr *trip) {
		tr.with(append(shopAisle(), sim.Box(6, 0, 0.5, 0.5, 0.6))...)
		tr.drive(2)
		tr.turn(70)
		tr.turn(-140)
		tr.turn(70)
		tr.drive(3)
		tr.turn(90)
		tr.wantEvents()
	})
}

func TestWhatIsPutInTheWayAppearsAtItsPlace(t *testing.T) {
	withAnyPoses(t, func(t *testing.T, tr *trip) {
		tr.with(shopAisle()...).drive(1)
		tr.with(append(shopAisle(), sim.Box(3.5, 0, 0.3, 0.3, 0.3))...).drive(1)
		tr.wantEvents(summarize.Appeared)
		pose, place := tr.last.Pose, tr.events[0].Place
		if ahead := math.Hypot(place.X-pose.X, place.Y-pose.Y); !near(ahead, 1.8, 0.3) || place.Frame != pose.Frame {
			t.Errorf("it is at %+v, and the robot at %+v", place, pose)
		}
		tr.with(shopAisle()...).wait(1)
		tr.wantEvents(summarize.Appeared, summarize.Cleared)
	})
}

func TestSomeoneWhoCrossesTheWayAppearsAndClearsOnce(t *testing.T) {
	withAnyPoses(t, func(_ *testing.T, tr *trip) {
		tr.walkers = []sim.Walker{walking(1, sim.Point{X: 2, Y: -2.5}, sim.Point{X: 2, Y: 2.5})}
		tr.wait(5)
		tr.wantEvents(summarize.Appeared, summarize.Cleared)
	})
}

func TestADropIsFoundOnce(t *testing.T) {
	withAnyPoses(t, func(t *testing.T, tr *trip) {
		tr.with(sim.StepDown(3.5, 0.17)).drive(2.2)
		tr.turn(60)
		tr.turn(-120)
		tr.turn(60)
		tr.drive(-2)
		tr.drive(2)
		tr.wantEvents(summarize.DropFound)
		if place, pose := tr.events[0].Place, tr.last.Pose; pose.Frame == summarize.InMap && !near(place.X, 3.5, 0.25) {
			t.Errorf("it is at %+v", place)
		}
	})
}

func TestADropOfAnEarlierRunIsNotFoundAgain(t *testing.T) {
	tr := newTrip(t, highCamera, exactPoses).with(sim.StepDown(2, 0.17))
	tr.KnowDrop(2, 0.3)
	if got := tr.wait(1); !hasDrop(got) {
		t.Fatal(got.Sentence)
	}
	tr.wantEvents()
}
