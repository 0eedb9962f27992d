package route

import (
	"testing"

	"github.com/depthwatch/depthwatch/depth"
)

func TestBetweenStops(t *testing.T) {
	type step struct {
		x        float64
		waypoint depth.Waypoint
		between  bool
	}
	placed := routeThrough(point{0, 0}, point{5, 0})
	for name, c := range map[string]struct {
		stops []Stop
		steps []step
	}{
		"by pose":                 {placed, []step{{0, "", false}, {0.6, "", false}, {0.8, "", true}, {0.6, "", true}, {0.4, "", false}, {3, "", true}, {4.6, "", false}, {5.7, "", false}}},
		"naming the last stop":    {placed, []step{{0, "1", false}, {2, "1", true}, {4, "2", false}, {4, "2", false}}},
		"with no route":           {nil, []step{{7, "", false}, {9, "", false}, {9, "hall", false}, {10, "hall", true}, {12, "shop", false}}},
		"before the tour's start": {placed, []step{{-5, "", false}, {-3, "", false}}},
	} {
		tracker := NewTracker(c.stops, DefaultOptions())
		for _, s := range c.steps {
			if tracker.Report(depth.Report{Pose: &depth.Pose{X: s.x}, Waypoint: s.waypoint}); tracker.Position().Between != s.between {
				t.Errorf("%s, at %g m: %+v", name, s.x, tracker.Position())
			}
		}
	}
}
