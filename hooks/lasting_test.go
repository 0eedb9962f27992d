package hooks_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/hooks"
	"github.com/depthwatch/depthwatch/hooks/claude"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

// stored returns the paths in the entity's folder that match a pattern.
func (r *rig) stored(pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(r.store.Folder().Dir, pattern))
	r.check(err)
	return paths
}

// powerCut empties every file that is not flushed.
func (r *rig) powerCut() {
	for _, path := range append(r.stored("conversations/*.json"), r.stored("*.json")...) {
		r.check(os.Truncate(path, 0))
	}
}

// ruleID returns the id under which a rule is listed.
func (r *rig) ruleID(text string) string {
	r.Helper()
	standing, err := r.store.Standing(r.Context())
	r.check(err)
	for _, rule := range standing {
		if rule.Text == text {
			return rule.ID
		}
	}
	r.Fatalf("%q is not among %v", text, standing)
	return ""
}

// withUptime gives the rig a clock since boot, and returns what sets its wall clock alone.
func (r *rig) withUptime() (jump func(time.Duration)) {
	var skew atomic.Int64
	boot := r.pass(0).Add(-time.Minute)
	r.storeOpts.Clock = func() clock.Stamp {
		now := r.pass(0)
		return clock.Stamp{Time: now.Add(time.Duration(skew.Load())), Boot: "first", Uptime: now.Sub(boot)}
	}
	r.reopen()
	return func(d time.Duration) { skew.Add(int64(d)) }
}

func TestRulesOutlastAPowerCut(t *testing.T) {
	for _, ended := range []bool{true, false} {
		r := newRig(t)
		old := r.talk("a").in(1).tour()
		if ended {
			old.end("other")
		}
		r.powerCut()
		answer := r.talk("b").send(hooks.Event{Name: hooks.SessionStart, Source: hooks.Startup})
		has(t, answer.Context, `The user said: "`+dockRule)
		has(t, fmt.Sprint(answer.Problems), "damaged")
		if ended {
			has(t, answer.Context, "Visit meteorite case") // from the checkpoint
		}
	}
}

func TestWorkOutlastsAnyNumberOfOtherConversations(t *testing.T) {
	r := newRig(t)
	long := r.talk("long").tour()
	for i := range 20 {
		short := r.talk(fmt.Sprint("short", i))
		short.start(hooks.Startup)
		short.end("other")
	}
	r.check(r.store.UpdateConversation(t.Context(), long.key, func(c *conversation.Record) error {
		c.Hosts = long.in(1).hosts // it has crashed
		return nil
	}))
	for i := range 700 {
		scout := conversation.Key{Conversation: "elsewhere", Agent: fmt.Sprint(i)}
		r.check(r.store.UpdateConversation(t.Context(), scout, func(*conversation.Record) error { return nil }))
	}
	if n := len(r.stored("conversations/*.json")); n > 550 {
		t.Errorf("%d conversations are kept by hooks alone", n)
	}
	r.check(r.store.Prune())
	equal(t, "conversations", len(r.stored("conversations/*.json")), 502)
	has(t, r.talk("next").start(hooks.Startup), `The user said: "`+dockRule, "Visit meteorite case")
}

func TestRulesOutlastTheirConversationsRetention(t *testing.T) {
	r := newRig(t)
	r.talk("a").in(1).tour().end("other")
	for i := range 15 {
		other := r.talk(fmt.Sprint(i))
		other.project = t.TempDir()
		other.start(hooks.Startup)
		other.end("other")
	}
	r.pass(20 * 365 * 24 * time.Hour)
	r.check(r.store.Prune())
	equal(t, "conversations", len(r.stored("conversations/*.json")), 10)
	has(t, r.talk("b").start(hooks.Startup), `The user said: "`+dockRule)
}

func TestAJumpOfTheWallClockChangesNoAge(t *testing.T) {
	for _, days := range []time.Duration{40, -40, 4000} {
		r := newRig(t)
		jump := r.withUptime()
		old := r.talk("a").in(1).tour()
		jump(days * 24 * time.Hour)
		old.end(hooks.Clear)
		text := r.talk("b").in(1).start(hooks.Clear)
		has(t, text, dockRule+`" (5.0 s ago)`, "Visit meteorite case", "the ramp")
		lacks(t, text, "days ago")
	}
}

