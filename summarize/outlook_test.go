package summarize_test

import (
	"encoding/json"
	"regexp"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/compare"
	"github.com/depthwatch/depthwatch/snapshot/live"
)

// state returns the trip's present as a snapshot would give it back.
func (tr *trip) state(run int64) (state live.State) {
	data, err := json.Marshal(live.State{Summary: *tr.last, Condition: live.Fresh, Outlook: new(tr.Outlook()), Totals: live.Totals{Run: run}})
	if err != nil || json.Unmarshal(data, &state) != nil {
		tr.tb.Fatalf("the state is %s: %v", data, err)
	}
	return state
}

// These have no events to go by: the two outlooks must tell it all.
func TestTwoOutlooksTellTravelFromChange(t *testing.T) {
	plinth, crate := sim.Box(3.6, 1.2, 0.5, 0.5, 1), sim.Box(3.6, -1.3, 0.4, 0.4, 0.5)
	still, localised := []sim.Thing{plinth, crate}, sim.Poses{Map: true, Odom: true, Drift: 1}
	for name, c := range map[string]struct {
		poses   sim.Poses
		later   []sim.Thing
		metres  float64
		jump    float64 // of the map pose
		restart bool
		want    string
	}{
		"only travel":           {poses: odometry, later: still, metres: 1.5, want: `^\[x\] .*: nothing has changed around the robot. From where it is now: .*obstacle 2\.\d m`},
		"standing":              {poses: odometry, later: still, want: `^\[x\] .*(same now|nothing has changed)`},
		"across a jump":         {poses: localised, later: still, metres: 1.5, jump: 0.9, want: `^\[x\]`},
		"across a restart":      {poses: localised, later: still, metres: 1.5, restart: true, want: `^\[x\]`},
		"put in the way":        {poses: odometry, later: append(still[:2:2], sim.Box(3.5, 0, 0.3, 0.3, 0.3)), metres: 1.5, want: `^\[!\] .*: .*obstacle [12]\.\d m ahead is new\. From`},
		"taken away":            {poses: odometry, later: still[1:], metres: 1.5, want: `^\[!\] .*: .*obstacle 2\.\d m left has gone\. From`},
		"moved":                 {poses: odometry, later: []sim.Thing{plinth, sim.Box(3.3, -0.1, 0.4, 0.4, 0.5)}, metres: 1.5, want: `^\[!\] .*ahead has moved there from 2\.\d m right`},
		"far from the robot":    {poses: odometry, later: append(still[:2:2], sim.Box(4.8, 2.6, 0.4, 0.4, 1)), metres: 0.5, want: `^\[x\]`},
		"up to the wall":        {poses: odometry, later: still, metres: 8, want: `^\[!\] .*: the way has become short: wall 1\.\d m ahead`},
		"a drop comes in sight": {poses: odometry, later: append(still[:2:2], sim.StepDown(6.5, 0.3)), metres: 4.5, want: `^\[!\] .*: drop [12]\.\d m ahead is new to you`},
		"no poses":              {later: still, metres: 1.5, want: `^\[!\] .*: was .*; now `},
		"odometry, restarted":   {poses: odometry, later: still, metres: 1.5, restart: true, want: `^\[!\] .*: was .*; now `},
	} {
		t.Run(name, func(t *testing.T) {
			withBothCameras(t, func(t *testing.T, mount sim.Mount) {
				tr := newTrip(t, mount, c.poses).with(still...)
				tr.move(0.6, 0, 0)
				saved, run := snapshot.Snapshot{Live: tr.state(1)}, int64(1)
				if c.restart {
					tr.Summarizer, run = newTrip(t, mount, c.poses).Summarizer, 2
				}
				tr.tell = func(report depth.Report) {
					if report.Pose != nil {
						report.Pose.Y += c.jump
					}
					tr.Report(report)
				}
				tr.with(c.later...).move(0.6+c.metres/1.5, c.metres, 0)
				if line := compare.WithLive(&saved, tr.state(run)).Obstacles.String(); !regexp.MustCompile(c.want).MatchString(line) {
					t.Errorf("got  %s\nwant %s", line, c.want)
				}
			})
		})
	}
}

func BenchmarkOutlook(b *testing.B) {
	tr := newTrip(b, highCamera, odometry).with(sim.Box(3.6, 1.2, 0.5, 0.5, 1))
	tr.move(3, 2, 30)
	b.ReportAllocs()
	for b.Loop() {
		tr.Outlook()
	}
}
