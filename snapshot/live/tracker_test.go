package live_test

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/route"
)

const ms = time.Millisecond

func withTracker(t *testing.T, test func(*testing.T, *live.Tracker)) {
	synctest.Test(t, func(t *testing.T) {
		now := func() clock.Stamp { return clock.Stamp{Time: time.Now()} }
		test(t, live.NewTracker(live.TrackerOptions{ConfirmWithin: 10 * time.Second, Clock: now}, nil))
	})
}

// sense has a sensor deliver a reading at each interval for a while.
func sense(tracker *live.Tracker, reading live.Reading, interval, while time.Duration) {
	for range while / interval {
		time.Sleep(interval)
		tracker.Sensed(reading, new(summarize.Summary), nil)
	}
}

func TestAgeCountsFromTheCapture(t *testing.T) {
	for name, test := range map[string]struct{ lag, interval, freshFor time.Duration }{
		"a little late":       {300 * ms, 50 * ms, 700 * ms},
		"a slow camera":       {300 * ms, time.Second, 2700 * ms},
		"slow, and held up":   {900 * ms, time.Second, 350 * ms},
		"stale when it comes": {2 * time.Second, 50 * ms, -1},
	} {
		withTracker(t, func(t *testing.T, tracker *live.Tracker) {
			sense(tracker, live.Reading{Age: test.lag}, test.interval, 5*time.Second)
			if state := tracker.Live(); state.Age != clock.Age(test.lag) {
				t.Errorf("%s: the age is %s", name, state.Age)
			}
			if time.Sleep(test.freshFor); tracker.Live().Stale != (test.freshFor < 0) {
				t.Errorf("%s: at the limit, %s", name, tracker.Live().Condition)
			}
			if time.Sleep(ms); !tracker.Live().Stale {
				t.Errorf("%s: still fresh past the limit", name)
			}
		})
	}
}

func TestTheStateIsFreshWhileAnySensorIs(t *testing.T) {
	withTracker(t, func(t *testing.T, tracker *live.Tracker) {
		var health depth.Health
		tracker.AddSensor("lidar", func() depth.Health { return health })
		expect := func(state live.State, want ...live.Condition) {
			t.Helper()
			if got := []live.Condition{state.Condition, state.Sensors[0].Condition, state.Sensors[1].Condition}; !slices.Equal(got, want) {
				t.Errorf("the state, the camera and the lidar are %q, want %q", got, want)
			}
		}
		sense(tracker, live.Reading{}, 50*ms, time.Second)
		expect(tracker.Live(), live.Fresh, live.Fresh, live.NoFrameYet)
		sense(tracker, live.Reading{Sensor: "lidar", Origin: depth.Recording}, 100*ms, 2*time.Second)
		state := tracker.Live()
		expect(state, live.Fresh, live.CameraStale, live.Fresh)
		if state.Age != 0 || state.Sensors[0].Age != clock.Age(2*time.Second) || state.Origin != depth.Recording {
			t.Errorf("the state is %+v", state)
		}
		state.Pass(clock.Age(2 * time.Second)) // as in Redis
		state.Settle(0)
		expect(state, live.CameraStale, live.CameraStale, live.CameraStale)

		health.Frozen = true
		time.Sleep(2 * time.Second)
		expect(tracker.Live(), live.CameraFrozen, live.CameraStale, live.CameraFrozen)
		var told []string
		for _, event := range tracker.Find(live.Query{Since: time.Hour}, nil) {
			told = append(told, event.String())
		}
		if want := []string{"camera stale", "camera frozen: lidar (from a recording)"}; !slices.Equal(told, want) {
			t.Errorf("the events are %q, want %q", told, want)
		}
	})
}

func TestAMapPoseStaysTrueWhileOdometryShowsNoMotion(t *testing.T) {
	atStop := route.Position{Waypoint: "3", Distance: route.Number{Known: true}}
	for name, test := range map[string]struct {
		odom     func(seconds float64) *depth.Pose
		confirms bool
	}{
		"standing":             {func(float64) *depth.Pose { return &depth.Pose{X: 70, Theta: 1} }, true},
		"rolling to a stop":    {func(s float64) *depth.Pose { return &depth.Pose{X: min(s, 0.25)} }, true},
		"creeping off":         {func(s float64) *depth.Pose { return &depth.Pose{X: 0.02 * s} }, false},
		"turning":              {func(s float64) *depth.Pose { return &depth.Pose{Theta: min(s, 2)} }, false},
		"out and back":         {func(s float64) *depth.Pose { return &depth.Pose{Y: max(0, min(s, 6-s))} }, false},
		"with no odometry now": {func(float64) *depth.Pose { return nil }, false},
	} {
		withTracker(t, func(t *testing.T, tracker *live.Tracker) {
			tracker.Report(depth.Report{Pose: &depth.Pose{X: 9}}, atStop, nil)
			for tenths := range 600 {
				tracker.Report(depth.Report{Odom: test.odom(float64(tenths) / 10)}, atStop, nil)
				time.Sleep(100 * ms)
			}
			if robot := tracker.Live().Robot; robot.Waypoint.Confirms != test.confirms || robot.Pose.Confirms != test.confirms || robot.Pose.Value.X != 9 {
				t.Errorf("%s: the waypoint is %+v, and the pose %+v", name, robot.Waypoint, robot.Pose)
			}
		})
	}
}

func TestOdometryAloneIsThePose(t *testing.T) {
	withTracker(t, func(t *testing.T, tracker *live.Tracker) {
		tracker.Report(depth.Report{Odom: &depth.Pose{X: 2}, Time: time.Now().Add(-time.Second)}, route.Position{}, nil)
		if pose := tracker.Live().Robot.Pose; pose.Value.X != 2 || pose.Age != clock.Age(time.Second) || !pose.Confirms {
			t.Errorf("the pose is %+v", pose)
		}
	})
}
