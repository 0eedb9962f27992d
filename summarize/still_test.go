package summarize_test

import (
	"math"
	"slices"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

func TestALeapOfThePoseChangesNothingInAStillScene(t *testing.T) {
	tr := newTrip(t, highCamera, exactPoses).with(shopAisle()...)
	before := tr.wait(2)
	tr.events, tr.tell = nil, func(report depth.Report) {
		report.Pose.X, report.Pose.Theta = report.Pose.X+0.5, report.Pose.Theta+10*math.Pi/180
		tr.Report(report)
	}
	tr.listsOnlyWhatIsThere()
	tr.always("nothing that moves", func(got *summarize.Summary) bool {
		return !slices.ContainsFunc(got.Obstacles, func(o summarize.Obstacle) bool { return o.Motion != "" })
	})
	after := tr.wait(2)
	changed := slices.ContainsFunc(tr.events, func(e summarize.Event) bool { return e.Kind == summarize.Appeared || e.Kind == summarize.Cleared })
	if changed || !near(after.Ahead.Free, before.Ahead.Free, 0.3) {
		t.Errorf("from %q to %q, with the events %+v", before.Sentence, after.Sentence, tr.events)
	}
}

func TestSpeckleDoesNotBuildUp(t *testing.T) {
	tr := newTrip(t, lowCamera, exactPoses)
	tr.noise(func(n *sim.Noise) { n.Speckle, n.SpeckleSize = 0.005, 2 })
	tr.neverUnderstates()
	tr.wait(30)
	tr.turn(40) // what had built up would now be out of view, and stay
	tr.turn(-40)
	tr.listsOnlyWhatIsThere()
	tr.drive(1.5)
}

func TestOneMapPoseBesideOdometryMovesNothing(t *testing.T) {
	tr := newTrip(t, highCamera, odometry).with(append(shopAisle(), lowBoxAt(2, 0))...)
	tr.Report(depth.Report{Pose: &depth.Pose{X: 20, Y: -7, Theta: 2}, Time: tr.now()})
	tr.always("nothing that moves", func(got *summarize.Summary) bool {
		return !slices.ContainsFunc(got.Obstacles, func(o summarize.Obstacle) bool { return o.Motion != "" })
	})
	got := tr.drive(1.87)
	wantAhead(t, got, 0.13, summarize.UntilObstacle)
	if travelled := math.Hypot(got.Pose.X-20, got.Pose.Y+7); got.Pose.Frame != summarize.InMap || !near(travelled, 1.87, 0.15) {
		t.Errorf("the pose is %+v", got.Pose)
	}
}
