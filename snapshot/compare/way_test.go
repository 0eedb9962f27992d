package compare

import (
	"testing"

	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/route"
)

func TestAWayIsShortUnlessTheRouteSparesTheRobot(t *testing.T) {
	next := func(metres, degrees float64, between bool) route.Position {
		return route.Position{
			Waypoint: "1", Next: "2", Between: between,
			Distance: route.Number{Value: metres, Known: true}, Bearing: route.Number{Value: degrees, Known: true},
		}
	}
	for name, c := range map[string]struct {
		route  route.Position
		until  summarize.Limit
		advice summarize.Decision
		want   bool
	}{
		"no route":                       {route.Position{}, summarize.UntilObstacle, summarize.SlowDown, true},
		"stops without coordinates":      {route.Position{Waypoint: "1", Next: "2"}, summarize.UntilObstacle, summarize.SlowDown, true},
		"the next stop lies beyond":      {next(4, 10, false), summarize.UntilObstacle, summarize.SlowDown, true},
		"off course between stops":       {next(4, 90, true), summarize.UntilObstacle, summarize.SlowDown, true},
		"the next stop comes first":      {next(0.8, 10, true), summarize.UntilObstacle, summarize.SlowDown, false},
		"the route turns off here":       {next(4, -90, false), summarize.UntilObstacle, summarize.SlowDown, false},
		"the route ends here":            {route.Position{Waypoint: "2", Progress: route.Number{Value: 1, Known: true}}, summarize.UntilObstacle, summarize.SlowDown, false},
		"a drop, though it turns off":    {next(4, -90, false), summarize.UntilDrop, summarize.SlowDown, true},
		"unknown, though it turns off":   {next(4, -90, false), summarize.UntilUnknown, summarize.SlowDown, true},
		"a halt, though a stop is first": {next(0.8, 10, true), summarize.UntilObstacle, summarize.Stop, true},
	} {
		state := live.State{Condition: live.Fresh, Outlook: &summarize.Outlook{SlowDistance: 1.5}}
		state.Route, state.Decision, state.Ahead.Free, state.Ahead.Until = c.route, c.advice, 1, c.until
		if got := hasShortWay(&state); got != c.want {
			t.Errorf("%s: got %t, want %t", name, got, c.want)
		}
	}
}
