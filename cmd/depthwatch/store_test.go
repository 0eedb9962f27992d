package main

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/internal/testenv"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/live"
)

// askJSON runs a command with --json and decodes what it prints.
func askJSON[T any](t *testing.T, user *testenv.User, args ...string) (value T) {
	t.Helper()
	if printed := user.Run(append(args, "--json")...); json.Unmarshal([]byte(printed), &value) != nil {
		t.Fatalf("%q printed %s", args, printed)
	}
	return value
}

// prints runs a command and checks for parts of its output, whatever the width of the columns.
func prints(t *testing.T, user *testenv.User, command string, parts ...string) {
	t.Helper()
	printed := user.Run(strings.Fields(command)...)
	for _, part := range parts {
		if !strings.Contains(strings.Join(strings.Fields(printed), " "), part) {
			t.Errorf("%s does not print %q:\n%s", command, part, printed)
		}
	}
}

func storeOf(t *testing.T, user *testenv.User) *snapshot.Store {
	t.Helper()
	options := snapshot.DefaultOptions()
	options.StateDir = user.StateDir
	store, err := snapshot.Open(options)
	if err != nil {
		t.Fatal(err)
	}
	return store
}

func TestReportsShowInStatusEventsAndSnapshots(t *testing.T) {
	user := testenv.NewUser(t)
	sidecar := user.Sidecar("nats")
	user.Run("report", "--waypoint", "3", "--progress", "60%", "--decision", "paused\n\x1b[2J- [x] forged", "--pose", "-1, 2.5, 0")
	prints(t, user, "status", "robot: no frame yet", "waypoint 3 (", "progress 60% (", "paused [2J- (x) forged", "x -1.00 m, y 2.50 m")
	if got := user.Try("", "status", "--exit-code"); got.Code != exitFinding {
		t.Errorf("status --exit-code with no frame gives %+v", got)
	}

	var ids []string
	for _, waypoint := range []string{"4", "5", "6", "7"} {
		user.Run("report", "--waypoint", waypoint)
		ids = slices.Insert(ids, 0, strings.TrimSpace(user.Run("snapshot", "save", "--note", "at "+waypoint)))
	}
	prints(t, user, "snapshot list", "0 "+ids[0], "3 "+ids[3])
	prints(t, user, "snapshot show --back 3", ids[3], "History", "waypoint 4")
	prints(t, user, "snapshot diff", "- waypoint 6 + waypoint 7")
	prints(t, user, "snapshot diff "+ids[3]+" 1", "- waypoint 4 + waypoint 6")
	prints(t, user, "snapshot diff latest", "nothing has changed")
	if shown := askJSON[snapshot.Snapshot](t, user, "snapshot", "show", ids[1]); shown.Note != "at 6" {
		t.Errorf("snapshot show gives %+v", shown)
	}

	prints(t, user, "events --since 10m", "waypoint reached: 3", "waypoint reached: 7")
	sidecar.Stop()
	if events := askJSON[[]live.Event](t, user, "events"); len(events) != 8 { // with a decision, the start and the stop
		t.Errorf("with the sidecar stopped, the events are %v", events)
	}
}

