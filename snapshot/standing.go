package snapshot

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/internal/record"
)

// Standing is something in force that [Store.Unpin] can remove.
type Standing struct {
	ID      string    `json:"id"`
	Kind    string    `json:"kind"` // pin, rule or note
	Text    string    `json:"text"`
	Age     clock.Age `json:"age"`
	ByAgent bool      `json:"by_agent,omitzero"`
	// By is what made a rule one. It is empty if the first release stored it.
	By conversation.Basis `json:"by,omitzero"`
	// Conversation is the last in which the rule was said or changed.
	Conversation string `json:"conversation,omitzero"`
	// Later is what the user went on to say that may lift or change the rule.
	Later []conversation.Remark `json:"later,omitempty"`
}

// Standing returns the pins, the user's rules and the agent's notes, each oldest first. It lists
// the rules of every project, so it is not for a hook. Given ids, it may leave out all others, and reads no other rule.
func (s *Store) Standing(ctx context.Context, ids ...string) ([]Standing, error) {
	refs, err := s.allRefs(ctx)
	if err != nil {
		return nil, err
	}
	rules, err := s.rules(ctx, refs, ids)
	if err != nil {
		return nil, err
	}
	var pins, notes []Standing
	for _, pin := range s.distinctPins(ctx, refs) {
		pins = append(pins, Standing{ID: pin.ID, Kind: string(record.Pin), Text: pin.Text, Age: pin.Age, ByAgent: pin.ByAgent})
	}
	for note := range records[Note](ctx, s, refs, inForce(refs, record.Note)) {
		notes = append(notes, Standing{ID: note.ID, Kind: string(record.Note), Text: note.Text, Age: note.Age, ByAgent: true})
	}
	slices.Reverse(notes)
	return append([]Standing{}, slices.Concat(pins, rules, notes)...), nil
}

// rules gathers the projects' rules, and those that have no record: from leftover conversations,
// and from the snapshots that the first release saved on other machines.
func (s *Store) rules(ctx context.Context, refs []record.Ref, ids []string) ([]Standing, error) {
	leftovers, err := s.leftovers("")
	if err != nil {
		return nil, err
	}
	var rules []Standing
	passed := record.Unpinned(refs)
	current := currentRules(refs, "", passed)
	list := func(rule conversation.Rule, key conversation.Key, at *Record) {
		if !passed[rule.ID] {
			passed[rule.ID] = true
			rules = append(rules, Standing{
				ID: rule.ID, Kind: string(record.Rule), Text: rule.Text, Age: at.AgeOf(rule.Time), Conversation: key.Conversation, Later: rule.Later,
				By: rule.By, ByAgent: rule.IsChosen(),
			})
		}
	}
	gather := func(c *conversation.Record, at *Record) {
		scope := scopeOf(c)
		for _, rule := range c.Memory.Rules {
			if _, hasRecord := current[scope+wordsOf(rule)]; !hasRecord {
				list(rule, c.Key, at)
			}
		}
	}
	isWanted := func(r record.Ref) bool {
		return (ids == nil || slices.Contains(ids, r.Target())) && current[r.About()] == r
	}
	for stored := range records[ruleRecord](ctx, s, refs, isWanted) {
		list(stored.Rule, stored.Key, &stored.Record)
	}
	for _, subject := range s.lastChangedFirst(leftovers) {
		if c, err := s.loadConversation(subject); err != nil {
			s.warnUnlessMissing(err)
		} else {
			gather(c, &Record{Time: s.Now().Time})
		}
	}
	isOnlyTrace := func(r record.Ref) bool {
		if !r.Kind.IsSnapshot() || r.Writer() != "" {
			return false
		}
		_, err := os.Lstat(s.conversationPath(r.About()))
		return err != nil
	}
	for saved := range records[Snapshot](ctx, s, refs, isOnlyTrace) {
		gather(&conversation.Record{Key: saved.Key, Project: saved.Project, Memory: saved.Memory}, &saved.Record)
	}
	slices.SortStableFunc(rules, func(a, b Standing) int { return cmp.Compare(b.Age, a.Age) })
	return rules, nil
}
