package sim

import (
	"math"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
)

func TestFree(t *testing.T) {
	never := math.Inf(1)
	for _, c := range []struct {
		name   string
		things []Thing
		pose   depth.Pose
		want   float64
	}{
		{"box", []Thing{Box(2, 0.4, 1, 0.4, 1)}, depth.Pose{}, 2},
		{"box beside", []Thing{Box(2, 0.51, 1, 0.4, 1)}, depth.Pose{}, never},
		{"box behind", []Thing{Box(-2, 0, 1, 1, 1)}, depth.Pose{}, never},
		{"corner first", []Thing{Box(2, 0, 1, 1, 1).Turned(45)}, depth.Pose{}, 2.5 - math.Sqrt2/2},
		{"slanting face", []Thing{Box(2, 0.5, 1, 1, 1).Turned(45)}, depth.Pose{}, 2.7 - math.Sqrt2/2},
		{"grazed column", []Thing{Column(1, 0.6, 1, 2)}, depth.Pose{}, 1.1},
		{"table", Table(1.5, 0, 1, 1.4, 0.7), depth.Pose{}, 1.5},
		{"doorway", Doorway(1, 0, 0.8, 1.6, 2), depth.Pose{}, never},
		{"low doorway", Doorway(1, 0, 0.8, 1.4, 2), depth.Pose{}, 1},
		{"step", []Thing{StepDown(2.5, 0.17)}, depth.Pose{X: 1}, 1.5},
		{"turned robot", Walls(-3, -3, 3, 3), depth.Pose{Y: 1, Theta: math.Pi / 2}, 1.95},
	} {
		got, thing := Room{Things: c.things}.Free(c.pose, tourBody)
		if math.Abs(got-c.want) > 1e-9 || (thing < 0) != (c.want == never) {
			t.Errorf("%s: got %g m to thing %d, want %g m", c.name, got, thing, c.want)
		}
	}
}

func TestTouches(t *testing.T) {
	post := Column(1, 0, 0.1, 1)
	for x, want := range map[float64]bool{0.99: false, 1.01: true, 1.69: true, 1.71: false} {
		if got := post.Touches(depth.Pose{X: x}, tourBody); got != want {
			t.Errorf("with the front at %g m: got %t, want %t", x, got, want)
		}
	}
}
