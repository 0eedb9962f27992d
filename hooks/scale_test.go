package hooks_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/hooks"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

func roomRule(wing, room int) string {
	return fmt.Sprintf("Never enter room r%d of wing w%d.", room, wing)
}

func (r *rig) rulesListed() int {
	standing, err := r.store.Standing(r.Context())
	r.check(err)
	return len(standing)
}

func TestAConversationHoldsTheFirstAndLatestOfAnyNumberOfRules(t *testing.T) {
	const wings, rooms = 6, 100
	r := newRig(t)
	for wing := range wings {
		var rules []string
		for room := range rooms {
			rules = append(rules, roomRule(wing, room))
		}
		r.talk(fmt.Sprint(wing)).in(wing + 1).prompt(strings.Join(rules, " "))
	}
	c := r.talk("next")
	text := c.start(hooks.Startup)
	has(t, text, roomRule(0, 0), roomRule(wings-1, rooms-1), fmt.Sprintf("%d of them rules or pins", wings*rooms-strings.Count(text, "The user said")))
	stored, err := r.store.Conversation(c.key)
	r.check(err)
	equal(t, "rules held", len(stored.Memory.Rules), snapshot.HeldRules)
	equal(t, "rules listed", r.rulesListed(), wings*rooms)
	has(t, strings.Split(c.recall("r50 w3", "rules"), "\n")[0], roomRule(3, 50))
}

func TestAStartReadsNoRunningConversationAndTakesTheTasksOfAllThatAreOver(t *testing.T) {
	r := newRig(t)
	r.talk("running").todos("Dust the whale")
	r.check(os.WriteFile(r.stored("conversations/*.json")[0], []byte("reading this would be a problem"), 0o600))
	for i := range 70 {
		r.talk(fmt.Sprint(i)).in(1).todos(fmt.Sprintf("Visit case %d.", i))
	}
	c := r.talk("next")
	equal(t, "problems", fmt.Sprint(c.send(hooks.Event{Name: hooks.SessionStart, Source: hooks.Startup}).Problems), "[]")
	equal(t, "tasks", len(c.memory().Tasks), 70)
	equal(t, "what the next one gets", r.talk("later").start(hooks.Startup), "")
}

func TestARuleOrAnUnpinIsHeardByAConversationThatWasUpToDate(t *testing.T) {
	r := newRig(t)
	a, b := r.talk("a"), r.talk("b")
	settle := func() {
		for _, dir := range append(r.stored("rules"), r.stored("rules/*")...) {
			r.check(os.Chtimes(dir, time.Time{}, time.Now().Add(-time.Minute)))
		}
		b.prompt("Go on.")
	}
	a.prompt(dockRule)
	settle()
	a.prompt("Never use the lift.")
	has(t, b.block(), dockRule, "Never use the lift.")
	settle()
	r.check(r.store.Unpin(t.Context(), r.ruleID(dockRule), false))
	lacks(t, b.block(), dockRule)
	settle()
	b.end("other")
	a.prompt("Never take the stairs.")
	has(t, r.talk("c").start(hooks.Startup), "Never use the lift.", "Never take the stairs.")
}

func TestEveryConversationOfTheFirstReleaseHandsOnItsRules(t *testing.T) {
	const wings, rooms = 40, 10
	r := newRig(t)
	for wing := range wings {
		r.check(r.store.UpdateConversation(t.Context(), conversation.Key{Conversation: fmt.Sprint(wing)}, func(*conversation.Record) error { return nil }))
	}
	for wing, path := range r.stored("conversations/*.json") {
		var c conversation.Record
		r.check(json.Unmarshal([]byte(r.files(path)[path]), &c))
		c.Project, c.Ended = r.project, &conversation.Ending{Time: r.pass(0)}
		c.Memory.Rules = []conversation.Rule{{ID: fmt.Sprint("r-", wing), Text: fmt.Sprintf("Don't linger in wing w%d.", wing), Time: r.pass(time.Second)}}
		for room := range rooms {
			c.Memory.Rules = append(c.Memory.Rules, conversation.Rule{ID: fmt.Sprint("r-", wing, "_", room), Text: roomRule(wing, room), Time: r.pass(time.Second)})
		}
		data, err := json.Marshal(c)
		r.check(err)
		r.check(os.WriteFile(path, data, 0o600))
	}
	r.check(os.Remove(r.store.Folder().Path("upgraded")))

	c := r.talk("next")
	has(t, c.start(hooks.Startup), roomRule(0, 0), roomRule(wings-1, rooms-1))
	for _, path := range r.stored("conversations/*.json") {
		r.check(os.Remove(path))
	}
	equal(t, "rules listed", r.rulesListed(), wings*rooms)
	for wing := range wings {
		has(t, c.recall(fmt.Sprint("linger w", wing), "messages"), fmt.Sprintf("Don't linger in wing w%d.", wing))
	}
}

func TestWhatTheFirstReleasesHooksStoreAfterAnUpgradeIsTakenUp(t *testing.T) {
	r := newRig(t)
	r.talk("a").end("other")
	path := r.stored("conversations/*.json")[0]
	r.talk("b").start(hooks.Startup)

	at := r.pass(2 * time.Hour)
	data, err := json.Marshal(conversation.Record{
		Version: 1, Key: conversation.Key{Conversation: "a"}, Project: r.project, Opened: at, Ended: &conversation.Ending{Time: at},
		Memory: conversation.Memory{Rules: []conversation.Rule{{ID: "r-1", Text: dockRule, Time: at}, {ID: "r-2", Text: "Don't use the lift.", Time: at}}},
	})
	r.check(err)
	r.check(os.WriteFile(path, data, 0o600))
	r.check(os.Chtimes(path, time.Time{}, time.Now().Add(time.Minute)))
	has(t, r.talk("c").start(hooks.Startup), `The user said: "`+dockRule, "Don't use the lift.")
}
