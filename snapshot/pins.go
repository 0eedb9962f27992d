package snapshot

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/internal/record"
	"github.com/depthwatch/depthwatch/snapshot/redact"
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

// Note is something that the agent chose to remember. Unlike a pin, it rolls out in time.
type Note struct {
	Record
	conversation.Key         // the conversation, if it is known
	Text             string  `json:"text"`
	Importance       float64 `json:"importance"` // 0 to 1
	Project          string  `json:"project,omitzero"`
}

// unpin is the lasting word that a pin, note or rule is removed. Without it, a machine that still
// has the pin would bring it back.
type unpin struct {
	Record
	Target string `json:"target"`
}

// Pin stores a new pin, or returns the one in force that says the same.
func (s *Store) Pin(ctx context.Context, text string, byAgent bool) (*Pin, error) {
	text, err := cleanText(text)
	if err != nil {
		return nil, err
	}
	pins, err := s.Pins(ctx)
	if err != nil {
		return nil, err
	}
	pins = slices.DeleteFunc(pins, func(pin *Pin) bool { return pin.ByAgent != byAgent })
	if i := slices.IndexFunc(pins, func(pin *Pin) bool { return pin.Text == text }); i >= 0 {
		return pins[i], nil
	}
	if len(pins) >= MaxPins {
		return nil, fmt.Errorf("%w: %d pins are in force already, so unpin one first", ErrInvalid, len(pins))
	}
	pin := &Pin{Record: Record{Kind: record.Pin}, Text: text, ByAgent: byAgent}
	if err := s.add(ctx, pin, "p-"+codec.RandomHex(4), record.NoSubject); err != nil {
		return nil, err
	}
	return pin, nil
}

func cleanText(text string) (string, error) {
	if text = strings.TrimSpace(text); text == "" || len(text) > MaxText {
		return "", fmt.Errorf("%w: give a text of 1 to %d bytes", ErrInvalid, MaxText)
	}
	return redact.String(text), nil
}

// Pins returns the pins in force, oldest first.
func (s *Store) Pins(ctx context.Context) ([]*Pin, error) {
	refs, err := s.refs(ctx)
	pins := first(records[Pin](ctx, s, refs, inForce(refs, record.Pin)), len(refs))
	slices.Reverse(pins)
	return pins, err
}

// Unpin removes the pin, note or rule with an id, for good and on every machine. It does not check
// that there is one: a rule may be in a conversation that this machine has not seen.
func (s *Store) Unpin(ctx context.Context, id string) error {
	if !codec.IsName(id) {
		return fmt.Errorf("%w: %.64q is not an id; `depthwatch pin --list` shows them", ErrInvalid, id)
	}
	return s.add(ctx, &unpin{Record: Record{Kind: record.Unpin}, Target: id}, "u-"+codec.RandomHex(4), id)
}

// Unpinned returns the set of ids that were unpinned. A rule among them is no longer to be shown.
func (s *Store) Unpinned(ctx context.Context) (map[string]bool, error) {
	refs, err := s.refs(ctx)
	return record.Unpinned(refs), err
}

// inForce selects the records of a kind that were not unpinned.
func inForce(refs []record.Ref, kind Kind) func(record.Ref) bool {
	removed := record.Unpinned(refs)
	return func(r record.Ref) bool { return r.Kind == kind && !removed[r.ID] }
}

// AddNote stores a note of the agent's, and returns it as stored.
func (s *Store) AddNote(ctx context.Context, note Note) (*Note, error) {
	var err error
	if note.Text, err = cleanText(note.Text); err != nil {
		return nil, err
	}
	if err := checkImportance(note.Importance); err != nil {
		return nil, err
	}
	note.Kind = record.Note
	if err := s.add(ctx, &note, "n-"+codec.RandomHex(4), record.NoSubject); err != nil {
		return nil, err
	}
	return &note, nil
}

// MaxNotes is how many of the agent's notes are kept.
const MaxNotes = record.MaxNotes

// Notes returns the agent's last n notes, newest first.
func (s *Store) Notes(ctx context.Context, n int) ([]*Note, error) {
	refs, err := s.refs(ctx)
	return first(records[Note](ctx, s, refs, inForce(refs, record.Note)), n), err
}
