package snapshot

import (
	"cmp"
	"context"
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
	// Conversation is the last that had the rule.
	Conversation string `json:"conversation,omitzero"`
	// Later is what the user went on to say that may lift or change the rule.
	Later []conversation.Remark `json:"later,omitempty"`
}

// Standing returns the pins, the user's rules and the agent's notes, each oldest first. It reads
// every conversation, so it is not for a hook.
func (s *Store) Standing(ctx context.Context) ([]Standing, error) {
	refs, err := s.refs(ctx)
	if err != nil {
		return nil, err
	}
	rules, err := s.rules(ctx, refs)
	if err != nil {
		return nil, err
	}
	var pins, notes []Standing
	for pin := range records[Pin](ctx, s, refs, inForce(refs, record.Pin)) {
		pins = append(pins, Standing{ID: pin.ID, Kind: string(record.Pin), Text: pin.Text, Age: pin.Age, ByAgent: pin.ByAgent})
	}
	for note := range records[Note](ctx, s, refs, inForce(refs, record.Note)) {
		notes = append(notes, Standing{ID: note.ID, Kind: string(record.Note), Text: note.Text, Age: note.Age, ByAgent: true})
	}
	slices.Reverse(pins)
	slices.Reverse(notes)
	return append([]Standing{}, slices.Concat(pins, rules, notes)...), nil
}

// rules gathers the rules of this machine's conversations, and of the last snapshots of all others.
func (s *Store) rules(ctx context.Context, refs []record.Ref) ([]Standing, error) {
	conversations, err := s.Conversations()
	if err != nil {
		return nil, err
	}
	var rules []Standing
	passed, read := record.Unpinned(refs), make(map[string]bool)
	gather := func(key conversation.Key, memory conversation.Memory, at *Record) {
		read[subjectOf(key)] = true
		for _, rule := range memory.Rules {
			if !passed[rule.ID] {
				passed[rule.ID] = true
				rules = append(rules, Standing{
					ID: rule.ID, Kind: "rule", Text: rule.Text, Age: at.AgeOf(rule.Time), Conversation: key.Conversation, Later: rule.Later,
				})
			}
		}
	}
	for conv := range conversations {
		gather(conv.Key, conv.Memory, &Record{Time: s.Now().Time})
	}
	for snapshot := range records[Snapshot](ctx, s, refs, func(r record.Ref) bool { return r.Kind.IsSnapshot() && !read[r.Subject] }) {
		gather(snapshot.Key, snapshot.Memory, &snapshot.Record)
	}
	slices.SortStableFunc(rules, func(a, b Standing) int { return cmp.Compare(b.Age, a.Age) })
	return rules, nil
}
