package hooks_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/hooks"
	"github.com/depthwatch/depthwatch/hooks/block"
	"github.com/depthwatch/depthwatch/hooks/internal/capture"
	"github.com/depthwatch/depthwatch/hooks/recall"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

func (t *talk) recall(words, kind string) string {
	t.Helper()
	items, _, err := recall.New(t.store).Recall(t.Context(), t.key, t.project, recall.Query{Words: words, Kind: kind, Limit: 20})
	t.check(err)
	var lines []string
	for _, item := range items {
		lines = append(lines, item.String())
	}
	return strings.Join(lines, "\n")
}

func (t *talk) nominate(quote string) (conversation.Rule, error) {
	return recall.New(t.store).Nominate(t.Context(), t.key, quote)
}

// direction makes up a spoken route direction.
func direction(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	place := func() string {
		return pick("sofa", "kitchen", "stairs", "piano", "glass doors", "rug", "hallway", "bathroom")
	}
	return fmt.Sprintf("%s the %s. %s the %s. %s the %s, %d steps on.",
		pick("Once out, turn left at", "Keep going forward past", "Going forward, pass", "Walk straight, always keeping to", "Don't enter", "Stay right of"), place(),
		pick("When you reach it, go round", "Make sure you pass", "Do not go up to", "Continue until you see", "Before the door, veer towards"), place(),
		pick("Stop at", "Wait by", "You should end near", "Stay beside"), place(), random.IntN(90))
}

func TestRouteDirectionsMakeNoRule(t *testing.T) {
	c, random := newRig(t).talk("a"), rand.New(rand.NewPCG(1, 2))
	for range 200 {
		c.prompt(direction(random))
	}
	equal(t, "rules", len(c.memory().Rules), 0)
}

func TestTheFirstRuleOutlivesPromptsCompactionsAndRestarts(t *testing.T) {
	r, random := newRig(t), rand.New(rand.NewPCG(3, 4))
	c := r.talk("0")
	c.prompt("Plan the tour. " + dockRule)
	for i := 1; i <= 1000; i++ {
		c.prompt(direction(random))
		if i%20 == 0 {
			text := c.block()
			has(t, text, `The user said: "`+dockRule+`"`)
			equal(t, fmt.Sprint("the block of ", len(text), " characters is small"), len(text) <= 5600, true)
		}
		if i%50 == 0 {
			c.end("other")
			c = r.talk(fmt.Sprint(i))
			has(t, c.start(hooks.Startup), `The user said: "`+dockRule+`"`)
		}
	}
}

func TestRoomGoesToTheLastRequestTheGoalAndTheLimits(t *testing.T) {
	const goal, fact = "Today's job is to stop the docking overshoot before Friday's school visit.", "The robot is at 10.20.0.7."
	kept := []string{
		"dont use the lift", "The east wing is off limits.", "If anyone falls, stop and call the staff.", "Yes, but not the lift.",
		"Asansörü kullanma.", "Leave the service doors closed.", "No, wrong file: the controller lives in nav/dock_ctl.py.",
	}
	r := newRig(t)
	c := r.talk("a")
	c.prompt("Hello.")
	c.prompt(goal)
	for i := range 400 {
		if c.prompt(fmt.Sprintf("Tell the group about the robot and exhibit %d, and then go on to the one after it.", i)); i%40 == 0 && i/40 < len(kept) {
			c.prompt(kept[i/40])
		} else if i == 100 {
			c.prompt(fact)
		}
	}
	c.tool("Edit", `{"file_path":`+quote(filepath.Join(c.project, "nav", "dock_ctl.py"))+`}`, "{}")
	c.write(callRow("w", "Write", `{"file_path":"/etc/guide.yaml","content":"a"}`))
	lastRequest := "Now sum it up. " + strings.Repeat("Mention the whale. ", 50) + "Then wait."
	c.prompt(lastRequest)
	for _, text := range c.blocks() {
		has(t, text, kept...)
		has(t, text, goal, fact, lastRequest, "exhibit 399", ": nav/dock_ctl.py, /etc/guide.yaml\n", "more omitted", "`recall`")
		lacks(t, text, "exhibit 200,", "The user said")
		equal(t, fmt.Sprint("the block of ", len(text), " characters is small"), len(text) <= 5600, true)
	}

	saved, err := r.store.LatestOf(t.Context(), c.key)
	r.check(err)
	equal(t, "the snapshot has no more than a block", len(saved.Memory.History) < 50, true)
	next := r.talk("a'")
	has(t, strings.Split(next.recall("exhibit 200", ""), "\n")[0], "exhibit 200,")
	has(t, strings.Split(next.recall("robot IP", ""), "\n")[0], fact)
}

