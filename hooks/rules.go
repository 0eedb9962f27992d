package hooks

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/depthwatch/depthwatch/hooks/internal/capture"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/history"
	"github.com/depthwatch/depthwatch/snapshot/inert"
)

// takeRules gives the conversation its project's rules, so that a message can lift one that was said in another.
func (t *turn) takeRules(ctx context.Context) {
	c := t.conversation
	t.fail("earlier rules were not sorted", t.migrate(ctx, c))
	isAnswered := (t.event.Name == Stop || t.event.Name == PostCompact) && len(c.Memory.Messages) > 0 // so its prompt's hook has done this
	if c.Agent != "" || t.event.Name.isTool() || isAnswered {
		return
	}
	if !c.Alone {
		t.keepLeftovers(ctx)
	}
	t.fail("the project's rules cannot be read", t.store.AdoptRules(ctx, c))
}

// tellOfRules shows the user the rules that a long prompt has added to the known ones. Nothing tells prose that
// was pasted with no sign from their own, so they must be able to take those back.
func (t *turn) tellOfRules(known []conversation.Rule) {
	const (
		shortPrompt = 200 // bytes
		most        = 3
		ruleSize    = 120 // characters
	)
	if len(t.event.Prompt) <= shortPrompt {
		return
	}
	var added []string
	for _, rule := range t.conversation.Memory.Rules {
		if !slices.ContainsFunc(known, func(other conversation.Rule) bool { return other.Text == rule.Text }) {
			added = append(added, fmt.Sprintf(`%s "%s"`, rule.ID, inert.Text(rule.Text, ruleSize)))
		}
	}
	if len(added) > most {
		added = append(added[:most], fmt.Sprintf("and %d more, which `depthwatch pin --list` shows", len(added)-most))
	}
	if len(added) > 0 {
		t.answer.Notice = "depthwatch: kept as standing rules. `depthwatch unpin ID` removes one that was only pasted.\n" + strings.Join(added, "\n")
	}
}

// keepLeftovers makes the project's own the rules that only earlier conversations hold, as far as there is time.
func (t *turn) keepLeftovers(ctx context.Context) {
	brief, cancel := context.WithDeadline(ctx, t.start.Add(t.opts.share(leftoverShare)))
	defer cancel()
	left, err := t.store.KeepLeftovers(brief, t.conversation.Project, func(other *conversation.Record) error { return t.migrate(ctx, other) })
	if left > 0 && t.conversation.Due != nil {
		err = fmt.Errorf("those of %d earlier conversations are still being taken over; `depthwatch pin --list` has them", left)
	}
	t.fail("rules may be missing", err)
}

// migrate sorts the rules that the first release stored, if a conversation has any, and logs those that become history.
func (t *turn) migrate(ctx context.Context, c *conversation.Record) error {
	if !slices.ContainsFunc(c.Memory.Rules, func(rule conversation.Rule) bool { return !rule.Stands() }) {
		return nil
	}
	unpinned, err := t.store.Unpinned(ctx)
	if err != nil {
		return err
	}
	if t.logged == nil { // that release copied its rules from each conversation to the next
		lines, err := history.Read(t.store, c.Project)
		if err != nil {
			return err
		}
		t.logged = make(map[string]bool, len(lines))
		for _, line := range lines {
			t.logged[line.Text] = true
		}
	}
	return history.Append(t.store, c, slices.DeleteFunc(capture.Migrate(&c.Memory, unpinned), func(entry conversation.Entry) bool {
		isLogged := t.logged[entry.Text]
		t.logged[entry.Text] = true
		return isLogged
	}))
}
