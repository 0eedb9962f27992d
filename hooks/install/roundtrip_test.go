package install_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/depthwatch/depthwatch/hooks/claude"
	"github.com/depthwatch/depthwatch/hooks/install"
	"github.com/depthwatch/depthwatch/internal/testenv"
)

func TestTheInstalledCommandRecoversAndTouchesNothing(t *testing.T) {
	redis, user := testenv.AnyRedis(t), testenv.NewUser(t)
	testenv.Binary(t) // before the home changes, where Go would leave files
	h := newHome(t, nil)
	const password = "hunter2-hunter2"
	user.Env = append(user.Env, "DEPTHWATCH_STATE_DIR="+filepath.Join(h.dir, "state"), "DEPTHWATCH_NATS=nats://me:"+password+"@127.0.0.1:1")
	user.Run("install", "claude", "--project", h.project, "--redis", redis.URL(), "--set", "hooks.deadline=1m")
	before := h.read()
	for name, text := range before {
		if strings.HasPrefix(name, "tour/") && strings.Contains(text, password) {
			t.Errorf("%s holds the password", name)
		}
	}

	found, err := install.Find(h.project)
	if err != nil || len(found) != 1 {
		t.Fatalf("found %v (%v)", found, err)
	}
	_, err = install.RoundTrip(t.Context(), found[0].Command)
	must(t, err)
	h.want(before)
	if keys := redis.Client.Keys(t.Context(), "*").Val(); len(keys) > 0 {
		t.Errorf("Redis has %q", keys)
	}
}

func TestARoundTripSaysWhatIsWrong(t *testing.T) {
	testenv.Program(t, "grep")
	shell := func(script string) install.Command {
		path := filepath.Join(t.TempDir(), "depthwatch")
		must(t, os.WriteFile(path, []byte("#!/bin/sh\n"+script), 0o755))
		return install.Command{Binary: path}
	}
	for want, command := range map[string]install.Command{
		"no such file":              {Binary: filepath.Join(t.TempDir(), "moved")},
		"exit status 2: panic":      shell("echo panic >&2; exit 2"),
		"PreCompact with JSON":      shell(`echo '{"continue":true}'`),
		"would not reach the model": shell(`grep -q PreCompact || echo '{"additionalContext":"## Recovery Check"}'`),
		"did not bring back":        shell(`grep -q PreCompact || echo '{"hookSpecificOutput":{"hookEventName":"SessionStart","additionalContext":"## Recovery Check"}}'`),
	} {
		if _, err := install.RoundTrip(t.Context(), command); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestThePluginRegistersTheSameEvents(t *testing.T) {
	text, err := os.ReadFile("../claude-plugin/hooks/hooks.json")
	must(t, err)
	var events []string
	for event := range gjson.GetBytes(text, "hooks").ForEach {
		events = append(events, event.Str)
	}
	if !slices.Equal(events, claude.Events()) {
		t.Errorf("the plugin has %q, and install %q", events, claude.Events())
	}
}
