//go:build linux

package hosttest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/depthwatch/depthwatch/internal/testenv"
)

func TestClaudeCode(t *testing.T) {
	testenv.Variable(t, "TEST_CLAUDE")
	isolated(t, func(t *testing.T) {
		for name, scenario := range map[string]func(*testing.T, *robot){
			"compact, clear and resume": compactClearAndResume,
			"automatic compaction":      automaticCompaction,
			"two conversations":         twoConversations,
			"tools":                     tools,
			"sub-agent":                 subAgent,
			"failed tool call":          failedToolCall,
			"quotes":                    quotes,
			"work tree":                 workTree,
			"resumed at every turn":     resumedAtEveryTurn,
			"no robot":                  noRobot,
			"plugin":                    plugin,
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				scenario(t, newRobot(t))
			})
		}
	})
}

func createTask(subject string) reply {
	return reply{tool: "TaskCreate", input: fmt.Sprintf(`{"subject":%q,"description":"A stop of the tour"}`, subject)}
}

var echo = reply{tool: "Bash", input: `{"command":"echo moving"}`}

// planTour gives a rule, agrees to a plan, and leaves one task done and one open.
func planTour(c *claude) {
	c.say("Plan the east wing tour. "+rule, reply{text: plan})
	c.say(agreement, createTask("Greet the visitors"), createTask("Visit the meteorite case"),
		reply{tool: "TaskUpdate", input: `{"taskId":"1","status":"completed"}`}, reply{text: "We are off."})
	c.say("How far is it?", reply{text: "Not far."}) // the last exchange outlives a compaction by itself
}

func compactClearAndResume(t *testing.T, r *robot) {
	r.Run("install", "claude", "--project", r.project)
	c := startClaude(t, r)
	planTour(c)
	c.say("/compact")
	wantMatches(t, last(t, c.api.summaryRequests()).text(), "(?i)raw depth")
	told := last(t, c.say("Where are we?")).text()
	wantRecovery(t, told)
	wantAbsent(t, told, "Greet the visitors")
	scratchPad, err := os.ReadFile(filepath.Join(r.project, "scratch_pad.md"))
	must(t, err)
	wantMatches(t, string(scratchPad), "take the service lift")
	if later := last(t, c.say("And now?")).text(); strings.Count(later, "## Recovery Check") != strings.Count(told, "## Recovery Check") {
		t.Error("the block was given again on a later prompt")
	}

	first := c.session
	c.say("/clear")
	wantMatches(t, block(t, last(t, c.say("Hello again.")).text(), "## Working Memory (Resuming)"),
		rule, "(?i)checkpoint", "Visit the meteorite case", "Current waypoint: 3", boxAhead)
	c.exit()

	r.Run("report", "--waypoint", "4", "--progress", "0.8")
	resumed := startClaude(t, r, "--resume", first)
	wantMatches(t, block(t, last(t, resumed.say("Carry on.")).text(), "## Recovery Check"),
		`\[!\] Current waypoint: was 3.*now 4`, `\[!\] Tour progress: was 60%.*now 80%`)
}

func automaticCompaction(t *testing.T, r *robot) {
	r.Run("install", "claude", "--user")
	c := startClaude(t, r)
	planTour(c)
	full := echo
	full.tokens = 95_000
	requests := c.say("Go on.", echo, full, echo, reply{text: "We are there."})
	if len(requests) != 4 || len(c.api.summaryRequests()) != 1 {
		t.Fatalf("the turn had %d requests and %d compactions, want 4 and 1", len(requests), len(c.api.summaryRequests()))
	}
	wantAbsent(t, requests[1].text(), "## Recovery Check")
	wantRecovery(t, requests[2].text())
	wantMatches(t, requests[2].text(), "snapshot .*automatic")
	wantMatches(t, c.shown, `depthwatch: compaction at .*automatic.*Current waypoint: 3`)
}

