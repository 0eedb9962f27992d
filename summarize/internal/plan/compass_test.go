package plan

import (
	"testing"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/sense"
)

func TestOnlyARobotThatIsStoppedKeepsToItsLastHeading(t *testing.T) {
	const left, right, stop = geom.Ahead + 30, geom.Ahead - 30, 0.5
	for ahead, want := range map[float64]int{0.4: right, 0.7: left} {
		c := NewCompass(&sense.Robot{Footprint: geom.Footprint{Width: 0.6, Length: 0.6, Front: 0.3}})
		c.clear[geom.Ahead], c.seen[geom.Ahead], c.clear[left], c.clear[right] = ahead, ahead, 3, 3
		if got, ok := c.Choose(left, right, stop, 1, 2, false, func(int) float64 { return 0 }); !ok || got != want {
			t.Errorf("with %g m ahead: sector %d, want %d", ahead, got, want)
		}
	}
}
