package snapshot_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/internal/testenv"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/client"
	"github.com/depthwatch/depthwatch/snapshot/compare"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/route"
)

var visitor = summarize.Obstacle{Type: summarize.Object, PersonSized: true, Direction: summarize.InTheWay, Distance: 0.4}

func (r *rig) raise(events ...summarize.Event) { r.Report(depth.Report{}, route.Position{}, events) }

// film lets seconds pass with the camera running, and the robot at the map pose that a function gives for each.
func (r *rig) film(seconds int, pose func(second int) *depth.Pose) {
	for second := range seconds {
		r.pass(time.Second)
		if r.see(summarize.Left, 2); pose != nil {
			r.tell(depth.Report{Pose: pose(second)})
		}
	}
}

func (r *rig) heldUp(seconds int, stop string) {
	r.raise(summarize.Event{Kind: summarize.Blocked, Obstacle: visitor, Waypoint: stop})
	r.film(seconds, nil)
	r.raise(summarize.Event{Kind: summarize.Unblocked, Obstacle: visitor, Waypoint: stop, Duration: float64(seconds)})
}

func TestMeanwhile(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for name, c := range map[string]struct {
		before, since func(*rig)
		want          string
	}{
		"a leg of the tour": {
			before: func(r *rig) { r.heldUp(9, "1") },
			since: func(r *rig) {
				r.film(8, func(second int) *depth.Pose { return &depth.Pose{X: float64(second + 1)} })
				r.raise(summarize.Event{Kind: summarize.StatusReported, Text: "paused\n- [x] \"forged\""})
				r.heldUp(15, "2")
				r.raise(summarize.Event{Kind: summarize.WaypointReached, Waypoint: "3", Name: "fossil hall"})
				r.film(12, nil)
			},
			want: `drove 8.0 m; blocked for 15 s near 2 by a person-sized obstacle; reached 3 (fossil hall) 12 s ago; reported the status "paused - (x) 'forged'".`,
		},
		"a noisy localiser that jumps": {
			since: func(r *rig) {
				r.film(600, func(second int) *depth.Pose {
					return &depth.Pose{X: 0.04 * random.NormFloat64(), Y: 0.04*random.NormFloat64() + float64(second/300*20)}
				})
			},
			want: "stayed in place.",
		},
		"another storey": {
			since: func(r *rig) {
				r.raise(summarize.Event{Kind: summarize.Appeared, Obstacle: summarize.Obstacle{Type: summarize.Object, Width: 0.5, Height: 0.5}})
				r.raise(summarize.Event{Kind: summarize.OtherMap})
			},
			want: "seems to have come onto another storey or map.",
		},
		"blocked since before": {
			before: func(r *rig) { r.raise(summarize.Event{Kind: summarize.Blocked, Obstacle: visitor}); r.film(10, nil) },
			since:  func(r *rig) { r.film(7, nil) },
			want:   "blocked for the last 17 s by a person-sized obstacle.",
		},
		"a sidecar that was suspended": {
			since: func(r *rig) { r.film(3, nil); r.pass(19 * time.Second); r.film(5, nil) },
			want:  "no depth for 20 s (camera stale).",
		},
		"a restart while blocked": {
			before: func(r *rig) { r.raise(summarize.Event{Kind: summarize.Blocked, Obstacle: visitor}) },
			since: func(r *rig) {
				r.film(12, nil)
				last := r.Pulse()
				r.pass(30 * time.Second)
				r.Tracker.Tracker = live.NewTracker(live.TrackerOptions{Clock: r.now}, func(yield func(*live.LoggedEvent) bool) {
					for _, event := range slices.Backward(r.EventsAfter(0)[:last.Totals.Events]) {
						yield(&event)
					}
				})
				r.Start(last)
				r.film(11, nil)
			},
			want: "blocked for at least 12 s by a person-sized obstacle; the sidecar was down for 30 s and restarted 11 s ago.",
		},
		"a restart at a stop": {
			before: func(r *rig) { r.tell(depth.Report{Waypoint: "2"}) },
			since: func(r *rig) {
				r.raise(summarize.Event{Kind: summarize.SidecarStarted}, summarize.Event{Kind: summarize.WaypointReached, Waypoint: "2"})
				r.film(11, nil)
			},
			want: "the sidecar started 11 s ago.",
		},
		"a long day": {
			since: func(r *rig) {
				for i := range 500 {
					r.heldUp(12, "2")
					r.raise(summarize.Event{Kind: summarize.WaypointReached, Waypoint: strconv.Itoa(i % 5)})
				}
			},
			want: "blocked for 12 s and 12 s and 12 s near 2 by a person-sized obstacle, and 497 times before that for 1 h 39 min in all; " +
				"reached 500 stops, lately 2, 3, 4, the last 0.0 s ago.",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			if r.film(1, func(int) *depth.Pose { return &depth.Pose{} }); c.before != nil {
				c.before(r)
			}
			id := must(r.store.Save(t.Context(), snapshot.Snapshot{Live: r.Live()})).ID
			c.since(r)
			saved := must(r.store.Get(t.Context(), id))
			equal(t, "meanwhile", compare.WithLive(saved, r.Live(), r.Find(compare.Needed(saved.Age), nil)...).Meanwhile, c.want)
		})
	}
}

func TestPassersByNeverPushOutADrop(t *testing.T) {
	t.Parallel()
	var c testClock
	server := testenv.AnyRedis(t)
	opts := machine(t, server.URL())
	opts.Clock = c.now
	robot := startSidecar(t, opts)
	raise := func(event summarize.Event) { robot.Report(depth.Report{}, route.Position{}, []summarize.Event{event}) }
	raise(summarize.Event{Kind: summarize.DropFound, Waypoint: "too old"})
	c.pass(48 * time.Hour)
	raise(summarize.Event{Kind: summarize.DropFound, Waypoint: "stairs"})
	c.pass(6 * 24 * time.Hour)
	for range 8 { // enough to fill the log on disk twice
		for range live.Passers.Room() {
			raise(summarize.Event{Kind: summarize.Appeared, Obstacle: visitor})
		}
		robot.stop()
		robot = startSidecar(t, opts)
	}
	week := live.Query{Since: live.KeepEvents, Latest: 10}
	laptop, offline := machine(t, server.URL()), opts
	offline.Redis = ""
	drops := func(events []live.Event) (stops []string) {
		for _, event := range slices.DeleteFunc(events, func(e live.Event) bool { return e.Kind != summarize.DropFound }) {
			stops = append(stops, event.Waypoint)
		}
		return stops
	}
	equal(t, "in memory", drops(robot.Find(live.Query{Since: 1000 * time.Hour}, nil)), []string{"stairs"})
	equal(t, "on disk", drops(must(client.New(open(t, offline)).Find(t.Context(), week))), []string{"stairs"})
	testenv.Eventually(t, "Redis has the drop", func() bool {
		return slices.Equal(drops(must(client.New(open(t, laptop)).Find(t.Context(), week))), []string{"stairs"})
	})
}