func TestAnUnpinnedRuleStaysOutWhenTheTranscriptIsReadAgain(t *testing.T) {
	r := newRig(t)
	c := r.talk("a")
	for _, text := range []string{dockRule, "Never use the lift."} {
		c.prompt(text)
		c.write(userRow(text))
	}
	c.reply("Understood.")
	r.check(r.store.Unpin(t.Context(), r.ruleID(dockRule), false))
	r.powerCut()
	text := c.block()
	has(t, text, `The user said: "Never use the lift.`)
	lacks(t, text, `The user said: "`+dockRule)

	c.prompt(dockRule)
	has(t, c.block(), `The user said: "`+dockRule)
}

func TestUnpinningARuleRemovesEverySayingOfIt(t *testing.T) {
	r := newRig(t)
	a, b := r.talk("a"), r.talk("b")
	a.prompt(dockRule)
	b.prompt(dockRule)
	r.check(r.store.Unpin(t.Context(), r.ruleID(dockRule), false))
	lacks(t, a.block()+b.block()+r.talk("c").start(hooks.Startup), `The user said: "`+dockRule)
	standing, err := r.store.Standing(t.Context())
	r.check(err)
	equal(t, "listed", len(standing), 0)
}

func TestNamesThatLookRandomStayApart(t *testing.T) {
	r := newRig(t)
	const one, other = "Xk7qT2mZ9vB4nL8cR1wY6dF3hJ5sA0eG", "Qp3zW8kM1xC6vN9bT4yH7gD2fL5jS0aE"
	in := func(id, folder string) *talk {
		c := r.talk(id).in(1)
		c.project = filepath.Join(r.project, folder)
		return c
	}
	in(one, one).tour().end("other")
	equal(t, "another folder's context", in("b", other).start(hooks.Startup), "")
	has(t, in(other, one).start(hooks.Startup), dockRule, "Visit meteorite case")
}

func TestAFolderThatTheFirstReleaseRedactedIsFoundIfOnlyOneFits(t *testing.T) {
	names := []string{"Xk7qT2mZ9vB4nL8cR1wY6dF3hJ5sA0eG", "Qp3zW8kM1xC6vN9bT4yH7gD2fL5jS0aE"}
	for folders := 1; folders <= 2; folders++ {
		r := newRig(t)
		for _, name := range names[:folders] {
			r.check(os.Mkdir(filepath.Join(r.project, name), 0o700))
		}
		data, err := os.ReadFile("../cmd/depthwatch/testdata/format1/state/entities/robot/conversations/366ea1696f963e7b.json")
		r.check(err)
		path := r.store.Folder().Path("conversations", "366ea1696f963e7b.json")
		r.check(os.MkdirAll(filepath.Dir(path), 0o700))
		r.check(os.WriteFile(path, []byte(strings.Replace(string(data), "/srv/museum", r.project, 1)), 0o600))
		c := r.talk("b")
		c.project = filepath.Join(r.project, names[0])
		equal(t, fmt.Sprint("handed on, with ", folders), strings.Contains(c.start(hooks.Startup), "whale skeleton"), folders == 1)
	}
}

func TestTheFirstReleasesRulesAreNotPrunedBeforeTheyAreRecords(t *testing.T) {
	r := newRig(t)
	r.check(os.CopyFS(r.storeOpts.StateDir, os.DirFS("../cmd/depthwatch/testdata/format1/state")))
	for i := range 15 {
		other := r.talk(fmt.Sprint(i))
		other.project = t.TempDir()
		other.start(hooks.Startup)
	}
	r.pass(20 * 365 * 24 * time.Hour)
	r.check(r.store.Prune())
	c := r.talk("b")
	c.project = "/srv/museum/tour"
	has(t, c.start(hooks.Startup), `The user said: "`+dockRule)
}

func TestARuleUnpinnedUnderTheFirstReleaseStaysOutWhenItIsReadAgain(t *testing.T) {
	const rule = "Always announce the closing time."
	r := newRig(t)
	r.check(os.CopyFS(r.storeOpts.StateDir, os.DirFS("../cmd/depthwatch/testdata/format1/state")))
	c := r.talk("ended")
	c.project = "/srv/museum/tour"
	r.pass(24 * time.Hour)
	c.start(hooks.Resume)
	r.powerCut()
	r.pass(-24 * time.Hour)
	c.write(userRow(rule))
	r.pass(25 * time.Hour)
	lacks(t, c.block(), `The user said: "`+rule)
}

