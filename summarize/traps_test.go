package summarize_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

// These are the ways in which robots' maps are known to fail.

func TestThingsCloseByAreNotForgotten(t *testing.T) {
	for name, things := range map[string][]sim.Thing{
		"box": {lowBoxAt(2, 0)}, "bar": sim.Rail(2, -1.2, 2, 1.2, 0.7, 0.02), "table": sim.Table(2, 0, 0.8, 1.6, 0.72),
	} {
		t.Run(name, func(t *testing.T) {
			withBothCameras(t, func(t *testing.T, mount sim.Mount) {
				tr := newTrip(t, mount, odometry).with(things...)
				tr.neverOverstates()
				tr.drive(1.8)
				wantAhead(t, tr.wait(1.5), tr.free(), summarize.UntilObstacle)
			})
		})
	}
}

func TestNoGhostStaysAtTheEdgeOfTheView(t *testing.T) {
	withBothCameras(t, func(t *testing.T, mount sim.Mount) {
		tr := newTrip(t, mount, odometry)
		visitor := walking(1, sim.Point{X: 2.5}, sim.Point{X: 2.5, Y: 2.5})
		visitor.Start = 3.2
		tr.walkers = append(tr.walkers, visitor)
		tr.drive(1.7) // which takes the head, or the feet, out of view
		wantClear(t, tr.wait(2.5))
		tr.neverUnderstates()
		tr.drive(1.2)
	})
}

func TestWhatHasNothingBehindItIsOnlyRemembered(t *testing.T) {
	tr := newTrip(t, lowCamera, exactPoses).with(sim.Box(2, 0, 0.05, 0.6, 1.2).Above(0.6))
	tr.walls = nil
	tr.wait(1)
	tr.things = nil
	if got := tr.wait(1.5); slices.ContainsFunc(got.Obstacles, func(o summarize.Obstacle) bool { return !o.Remembered || o.Age < 1 }) {
		t.Errorf("want the sign gone, or given with its age: %+v", got.Obstacles)
	}
	tr.with(standing(1.5, 1)...).wait(1)
	if got := tr.with().wait(1.5); slices.ContainsFunc(got.Obstacles, func(o summarize.Obstacle) bool { return o.Direction == summarize.Left }) {
		t.Errorf("the floor shows where the visitor stood: %+v", got.Obstacles)
	}
}

func TestFloorOrHighWallBehindAThingClearsIt(t *testing.T) {
	for mount, thing := range map[sim.Mount]sim.Thing{
		highCamera: sim.Box(1.5, 0, 0.3, 0.4, 0.4),
		lowCamera:  sim.Box(2, 0, 0.05, 0.6, 1.3).Above(1), // the rays through it end above the robot's top
	} {
		tr := newTrip(t, mount, exactPoses).with(thing)
		tr.walls = append(tr.walls, sim.Box(5, 0, 0.1, 7, 5))
		wantAhead(t, tr.wait(1), tr.free(), summarize.UntilObstacle)
		wantAhead(t, tr.with().wait(0.5), 5, summarize.UntilObstacle)
	}
}

func TestAShallowStepDownIsNeverFloor(t *testing.T) {
	withBothCameras(t, func(t *testing.T, mount sim.Mount) {
		tr := newTrip(t, mount, odometry).with(sim.StepDown(2.4, 0.15))
		tr.neverOverstates()
		tr.drive(2.2)
		wantAhead(t, tr.wait(1), 0.2, summarize.UntilDrop)
	})
}

func TestLatePosesSmearNothing(t *testing.T) {
	tr := newTrip(t, lowCamera, sim.Poses{Odom: true, Delay: time.Second / 10}).with(shopAisle()...)
	tr.wait(0.3)
	tr.listsOnlyWhatIsThere()
	tr.turn(360)
	tr.wait(0.3)
	tr.neverUnderstates()
	tr.drive(2)
}

func TestALidarDoesNotClearWhatItSeesOver(t *testing.T) {
	tr := newTrip(t, highCamera, odometry, withLidar).with(lowBoxAt(2, 0))
	tr.scans()
	tr.neverOverstates()
	tr.drive(1.8)
	wantAhead(t, tr.wait(2), 0.2, summarize.UntilObstacle)
}

func TestTheRobotLeavesNoTrailOfItself(t *testing.T) {
	mount := sim.Mount{Height: 1.1, Pitch: 50, X: -0.5}
	tr := newTrip(t, mount, odometry, func(o *summarize.Options) { o.Length, o.Offset.Forward = 0.8, mount.X })
	tr.before = func() { tr.things = sim.Place(tr.front(), sim.Box(-0.8, 0, 0.8, 0.6, 0.4)) }
	tr.always("a free way", func(got *summarize.Summary) bool { return got.Ahead.Free > 1.5 && goesOn(got) })
	if got := tr.drive(2); got.Around.Behind.Free < 1.5 {
		t.Errorf("where the robot has just been, there is %+v", got.Around.Behind)
	}
	tr.drive(-1)
	tr.turn(20)
}

func TestNoFloorAppearsBehindAWall(t *testing.T) {
	withBothCameras(t, func(t *testing.T, mount sim.Mount) {
		tr := newTrip(t, mount, exactPoses).with(sim.Wall(1.25, -3.5, 1.25, 3.5))
		tr.wait(1)
		tr.always("no gap through the wall", func(got *summarize.Summary) bool {
			return !slices.ContainsFunc(got.Gaps, func(gap summarize.Gap) bool {
				return gap.Distance*math.Cos(tr.base.Theta+gap.Bearing*math.Pi/180) > 1.6
			})
		})
		if got := tr.turn(90).Around.Right; got.Free > 1.3 {
			t.Errorf("1.2 m from the wall, the right side has %+v", got)
		}
	})
}

func TestSmallThingsDoNotGoMissingFromAfar(t *testing.T) {
	withBothCameras(t, func(t *testing.T, mount sim.Mount) {
		tr := newTrip(t, mount, exactPoses).with(sim.Box(1.2, 0, 0.12, 0.12, 0.12))
		tr.neverOverstates()
		tr.wait(0.5)
		tr.drive(-3.3)
		wantAhead(t, tr.wait(1), 4.5, summarize.UntilObstacle)
	})
}

func TestARampIsFloorInBothDirections(t *testing.T) {
	for name, levels := range map[string][2]float64{"up": {0, 0.25}, "down": {0.25, 0}} {
		t.Run(name, func(t *testing.T) {
			withBothCameras(t, func(t *testing.T, mount sim.Mount) {
				from, to := levels[0], levels[1]
				tr := newTrip(t, mount, odometry).with(sim.Ramp(-9, 0, 10.2, 8, from, from), sim.Ramp(1.2, 0, 3, 8, from, to), sim.Ramp(4.2, 0, 9, 8, to, to))
				tr.always("a way on, and no drop or obstacle", func(got *summarize.Summary) bool {
					return goesOn(got) && !hasDrop(got) && (got.Ahead.Until != summarize.UntilObstacle || got.Ahead.Free > 2.7)
				})
				if got := tr.drive(0.7); mount == highCamera && !near(got.Ahead.Slope, math.Copysign(4.8, to-from), 1.5) {
					t.Errorf("before the ramp, the slope is %g°", got.Ahead.Slope)
				}
				tr.drive(4.2)
			})
		})
	}
}
