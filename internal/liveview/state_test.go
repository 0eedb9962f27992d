package liveview

import (
	"math"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize/route"
)

func TestStopsArePlacedOnlyByARecentPose(t *testing.T) {
	stops := []route.Stop{{ID: "1", X: 0, Y: 3, Placed: true}, {ID: "2"}}
	pose := &live.Fact[depth.Pose]{Value: depth.Pose{X: 1, Y: 1, Theta: math.Pi / 2}}
	if got := placed(stops, live.Robot{Pose: pose}); got[0].Place != nil {
		t.Errorf("an old pose placed a stop at %+v", *got[0].Place)
	}
	pose.Confirms = true
	got := placed(stops, live.Robot{Pose: pose})
	if p := got[0].Place; p == nil || math.Hypot(p.X-2, p.Y-1) > 1e-9 || got[1].Place != nil {
		t.Errorf("got %+v and %+v, want 2 m forward and 1 m left, and no place", p, got[1].Place)
	}
}

func TestStaleStateHasNoTimeLeft(t *testing.T) {
	state := live.State{Condition: live.Fresh, Age: 3e8, StaleAfter: 1e9}
	if got := NewState(state, nil, nil); got.FreshFor != 7e8 || got.Trouble != "" {
		t.Errorf("fresh: got %+v", got)
	}
	state.Condition, state.Stale, state.Detail = live.CameraFrozen, true, "the cause"
	if got := NewState(state, nil, nil); got.FreshFor != 0 || got.Trouble == "" || got.Sources[0].Fresh {
		t.Errorf("frozen: got %+v", got)
	}
}