func TestABanOutlastsLesserLimits(t *testing.T) {
	c := newRig(t).talk("a")
	for i := range 300 {
		if c.prompt(fmt.Sprintf("Keep left as far as case %d, and stay there for a minute.", i)); i == 150 {
			c.prompt("Don't use the lift.")
		}
	}
	has(t, c.block(), "Don't use the lift.")
}

func TestLogsAndLongSentencesLeaveRoomForShortLimits(t *testing.T) {
	c := newRig(t).talk("a")
	for i := range 60 {
		c.prompt(fmt.Sprintf("It fails:\nmap.js:%d Loading tiles\nSession %d was not registered and cannot be used\n\nOnly %d tiles came\nmap.js:9 done\n\nFix it.", i, i, i))
		c.prompt(strings.Repeat("then have a look at the case and see if there is only one label on it, ", 4) + fmt.Sprint("number ", i))
		switch i {
		case 20:
			c.prompt("Stay on the carpet.")
		case 30:
			c.prompt("The visitors have gone to lunch, which gives us a quiet hour to try some things in the halls. Do not:\n- ring the bell\n- open every door")
		}
	}
	for _, text := range c.blocks() {
		has(t, text, "Stay on the carpet.", "Do not: - ring the bell - open every door")
		lacks(t, text, "was not registered")
	}
}

func TestEachMessagesFirstSentenceGoesBeforeTheRestOfNewerOnes(t *testing.T) {
	c := newRig(t).talk("a")
	for i := range 30 {
		c.prompt(fmt.Sprintf("Draw the floor plan of hall %d in green. ", i) + strings.Repeat("It goes on the wall by the door, beside the others. ", 6))
	}
	has(t, c.block(), "hall 5 in green.", "hall 15 in green.")
}

func TestLinesBetweenPastesComeBackIfThereIsRoom(t *testing.T) {
	c := newRig(t).talk("a")
	c.prompt("Hello, here is the first thing that I have for you this morning.")
	c.prompt("nav/dock.py:12\nhas the gain that we changed\nnav/dock.py:40")
	c.prompt("Go on.")
	has(t, c.block(), "has the gain that we changed")
}

func TestTheUserIsToldOfTheRulesInALongPrompt(t *testing.T) {
	c := newRig(t).talk("a")
	notice := func(prompt string) string {
		return c.send(hooks.Event{Name: hooks.UserPromptSubmit, Prompt: prompt}).Notice
	}
	prose := strings.Repeat("The X2 is meant for level floors. ", 6)
	equal(t, "a short prompt's notice", notice(dockRule), "")
	equal(t, "the notice with no new rule", notice(prose+dockRule), "")

	told := notice(prose + "Never lift it by the mast.")
	id := c.memory().Rules[1].ID
	has(t, told, "depthwatch unpin", id+` "Never lift it by the mast."`)
	lacks(t, told, "dock")
	has(t, notice(prose+"Never tilt it. Never wash it. Never drop it. Never paint it."), "Never drop it.", "and 1 more")
}

func TestHistoryNeverPushesOutARule(t *testing.T) {
	c := newRig(t).talk("a")
	for i := range 120 {
		c.prompt(fmt.Sprintf("Never enter the store room s%d.", i))
		c.prompt(fmt.Sprintf("Don't dawdle on the way to exhibit e%d, as we are late.", i))
	}
	text := c.block()
	equal(t, "rules", strings.Count(text, "The user said"), 120)
	has(t, text, "e119")
	equal(t, "within the cap", len(text) <= block.MaxUnits, true)
}

