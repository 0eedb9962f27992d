package liveview

import (
	"slices"
	"testing"

	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize/route"
)

func TestThePositionIsTheRobotsWordWithTheAgentsBesideIt(t *testing.T) {
	stops := []route.Stop{{ID: "1", Name: "entrance"}, {ID: "2"}, {ID: "3", Name: "fossil hall"}}
	claim := &live.Fact[live.Stop]{Value: live.Stop{ID: "1"}, Provenance: live.Provenance{ByAgent: true}}
	position := route.Position{Waypoint: "2", Next: "3", Distance: route.Number{Value: 8.94, Known: true}}
	got := NewState(live.State{Robot: live.Robot{Waypoint: claim}}, position, stops)
	want := []stop{{ID: "1", Name: "entrance", Claimed: true}, {ID: "2", Reached: true}, {ID: "3", Name: "fossil hall", Next: true}}
	if got.Position != "Last reached 2. Next is 3 (fossil hall), 8.9 m away. The agent says 1 (entrance)." || !slices.Equal(got.Route, want) {
		t.Errorf("got %q and %+v", got.Position, got.Route)
	}
}

func TestStaleStateHasNoTimeLeft(t *testing.T) {
	state := live.State{Condition: live.Fresh, Age: 3e8, StaleAfter: 1e9}
	if got := NewState(state, route.Position{}, nil); got.FreshFor != 7e8 || got.Trouble != "" {
		t.Errorf("fresh: got %+v", got)
	}
	state.Condition, state.Stale, state.Detail = live.CameraFrozen, true, "the cause"
	if got := NewState(state, route.Position{}, nil); got.FreshFor != 0 || got.Trouble == "" || got.Sources[0].Fresh {
		t.Errorf("frozen: got %+v", got)
	}
}
