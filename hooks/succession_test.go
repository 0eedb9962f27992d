package hooks_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/hooks"
	"github.com/depthwatch/depthwatch/hooks/block"
	"github.com/depthwatch/depthwatch/hooks/recall"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
)

func TestWorkFollowsThroughClearWhicheverEventIsSkipped(t *testing.T) {
	for _, skipped := range []hooks.EventName{"", hooks.SessionEnd, hooks.SessionStart} {
		for _, id := range []string{"b", "a"} { // some hosts keep the id
			t.Run(fmt.Sprint(skipped, "-", id), func(t *testing.T) {
				r := newRig(t)
				old, neighbour, next := r.talk("a").in(1), r.talk("n"), r.talk(id).in(1)
				neighbour.prompt("Hello.")
				old.tour()
				neighbour.todos("Dust the whale")
				if skipped != hooks.SessionEnd {
					old.end(hooks.Clear)
				}
				var text string
				if skipped != hooks.SessionStart {
					text = next.start(hooks.Clear)
				}
				text += next.prompt("Hello.") + next.prompt("Where were we?")
				equal(t, "rules", strings.Count(text, "The user said"), 1)
				has(t, text, dockRule, "Visit meteorite case", "scratch_pad.md", "the ramp")
				lacks(t, text, "in an earlier conversation", "whale")
				has(t, next.block(), dockRule, "Visit meteorite case")
			})
		}
	}
}

func TestRestartAndCrashBringBackDatedRulesButOnlyTheProjectsFinishedWork(t *testing.T) {
	for _, crashed := range []bool{false, true} {
		r := newRig(t)
		old, running, elsewhere := r.talk("a").in(1), r.talk("r"), r.talk("e").in(2)
		elsewhere.project = t.TempDir()
		running.start(hooks.Startup)
		old.tour().block()
		running.todos("Dust the whale")
		elsewhere.prompt("Never go outside.")
		elsewhere.end("other")
		if !crashed {
			old.end("other")
		}
		r.pass(3 * time.Hour)

		next := r.talk("b")
		text := next.start(hooks.Startup)
		has(t, text, block.ResumeHeading, dockRule+`" (in an earlier conversation, 2027-01-0`,
			"1. (history, 3 h ago) Checkpoint with open tasks: Visit meteorite case", "is saved in scratch_pad.md")
		lacks(t, text, "whale", "outside")
		has(t, r.files(r.project)[filepath.Join(r.project, "scratch_pad.md")], "Conversation: b")

		lacks(t, r.talk("c").start(hooks.Startup), "meteorite", "scratch_pad")
		next.end("other")
		has(t, r.talk("d").start(hooks.Startup), dockRule, "Visit meteorite case")
	}
}

func TestPinsHoldInEveryConversation(t *testing.T) {
	r := newRig(t)
	_, err := r.store.Pin(t.Context(), "The ramp is slippery.", false)
	r.check(err)
	c := r.talk("a")
	has(t, c.start(hooks.Startup), `Pinned: "The ramp is slippery."`)
	has(t, c.block(), `Pinned: "The ramp is slippery."`)
}

func TestCheckpointHoldsThreeTasksAndTwoRecentFindings(t *testing.T) {
	r := newRig(t)
	r.sees("3", 2)
	c := r.talk("a")
	c.todos("T1", "T2", "T3", "T4", "T5", "T6", "T7", "T8")
	note := func(text string, importance float64) {
		_, err := recall.New(r.store).Remember(t.Context(), recall.New(r.store).Current(c.hosts), r.project, text, importance)
		r.check(err)
	}
	note("too old", 1)
	r.pass(31 * time.Minute)
	note("too slight", 0.6)
	note("the ramp is wet", 0.95)
	r.change(func() {
		r.events = []live.Event{{Event: summarize.Event{Kind: summarize.CameraFrozen}}, {Event: summarize.Event{Kind: summarize.WaypointReached, Waypoint: "3"}}}
	})
	c.end(hooks.Clear)

	saved, err := r.store.Latest(t.Context())
	r.check(err)
	equal(t, "checkpoint", fmt.Sprint(saved.Kind, " ", saved.Importance, " ", saved.Note),
		"checkpoint 0.95 Checkpoint with open tasks: T1; T2; T3. The agent noted: the ramp is wet. Robot event: camera frozen")
	text := r.talk("b").start(hooks.Clear)
	equal(t, "items", strings.Count(text, "(history, "), 7)
	has(t, text, saved.Note, "(2 more omitted.")
}

