package hooks

import (
	"context"
	"fmt"
	"slices"

	"github.com/depthwatch/depthwatch/hooks/internal/capture"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/history"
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
