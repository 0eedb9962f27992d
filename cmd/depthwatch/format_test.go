package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/depthwatch/depthwatch/internal/testenv"
)

// testdata/format1 was written by the first release: its state folder, its Redis as a list of
// commands, and what its `snapshot list` and `events` printed of them. It is never to be edited.
const format1 = "testdata/format1"

func format1File(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(format1, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func userOfFormat1Folder(t *testing.T) *testenv.User {
	user := hookUser(t)
	if err := os.CopyFS(user.StateDir, os.DirFS(filepath.Join(format1, "state"))); err != nil {
		t.Fatal(err)
	}
	return user
}

func userOfFormat1Redis(t *testing.T) *testenv.User {
	user, redis := hookUser(t), testenv.AnyRedis(t)
	user.Env = append(user.Env, "DEPTHWATCH_REDIS="+redis.URL(), "DEPTHWATCH_REDIS_TIMEOUT=10s")
	for line := range strings.Lines(format1File(t, "redis.jsonl")) {
		var command []any
		if err := json.Unmarshal([]byte(line), &command); err != nil {
			t.Fatal(err)
		}
		redis.Do(command...)
	}
	return user
}

func mentions(t *testing.T, text string, present, absent []string) {
	t.Helper()
	for _, part := range present {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
	for _, part := range absent {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

// keepsFields checks that got has every value of want, in the same place, but for ages.
func keepsFields(t *testing.T, path string, got, want gjson.Result) {
	t.Helper()
	if want.Type != gjson.JSON {
		if got.String() != want.String() {
			t.Errorf("%s is %s, and was %s", path, got.Raw, want.Raw)
		}
		return
	}
	for key, value := range want.ForEach {
		if key.Str != "age" {
			keepsFields(t, path+"."+key.String(), got.Get(key.String()), value)
		}
	}
}

// keepsWords checks that a memory has every text of an earlier one, wherever it now keeps it.
func keepsWords(t *testing.T, got, want gjson.Result) {
	t.Helper()
	texts := want.Get(`[rules.#.text,rules.#.later.#.text,decisions.#.answer,decisions.#.proposal,tasks.#.text,plan.text,findings.#.text,messages.#(role=="user")#.text]|@flatten:{"deep":true}`)
	for _, text := range texts.Array() {
		mentions(t, got.Raw, []string{strings.Trim(text.Raw, `"`)}, nil)
	}
}

var (
	format1Pins     = []string{"Keep 1 m from the visitors.", "The west door sticks."}
	format1Rules    = []string{"Never enter the loading dock.", "Never go faster than 0.5 m/s near the cases.", "You can go faster than 0.5 m/s near the cases now."}
	format1Unpinned = []string{"The cafe is closed.", `The user said: "Always announce the closing time."`}
)

func TestFormat1OpensWhole(t *testing.T) {
	for where, newUser := range map[string]func(*testing.T) *testenv.User{"folder": userOfFormat1Folder, "redis": userOfFormat1Redis} {
		t.Run(where, func(t *testing.T) {
			user := newUser(t)
			ask := func(args ...string) string {
				t.Helper()
				result := user.Try("", args...)
				if result.Code != 0 || result.Stderr != "" {
					t.Errorf("%v: %+v", args, result)
				}
				return result.Stdout
			}
			snapshots := gjson.Parse(ask("snapshot", "list", "--json"))
			for i, want := range gjson.Parse(format1File(t, "snapshots.json")).Array() {
				got := snapshots.Get(fmt.Sprint(i))
				keepsFields(t, "snapshot", got, want.Get("{id,counter,kind,timestamp,conversation,trigger,project,importance,note,live}"))
				keepsWords(t, got.Get("memory"), want.Get("memory"))
			}
			keepsFields(t, "events", gjson.Parse(ask("events", "--since", "876000h", "--json")), gjson.Parse(format1File(t, "events.json")))

			standing := ask("pin", "--list")
			mentions(t, standing, format1Pins, []string{"The cafe is closed.", "closing time"})
			mentions(t, standing, format1Rules, nil)
			mentions(t, standing, []string{"r-67f5af25", "dim the lamp in the gem room", "whale skeleton", "The light is out in case 12."}, nil)

			block := ask("check", "--conversation", "ended")
			mentions(t, block, format1Pins, format1Unpinned)
			mentions(t, block, format1Rules, nil)
			mentions(t, block, []string{"Don't use the lift", "Visit meteorite case"}, nil)
		})
	}
}

func TestFormat1ConversationsGoOn(t *testing.T) {
	user := userOfFormat1Folder(t)
	start := func(session, project, source string) string {
		event := fmt.Sprintf(`{"session_id":%q,"cwd":%q,"hook_event_name":"SessionStart","source":%q}`, session, project, source)
		return gjson.Get(user.Try(event, "hook").Stdout, "hookSpecificOutput.additionalContext").Str
	}
	next := start("next", "/srv/museum/tour", "startup")
	mentions(t, next, format1Rules, format1Unpinned)
	mentions(t, next, format1Pins, []string{"gem room", "whale"})
	mentions(t, next, []string{"Don't use the lift"}, nil)

	open := start("open", "/srv/museum/night", "compact")
	mentions(t, open, []string{"## Recovery Check", "From now on, dim the lamp in the gem room.", "manual, the 1st in"}, []string{"loading dock"})
}
