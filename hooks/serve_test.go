package hooks_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/depthwatch/depthwatch/hooks"
	"github.com/depthwatch/depthwatch/hooks/claude"
	"github.com/depthwatch/depthwatch/internal/testenv"
)

func serve(stdin io.Reader, open func() (*hooks.Handler, error)) (stdout, stderr string) {
	var out, errs bytes.Buffer
	hooks.Serve(stdin, &out, &errs, claude.Protocol, open)
	return out.String(), errs.String()
}

func (r *rig) open() (*hooks.Handler, error) { return r.handler(), nil }

// hook answers a payload, and holds the answer to what Claude Code takes from that event.
func (r *rig) hook(payload string) string {
	r.Helper()
	stdout, _ := serve(strings.NewReader(payload), r.open)
	switch name := gjson.Get(payload, "hook_event_name").Str; {
	case stdout == "":
	case name == "PreCompact":
		lacks(r, stdout, "{")
	case name == "PostCompact", name == "SessionEnd":
		r.Errorf("%s printed %s", name, stdout)
	default:
		var answer struct {
			SystemMessage      string
			HookSpecificOutput *struct {
				HookEventName, AdditionalContext string
				UpdatedToolOutput                []struct{ Type, Text string }
			}
		}
		decoder := json.NewDecoder(strings.NewReader(stdout))
		decoder.DisallowUnknownFields()
		r.check(decoder.Decode(&answer))
		if specific := answer.HookSpecificOutput; specific != nil && (specific.HookEventName != name || strings.HasSuffix(name, "Stop")) {
			r.Errorf("%s was answered with %s", name, stdout)
		}
	}
	return stdout
}

func payload(name, fields string) string {
	return fmt.Sprintf(`{"session_id":"a","cwd":"/no/such","transcript_path":"/no/such/a.jsonl","hook_event_name":%q%s}`, name, fields)
}

func TestEachEventIsAnsweredInItsOwnForm(t *testing.T) {
	r := newRig(t)
	r.opts.RawDepthTools = []string{"mcp__robot__camera"}
	r.sees("3", 2)
	context := func(answer string) string { return gjson.Get(answer, "hookSpecificOutput.additionalContext").Str }

	has(t, context(r.hook(payload("UserPromptSubmit", `,"prompt":"`+dockRule+`"`))), "Live state")
	equal(t, "Stop", r.hook(payload("Stop", `,"last_assistant_message":`+quote(tourPlan))), "")
	has(t, r.hook(payload("PreCompact", `,"trigger":"auto","custom_instructions":null`)), "word for word", "raw depth")
	answer := r.hook(payload("SessionStart", `,"source":"compact"`))
	has(t, context(answer), "## Recovery Check", dockRule, "[x] Current waypoint: 3", "depthwatch snapshot show")
	lacks(t, answer, "Note:")
	equal(t, "check lines for the user", strings.Count(gjson.Get(answer, "systemMessage").Str, "\n- ["), 4)
	equal(t, "PostCompact", r.hook(payload("PostCompact", "")), "")
	answer = r.hook(payload("PostToolUse", `,"tool_name":"mcp__robot__camera","tool_response":[{"type":"image"}]`))
	has(t, gjson.Get(answer, `hookSpecificOutput.updatedToolOutput.#(type=="text").text`).Str, "live summary")
	equal(t, "an unknown event", r.hook(payload("Notification", "")), "")
	equal(t, "SessionEnd", r.hook(payload("SessionEnd", "")), "")
}

func TestEveryFailureGivesAValidAnswerThatSaysWhatFailed(t *testing.T) {
	r := newRig(t)
	prompt := payload("UserPromptSubmit", `,"prompt":"stop"`)
	blocked := newRig(t)
	blocked.check(os.WriteFile(blocked.storeOpts.StateDir, nil, 0o600))
	badSettings := func() (*hooks.Handler, error) { return nil, errors.New("redis://u:hunter2@h is wrong") }
	for _, test := range []struct {
		input string
		open  func() (*hooks.Handler, error)
		want  string
	}{
		{"", r.open, "not one JSON object"},
		{"[1]", r.open, "not one JSON object"},
		{prompt[:len(prompt)-3], r.open, "not one JSON object"},
		{`{"a":1}`, r.open, "hook_event_name"},
		{`{"hook_event_name":"Stop","session_id":7}`, r.open, "names no conversation"},
		{prompt, badSettings, "redis://u:[redacted]@h is wrong"},
		{prompt, func() (*hooks.Handler, error) { panic("boom") }, "boom"},
		{prompt, blocked.open, "was not saved"},
	} {
		stdout, stderr := serve(strings.NewReader(test.input), test.open)
		has(t, gjson.Get(stdout, "systemMessage").Str, test.want)
		has(t, stderr, test.want)
		equal(t, "valid JSON", json.Valid([]byte(stdout)), true)
	}

	stdout, stderr := serve(strings.NewReader(payload("PreCompact", "")), badSettings)
	equal(t, "what the summariser is told", stdout, "")
	has(t, stderr, "is wrong")
	has(t, blocked.hook(payload("SessionStart", `,"source":"compact"`)), "## Recovery Check", "no snapshot", "was not saved")
}

func TestStdinLeftOpenEndsAtTheDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stdin, host := io.Pipe()
		defer host.Close()
		start := time.Now()
		stdout, _ := serve(stdin, func() (*hooks.Handler, error) { return hooks.New(nil, hooks.DefaultOptions()), nil })
		has(t, stdout, "no whole event came on stdin")
		equal(t, "time taken", time.Since(start), 900*time.Millisecond)
	})
}

func TestAWholeEventIsAnsweredThoughStdinStaysOpen(t *testing.T) {
	never, host := io.Pipe()
	defer host.Close()
	stdout, _ := serve(io.MultiReader(strings.NewReader(payload("PreCompact", "")), never), newRig(t).open)
	has(t, stdout, "word for word")
}

func TestWithRedisSilentTheAnswerComesFromDiskAndSaysSo(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	r := newRig(t)
	r.storeOpts.Redis, r.storeOpts.RedisTimeout, r.storeOpts.Patient = "redis://"+silent.Addr().String(), 20*time.Millisecond, false
	r.reopen()
	answer := r.talk("a").tour().compact(hooks.Auto)
	has(t, answer.Context, dockRule, "Redis is unreachable")
	has(t, answer.Notice, "Redis is unreachable")
}

// replay sends a recorded run's events, each with as much of the transcript as it had on disk.
func replay(t *testing.T, sequence, transcript string) (answers string) {
	r := newRig(t)
	read := func(elements ...string) string {
		data, err := os.ReadFile(testenv.Data(t, "agent-hosts", "fixtures", filepath.Join(elements...)+".jsonl"))
		r.check(err)
		return string(data)
	}
	events, rows, dir := read("sequences", sequence), strings.SplitAfter(read("transcripts", transcript), "\n"), t.TempDir()
	for line := range strings.Lines(events) {
		r.pass(time.Second)
		id := gjson.Get(line, "payload.session_id").Str
		path := filepath.Join(dir, id+".jsonl")
		if id == gjson.Get(events, "payload.session_id").Str {
			r.check(os.WriteFile(path, []byte(strings.Join(rows[:gjson.Get(line, "transcript_lines").Int()], "")), 0o600))
		}
		event, _ := sjson.Set(gjson.Get(line, "payload").Raw, "transcript_path", path)
		event, _ = sjson.Set(event, "cwd", r.project)
		answers += gjson.Get(r.hook(event), "hookSpecificOutput.additionalContext").Str + "\n"
	}
	equal(t, "compactions", r.store.Counters().Compactions, 1)
	return answers
}

func TestRecordedRuns(t *testing.T) {
	tasks := "Open tasks: Visit meteorite case (in progress); Return to dock (as of"
	manual := replay(t, "manual", "manual-compact-tasks")
	has(t, manual, dockRule, tasks, `Agreed: "Yes, let's go with the ramp."`, `Agreed: "tamam, wait there"`, "## Working Memory")
	equal(t, "blocks: compact and fork, as the resume has no news", strings.Count(manual, "## Recovery Check"), 2)
	has(t, replay(t, "auto", "auto-compact-todowrite-image"), tasks, `Agreed: "ok, go with option 1"`, `Plan "east wing tour"`)
}

func TestRecordedPayloadsAndAMidTurnMessage(t *testing.T) {
	paths, err := filepath.Glob(testenv.Data(t, "agent-hosts", "fixtures", "hooks", "*.json"))
	r := newRig(t)
	r.check(err)
	r.sees("3", 2)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		r.check(err)
		lacks(t, r.hook(string(data)), "Note:", "iVBOR")
	}
	c := r.talk("mid")
	c.transcript = testenv.Data(t, "agent-hosts", "fixtures", "transcripts", "mid-turn-message.jsonl")
	has(t, c.block(), `Stop, skip the gift shop."`)
}

func TestAFailureThatCannotBeShownIsShownAtTheNextEvent(t *testing.T) {
	for event, next := range map[string]string{
		"PreCompact": payload("SessionStart", `,"source":"compact"`),
		"SessionEnd": strings.Replace(payload("SessionStart", `,"source":"clear"`), `"a"`, `"b"`, 1),
	} {
		r := newRig(t)
		r.hook(payload("UserPromptSubmit", `,"prompt":"`+dockRule+`"`))
		records := filepath.Join(r.storeOpts.StateDir, "entities", r.store.Entity(), "records")
		r.check(os.WriteFile(records, nil, 0o600))
		lacks(t, r.hook(payload(event, "")), "no snapshot")
		r.check(os.Remove(records))

		lacks(t, r.hook(`{"session_id":"other","cwd":"/elsewhere","hook_event_name":"Stop"}`), event)
		has(t, gjson.Get(r.hook(next), "systemMessage").Str, "at "+event, "no snapshot: ")
		lacks(t, r.hook(next), "no snapshot: ")
	}
}