type closedPipe struct{}

func (closedPipe) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestABlockIsDueUntilItIsWrittenOut(t *testing.T) {
	for source, heading := range map[string]string{hooks.Compact: "## Recovery Check", hooks.Clear: "## Working Memory", hooks.Startup: "## Working Memory"} {
		r := newRig(t)
		r.hook(payload("UserPromptSubmit", `,"prompt":"`+dockRule+`"`))
		if source == hooks.Compact {
			r.hook(payload("PreCompact", ""))
		} else {
			r.hook(payload("SessionEnd", `,"reason":"clear"`))
		}
		hooks.Serve(strings.NewReader(payload("SessionStart", `,"source":"`+source+`"`)), closedPipe{}, io.Discard, claude.Protocol, r.open)
		if source == hooks.Compact {
			r.hook(payload("PostCompact", ""))
		}
		r.hook(payload("Stop", ""))
		has(t, r.hook(payload("PostToolUse", "")), heading, dockRule)
		lacks(t, r.hook(payload("UserPromptSubmit", "")), heading)
		equal(t, "recoveries", r.store.Counters().Recovered, 1)
	}
}

func TestALiveLineIsDueUntilItIsWrittenOut(t *testing.T) {
	r := newRig(t)
	r.sees("3", 3)
	r.hook(payload("UserPromptSubmit", ""))
	r.sees("3", 0.5)
	hooks.Serve(strings.NewReader(payload("PostToolUse", "")), closedPipe{}, io.Discard, claude.Protocol, r.open)
	has(t, r.hook(payload("PostToolUse", "")), "0.5 m ahead")
	equal(t, "the next answer", r.hook(payload("PostToolUse", "")), "")
}

func TestInputOfAnyDepthIsAnswered(t *testing.T) {
	const depth = 8_000_000
	deep := payload("PostToolUse", `,"tool_response":`+strings.Repeat("[", depth)+strings.Repeat("]", depth))
	stdout, _ := serve(strings.NewReader(deep), newRig(t).open)
	has(t, stdout, "nests over 10000 deep")

	wide := payload("PreCompact", `,"extra":[`+strings.Repeat("[],", 20000)+"[]]")
	stdout, _ = serve(strings.NewReader(wide), newRig(t).open)
	has(t, stdout, "word for word")
}

func TestCopiesOfPlansThatNoRecordNamesAreRemovedLater(t *testing.T) {
	r := newRig(t)
	present := func() (names []string) {
		for path := range r.files(r.project) {
			names = append(names, filepath.Base(path))
		}
		slices.Sort(names)
		return names
	}
	running, crashed, edited, scout := r.talk("running"), r.talk("crashed"), r.talk("edited"), r.talk("running")
	scout.key.Agent = "scout"
	talks := []*talk{running, crashed, edited, scout}
	for _, c := range talks {
		c.prompt("Hello.")
	}
	crashed.in(1)
	edited.in(2)
	for _, c := range talks {
		c.reply(tourPlan)
		c.send(hooks.Event{Name: hooks.PreCompact})
	}
	changed, torn := filepath.Join(r.project, "scratch_pad.edited.md"), filepath.Join(r.project, "scratch_pad.part~1.md")
	r.check(os.WriteFile(changed, []byte("Mine. "+r.files(r.project)[changed]), 0o600))
	r.check(os.WriteFile(torn, nil, 0o600))
	r.check(os.Chtimes(torn, time.Time{}, time.Now().Add(-time.Hour)))
	for _, dir := range []string{"conversations", "records"} { // as if no hook had got to save
		r.check(os.RemoveAll(r.store.Folder().Path(dir)))
	}

	r.talk("next").start(hooks.Startup)
	equal(t, "after a start", fmt.Sprint(present()), "[scratch_pad.edited.md scratch_pad.md scratch_pad.running-scout.md]")
	running.end("other")
	equal(t, "after their conversation's end", fmt.Sprint(present()), "[scratch_pad.edited.md]")
}
