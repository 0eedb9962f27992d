package main

import (
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/depthwatch/depthwatch/internal/testenv"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
)

func TestALaptopHearsWhatHappenedDuringAClear(t *testing.T) {
	t.Parallel()
	robot, laptop, redis := testenv.NewUser(t), testenv.NewUser(t), testenv.AnyRedis(t)
	for _, user := range []*testenv.User{robot, laptop} {
		user.Env = append(user.Env, "DEPTHWATCH_REDIS="+redis.URL(), "DEPTHWATCH_HOOKS_DEADLINE=30s", "DEPTHWATCH_REDIS_TIMEOUT=10s")
	}
	hook := func(session, fields string) string {
		reply := laptop.Try(`{"session_id":"`+session+`","cwd":"`+laptop.Home+`",`+fields+`}`, "hook").Stdout
		return gjson.Get(reply, "hookSpecificOutput.additionalContext").String()
	}
	mirrored := func(what string) {
		testenv.Await(laptop, "the laptop has "+what, func(s live.State) bool { return s.Robot.Waypoint != nil && s.Robot.Waypoint.Value.ID == what })
	}
	sidecar := robot.Sidecar("nats")
	robot.Run("report", "--waypoint", "2")
	mirrored("2")
	hook("a", `"hook_event_name":"UserPromptSubmit","prompt":"Go on with the tour."`)
	hook("a", `"hook_event_name":"SessionEnd","reason":"clear"`)

	robot.Run("report", "--waypoint", "3", "--status", "waiting for the lift")
	testenv.Eventually(t, "the event is on disk and in Redis", func() bool { return strings.Contains(laptop.Run("events"), "lift") })
	time.Sleep(500 * time.Millisecond) // for the log, which is written five times a second
	killed := time.Now()
	if err := sidecar.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	sidecar.Stop()
	time.Sleep(time.Second)
	robot.Sidecar("nats")
	robot.Run("report", "--waypoint", "4")
	mirrored("4")

	block := hook("b", `"hook_event_name":"SessionStart","source":"clear"`)
	if missing := lacks(block, `\nMeanwhile: reached 3, 4, .* ago; reported the status "waiting for the lift"; the sidecar .*started`); missing != "" {
		t.Errorf("no %s in:\n%s", missing, block)
	}
	events := askJSON[[]live.Event](t, robot, "events")
	// Only Linux has the shared memory in which a killed sidecar's last pulse is found.
	if i := slices.IndexFunc(events, func(e live.Event) bool { return e.Kind == summarize.SidecarStopped }); i >= 0 {
		if events[i].Time.After(killed.Add(100*time.Millisecond)) || events[i+1].Duration < 1 {
			t.Errorf("killed at %s, and the events are %+v", killed, events[i:])
		}
	} else if runtime.GOOS == "linux" {
		t.Errorf("the events do not tell when the sidecar was killed: %v", events)
	}
}
