package snapshot

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/internal/record"
	"github.com/depthwatch/depthwatch/snapshot/internal/replica"
)

// Limits of pins and notes.
const (
	MaxText = 4000 // bytes of one pin or note
	MaxPins = 200  // in force, for the user and for the agent each
)

// Pin is something that must always be preserved. It holds for the robot, in every conversation,
// until it is unpinned.
type Pin struct {
	Record
	Text    string `json:"text"`
	ByAgent bool   `json:"by_agent,omitzero"` // the agent's own, never to be shown as the user's words
}

// unpin is the lasting word that a pin, note or rule is removed. Without it, a machine that still
// has the pin would bring it back.
type unpin struct {
	Record
	Target string `json:"target"`
}

// ErrUsersWord is the refusal of an agent's attempt to remove what the user said.
var ErrUsersWord = errors.New("the user's word, which only the user can remove")

// Pin stores a new pin, or returns the one in force that says the same. The pin's text is the given
// one, trimmed and with its secrets redacted.
func (s *Store) Pin(ctx context.Context, text string, byAgent bool) (*Pin, error) {
	text, err := s.cleanText(text)
	if err != nil {
		return nil, err
	}
	// A machine that is cut off cannot tell whether another has unpinned its pin, so it pins anew.
	upToDate := s.Sync(ctx) == nil && (s.redis != nil || !replica.HasMerged(s.disk))
	refs, err := s.records.Refs()
	if err != nil {
		return nil, err
	}
	pin := &Pin{Record: Record{Kind: record.Pin}, Text: text, ByAgent: byAgent}
	pins := slices.DeleteFunc(s.distinctPins(ctx, refs), func(other *Pin) bool { return other.ByAgent != byAgent })
	switch i := slices.IndexFunc(pins, pin.saysSame); {
	case i >= 0 && upToDate:
		return pins[i], nil
	case i < 0 && len(pins) >= MaxPins:
		return nil, fmt.Errorf("%w: %d pins are in force already, so unpin one first", ErrInvalid, len(pins))
	}
	if _, err := s.add(ctx, pin, "p-"+codec.RandomHex(4), record.NoSubject); err != nil {
		return nil, err
	}
	return pin, nil
}

func (p *Pin) saysSame(other *Pin) bool { return p.Text == other.Text && p.ByAgent == other.ByAgent }

// Pins returns the pins in force, oldest first.
func (s *Store) Pins(ctx context.Context) ([]*Pin, error) {
	refs, err := s.refs(ctx)
	return s.distinctPins(ctx, refs), err
}

// distinctPins returns the pins in force, oldest first. Of several that say the same, it returns the newest.
func (s *Store) distinctPins(ctx context.Context, refs []record.Ref) []*Pin {
	pins := []*Pin{}
	for pin := range records[Pin](ctx, s, refs, inForce(refs, record.Pin)) {
		if !slices.ContainsFunc(pins, pin.saysSame) {
			pins = append(pins, pin)
		}
	}
	slices.Reverse(pins)
	return pins
}

// Unpin removes the pin, note or rule with an id, and those that say the same, for good and on every
// machine. The agent may remove only its own pins, notes and choices of a rule: else the error is [ErrUsersWord]. For
// the user it does not check that there is such an id, which may be on a machine that is cut off.
func (s *Store) Unpin(ctx context.Context, id string, byAgent bool) error {
	if !codec.IsName(id) {
		return fmt.Errorf("%w: %.64q is not an id; `depthwatch pin --list` shows them", ErrInvalid, id)
	}
	refs, err := s.allRefs(ctx)
	if err != nil {
		return err
	}
	ids, isAgents := s.sayingSame(ctx, refs, id)
	if byAgent && !isAgents {
		return fmt.Errorf("%w: %s is not one of the agent's pins or notes, and may be %w", ErrInvalid, id, ErrUsersWord)
	}
	for _, id := range ids {
		if _, err := s.add(ctx, &unpin{Record: Record{Kind: record.Unpin}, Target: id}, "u-"+codec.RandomHex(4), id); err != nil {
			return err
		}
	}
	return nil
}

// sayingSame returns the ids to unpin for one, which comes last, and whether they are the agent's own.
func (s *Store) sayingSame(ctx context.Context, refs []record.Ref, id string) (ids []string, isAgents bool) {
	var named record.Ref
	if i := slices.IndexFunc(refs, func(r record.Ref) bool { return r.Target() == id }); i >= 0 {
		named = refs[i]
	}
	switch named.Kind {
	case record.Note:
		isAgents = true
	case record.Pin:
		var pin Pin
		if s.readRecord(ctx, named, &pin) != nil {
			break
		}
		isAgents = pin.ByAgent
		for other := range records[Pin](ctx, s, refs, inForce(refs, record.Pin)) {
			if pin.saysSame(other) {
				ids = append(ids, other.ID)
			}
		}
	case record.Rule:
		var stored ruleRecord
		isAgents = s.readRecord(ctx, named, &stored) == nil && stored.Rule.IsChosen()
		isInForce := inForce(refs, record.Rule)
		for _, r := range refs {
			if isInForce(r) && r.About() == named.About() {
				ids = append(ids, r.Target())
			}
		}
	}
	return append(slices.DeleteFunc(ids, func(other string) bool { return other == id }), id), isAgents
}

func (s *Store) cleanText(text string) (string, error) {
	if text = strings.TrimSpace(text); text == "" || len(text) > MaxText {
		return "", fmt.Errorf("%w: give a text of 1 to %d bytes", ErrInvalid, MaxText)
	}
	return s.Redact(text), nil
}

// Unpinned returns the set of ids that were unpinned. A rule among them is no longer to be shown.
func (s *Store) Unpinned(ctx context.Context) (map[string]bool, error) {
	refs, err := s.refs(ctx)
	return record.Unpinned(refs), err
}

// inForce selects the records of a kind that were not unpinned.
func inForce(refs []record.Ref, kind Kind) func(record.Ref) bool {
	removed := record.Unpinned(refs)
	return func(r record.Ref) bool { return r.Kind == kind && !removed[r.Target()] }
}