func twoConversations(t *testing.T, r *robot) {
	r.Run("install", "claude", "--project", r.project)
	const otherWords = "Do not touch the blue rope."
	guide := startClaude(t, r)
	planTour(guide)
	other := startClaude(t, r)
	opening := last(t, other.say(otherWords, createTask("Charge the battery"), reply{text: "Understood."})).text()
	wantMatches(t, opening, rule)
	wantAbsent(t, opening, "meteorite")
	other.say("Thanks.")
	guide.say("/compact")
	other.say("/compact")

	told := last(t, guide.say("Where are we?")).text()
	wantRecovery(t, told)
	wantAbsent(t, told, otherWords, "Charge the battery")
	recalled := last(t, guide.say("What do you recall?", reply{tool: "mcp__depthwatch__recall"})).toolResult()
	wantMatches(t, recalled, rule)
	wantAbsent(t, recalled, otherWords)

	told = last(t, other.say("Where are we?")).text()
	wantMatches(t, block(t, told, "## Recovery Check"), rule, otherWords, "Charge the battery")
	wantAbsent(t, told, agreement, "meteorite")

	guide.say("/clear")
	told = last(t, guide.say("Hello again.")).text()
	wantMatches(t, told, rule)
	wantAbsent(t, told, otherWords, "Charge the battery")
}

func tools(t *testing.T, r *robot) {
	r.Run("install", "claude", "--project", r.project, "--set", "hooks.raw_depth_tools=mcp__camera__depth")
	c := startClaude(t, r, "--mcp-config", fmt.Sprintf(`{"mcpServers":{"camera":{"command":%q,"env":{%q:"1"}}}}`, self(t), cameraVariable))
	call := func(tool, input string) string {
		return last(t, c.say("Go on.", reply{tool: tool, input: input})).toolResult()
	}
	for _, size := range []string{`{"pixels":700}`, `{"pixels":307200}`} { // the client spills the second to a file
		var replaced string
		testenv.Eventually(t, "a raw depth result is replaced", func() bool { // a stale summary replaces nothing
			replaced = call("mcp__camera__depth", size)
			return strings.Contains(replaced, "depthwatch replaced")
		})
		wantMatches(t, replaced, "Live state")
		wantAbsent(t, replaced, "2345,2345", "exceeds maximum")
	}

	wantMatches(t, call("mcp__depthwatch__look", ""), `(1\.[89]|2\.[01]) m`, "recording")
	wantMatches(t, call("mcp__depthwatch__report", `{"status":"explaining the fossils"}`), "own word")
	wantMatches(t, call("mcp__depthwatch__remember", `{"text":"The lift is out of order.","pin":true}`), "own word")
	wantMatches(t, call("mcp__depthwatch__recall", `{"query":"lift"}`), "(?i)agent.*The lift is out of order")
	wantMatches(t, call("mcp__depthwatch__double_check", ""), "## Recovery Check", "Current waypoint: 3", "not the user.*The lift")
}

// plugin installs from this repository as a marketplace, in place of `depthwatch install`.
func plugin(t *testing.T, r *robot) {
	root, err := filepath.Abs("../..")
	must(t, err)
	for _, args := range [][]string{
		{"validate", root},
		{"validate", filepath.Join(root, "hooks", "claude-plugin")},
		{"marketplace", "add", root},
		{"install", "depthwatch@depthwatch"},
	} {
		output, err := claudeCommand(t, r.User, r.project, append([]string{"plugin"}, args...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("claude plugin %s: %v\n%s", args, err, output)
		}
	}
	r.hostEnv = slices.Concat(r.Env, []string{"PATH=/usr/bin:/bin:" + filepath.Dir(testenv.Binary(t))})
	c := startClaude(t, r)
	planTour(c)
	c.say("/compact")
	requests := c.say("What do you see?", reply{tool: "mcp__plugin_depthwatch_depthwatch__look"})
	wantRecovery(t, last(t, requests).text())
	wantMatches(t, last(t, requests).toolResult(), "recording")
}

// cameraVariable turns the test binary into a robot's MCP server, whose one tool returns raw depth.
const cameraVariable = "HOSTTEST_CAMERA"

func TestMain(m *testing.M) {
	if os.Getenv(cameraVariable) == "" {
		m.Run()
		return
	}
	type size struct {
		Pixels int `json:"pixels"`
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "camera"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "depth"}, func(_ context.Context, _ *mcp.CallToolRequest, s size) (*mcp.CallToolResult, any, error) {
		frame := `{"depth_mm":[` + strings.Repeat("2345,", s.Pixels-1) + "2345]}"
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: frame}}}, nil, nil
	})
	_ = server.Run(context.Background(), &mcp.StdioTransport{}) // until the client goes
}

func self(t *testing.T) string {
	path, err := os.Executable()
	must(t, err)
	return path
}
