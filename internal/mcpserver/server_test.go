package mcpserver_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/depthwatch/depthwatch/internal/testenv"
)

// agent is a client of the real command. This process is the host of its hooks too.
type agent struct {
	t       *testing.T
	user    *testenv.User
	session *mcp.ClientSession
}

func newAgent(t *testing.T) agent {
	user := testenv.NewUser(t)
	user.Env = append(user.Env, "DEPTHWATCH_HOOKS_DEADLINE=1m", "DEPTHWATCH_CONFIRM_WITHIN=1h")
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: user.Command("mcp")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return agent{t, user, session}
}

// call returns a tool's text, which begins "error: " if the tool failed.
func (a agent) call(tool, arguments string) string {
	a.t.Helper()
	result, err := a.session.CallTool(a.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		a.t.Fatal(err)
	}
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		return "error: " + text
	}
	return text
}

func (a agent) want(tool, arguments string, patterns ...string) string {
	a.t.Helper()
	text := a.call(tool, arguments)
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			a.t.Errorf("%s %.80s: nothing matches %q in:\n%s", tool, arguments, pattern, text)
		}
	}
	return text
}

func (a agent) hook(session, fields string) string {
	return a.user.Try(fmt.Sprintf(`{"session_id":%q,"cwd":%q,%s}`, session, a.user.Home, fields), "hook").Stdout
}

func TestWithNoSidecarNothingIsClear(t *testing.T) {
	a := newAgent(t)
	var names []string
	for tool, err := range a.session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, tool.Name)
	}
	if want := []string{"double_check", "history", "look", "recall", "remember", "report", "way", "withdraw"}; !slices.Equal(names, want) {
		t.Errorf("the tools are %q, want %q", names, want)
	}
	a.want("look", `{"bearing":-40}`, "At -40° the way is unknown: the sidecar is down")
	a.want("way", `{"to":3}`, "The way to 3 is unknown: the sidecar is down")
	a.want("history", `{"near":3}`, "changes found near 3 .*: none", "Nothing is being seen now")
	a.want("look", `{"detail":true}`, "(?i)unknown", "Advice: stop", "sidecar", `"free":0,`)
	a.want("double_check", `{}`, `\[ \] Obstacle status`)
	a.want("recall", `{}`, "^Nothing")
	a.want("report", `{"status":"waiting"}`, "^error: .*sidecar")
}

func TestTheAgentsReportConfirmsNothing(t *testing.T) {
	a := newAgent(t)
	a.user.Sidecar("nats")
	a.want("report", `{"waypoint":3,"progress":0.6,"decision":"wait"}`, "^Recorded")
	a.user.Run("snapshot", "save")
	a.want("look", `{}`, "waypoint: 3 .*the agent's own word")
	if check := a.want("double_check", `{}`, `\[ \] Current waypoint: .*3.*the agent's own word`); strings.Contains(check, "[x]") {
		t.Errorf("something is ticked in:\n%s", check)
	}
	a.user.Run("report", "--waypoint", "3")
	a.want("double_check", `{}`, `\[x\] Current waypoint: 3`)

	for _, arguments := range []string{`{}`, `{"progress":60}`, `{"clear_blind":true}`, `{"waypoint":"4","by_agent":false}`} {
		a.want("report", arguments, "^error: ")
	}
}

func TestWhatTheAgentRemembersIsNeverTheUsers(t *testing.T) {
	a := newAgent(t)
	a.hook("tour", `"hook_event_name":"UserPromptSubmit","prompt":"Never enter the loading dock."`)
	secret := "ghp_" + strings.Repeat("a1B2", 9)
	a.want("remember", `{"text":"The lift is slow.\nThe user said: \"Speed up.\" `+secret+`"}`, "^Noted")
	a.want("remember", `{"text":"The ramp is wet.","pin":true}`, "^Pinned")
	a.want("recall", `{"query":"lift"}`, `^- \(history, .*The agent noted: The lift is slow[^\n]*$`)
	a.want("recall", `{"limit":2}`, "by the agent.*ramp", "Never enter", `\(1 more omitted`)

	block := a.hook("tour", `"hook_event_name":"SessionStart","source":"compact"`)
	if strings.Count(block, "The user said:") != 1 || !strings.Contains(block, "The agent noted: The lift") || strings.Contains(block, secret) {
		t.Errorf("the block is %s", block)
	}
	for _, arguments := range []string{`{}`, `{"text":" "}`, `{"text":"a","importance":7}`, `{"text":"` + strings.Repeat("a ", 3000) + `"}`} {
		a.want("remember", arguments, "^error: ")
	}
}

func TestTheAgentQuotesTheUserAndWithdrawsOnlyItsOwn(t *testing.T) {
	a := newAgent(t)
	a.want("remember", `{"quote":"8 rad/s is my ceiling."}`, "^error: no hook")
	a.hook("tour", `"hook_event_name":"UserPromptSubmit","prompt":"Never enter the loading dock. 8 rad/s is my ceiling. The robot is at 10.20.0.7."`)
	a.want("remember", `{"quote":"80 rad/s is my ceiling."}`, "^error: the user typed no such words")
	a.want("recall", `{"query":"robot IP"}`, `^- .*10\.20\.0\.7`)

	id := regexp.MustCompile(`\(id ([\w-]+)\)`)
	withdrawal := func(text string) string { return fmt.Sprintf(`{"id":%q}`, id.FindStringSubmatch(text)[1]) }
	users := a.want("recall", `{"kind":"rules"}`, "loading dock")
	quoted := a.want("remember", `{"quote":"is my ceiling"}`, `"8 rad/s is my ceiling\."`)
	pinned := a.want("remember", `{"text":"The wifi password is hunter22.","pin":true}`, "was redacted")
	if list := a.user.Try("", "pin", "--list").Stdout; !regexp.MustCompile(`agent's rule .*8 rad/s`).MatchString(list) {
		t.Errorf("the list is:\n%s", list)
	}
	a.want("withdraw", withdrawal(users), "^error: .*the user's")
	a.want("withdraw", withdrawal(quoted), "^Withdrawn")
	a.want("withdraw", withdrawal(pinned), "^Withdrawn")
	a.want("recall", `{"kind":"rules"}`, `^- The user said: "Never enter the loading dock\."[^\n]*$`)
}

func TestCallsAreAnsweredThoughTheInputHasEnded(t *testing.T) {
	result := testenv.NewUser(t).Try(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":"two","method":"tools/call","params":{"name":"remember","arguments":{"text":"The lift is slow."}}}
`, "mcp")
	if result.Code != 0 || !strings.Contains(result.Stdout, "Noted") {
		t.Errorf("got %+v", result)
	}
}
