package summarize_test

import (
	"math"
	"testing"

	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

// What hangs above a view has not been seen to be gone.
func TestTheTopOfAViewGoesByTheDistanceAheadOfTheCamera(t *testing.T) {
	tr := newTrip(t, lowCamera, exactPoses)
	tr.move(1, 0.5, 40)
	var local summarize.LocalMap
	tr.CopyMap(&local)
	sight, in := &local.Sights[0], sim.NewCamera(424, 240, lowCamera).Intrinsics
	want := lowCamera.Height + in.Cy/in.Fy
	for _, aside := range []float64{-0.8, 0, 0.8} {
		if got := sight.Top(sight.Edge.Apply(geom.Vec2{X: 1, Y: aside})); math.Abs(got-want) > 0.06 {
			t.Errorf("1 m ahead and %g m aside it reaches %.2f m, want %.2f", aside, got, want)
		}
	}
}
