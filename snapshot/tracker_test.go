package snapshot_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/internal/testenv"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/client"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/snapshot/upkeep"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/route"
)

// rig is a tracker on a clock that only the test moves.
type rig struct {
	testClock
	*upkeep.Tracker
	store *snapshot.Store
}

func newRig(tb testing.TB) *rig {
	r, opts := new(rig), machine(tb, "")
	opts.Clock = r.now
	r.store = open(tb, opts)
	r.Tracker = upkeep.NewTracker(r.store, nil)
	return r
}

func (r *rig) see(direction summarize.Direction, distance float64) {
	r.Sensed(live.Reading{Origin: depth.Camera}, scene(direction, distance), nil)
}

func (r *rig) tell(report depth.Report) { r.Report(report, route.Position{}, nil) }

func TestDepthGoesStale(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		intervals []time.Duration
		limit     time.Duration
	}{
		"one frame":          {nil, time.Second},
		"30 a second":        {[]time.Duration{33 * ms, 33 * ms, 33 * ms}, time.Second},
		"2 a second":         {[]time.Duration{500 * ms}, 1500 * ms},
		"very slow":          {[]time.Duration{2 * time.Second, 2 * time.Second}, 3 * time.Second},
		"fast, after a gap":  {[]time.Duration{33 * ms, 33 * ms, time.Minute}, time.Second},
		"slow, with a burst": {[]time.Duration{500 * ms, 500 * ms, ms}, 1500 * ms},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.see(summarize.Left, 2)
			for _, interval := range c.intervals {
				r.pass(interval)
				r.see(summarize.Left, 2)
			}
			r.jump(-time.Hour)
			r.pass(c.limit)
			equal(t, "at the limit", r.Live().Condition, live.Fresh)
			r.pass(ms)
			equal(t, "past it", r.Live().Condition, live.CameraStale)
		})
	}
}

func TestOnlyFreshDepthReadsAsClear(t *testing.T) {
	r := newRig(t)
	events, cancel := r.Subscribe()
	expect := func(condition live.Condition) {
		t.Helper()
		state := r.Live()
		equal(t, "condition", state.Condition, condition)
		fresh := condition == live.Fresh
		equal(t, "says clear", strings.Contains(strings.ToLower(state.Sentence.String()), "clear"), fresh)
		equal(t, "has a free way", state.Ahead.Free > 0, fresh)
		equal(t, "advises to stop", state.Decision == summarize.Stop, !fresh)
		var back live.State
		check(t, json.Unmarshal(must(json.Marshal(state)), &back))
		equal(t, "through JSON", back, state)
	}
	expect(live.NoFrameYet)
	r.see(summarize.Left, 2)
	expect(live.Fresh)
	r.pass(2 * time.Second)
	r.tell(depth.Report{Pose: &depth.Pose{}}) // poses say nothing for the camera
	expect(live.CameraStale)
	r.see(summarize.Left, 2)
	expect(live.Fresh)
	for range 3 {
		r.pass(500 * time.Millisecond)
		r.Sensed(live.Reading{Origin: depth.Camera, Frozen: true}, scene(summarize.Left, 2), nil)
	}
	expect(live.CameraFrozen)
	equal(t, "age while frozen", r.Live().Age.String(), "1.5 s")
	r.see(summarize.Left, 2)
	expect(live.Fresh)

	cancel()
	var told []string
	for event := range events {
		told = append(told, event.String())
	}
	equal(t, "events", told, []string{"camera stale", "camera back after 2.0 s", "camera frozen", "camera back after 1.5 s"})
}

func TestFeedingAllocatesNothingAndWaitsForNoOne(t *testing.T) {
	tracker := upkeep.NewTracker(open(t, machine(t, "")), nil)
	_, cancel := tracker.Subscribe() // and never reads
	defer cancel()
	summary, events := scene(summarize.Left, 2), []summarize.Event{{Kind: summarize.Appeared}}
	report := depth.Report{Pose: &depth.Pose{}, Waypoint: "3", Progress: new(0.6), Decision: "go"}
	equal(t, "allocations", testing.AllocsPerRun(2000, func() {
		tracker.Sensed(live.Reading{Origin: depth.Camera}, summary, events)
		tracker.Report(report, route.Position{Waypoint: "3"}, events)
	}), 0)

	summary.Sentence[0], summary.Obstacles[0].Distance = '?', 9 // as the next frame would
	state := tracker.Live()
	equal(t, "the tracker's copy", state.Seen().Obstacles[0].Distance, 2)
	equal(t, "its sentence", state.Seen().Sentence.String(), "At waypoint 3. Clear for 6.0 m ahead.")
}

