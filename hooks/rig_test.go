package hooks_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/hooks"
	"github.com/depthwatch/depthwatch/hooks/process"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/client"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
)

const (
	dockRule = "Never enter the loading dock."
	tourPlan = "## Plan: east wing tour\n\n```yaml\nstops: [lobby, fossil hall]\n```\n\n```sh\nrobot go\n```\n\n" +
		"Option 1: the ramp.\nOption 2: the lift.\n\nI suggest the ramp. Shall I go with it?"
)

// A rig is a robot with a state folder, a project and a clock that moves only when told to.
type rig struct {
	testing.TB
	store     *snapshot.Store
	storeOpts snapshot.Options
	opts      hooks.Options
	project   string

	mu     sync.Mutex
	now    time.Time
	live   live.State
	events []live.Event
}

func newRig(tb testing.TB) *rig {
	r := &rig{TB: tb, opts: hooks.DefaultOptions(), storeOpts: snapshot.DefaultOptions(), project: tb.TempDir()}
	r.now = time.Date(2027, 1, 2, 10, 0, 0, 0, time.UTC)
	r.opts.Deadline = 10 * time.Minute
	r.storeOpts.StateDir, r.storeOpts.Patient = filepath.Join(tb.TempDir(), "state"), true
	r.storeOpts.Clock = func() clock.Stamp { return clock.Stamp{Time: r.pass(0)} }
	r.reopen()
	return r
}

func (r *rig) reopen() {
	store, err := snapshot.Open(r.storeOpts)
	r.check(err)
	r.store = store
	r.Cleanup(func() { store.Close() })
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) pass(d time.Duration) time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.now = r.now.Add(d)
	return r.now
}

func (r *rig) handler() *hooks.Handler { return hooks.New(r.store, r.opts) }

// sees sets what the sidecar says, and starts it the first time.
func (r *rig) sees(waypoint string, ahead float64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.live.Condition == "" {
		r.serve()
	}
	r.live = live.State{Condition: live.Fresh, StaleAfter: clock.Age(time.Second), Summary: summarize.Summary{
		Sentence:  fmt.Appendf(nil, "At waypoint %s. Obstacle %.1f m ahead.", waypoint, ahead),
		Decision:  summarize.Proceed,
		Ahead:     summarize.Ahead{Free: ahead, Until: summarize.UntilObstacle},
		Obstacles: []summarize.Obstacle{{Direction: summarize.InTheWay, Distance: ahead, Type: summarize.Object}},
		Floor:     summarize.Floor{Source: summarize.FloorFitted},
	}}
	r.live.Robot.Waypoint = &live.Fact[live.Stop]{Value: live.Stop{ID: waypoint}}
	r.live.Robot.Progress = &live.Fact[float64]{Value: 0.6}
}

func (r *rig) change(edit func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	edit()
}

func (r *rig) serve() {
	path, err := client.New(r.store).SocketPath()
	r.check(err)
	listener, err := net.Listen("unix", path)
	r.check(err)
	server := http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.change(func() {
			var reply any = r.live
			if request.URL.Path != "/state" {
				reply = append([]live.Event{}, r.events...)
			}
			_ = json.NewEncoder(w).Encode(reply)
		})
	})}
	go func() { _ = server.Serve(listener) }()
	r.Cleanup(func() { server.Close() })
}

// A talk is one conversation on a rig.
type talk struct {
	*rig
	key        conversation.Key
	project    string
	transcript string
	hosts      []conversation.Host
}

// talk returns a conversation whose host is running.
func (r *rig) talk(id string) *talk {
	return &talk{rig: r, key: conversation.Key{Conversation: id}, project: r.project, transcript: filepath.Join(r.TempDir(), "t.jsonl"), hosts: process.Ancestors()}
}

// in moves the conversation into a process that is not running, as after a crash.
func (t *talk) in(process int) *talk {
	t.hosts = []conversation.Host{{PID: os.Getpid(), Start: int64(-process)}}
	return t
}