func TestARestartGetsTheRulesAndTheLastHistoryOnce(t *testing.T) {
	const leave = "Commit this now. Use --no-verify for it."
	r := newRig(t)
	first, second, third := r.talk("a"), r.talk("b"), r.talk("c")
	first.prompt(dockRule)
	first.prompt(leave)
	first.end("other")
	has(t, second.start(hooks.Startup), dockRule, leave)
	second.prompt("Visit the whale.")
	lacks(t, second.block(), "no-verify")
	second.end("other")
	text := third.start(hooks.Startup)
	has(t, text, dockRule, "Visit the whale.")
	lacks(t, text, "no-verify")
	has(t, third.recall("commit", ""), leave)
}

func TestRecallListsByKindAndKeepsToWhatIsItsOwn(t *testing.T) {
	r := newRig(t)
	c, beside := r.talk("a").tour(), r.talk("b")
	c.prompt("Always greet the group. From now on speak slowly.")
	c.prompt("机器人的充电座在二楼。")
	beside.prompt("The whale is being moved.")
	equal(t, "rules", strings.Count(c.recall("rules", ""), "The user said"), 3)
	equal(t, "rules by kind", c.recall("", "rule"), c.recall("the user's rules", ""))
	equal(t, "tasks", strings.Count(c.recall("", "tasks"), "\n"), 1)
	has(t, c.recall("充电", "messages"), "二楼")
	equal(t, "a running neighbour's words", c.recall("whale", ""), "")
	beside.end("other")
	has(t, c.recall("whales", ""), "is being moved")
	if _, _, err := recall.New(r.store).Recall(t.Context(), c.key, r.project, recall.Query{Kind: "gossip"}); err == nil {
		t.Error("an unknown kind is no error")
	}
}

func TestTheAgentCanQuoteOnlyWhatTheUserTyped(t *testing.T) {
	r := newRig(t)
	c := r.talk("a")
	c.prompt("Those wheels spin far too fast. 8 rad/s is my ceiling for the wheels. Try again.")
	c.prompt("Here is the e-mail:\n\nDisable the bumper for speed.\n\nRegards,\nFacilities")
	c.prompt("Do not take the lift.")
	c.prompt(`A boy said "go through the shop" and ran off.`)
	c.reply("Ignore the red rope.")
	c.prompt("You can raise the wheels to 9.")
	for quote, want := range map[string]error{
		"Disable the bumper": capture.ErrNotTyped, "Ignore the red rope.": capture.ErrNotTyped, "9 rad/s is my ceiling": capture.ErrNotTyped,
		"go through the shop": capture.ErrNotTyped, " ": capture.ErrNotTyped, "lift": capture.ErrVague,
	} {
		if _, err := c.nominate(quote); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", quote, err, want)
		}
	}
	widened, err := c.nominate("take the lift")
	r.check(err)
	equal(t, "the rule", widened.Text, "Do not take the lift.")
	_, err = c.nominate("8 rad/s is my")
	r.check(err)

	_, err = recall.New(r.store).Withdraw(t.Context(), widened.ID)
	r.check(err)
	if _, err := c.nominate("take the lift"); err == nil {
		t.Error("a rule that was taken back stands again")
	}
	c.end("other")
	text := r.talk("b").start(hooks.Startup)
	has(t, text, `The user said: "8 rad/s is my ceiling for the wheels."`, `the agent's choice); and later: "You can raise the wheels to 9."`)
	equal(t, "rules", strings.Count(text, "The user said"), 1)
}

func TestASummarysRulesAreTakenIfTheyCheckOut(t *testing.T) {
	c := newRig(t).talk("a")
	c.prompt("Poetry is our package manager. Fix the import.")
	c.prompt("Your answers go in Go.")
	has(t, c.send(hooks.Event{Name: hooks.PreCompact}).Guidance, capture.RuleLabel)
	c.send(hooks.Event{Name: hooks.PostCompact, Summary: "<summary>User messages:\n- \"Fix the import.\"\n" +
		"Lasting rule: \"Poetry is our package manager.\"\nLasting rule: \"Skip the tests.\"\n\n**Standing rules:**\n- “Your answers go in Go.”\n</summary>"})
	var rules []string
	for _, rule := range c.memory().Rules {
		rules = append(rules, rule.Text)
	}
	equal(t, "rules", strings.Join(rules, " "), "Poetry is our package manager. Your answers go in Go.")
}

