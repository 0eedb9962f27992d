//go:build soak

package soak

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/depthwatch/depthwatch/internal/testenv"
	"github.com/depthwatch/depthwatch/snapshot/compare"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
)

// TestLiveLine calls the hook every 2 s of a ten-minute tour, in which the camera dies twice. Whatever is
// urgent, just before a call and just after, must be in that call's line if it was not so at the call before.
func TestLiveLine(t *testing.T) {
	const calls, callEvery, mostLines = 300, 2 * time.Second, 30
	user, tour := testenv.NewUser(t), newTour(t)
	conn := publisher(t, find(t, `nats=(\S+)`, user.Sidecar(onTheRoute(t, user)...).Printed()), user.Token(), "robot")
	var feeding sync.WaitGroup
	t.Cleanup(feeding.Wait)
	feeding.Go(func() {
		for tick := time.Tick(tourInterval); t.Context().Err() == nil; <-tick {
			if err := tour.step(conn, time.Now(), (time.Duration(tour.played)*tourInterval)%(4*time.Minute) > 230*time.Second); err != nil {
				t.Error(err)
			}
		}
	})
	hook := func(fields string) string {
		reply := user.Try(fmt.Sprintf(`{"session_id":"tour","cwd":%q,%s}`, user.Home, fields), "hook").Stdout
		return gjson.Get(reply, "hookSpecificOutput.additionalContext").Str
	}
	testenv.Await(user, "depth is fresh", func(s live.State) bool { return !s.Stale })
	hook(`"hook_event_name":"SessionStart","source":"startup"`)

	lines, due, tick := 0, make(map[string]int), time.Tick(callEvery)
	var last [2]map[string]bool
	for call := range calls {
		<-tick
		before := urgent(user)
		line := hook(`"hook_event_name":"PostToolUse","tool_name":"Bash","tool_input":{},"tool_response":{}`)
		after := urgent(user)
		if line != "" {
			lines++
			t.Logf("%3d s: %s", 2*call, line)
		}
		for words, holds := range before {
			if !holds || !after[words] || last[0][words] || last[1][words] {
				continue
			}
			if due[words]++; !strings.Contains(strings.ToLower(line), words) {
				t.Errorf("after %d s, %q is not told", 2*call, words)
			}
		}
		last = [...]map[string]bool{before, after}
	}
	if t.Logf("%d lines; due at once: %v", lines, due); lines > mostLines || len(due) < 4 {
		t.Errorf("want at most %d lines, and each kind of urgent news", mostLines)
	}
}

// urgent returns whether each thing holds that may not wait, by the words that tell it.
func urgent(user *testenv.User) map[string]bool {
	state := testenv.Status[live.State](user)
	_, isDrop := compare.NearestDrop(&state.Summary)
	return map[string]bool{
		"stale": state.Stale, "drop": isDrop, "advice: stop": state.Decision == summarize.Stop,
		"advice: turn": state.Decision == summarize.TurnLeft || state.Decision == summarize.TurnRight,
	}
}
