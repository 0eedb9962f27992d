package summarize_test

import (
	"math"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/route"
)

func TestWhatWasPassedIsAroundTheRobot(t *testing.T) {
	withBothCameras(t, func(t *testing.T, mount sim.Mount) {
		tr := newTrip(t, mount, odometry).with(sim.Wall(0, 1.55, 6, 1.55), sim.Wall(0, -0.75, 6, -0.75))
		if got := tr.frame().Around; got.Left.Until != summarize.UntilUnknown || got.Behind.Until != summarize.UntilUnknown || got.Behind.Free > 0.2 {
			t.Errorf("before anything beside it was seen: %+v", got)
		}
		got := tr.drive(3).Around
		wantSide(t, "left", got.Left, 1.2)
		wantSide(t, "right", got.Right, 0.4)
		if got.Behind.Until != summarize.UntilUnknown || !near(got.Behind.Free, 3, 0.3) {
			t.Errorf("behind is %+v, want the 3 m that it came", got.Behind)
		}
	})
}

func TestALongRobotCanTurnOnlyWithRoomForItsCorners(t *testing.T) {
	for halfWidth, want := range map[float64]summarize.Answer{0.45: summarize.No, 1: summarize.Yes} {
		tr := newTrip(t, highCamera, exactPoses, func(o *summarize.Options) { o.Length = 1.1 })
		tr.with(sim.Wall(0, halfWidth+0.05, 6, halfWidth+0.05), sim.Wall(0, -halfWidth-0.05, 6, -halfWidth-0.05))
		if got := tr.frame().Around.CanTurn; got != summarize.NotKnown {
			t.Errorf("at the start, can turn is %s", got)
		}
		if got := tr.drive(3).Around.CanTurn; got != want {
			t.Errorf("in a passage %g m wide, can turn is %s", 2*halfWidth, got)
		}
	}
}

func TestADoorwayHasItsTrueWidth(t *testing.T) {
	withBothCameras(t, func(t *testing.T, mount sim.Mount) {
		for _, door := range []struct{ y, width float64 }{{0, 0.5}, {0.9, 0.9}, {-0.4, 1.4}} {
			got := newTrip(t, mount, exactPoses).with(sim.Doorway(2.5, door.y, door.width, 2, 4)...).wait(0.5)
			if len(got.Doorways) != 1 {
				t.Errorf("%+v: got %+v", door, got.Doorways)
				continue
			}
			if d := got.Doorways[0]; !near(d.Width, door.width, 0.1) || d.Fits != (door.width > 0.6) ||
				!near(d.Bearing, math.Atan2(door.y, 2.5)*180/math.Pi, 3) || !near(d.Distance, math.Hypot(door.y, 2.5), 0.15) {
				t.Errorf("%+v: got %+v", door, d)
			}
			for _, gap := range got.Gaps {
				if sin, cos := math.Sincos(gap.Bearing * math.Pi / 180); gap.Distance*cos > 2.65 && math.Abs(2.5*sin/cos-door.y) > (door.width-0.5)/2 {
					t.Errorf("%+v: the gap %+v passes the wall", door, gap)
				}
			}
		}
	})
}

func TestStairsUpAreAnObstacleAndStairsDownADrop(t *testing.T) {
	for rise, want := range map[float64]summarize.Limit{0.17: summarize.UntilObstacle, -0.17: summarize.UntilDrop} {
		withBothCameras(t, func(t *testing.T, mount sim.Mount) {
			tr := newTrip(t, mount, odometry).with(sim.Stairs(2.2, 0, 2, rise, 5)...)
			tr.neverOverstates()
			wantAhead(t, tr.drive(1), 1.2, want)
			wantAhead(t, tr.drive(1.1), 0.1, want)
		})
	}
}

// All that shows of such a gap is the top of its far wall, which is hardly lower than the floor.
func TestANarrowGapInTheFloorIsADrop(t *testing.T) {
	withBothCameras(t, func(t *testing.T, mount sim.Mount) {
		for _, c := range []struct{ length, turn, within float64 }{{0.15, 0, 0.9}, {0.2, -20, 0.9}, {0.3, 10, 1.3}, {0.3, 35, 1.3}} {
			gap := sim.Box(2.5, 0, c.length, 1.5, 0).Above(-0.3).Turned(c.turn)
			gap.Shape = sim.Pit
			tr := newTrip(t, mount, odometry).with(gap)
			tr.drive(tr.free() - c.within)
			tr.neverOverstates()
			tr.always("a drop", hasDrop)
			tr.drive(c.within - 0.2)
		}
	})
}

func TestAStepDownWithinTheRobotsLimitIsNoGap(t *testing.T) {
	withBothCameras(t, func(t *testing.T, mount sim.Mount) {
		tr := newTrip(t, mount, odometry).with(sim.StepDown(2.5, 0.03))
		tr.always("no drop", func(got *summarize.Summary) bool { return !hasDrop(got) && got.Decision == summarize.Proceed })
		tr.drive(2.4)
	})
}

// Its top could be reached by a slope within the robot's limit, and comes to fill the view as a floor would.
func TestALowPlatformIsNoRamp(t *testing.T) {
	for mount, height := range map[sim.Mount]float64{lowCamera: 0.08, {Height: 0.6, Pitch: 12}: 0.08, highCamera: 0.1} {
		for _, yaw := range []float64{0, 5} {
			tr := newTrip(t, mount, odometry).with(sim.Place(depth.Pose{X: 3.5, Theta: yaw * math.Pi / 180}, sim.Box(0, 0, 4, 6, height))...)
			tr.drive(2)
			tr.neverOverstates()
			tr.always("no drop", func(got *summarize.Summary) bool { return !hasDrop(got) })
			tr.drive(1.25)
		}
	}
}

func TestALowSillIsNoDrop(t *testing.T) {
	got := newTrip(t, lowCamera, exactPoses).with(sim.Box(0.8, 0, 0.3, 7, 0.2)).wait(0.3)
	if wantAhead(t, got, 0.8, summarize.UntilObstacle); hasDrop(got) {
		t.Errorf("got %+v", got.Obstacles)
	}
}

func TestTheDecisionNeverPointsAwayFromSteer(t *testing.T) {
	for _, side := range []float64{-1, 1} {
		tr := newTrip(t, highCamera, exactPoses, func(o *summarize.Options) {
			o.Stops = []route.Stop{{ID: "here", Placed: true}, {ID: "there", X: 4, Y: side * 3, Placed: true}}
		}).with(sim.Box(1.5, 0.1*side, 0.4, 0.5, 1))
		tr.drive(0.2)
		tr.always("them to agree", func(got *summarize.Summary) bool {
			return (got.Decision != summarize.TurnLeft || got.Steer.Bearing >= 0) && (got.Decision != summarize.TurnRight || got.Steer.Bearing <= 0)
		})
		if got := tr.drive(0.9); goesOn(got) || got.Steer.Bearing*side <= 0 {
			t.Errorf("with the stop to the side %g: %s, %+v", side, got.Decision, got.Steer)
		}
	}
}
