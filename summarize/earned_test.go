package summarize_test

import (
	"testing"

	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

func isAssumed(got *summarize.Summary) bool {
	return !got.Floor.Confirmed && got.Decision != summarize.Proceed
}

func TestTheFloorIsEarnedByDrivingOntoIt(t *testing.T) {
	for name, poses := range map[string]sim.Poses{"odometry": odometry, "none": {}} {
		t.Run(name, func(t *testing.T) {
			withBothCameras(t, func(t *testing.T, mount sim.Mount) {
				tr := newTrip(t, mount, poses, unmounted).with(shopAisle()...)
				if got := tr.wait(1); !isAssumed(got) || tr.Learnt() != nil {
					t.Errorf("before it has moved: %+v, %s", got.Floor, got.Decision)
				}
				if got := tr.drive(1.8); !got.Floor.Confirmed || got.Decision != summarize.Proceed {
					t.Errorf("after it has: %+v, %s", got.Floor, got.Decision)
				}
				again := newTrip(t, mount, poses, unmounted, func(o *summarize.Options) { o.Learnt = tr.Learnt() })
				if got := again.frame(); !got.Floor.Confirmed || !near(got.Floor.Height, mount.Height, 0.03) {
					t.Errorf("after a restart: %+v", got.Floor)
				}
			})
		})
	}
}

func TestASurfaceThatFillsTheViewIsNotTakenOnTrust(t *testing.T) {
	for _, surface := range []sim.Thing{sim.Box(0.45, 0, 6, 6, 0.15), sim.Box(0.1, 0, 2, 3, 0.75).Above(0.71)} {
		tr := newTrip(t, highCamera, odometry, unmounted).with(surface)
		tr.always("no haste", isAssumed)
		tr.wait(1)
	}
}

func TestOnceTheFloorIsEarnedATableIsNeverIt(t *testing.T) {
	table := sim.Table(3, 0, 2, 3, 0.75)
	tr := newTrip(t, highCamera, odometry, unmounted).with(table...)
	tr.neverOverstates()
	tr.drive(2.9)
	again := newTrip(t, highCamera, odometry, unmounted, func(o *summarize.Options) { o.Learnt = tr.Learnt() }).with(table...)
	again.base = tr.base
	for _, got := range []*summarize.Summary{tr.wait(1), again.wait(1)} {
		if !near(got.Floor.Height, highCamera.Height, 0.05) || hasDrop(got) || got.Decision == summarize.Proceed {
			t.Errorf("at the table: %+v, %s: %s", got.Floor, got.Decision, got.Sentence)
		}
	}
}

func TestALowerLevelDoesNotBecomeTheFloor(t *testing.T) {
	for _, mount := range []sim.Mount{lowCamera, {Height: 0.5}} {
		tr := newTrip(t, mount, odometry, unmounted).with(sim.StepDown(3.2, 0.45))
		tr.drive(1.5)
		tr.always("the drop", func(got *summarize.Summary) bool {
			return got.Ahead.Until == summarize.UntilDrop && near(got.Ahead.Free, tr.free(), 0.2) && near(got.Floor.Height, mount.Height, 0.05)
		})
		tr.drive(1.2)
	}
}

func TestAUnitThatIsSeveralTimesWrongNeverGivesProceed(t *testing.T) {
	for _, factor := range []float64{0.2, 4, 10} {
		for name, change := range map[string]func(*summarize.Options){"mounted": func(*summarize.Options) {}, "unmounted": unmounted} {
			tr := newTrip(t, lowCamera, odometry, change).with(shopAisle()...)
			for range 35 {
				tr.base = sim.Ahead(tr.base, 0.07)
				tr.tick()
				frame := tr.renderer.Render(tr.room(), tr.front())
				frame.Unit *= factor
				if got := tr.show(frame); got.Decision == summarize.Proceed {
					t.Errorf("%s, %g times wrong, after %.1f s: %+v: %s", name, factor, tr.seconds(), got.Floor, got.Sentence)
					break
				}
			}
		}
	}
}

func TestATableDoesNotBecomeTheFloorWhenTheCameraTilts(t *testing.T) {
	tr := newTrip(t, sim.Mount{Height: 1.4, Pitch: 35}, sim.Poses{}, unmounted)
	tr.wait(1)
	tr.walls, tr.camera.Mount.Pitch = nil, 50
	tr.renderer.Reset(tr.camera, 1)
	tr.with(sim.Box(0, 0, 2, 3, 0.7)).always("no floor on the table", func(got *summarize.Summary) bool { return !near(got.Floor.Height, 0.7, 0.1) })
	tr.wait(1)
}