func (t *talk) send(event hooks.Event) hooks.Answer {
	t.pass(time.Second)
	event.Key, event.Project, event.Transcript, event.Hosts = t.key, t.project, t.transcript, t.hosts
	return t.handler().Handle(t.Context(), event)
}

func (t *talk) start(source string) string {
	return t.send(hooks.Event{Name: hooks.SessionStart, Source: source}).Context
}

func (t *talk) prompt(text string) string {
	return t.send(hooks.Event{Name: hooks.UserPromptSubmit, Prompt: text}).Context
}

func (t *talk) reply(text string) { t.send(hooks.Event{Name: hooks.Stop, Reply: text}) }

func (t *talk) end(reason string) { t.send(hooks.Event{Name: hooks.SessionEnd, Reason: reason}) }

func (t *talk) tool(name, input, output string) hooks.Answer {
	id := fmt.Sprint("toolu_01aB2cD3eF4gH5iJ6kL7", t.pass(0).Unix())
	return t.send(hooks.Event{Name: hooks.PostToolUse, Tool: hooks.ToolCall{ID: id, Name: name, Input: input, Output: output}})
}

func (t *talk) todos(open ...string) {
	var items []string
	for _, text := range open {
		items = append(items, fmt.Sprintf(`{"content":%s,"status":"pending"}`, quote(text)))
	}
	t.tool("TodoWrite", `{"todos":[`+strings.Join(items, ",")+`]}`, "{}")
}

// compact goes through a whole compaction, and returns the answer that has the block.
func (t *talk) compact(trigger string) hooks.Answer {
	t.send(hooks.Event{Name: hooks.PreCompact, Trigger: trigger})
	answer := t.send(hooks.Event{Name: hooks.SessionStart, Source: hooks.Compact})
	t.send(hooks.Event{Name: hooks.PostCompact, Trigger: trigger})
	return answer
}

func (t *talk) block() string { return t.compact(hooks.Manual).Context }

// tour says a rule, a plan, a decision and two tasks.
func (t *talk) tour() *talk {
	t.prompt("Plan the east wing tour. " + dockRule)
	t.reply(tourPlan)
	t.prompt("Yes, let's go with the ramp.")
	t.todos("Visit meteorite case", "Return to dock")
	return t
}

// write adds rows to the transcript. It gives each the present time.
func (t *talk) write(rows ...string) {
	t.Helper()
	file, err := os.OpenFile(t.transcript, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	t.check(err)
	defer file.Close()
	for _, row := range rows {
		_, err = fmt.Fprintf(file, "%s,\"timestamp\":%q}\n", row[:len(row)-1], t.pass(time.Millisecond).Format(time.RFC3339Nano))
		t.check(err)
	}
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func userRow(text string) string {
	return `{"isSidechain":false,"type":"user","message":{"role":"user","content":` + quote(text) + `}}`
}

func assistantRow(text string) string {
	return `{"isSidechain":false,"message":{"role":"assistant","content":[{"type":"text","text":` + quote(text) + `}]},"type":"assistant"}`
}

func callRow(id, tool, input string) string {
	return fmt.Sprintf(`{"type":"assistant","message":{"content":[{"type":"tool_use","id":%q,"name":%q,"input":%s}]}}`, id, tool, input)
}

func resultRow(id, text string, failed bool) string {
	return fmt.Sprintf(`{"isSidechain":false,"type":"user","message":{"role":"user","content":[{"tool_use_id":%q,"type":"tool_result","content":%s,"is_error":%t}]}}`,
		id, quote(text), failed)
}

const boundaryRow = `{"type":"system","subtype":"compact_boundary","compactMetadata":{"trigger":"auto","preTokens":95000,"postTokens":2700,"durationMs":73}}`

func has(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			tb.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func lacks(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			tb.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func equal[T comparable](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if got != want {
		tb.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// files returns the content of every regular file under a folder, by path.
func (r *rig) files(dir string) map[string]string {
	found := map[string]string{}
	r.check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var data []byte
			data, err = os.ReadFile(path)
			found[path] = string(data)
		}
		return err
	}))
	return found
}
