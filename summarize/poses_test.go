package summarize_test

import (
	"math"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

func TestAGapInThePosesDoesNotClearALowBox(t *testing.T) {
	withBothCameras(t, func(t *testing.T, mount sim.Mount) {
		tr := newTrip(t, mount, exactPoses).with(lowBoxAt(2, 0))
		tr.neverOverstates()
		tr.drive(0.75)
		tr.tell = func(depth.Report) {}
		tr.drive(1.05)
		tr.tell = nil
		wantAhead(t, tr.wait(0.5), 0.2, summarize.UntilObstacle)
	})
}

func TestAJumpOfThePoseDoesNotClearALowBox(t *testing.T) {
	for _, jump := range []depth.Pose{{X: 0.55}, {Y: 0.55}, {X: -0.55}, {Theta: math.Pi}} {
		tr := newTrip(t, highCamera, exactPoses).with(lowBoxAt(2, 0))
		tr.neverOverstates()
		tr.drive(1.8)
		tr.tell = func(report depth.Report) {
			tr.Report(depth.Report{Time: report.Time, Pose: &depth.Pose{X: report.Pose.X + jump.X, Y: report.Pose.Y + jump.Y, Theta: jump.Theta}})
		}
		wantAhead(t, tr.wait(1), 0.2, summarize.UntilObstacle)
	}
}

func TestPosesOfAnAxleKeepALowBoxInPlace(t *testing.T) {
	for _, robot := range [][2]float64{{0.6, 0.35}, {0.9, 0.7}} {
		length, front := robot[0], robot[1]
		tr := newTrip(t, highCamera, exactPoses, func(o *summarize.Options) { o.Length, o.Front = length, &front })
		tr.with(lowBoxAt(1.9, front+0.75)).drive(2 + front)
		tr.turn(90)
		tr.neverOverstates()
		wantAhead(t, tr.drive(0.4), 0.2, summarize.UntilObstacle)
	}
}

func TestALateFrameGetsThePoseOfItsOwnMoment(t *testing.T) {
	const speed = 0.07 // metres a frame
	tr := newTrip(t, highCamera, exactPoses).with(lowBoxAt(2, 0))
	ahead, sent := sim.NewReporter(exactPoses, 1), 0
	tr.tell = func(depth.Report) {
		for ; sent < tr.frames+5; sent++ {
			moment := trip{frames: sent + 1}
			tr.Report(ahead.Move(moment.now(), tr.body.BaseAt(depth.Pose{X: speed * float64(min(sent+1, 25))}))[0])
		}
	}
	tr.always("the exact distance", func(got *summarize.Summary) bool { return near(got.Ahead.Free, tr.free(), 0.08) })
	tr.move(2.5, 25*speed, 0)
	tr.wait(0.5)
}

func TestSparseOrNoPosesCauseNoFalseStop(t *testing.T) {
	for name, poses := range map[string]sim.Poses{"sparse": {Map: true, Travel: 0.25, Turn: 0.2}, "none": {}} {
		t.Run(name, func(t *testing.T) {
			withBothCameras(t, func(t *testing.T, mount sim.Mount) {
				tr := newTrip(t, mount, poses).with(shopAisle()...)
				tr.always("no stop", func(got *summarize.Summary) bool { return goesOn(got) || tr.free() < 0.9 })
				for _, degrees := range []float64{10, -10, -10, 10} {
					tr.move(1.5, 1, degrees)
				}
			})
		})
	}
}

func TestWithoutPosesTheMotionIsEstimated(t *testing.T) {
	tr := newTrip(t, highCamera, sim.Poses{}).with(append(shopAisle(), lowBoxAt(2, 0))...)
	first := tr.frame().Pose
	tr.neverOverstates()
	got := tr.drive(1.7)
	wantAhead(t, got, 0.3, summarize.UntilObstacle)
	if got.Pose.Frame != summarize.Estimated || !near(got.Pose.X-first.X, 1.7, 0.15) || !near(got.Pose.Y, first.Y, 0.15) {
		t.Errorf("from %+v to %+v", first, got.Pose)
	}
}

func TestWhereTheViewFixesNothingALowBoxIsAsNearAsItCouldBe(t *testing.T) {
	tr := newTrip(t, highCamera, sim.Poses{}).with(lowBoxAt(2, 0))
	tr.walls = nil
	tr.neverOverstates()
	tr.drive(1.8)
	tr.wait(1)
}

// The nearest readings of a far wall are too near, and less so as the robot comes on.
func TestAFarWallGivesTheWholeMotion(t *testing.T) {
	tr := newTrip(t, lowCamera, sim.Poses{})
	tr.walls = sim.Walls(-4, -3.5, 8, 3.5)
	before := tr.move(1, 0.3, 0).Pose
	if got := tr.move(2.2, 1.3, 0).Pose; !near(got.X-before.X, 1.3, 0.08) {
		t.Errorf("came from %+v to %+v, want 1.3 m", before, got)
	}
}

// The robot seems to stand, so floor comes into view where the thing is on the grid.
func TestAPitOrABlackThingInABareCorridorIsNotClearedByTheFloorBehindIt(t *testing.T) {
	pit := sim.Box(2.5, 0, 0.5, 0.8, 0).Above(-0.3)
	pit.Shape = sim.Pit
	for _, thing := range []sim.Thing{pit, sim.Box(2.5, 0, 0.3, 0.45, 0.3).Darkened()} {
		tr := newTrip(t, sim.Mount{Height: 1.1, Pitch: 15}, sim.Poses{}).with(thing)
		tr.walls = sim.Walls(-4, -1.2, 30, 1.2)
		tr.drive(1)
		tr.neverOverstates()
		tr.drive(1.3)
	}
}

// In a bare corridor, nothing tells how near the robot has come.
func TestWhatMayBeNearerIsSoAfterATurn(t *testing.T) {
	pit := sim.Box(3.5, 0, 0.7, 0.9, 0).Above(-0.3)
	pit.Shape = sim.Pit
	tr := newTrip(t, highCamera, sim.Poses{}).with(pit)
	tr.walls = sim.Walls(-30, -1.3, 30, 1.3)
	tr.drive(3.1)
	tr.body.Width -= 0.1 // as the benchmark spares what only grazes the way
	tr.neverOverstates()
	tr.turn(70)
	tr.wait(1)
	tr.turn(-70)
}

func TestAWalkerDoesNotTakeAlongWhatMayBeNearer(t *testing.T) {
	tr := newTrip(t, lowCamera, sim.Poses{}).with(sim.Rail(3.5, -1.2, 3.5, 1.2, 0.9, 0.04)...)
	tr.walls = sim.Walls(-30, -1.3, 30, 1.3)
	tr.drive(3.1)
	tr.walkers = []sim.Walker{
		walking(1, sim.Point{X: 4.6, Y: -tr.seconds() - 2}, sim.Point{X: 4.6, Y: 3}),
		walking(0.9, sim.Point{X: 5.2, Y: 0.9*tr.seconds() + 2}, sim.Point{X: 5.2, Y: -3}),
	}
	tr.neverOverstates()
	tr.wait(5)
}

func TestARailMayHaveLeftTheViewWhileNoFramesCame(t *testing.T) {
	tr := newTrip(t, lowCamera, sim.Poses{}).with(sim.Rail(2.5, -1.2, 2.5, 1.2, 0.9, 0.04)...)
	tr.walls = sim.Walls(-4, -1.3, 30, 1.3)
	tr.drive(1.2)
	tr.frames, tr.base = tr.frames+12, sim.Ahead(tr.base, 0.8)
	tr.neverOverstates()
	tr.wait(1)
}

func TestStairsWithoutPosesAreWhereTheySeem(t *testing.T) {
	tr := newTrip(t, lowCamera, sim.Poses{}).with(sim.Stairs(2.1, 0, 3, 0.17, 6)...)
	tr.neverOverstates()
	tr.move(3, 1.8, 0)
}