func TestPinsAndRulesAreListedAndRemoved(t *testing.T) {
	user := testenv.NewUser(t)
	if printed := strings.TrimSpace(user.Run("pin", "--list", "--json")); printed != "[]" {
		t.Errorf("with no pins, the list is %s", printed)
	}
	store := storeOf(t, user)
	if err := store.UpdateConversation(t.Context(), conversation.Key{Conversation: "tour"}, func(c *conversation.Record) error {
		c.Memory.Rules = []conversation.Rule{{ID: "r-1", Text: "Never use the lift.", Time: store.Now().Time}}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	pin := strings.TrimSpace(user.Run("pin", "Keep", "to the left."))
	user.Run("pin", "--agent", "The ramp is wet.")
	prints(t, user, "pin --list", pin+" pin", "ago Keep to the left.", "r-1 rule", "ago Never use the lift.", "agent's pin")
	user.Run("snapshot", "save", "--conversation", "tour")
	prints(t, user, "snapshot show", "rule Never use the lift.")

	user.Run("unpin", pin, "r-1")
	if left := askJSON[[]snapshot.Standing](t, user, "pin", "--list"); len(left) != 1 || !left[0].ByAgent {
		t.Errorf("after unpin, the list is %+v", left)
	}
}

func TestStatusCountsCompactions(t *testing.T) {
	user := testenv.NewUser(t)
	for number := range 2 {
		entry := snapshot.Activity{Key: conversation.Key{Conversation: "tour"}, Number: number + 1, Trigger: "auto", TokensBefore: 95000, TokensAfter: 3000}
		if err := storeOf(t, user).LogCompaction(t.Context(), entry); err != nil {
			t.Fatal(err)
		}
	}
	prints(t, user, "status", "sidecar down", "compactions 2", "tour 2 ", "auto 95000 to 3000")
	prints(t, user, "status --all", "robot sidecar down - 2")
}

func TestCommandsWorkFromAnotherMachine(t *testing.T) {
	server := testenv.AnyRedis(t)
	robot, laptop := testenv.NewUser(t), testenv.NewUser(t)
	for _, user := range []*testenv.User{robot, laptop} {
		user.Env = append(user.Env, "DEPTHWATCH_REDIS="+server.URL(), "DEPTHWATCH_REDIS_TIMEOUT=10s")
	}
	sidecar := robot.Sidecar("sim")
	if state := awaitCondition(t, laptop, live.Fresh); state.Via != "redis" || state.Origin != depth.Simulator {
		t.Errorf("the state came by %q from %q", state.Via, state.Origin)
	}
	testenv.Eventually(t, "a report is taken", func() bool { return laptop.Try("", "report", "--clear-blind", "--waypoint", "lobby").Code == 0 })
	prints(t, laptop, "events", "waypoint reached: lobby")
	prints(t, laptop, "status --all", "robot", "from the simulator")
	prints(t, laptop, "status --entity rover", "no such entity", "present: robot")
	laptop.Run("pin", "Keep left.")
	prints(t, robot, "pin --list", "Keep left.")
	prints(t, laptop, "snapshot show "+robot.Run("snapshot", "save"), "from the simulator")
	sidecar.Stop()
	awaitCondition(t, laptop, live.SidecarDown)
}

func TestHooksOnAnotherMachineGiveTheFullBlock(t *testing.T) {
	server := testenv.AnyRedis(t)
	wifi := testenv.NewProxy(t, server.Addr, 150*time.Millisecond)
	robot, laptop := testenv.NewUser(t), testenv.NewUser(t)
	patient := []string{"DEPTHWATCH_REDIS_TIMEOUT=30s", "DEPTHWATCH_HOOKS_DEADLINE=1m", "DEPTHWATCH_CONFIRM_WITHIN=1h"}
	robot.Env = slices.Concat(robot.Env, patient, []string{"DEPTHWATCH_REDIS=" + server.URL()})
	laptop.Env = slices.Concat(laptop.Env, patient, []string{"DEPTHWATCH_REDIS=redis://" + wifi.Addr})
	hook := func(fields string, args ...string) testenv.Result {
		return laptop.Try(`{"session_id":"tour",`+fields+`}`, append([]string{"hook"}, args...)...)
	}
	const before, after = `"hook_event_name":"PreCompact","trigger":"auto"`, `"hook_event_name":"SessionStart","source":"compact"`

	robot.Sidecar("nats")
	robot.Run("pin", "Keep left.")
	testenv.Eventually(t, "a report is taken", func() bool { return laptop.Try("", "report", "--waypoint", "3").Code == 0 })
	hook(`"hook_event_name":"UserPromptSubmit","prompt":"Never enter the loading dock."`)
	hook(before)
	if block := hook(after).Stdout; !strings.Contains(block, "Current waypoint: 3") || !strings.Contains(block, "Keep left.") {
		t.Errorf("the block is %s", block)
	}
	prints(t, robot, "pin --list", "Never enter the loading dock.")

	restore := wifi.DropOut()
	hook(`"hook_event_name":"UserPromptSubmit","prompt":"Go on."`, "--set", "redis_timeout=50ms")
	hook(before, "--set", "redis_timeout=50ms")
	block := hook(after, "--set", "redis_timeout=50ms").Stdout
	for _, part := range []string{"Redis is unreachable", "Never enter the loading dock.", "Keep left."} {
		if !strings.Contains(block, part) || strings.Contains(block, "[x]") {
			t.Errorf("in a drop-out, want %q and no tick in %s", part, block)
		}
	}
	restore()
	own := askJSON[snapshot.Snapshot](t, laptop, "snapshot", "show")
	prints(t, robot, "snapshot show", own.ID)
}

func TestStoreCommandsRefuseWithTheMend(t *testing.T) {
	user := testenv.NewUser(t)
	for command, want := range map[string]struct {
		code int
		mend string
	}{
		"report":                      {exitUsage, "--waypoint"},
		"report --progress 60":        {exitUsage, "from 0 to 1"},
		"report --progress half":      {exitUsage, "0.6"},
		"report --pose 1,2":           {exitUsage, "x,y,theta"},
		"report --pose 1,NaN,2":       {exitUsage, "metres"},
		"report --waypoint 3":         {exitFailure, "depthwatch run"},
		"events --since -1h":          {exitUsage, "above zero"},
		"events --since 1week":        {exitUsage, "7d"},
		"pin":                         {exitUsage, "--list"},
		"unpin p-1":                   {exitFailure, "pin --list"},
		"snapshot show":               {exitFailure, "none has been saved"},
		"snapshot show ../token":      {exitFailure, "snapshot list"},
		"snapshot show 1 --back 2":    {exitUsage, "not both"},
		"status --entity ../x":        {exitFailure, "letters"},
		"status --redis h://:secret@": {exitFailure, "redis://"},
	} {
		got := user.Try("", strings.Fields(command)...)
		if got.Code != want.code || !strings.Contains(got.Stderr, want.mend) || strings.Count(got.Stderr, "\n") != 1 ||
			got.Stdout != "" || strings.Contains(got.Stderr, "secret") {
			t.Errorf("%s gives %+v, want %+v", command, got, want)
		}
	}
}
