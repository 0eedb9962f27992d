package main

import (
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/depthwatch/depthwatch/internal/testenv"
)

// hookUser is a user whose hooks have the time that a loaded machine needs.
func hookUser(t *testing.T) *testenv.User {
	user := testenv.NewUser(t)
	user.Env = append(user.Env, "DEPTHWATCH_HOOKS_DEADLINE=5m")
	return user
}

func hookEvent(session, name, fields string) string {
	return fmt.Sprintf(`{"session_id":%q,"cwd":"/no/such","hook_event_name":%q,%s}`, session, name, fields)
}

func TestHookExitsZeroOnBadFlagsAndSettings(t *testing.T) {
	user := testenv.NewUser(t)
	for _, args := range [][]string{
		{"hook", "--bogus"},
		{"hook", "--entity"},
		{"hook", "stray"},
		{"hook", "--entity", "../x"},
		{"hook", "--config", "missing.yaml"},
		{"--set", "hooks.plan_threshold=11", "hook"},
	} {
		result := user.Try(hookEvent("a", "UserPromptSubmit", `"prompt":"stop"`), args...)
		if result.Code != 0 || !strings.HasPrefix(gjson.Get(result.Stdout, "systemMessage").Str, "depthwatch: ") {
			t.Errorf("%q: %+v", args, result)
		}
	}
}

func TestFiftyHookProcessesAtOnceLoseNothing(t *testing.T) {
	user := hookUser(t)
	var group sync.WaitGroup
	for i := range 50 {
		group.Go(func() {
			user.Try(hookEvent("a", "UserPromptSubmit", fmt.Sprintf(`"prompt":"Never enter room r%d."`, i)), "hook")
		})
	}
	group.Wait()
	if block := user.Run("check"); strings.Count(block, "The user said") != 50 {
		t.Errorf("the block lacks some of 50 rules:\n%s", block)
	}
}

func TestTheHostIsFoundBehindAShell(t *testing.T) {
	user := hookUser(t)
	// The inner shell lasts for one hook, as when a host runs a command line. The outer one is the host.
	host := func(events ...string) string {
		command := exec.Command(testenv.Program(t, "sh"), append([]string{"-c", `for event; do echo "$event" | sh -c '"$0" hook; true' "$0"; done`, testenv.Binary(t)}, events...)...)
		command.Env = user.Env
		output, err := command.Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(output)
	}
	const rule = "Never enter the loading dock."
	output := host(
		hookEvent("a", "SessionStart", `"source":"startup"`),
		hookEvent("a", "UserPromptSubmit", `"prompt":"`+rule+`"`),
		hookEvent("b", "SessionStart", `"source":"clear"`),
		hookEvent("b", "UserPromptSubmit", `"prompt":"Hello."`),
		hookEvent("c", "SessionStart", `"source":"startup"`),
	)
	if strings.Count(output, rule) != 2 || strings.Count(output, "in an earlier conversation") != 1 || strings.Count(output, "was cleared") != 1 || strings.Contains(output, "Hello") {
		t.Errorf("the rule should follow through /clear, and a conversation beside it get that and no more:\n%s", output)
	}
	if output = host(hookEvent("d", "SessionStart", `"source":"startup"`)); !strings.Contains(output, rule+`\" (in an earlier conversation`) {
		t.Errorf("the rule should come back once its host has died:\n%s", output)
	}
}
