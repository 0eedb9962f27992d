package openclaw_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/depthwatch/depthwatch/hooks"
	"github.com/depthwatch/depthwatch/hooks/openclaw"
	"github.com/depthwatch/depthwatch/snapshot"
)

const (
	mainSession = "agent:main:main"
	rule        = "Never enter the loading dock."
)

// gateway sends events as the plugin does.
type gateway struct {
	t         *testing.T
	store     *snapshot.Store
	workspace string
}

func newGateway(t *testing.T) gateway {
	options := snapshot.DefaultOptions()
	options.StateDir = t.TempDir()
	store, err := snapshot.Open(options)
	if err != nil {
		t.Fatal(err)
	}
	return gateway{t, store, t.TempDir()}
}

// send returns the context for the model. Fields are more of the event's JSON.
func (g gateway) send(session, name string, fields ...string) string {
	g.t.Helper()
	fields = append(fields, fmt.Sprintf(`"name":%q,"session":%q,"workspace":%q`, name, session, g.workspace))
	options := hooks.DefaultOptions()
	options.Deadline = time.Minute
	var output strings.Builder
	err := openclaw.Serve(g.t.Context(), strings.NewReader("{"+strings.Join(fields, ",")+"}"), &output, g.store, options)
	if err != nil || gjson.Get(output.String(), "problems").Exists() {
		g.t.Fatalf("%s: %v %s", name, err, &output)
	}
	return gjson.Get(output.String(), "context").Str
}

func said(text string) string {
	return fmt.Sprintf(`{"role":"user","content":%q,"idempotencyKey":"1:user","__openclaw":{"senderIsOwner":true}}`, text)
}

func (g gateway) prompt(session, text string) string {
	g.t.Helper()
	defer g.send(session, "after_prompt_build")
	return g.send(session, "before_prompt_build", `"messages":[`+said(text)+`]`)
}

func (g gateway) compact(session string) {
	g.t.Helper()
	g.send(session, "before_compaction", `"working":true`)
	g.send(session, "after_compaction", `"tokensBefore":9000,"tokensAfter":400`)
}

// wantTold checks a text against regular expressions. One that begins with ! must not match.
func wantTold(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		pattern, absent := strings.CutPrefix(pattern, "!")
		if regexp.MustCompile(pattern).MatchString(text) == absent {
			t.Errorf("%q should match: %t, in:\n%s", pattern, !absent, text)
		}
	}
}

func TestTheBlockComesOnceAndTheRulesStay(t *testing.T) {
	g := newGateway(t)
	wantTold(t, g.prompt(mainSession, rule), "^$")
	g.send(mainSession, "agent_end", `"messages":[{"role":"assistant","content":[{"type":"text","text":"- [ ] Return to dock\n\nShall I take the ramp?"}]}]`)
	g.prompt(mainSession, "Yes.")
	g.compact(mainSession)
	g.send(mainSession, "agent_end", `"messages":[`+said("Always keep left.")+`]`) // said in mid-turn, when nothing can be injected
	g.send(mainSession, "session_end", `"reason":"restart"`)
	wantTold(t, g.send(mainSession, "before_prompt_build"),
		"Not written by the user", "## Recovery Check", "automatic, the 1st", rule, "Always keep left", "Agreed: .*ramp", "Return to dock", "The last messages")
	wantTold(t, g.prompt(mainSession, "And now?"), rule, "Return to dock", "!Recovery Check", `!\[x\]`)

	g.send(mainSession, "session_end", `"reason":"new"`)
	wantTold(t, g.prompt(mainSession, "Do not run."), "## Working Memory", "Checkpoint.*Return to dock", rule)
	wantTold(t, g.prompt(mainSession, "And now?"), rule, "Do not run", "!Working Memory")

	activity, err := g.store.Activity()
	if err != nil || len(activity) != 1 || activity[0].TokensBefore != 9000 || activity[0].TokensAfter != 400 {
		t.Errorf("the activity log is %+v (%v)", activity, err)
	}
	exported, err := os.ReadFile(filepath.Join(g.workspace, "memory", "critical-context.md"))
	wantTold(t, fmt.Sprint(string(exported), err), rule, "Do not run")
}

func TestSessionsStayApart(t *testing.T) {
	const other = "agent:main:telegram:direct:7"
	g := newGateway(t)
	g.prompt(mainSession, rule)
	g.send(mainSession, "session_end", `"reason":"new"`)
	wantTold(t, g.prompt(other, "Do not touch the rope."), "^$")
	g.compact(other)
	wantTold(t, g.prompt(other, "Hello."), "rope", "!loading dock")
	wantTold(t, g.prompt(mainSession, "Hello."), rule, "!rope")
}

func TestHistoryFromBeforeTheInstallationIsReadOnce(t *testing.T) {
	g := newGateway(t)
	old := strings.Replace(said(rule), "{", fmt.Sprintf(`{"timestamp":%d,`, time.Now().Add(-50*time.Hour).UnixMilli()), 1)
	g.send(mainSession, "before_prompt_build", `"history":[`+old+`]`)
	g.send(mainSession, "before_prompt_build", `"history":[`+said("Never use the lift.")+`]`)
	g.compact(mainSession)
	wantTold(t, g.prompt(mainSession, "Hello."), `dock." \(2 days`, "!lift")
}

func TestOnlyTheUsersWordsAreRules(t *testing.T) {
	const group = "agent:main:discord:group:9"
	notOwner := strings.Replace(said(rule), "true", "false", 1)
	for name, test := range map[string]struct {
		session, message string
		counts           bool
	}{
		"a direct message":     {"agent:cron:signal:direct:7", notOwner, true},
		"the owner in a group": {group, said(rule), true},
		"a visitor in a group": {group, notOwner, false},
		"a heartbeat":          {mainSession, strings.Replace(said(rule), "{", `{"provenance":{"kind":"internal_system"},`, 1), false},
		"another agent":        {mainSession, strings.Replace(said(rule), "{", `{"provenance":{"kind":"inter_session"},`, 1), false},
		"a hidden message":     {mainSession, strings.Replace(said(rule), "{", `{"display":false,`, 1), false},
		"a retry":              {mainSession, fmt.Sprintf(`{"role":"user","content":[{"type":"text","text":%q}]}`, rule), false},
		"a sub-agent's task":   {"agent:main:subagent:1", said(rule), false},
		"the assistant":        {mainSession, strings.Replace(said(rule), `"user"`, `"assistant"`, 1), false},
	} {
		g := newGateway(t)
		g.send(test.session, "before_prompt_build", `"messages":[`+test.message+`]`)
		g.compact(test.session)
		if told := g.send(test.session, "before_prompt_build"); strings.Contains(told, "The user said") != test.counts {
			t.Errorf("%s should count: %t, but the model is told:\n%s", name, test.counts, told)
		}
	}
}

func TestAnotherWorkspaceIsNotServed(t *testing.T) {
	g := newGateway(t)
	g.send(mainSession, "before_prompt_build", `"messages":[`+said(rule)+`]`, fmt.Sprintf(`"serves":%q`, t.TempDir()))
	if written, _ := os.ReadDir(g.workspace); len(written) > 0 {
		t.Errorf("the workspace has %v", written)
	}
}