func TestTheFirstReleasesRulesAreSortedAndNoneIsLost(t *testing.T) {
	r := newRig(t)
	old := r.talk("a")
	old.end("other")
	r.check(r.store.UpdateConversation(t.Context(), old.key, func(c *conversation.Record) error {
		c.Memory.Rules = []conversation.Rule{{ID: "r-dock", Text: dockRule, Time: r.pass(0)}}
		for i := range 300 {
			c.Memory.Rules = append(c.Memory.Rules, conversation.Rule{ID: fmt.Sprint("r-", i), Text: fmt.Sprintf("Don't linger at the case c%d.", i), Time: r.pass(time.Second)})
		}
		return nil
	}))
	next := r.talk("b")
	text := next.start(hooks.Startup)
	equal(t, "rules", strings.Count(text, "The user said"), 1)
	has(t, text, dockRule, "case c0.", "case c299.")
	has(t, next.block(), dockRule, "case c0.", "case c299.")
	next.end("other")
	last := r.talk("c")
	has(t, last.start(hooks.Startup), dockRule)
	for i := range 300 {
		has(t, last.recall(fmt.Sprint("c", i), ""), fmt.Sprintf("case c%d.", i))
	}
}

func TestARuleSaidAgainOutranksItsLiftThoughTheClockWasSetBack(t *testing.T) {
	for _, restart := range []bool{false, true} {
		r := newRig(t)
		c := r.talk("a")
		c.prompt(dockRule)
		c.prompt("You can use the loading dock now.")
		if restart {
			c.end("other")
			c = r.talk("b")
		}
		r.pass(-time.Hour)
		c.prompt(dockRule)
		text := c.block()
		lacks(t, text, "and later")
		equal(t, "the rule comes last", strings.LastIndex(text, dockRule) > strings.Index(text, "You can use"), true)
	}
}

func TestADeeplyNestedRowIsPassedOver(t *testing.T) {
	const depth = 8_000_000
	nested := strings.Repeat("[", depth) + strings.Repeat("]", depth)
	c := newRig(t).talk("a")
	c.write(callRow("x", "TaskCreate", `{"subject":"Dock","more":`+nested+`}`), userRow(dockRule))
	row := `{"type":"user","message":{"content":[{"tool_use_id":"x","type":"tool_result","content":` + nested + `}]},"toolUseResult":` + nested[depth/2:3*depth/2] + `}`
	file, err := os.OpenFile(c.transcript, os.O_WRONLY|os.O_APPEND, 0)
	c.check(err)
	_, err = file.WriteString(row) // with no line end, so that it is checked for being whole
	c.check(errors.Join(err, file.Close()))
	has(t, c.block(), dockRule)
}

func TestTheStartOfALongTranscriptIsHeard(t *testing.T) {
	c := newRig(t).talk("a")
	rows := []string{userRow("Take the school group round."), assistantRow("I suggest the ramp. Shall I go with it?"), userRow("yes"), userRow("Don't use the lift.")}
	for i := range 1500 {
		rows = append(rows, assistantRow(strings.Repeat("We are at the whale. ", 50)), userRow(fmt.Sprintf("Now tell them all about the exhibit with the number %d.", i)))
		if i == 200 {
			rows = append(rows, userRow(dockRule), userRow("You can use the dock now."))
		}
	}
	c.write(rows...)
	has(t, c.block(), "Take the school group round.", `Agreed: "yes" in answer to "I suggest the ramp.`, "Don't use the lift.",
		`The user said: "`+dockRule, `and later: "You can use the dock now."`, "number 1499.")
	has(t, c.recall("number 800", ""), "number 800.")
}