func TestWhatConfirmsAWaypoint(t *testing.T) {
	known := func(value float64) route.Number { return route.Number{Value: value, Known: true} }
	named := route.Position{Waypoint: "3", Name: "fossil hall", Progress: known(0.6)}
	mapped := named
	mapped.Distance = known(5)
	for name, c := range map[string]struct {
		report             depth.Report
		position           route.Position
		waypoint, progress bool
	}{
		"the waypoint again":        {depth.Report{Waypoint: "3"}, named, true, true},
		"a pose on a mapped route":  {depth.Report{Pose: &depth.Pose{}}, mapped, true, true},
		"a pose, with names only":   {depth.Report{Pose: &depth.Pose{}}, named, false, false},
		"a status":                  {depth.Report{Status: "moving"}, mapped, false, false},
		"progress alone":            {depth.Report{Progress: new(0.6)}, named, false, true},
		"the agent":                 {depth.Report{Waypoint: "3", Progress: new(0.6), ByAgent: true}, named, false, false},
		"the agent, giving a place": {depth.Report{Pose: &depth.Pose{}, ByAgent: true}, mapped, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.Report(depth.Report{Waypoint: "Fossil Hall"}, named, nil)
			equal(t, "stop", r.Live().Robot.Waypoint.Value.String(), "3 (fossil hall)")
			r.pass(10 * time.Second)
			r.Report(c.report, c.position, nil)
			robot := r.Live().Robot
			equal(t, "confirmed", []bool{robot.Waypoint.Confirms, robot.Progress.Confirms}, []bool{c.waypoint, c.progress})
		})
	}
}

func TestRobotOutranksTheAgentWhileItConfirms(t *testing.T) {
	r := newRig(t)
	r.tell(depth.Report{Waypoint: "3"})
	r.pass(time.Second)
	r.tell(depth.Report{Waypoint: "4", ByAgent: true})
	equal(t, "at first", r.Live().Robot.Waypoint.Value.ID, "3")
	r.pass(time.Minute)
	equal(t, "later", *r.Live().Robot.Waypoint, live.Fact[live.Stop]{
		Value: live.Stop{ID: "4"}, Provenance: live.Provenance{Age: clock.Age(time.Minute), ByAgent: true},
	})
}

func TestEventsAreBoundedAndOutliveTheSidecar(t *testing.T) {
	t.Parallel()
	var c testClock
	server := testenv.AnyRedis(t)
	opts := machine(t, server.URL())
	opts.Clock = c.now
	for run := range 8 {
		robot := startSidecar(t, opts)
		for i := range 1000 {
			robot.arrive(strconv.Itoa(1000*run + i))
		}
		robot.stop()
	}
	dir := must(open(t, opts).Dir())
	log := must(os.OpenFile(filepath.Join(dir, "events.jsonl"), os.O_WRONLY|os.O_APPEND, 0))
	must(log.WriteString("\n" + `{"version":1,"kind":"torn by a power c`))
	check(t, log.Close())

	c.pass(2 * time.Hour)
	robot := startSidecar(t, opts)
	robot.arrive("last")
	testenv.Eventually(t, "Redis has the last event", func() bool {
		return strings.Contains(server.Client.XRevRangeN(t.Context(), prefix+"depth:events", "+", "-", 1).String(), `"last"`)
	})
	robot.stop()
	equal(t, "in Redis", server.Client.XLen(t.Context(), prefix+"depth:events").Val() <= 1000, true)

	opts.Redis = ""
	store := open(t, opts)
	equal(t, "of the last hour", waypoints(must(client.New(store).Events(t.Context(), time.Hour))), []string{"last"})
	all := must(client.New(store).Events(t.Context(), 3*time.Hour))
	kept := waypoints(all)
	equal(t, "kept", []string{strconv.Itoa(len(kept)), kept[0], kept[len(kept)-1]}, []string{"2000", "6001", "last"})
	size := 0
	for _, content := range files(t, dir) {
		size += len(content)
	}
	equal(t, "under 1.5 MB", size < 1500e3, true)
}
