package hooks_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/hooks"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

func TestASubAgentStartsWithThePinsTheRulesAndTheLiveState(t *testing.T) {
	r := newRig(t)
	r.sees("3", 2)
	_, err := r.store.Pin(t.Context(), "The ramp is slippery.", false)
	r.check(err)
	parent, scout := r.talk("a").tour(), r.talk("a")
	parent.prompt("Don't use the lift.")
	parent.prompt("You can use the lift again.")
	scout.key.Agent = "scout"
	text := scout.send(hooks.Event{Name: hooks.SubagentStart}).Context
	has(t, text, `Pinned: "The ramp is slippery."`, `The user said: "`+dockRule+`"`, "Don't use the lift.", "use the lift again", "Live state", "2.0 m ahead")
	lacks(t, text, "meteorite", "east wing", "Ask user")
	equal(t, "its next tool call's context", scout.tool("Bash", "{}", "{}").Context, "")
}

func TestAFailedToolCallBringsTheLiveLine(t *testing.T) {
	r := newRig(t)
	r.sees("3", 3)
	c := r.talk("a")
	c.prompt("Go.")
	r.sees("3", 0.8)
	has(t, c.send(hooks.Event{Name: hooks.PostToolUseFailure}).Context, "0.8 m ahead")
}

func TestDrivingAboutIsNoNews(t *testing.T) {
	r := newRig(t)
	r.sees("3", 6)
	c := r.talk("a")
	c.prompt("Go.")
	for _, ahead := range []float64{4, 2, 5, 1.6, 6} {
		r.sees("3", ahead)
		equal(t, "context", c.tool("Bash", "{}", "{}").Context, "")
	}
}

func TestResumingAtEveryTurnGivesABlockOnlyWithNews(t *testing.T) {
	r := newRig(t)
	r.sees("3", 2)
	c := r.talk("a")
	c.start(hooks.Startup)
	turn := func(prompt string) string {
		c.prompt(prompt)
		c.reply("Done.")
		c.end("other")
		return c.start(hooks.Resume)
	}
	equal(t, "with no news", turn("Hello.")+turn(dockRule)+turn("Go on."), "")
	_, err := r.store.Pin(t.Context(), "The ramp is slippery.", false)
	r.check(err)
	has(t, turn("Go on."), "slippery")
	equal(t, "once that is told", turn("Go on."), "")
	c.end("other")
	r.sees("4", 2)
	has(t, c.start(hooks.Resume), "now 4")
}

func TestWhereNoRobotEverWasThereIsNoWordOfOne(t *testing.T) {
	r := newRig(t)
	c := r.talk("a")
	send := func(event hooks.Event) string {
		event.UserWide = true
		answer := c.send(event)
		return answer.Context + answer.Notice + answer.Guidance
	}
	var all strings.Builder
	for _, event := range []hooks.Event{
		{Name: hooks.UserPromptSubmit, Prompt: "Never push to main."},
		{Name: hooks.Stop, Reply: "## Plan\n1. Parse\n```sh\nmake\n```"},
		{Name: hooks.PreCompact},
		{Name: hooks.SessionStart, Source: hooks.Compact},
		{Name: hooks.SubagentStart},
		{Name: hooks.SessionStart, Source: hooks.Fork},
		{Name: hooks.SessionStart, Source: hooks.Clear},
	} {
		all.WriteString(send(event))
	}
	has(t, all.String(), "Never push to main.")
	lacks(t, all.String(), "robot", "sidecar", "waypoint", "depth frames", "Ask user", "scratch_pad")
	equal(t, "files in the project", len(r.files(r.project)), 0)

	_, err := r.store.Token() // as a sidecar does
	r.check(err)
	has(t, send(hooks.Event{Name: hooks.SessionStart, Source: hooks.Compact}), "the sidecar is down")
}

func TestRulesHoldThroughoutARepository(t *testing.T) {
	r := newRig(t)
	tree, below, linked := filepath.Join(r.project, ".git", "worktrees", "w"), filepath.Join(r.project, "nav"), t.TempDir()
	r.check(os.MkdirAll(tree, 0o700))
	r.check(os.Mkdir(below, 0o700))
	r.check(os.WriteFile(filepath.Join(tree, "commondir"), []byte("../..\n"), 0o600))
	r.check(os.WriteFile(filepath.Join(linked, ".git"), []byte("gitdir: "+tree+"\n"), 0o600))
	r.talk("a").tour() // and it goes on running
	for project, holds := range map[string]bool{r.project: true, below: true, linked: true, t.TempDir(): false} {
		c := r.talk("")
		c.key, c.project = conversation.Key{Conversation: project}, project
		text := c.start(hooks.Startup)
		equal(t, "the rule holds in "+project, strings.Contains(text, dockRule), holds)
		lacks(t, text, "meteorite", "east wing")
	}
}
