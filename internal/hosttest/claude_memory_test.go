//go:build linux

package hosttest

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/internal/testenv"
)

func subAgent(t *testing.T, r *robot) {
	r.Run("install", "claude", "--project", r.project)
	r.Run("pin", "The ramp is slippery.")
	r.hostEnv = []string{"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1"} // so that the script's replies come in order
	c := startClaude(t, r)
	c.say("Plan the east wing tour. " + rule + " Don't use the lift.")
	const errand = "Drive to the fossil hall."
	requests := c.say("Go on.", reply{tool: "Agent", input: `{"description":"Scout","subagent_type":"general-purpose","prompt":"` + errand + `"}`})
	i := slices.IndexFunc(requests, func(r request) bool { return !strings.Contains(r.text(), "Go on.") })
	if i < 0 {
		t.Fatal("no sub-agent called the model")
	}
	wantMatches(t, requests[i].text(), errand, `The user said: "`+rule, `Pinned: "The ramp is slippery`, "Don't use the lift", "Live state")
}

func failedToolCall(t *testing.T, r *robot) {
	r.Run("install", "claude", "--project", r.project)
	c := startClaude(t, r)
	failing := reply{tool: "Bash", input: `{"command":"exit 3"}`, before: func() { r.Try("", "report", "--decision", "backing off") }}
	requests := c.say("Go on.", failing)
	wantAbsent(t, requests[0].text(), "backing off")
	wantMatches(t, last(t, requests).toolResult(), "Exit code 3")
	wantMatches(t, last(t, requests).text(), "PostToolUseFailure.*Live state.*backing off")
}

// quotes has the agent and the summariser each choose a rule, under a local installation.
func quotes(t *testing.T, r *robot) {
	r.Run("install", "claude", "--local", "--project", r.project)
	c := startClaude(t, r)
	kept := c.say("Those wheels spin far too fast. 8 rad/s is my ceiling.", reply{tool: "mcp__depthwatch__remember", input: `{"quote":"is my ceiling"}`})
	wantMatches(t, last(t, kept).toolResult(), "Kept as a standing rule")
	c.say("Poetry is our package manager.", reply{tool: "Write", input: `{"file_path":"` + filepath.Join(r.project, "notes.txt") + `","content":"a"}`})
	c.api.summariseWith("\nLasting rule: \"Poetry is our package manager.\"\nLasting rule: \"Skip the tests.\"\n")
	c.say("/compact")
	wantMatches(t, last(t, c.api.summaryRequests()).text(), "Lasting rule:")
	c.say("/clear")
	told := block(t, last(t, c.say("Hello again.")).text(), "## Working Memory (Resuming)")
	wantMatches(t, told, `The user said: "8 rad/s is my ceiling\."`, `The user said: "Poetry is our`, `ago: "Those wheels`, `Files .*: notes\.txt`)
	wantAbsent(t, told, "Skip the tests")
}

func workTree(t *testing.T, r *robot) {
	r.Run("install", "claude", "--user")
	linked := *r
	linked.project = filepath.Join(r.Home, "linked")
	for _, args := range [][]string{{"init"}, {"commit", "--allow-empty", "--message", "start"}, {"worktree", "add", linked.project}} {
		git := exec.Command(testenv.Program(t, "git"), append([]string{"-c", "user.name=test", "-c", "user.email=test@example.org"}, args...)...)
		git.Dir, git.Env = r.project, r.Env
		must(t, git.Run())
	}
	startClaude(t, r).say(rule)
	wantMatches(t, last(t, startClaude(t, &linked).say("Hello.")).text(), `The user said: "`+rule)
}

// resumedAtEveryTurn does as the Agent SDK does with one query for each turn.
func resumedAtEveryTurn(t *testing.T, r *robot) {
	r.Run("install", "claude", "--project", r.project)
	r.sidecar.Stop() // on a loaded machine its frames go stale, which is news
	c := startClaude(t, r)
	c.say(rule)
	for range 2 {
		c.exit()
		c = startClaude(t, r, "--resume", c.session)
		wantAbsent(t, last(t, c.say("Go on.")).text(), "## Recovery Check")
	}
}

func noRobot(t *testing.T, _ *robot) {
	r := &robot{User: testenv.NewUser(t), project: t.TempDir()}
	r.Run("install", "claude", "--user", "--set", "hooks.deadline=30s")
	c := startClaude(t, r)
	c.say("Never push to main.", reply{text: plan})
	c.say("Thanks.")
	c.say("/compact")
	told := last(t, c.say("Where were we?")).text()
	wantMatches(t, told, `The user said: "Never push to main`)
	wantAbsent(t, told+c.shown, "sidecar is down", "Current waypoint", "scratch_pad", "Ask user:")
}
