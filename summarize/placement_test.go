package summarize_test

import (
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

// placed shows half a second of frames whose source states a mount.
func (tr *trip) placed(stated depth.Placement) *summarize.Summary {
	for range 5 {
		tr.tick()
		frame := tr.renderer.Render(tr.room(), tr.front())
		frame.Placement = stated
		tr.show(frame)
	}
	return tr.last
}

func TestWhatWasSeenFromAWrongMountGoesWithIt(t *testing.T) {
	tr := newTrip(t, sim.Mount{Height: 0.75}, odometry, unmounted).with(sim.Box(1, 0, 1, 20, 3))
	if got := tr.placed(depth.Placement{Known: true, Z: 0.75, X: -0.5, Yaw: 30}); got.Ahead.Free > 0.7 {
		t.Fatalf("the wrong mount does no harm: %+v", got.Ahead)
	}
	wantAhead(t, tr.placed(depth.Placement{Known: true, Z: 0.75, Corrections: 1}), 1, summarize.UntilObstacle)
}

func TestACameraThatPansKeepsWhatItSaw(t *testing.T) {
	tr := newTrip(t, sim.Mount{Height: 0.75}, odometry, unmounted).with(sim.Box(1, 0, 1, 20, 3))
	tr.placed(depth.Placement{Known: true, Z: 0.75})
	got := tr.with().placed(depth.Placement{Known: true, Z: 0.75, Yaw: 90})
	if wall := ahead(t, got); !near(wall.Distance, 1, 0.1) {
		t.Errorf("the wall is %+v", wall)
	}
}
