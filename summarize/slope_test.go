package summarize_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

// slopeAt returns a slope 2 m long across the hall, which begins at a pose and rises by some degrees.
func slopeAt(foot depth.Pose, degrees float64) []sim.Thing {
	rise := 2 * math.Tan(degrees*math.Pi/180)
	if rise < 0 {
		return sim.Place(foot, sim.Ramp(-12, 0, 12, 19, -rise, -rise), sim.Ramp(0, 0, 2, 19, -rise, 0))
	}
	return sim.Place(foot, sim.Ramp(0, 0, 2, 19, 0, rise), sim.Ramp(2, 0, 9, 19, rise, rise))
}

func TestASlopeBeyondTheRobotsLimitEndsTheWayAtItsFoot(t *testing.T) {
	for degrees, until := range map[float64]summarize.Limit{9: summarize.UntilObstacle, 14: summarize.UntilObstacle, -9: summarize.UntilDrop} {
		t.Run(fmt.Sprint(degrees), func(t *testing.T) {
			withBothCameras(t, func(t *testing.T, mount sim.Mount) {
				tr := newTrip(t, mount, odometry, unmounted).with(slopeAt(depth.Pose{X: 3}, degrees)...)
				if got := tr.drive(1.55); got.Ahead.Slope*degrees < 7*7 {
					t.Errorf("the slope is %g°", got.Ahead.Slope)
				}
				tr.always("its foot", func(got *summarize.Summary) bool {
					return got.Ahead.Until == until && near(got.Ahead.Free, 3-tr.front().X, 0.2)
				})
				tr.drive(1.1)
				if tr.wait(1); slices.ContainsFunc(tr.events, func(e summarize.Event) bool { return e.Kind == summarize.Appeared || e.Kind == summarize.Cleared }) {
					t.Errorf("it told of %+v", tr.events)
				}
			})
		})
	}
}

func TestASlopeIsJudgedByItsSteepestLine(t *testing.T) {
	// Straight ahead, it rises by 6°.
	tr := newTrip(t, lowCamera, odometry).with(slopeAt(depth.Pose{X: 3, Theta: 0.85}, 9)...)
	if got := tr.drive(2.4); goesOn(got) {
		t.Errorf("got %+v, %s", got.Ahead, got.Decision)
	}
}

func TestARobotThatCanClimbMoreGoesOn(t *testing.T) {
	withBothCameras(t, func(t *testing.T, mount sim.Mount) {
		tr := newTrip(t, mount, odometry, func(o *summarize.Options) { o.MaxSlope = 12 }).with(slopeAt(depth.Pose{X: 2.5}, 9)...)
		tr.always("a way on", goesOn)
		tr.drive(2.8)
	})
}

func TestASteepSlopeThatIsTakenAwayLeavesNoMark(t *testing.T) {
	for _, replacement := range [][]sim.Thing{nil, slopeAt(depth.Pose{X: 1.2}, 5.8)} {
		tr := newTrip(t, lowCamera, odometry).with(slopeAt(depth.Pose{X: 1.2}, 10)...)
		wantAhead(t, tr.wait(0.5), 1.2, summarize.UntilObstacle)
		wantClear(t, tr.with(replacement...).wait(1))
	}
}

func TestTheFootOfASteepSlopeOutlastsAWalkerAndALidar(t *testing.T) {
	tr := newTrip(t, lowCamera, odometry, withLidarAt(0.08)).with(slopeAt(depth.Pose{X: 2}, 10)...)
	tr.scansAt(0.08)
	tr.drive(1.5)
	tr.walkers = []sim.Walker{walking(0.5, sim.Point{X: 2.1, Y: -1 - tr.seconds()/2}, sim.Point{X: 2.1, Y: 3})}
	tr.always("the foot", func(got *summarize.Summary) bool { return got.Ahead.Free < 0.6 })
	tr.wait(6)
}

// The floor beside it fills more of the view.
func TestANarrowRampAndItsLandingAreFloor(t *testing.T) {
	short, frames := 0, 0
	for _, c := range []struct {
		mount              sim.Mount
		width, length, top float64
	}{
		{sim.Mount{Height: 1, Pitch: 20}, 1.3, 3.1, 0.21},
		{sim.Mount{Height: 1.25, Pitch: 30}, 1.2, 2.75, 0.22},
		{sim.Mount{Height: 1.23, Pitch: 25}, 1.8, 2.35, 0.15},
		{sim.Mount{Height: 0.92, Pitch: 21}, 1.15, 2, 0.14},
		{sim.Mount{Height: 1.1, Pitch: 27}, 1.5, 2.2, 0.15},
		{sim.Mount{Height: 1.14, Pitch: 29}, 1.2, 2.07, 0.14},
		{sim.Mount{Height: 1.12, Pitch: 32}, 1.46, 1.62, 0.12},
		{sim.Mount{Height: 0.65, Pitch: 12}, 1.15, 2, 0.15},
	} {
		tr := newTrip(t, c.mount, odometry).with(sim.Ramp(2, 0, c.length, c.width, 0, c.top), sim.Ramp(2+c.length, 0, 4, c.width, c.top, c.top))
		tr.watch = func(got *summarize.Summary) {
			if frames++; got.Ahead.Free < 2.5 {
				short++
			}
		}
		tr.always(fmt.Sprint("a way on over ", c), goesOn)
		tr.drive(2.5 + c.length)
	}
	if short > frames/10 {
		t.Errorf("the way was short in %d of %d frames", short, frames)
	}
}

// A low camera sees the landing so flatly that it could lie beyond a step.
func TestAFarCrestIsNoDrop(t *testing.T) {
	for _, seed := range []uint64{8, 10, 18, 26} {
		tr := newTrip(t, lowCamera, odometry).with(sim.Ramp(1.2, 0, 3, 8, 0, 0.25), sim.Ramp(4.2, 0, 9, 8, 0.25, 0.25))
		tr.renderer.Reset(tr.camera, seed)
		tr.always("no drop", func(got *summarize.Summary) bool { return !hasDrop(got) })
		tr.drive(4.9)
	}
}

func TestAMountThatWasLearntAtARampIsMended(t *testing.T) {
	tr := newTrip(t, lowCamera, odometry, unmounted).with(sim.Ramp(0.8, 0, 7, 7, 0, 0.55))
	if tr.drive(1); near(tr.Learnt()[0].Pitch, 0, 2) {
		t.Fatalf("it was right from the start: %+v", tr.Learnt())
	}
	if got := tr.drive(4); !near(tr.Learnt()[0].Pitch, 0, 1) || got.Ahead.Slope != 0 {
		t.Errorf("it has learnt %+v, and the slope ahead is %g°", tr.Learnt(), got.Ahead.Slope)
	}
}

func TestTheFootOfARampDoesNotChangeTheMount(t *testing.T) {
	for _, foot := range []float64{1.5, 4} {
		tr := newTrip(t, lowCamera, odometry, unmounted).with(slopeAt(depth.Pose{X: foot}, 4.8)...)
		tr.always("the true mount", func(*summarize.Summary) bool { return tr.Learnt() == nil || near(tr.Learnt()[0].Pitch, 0, 2) })
		if tr.drive(foot + 2.5); tr.Learnt() == nil {
			t.Error("no mount was learnt")
		}
	}
}

func TestStairsAreNoSlope(t *testing.T) {
	withBothCameras(t, func(t *testing.T, mount sim.Mount) {
		tr := newTrip(t, mount, odometry).with(sim.Stairs(3, 0, 3, 0.13, 6)...)
		tr.neverUnderstates()
		tr.drive(2.4)
	})
}