func TestRankingFollowsActivationWithTheCheckpointInTheFirstThree(t *testing.T) {
	hour := clock.Age(time.Hour)
	items := []block.Item{
		{Text: "checkpoint", Kind: block.Checkpoint, Age: 999 * hour, Importance: 0.95},
		{Text: "old", Age: 4 * hour, Importance: 0.5},
		{Text: "plain", Age: hour, Importance: 0.5},
		{Text: "used", Age: hour, Importance: 0.5, Uses: 3},
		{Text: "important", Age: hour, Importance: 0.9},
	}
	var order []string
	for _, item := range block.Top(items) {
		order = append(order, item.Text)
	}
	equal(t, "order", strings.Join(order, " "), "important used checkpoint plain old")
	equal(t, "activation", fmt.Sprintf("%.3f", block.Item{Age: 4 * hour, Uses: 3, Importance: 0.5}.Activation()), "0.417")
}

func TestRecallFindsRulesAndNotesOfItsOwnConversation(t *testing.T) {
	r := newRig(t)
	c := r.talk("a").tour()
	for key, text := range map[conversation.Key]string{c.key: "The dock door sticks.", {Conversation: "b"}: "The dock is b's."} {
		_, err := recall.New(r.store).Remember(t.Context(), key, r.project, text, 0.5)
		r.check(err)
	}
	items, _, err := recall.New(r.store).Recall(t.Context(), c.key, r.project, recall.Query{Words: "dock", Limit: 10})
	r.check(err)
	has(t, fmt.Sprint(items), dockRule, "Return to dock", "The agent noted: The dock door sticks.")
	equal(t, "items", len(items), 4) // with the message that had the rule
}

func TestScratchPad(t *testing.T) {
	r := newRig(t)
	path := func(name string) string { return filepath.Join(r.project, name) }
	present := func() string {
		entries, err := os.ReadDir(r.project)
		r.check(err)
		var names []string
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		slices.Sort(names)
		return strings.Join(names, " ")
	}
	a, b := r.talk("a").tour(), r.talk("../b").tour()
	a.block()
	has(t, r.files(r.project)[path("scratch_pad.md")], "Conversation: a", "Time: 2027-01-02T10:00:02Z", tourPlan,
		"## YAML blocks\n\n```yaml\nstops: [lobby, fossil hall]\n```\n", "## Code blocks\n\n```sh\nrobot go\n```\n")
	has(t, b.block(), "is saved in scratch_pad.---b.md")
	b.end("other")
	equal(t, "after the other conversation's end", present(), "scratch_pad.md")

	r.check(os.WriteFile(path("scratch_pad.md"), []byte("mine now"), 0o600))
	has(t, a.block(), "is saved in scratch_pad.a.md")
	a.end("other")
	equal(t, "a person's file", r.files(r.project)[path("scratch_pad.md")], "mine now")
	equal(t, "after the end", present(), "scratch_pad.md")

	r.check(os.Remove(path("scratch_pad.md")))
	r.check(os.Symlink("elsewhere", path("scratch_pad.md")))
	a.start(hooks.Resume)
	has(t, a.block(), "is saved in scratch_pad.a.md")
	equal(t, "beside a link", present(), "scratch_pad.a.md scratch_pad.md")
}

func TestASeparateChatIsHandedOnToNobody(t *testing.T) {
	r := newRig(t)
	chat := r.talk("chat").in(1)
	r.check(r.store.UpdateConversation(t.Context(), chat.key, func(c *conversation.Record) error { c.Alone = true; return nil }))
	chat.tour().end("other")
	next := r.talk("b")
	equal(t, "what the next conversation there learns", next.start(hooks.Startup)+next.recall("tour", ""), "")
}
