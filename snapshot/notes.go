package snapshot

import (
	"context"

	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/internal/record"
)

// MaxNotes is how many of the agent's notes are kept.
const MaxNotes = record.MaxNotes

// Note is something that the agent chose to remember. Unlike a pin, it rolls out in time.
type Note struct {
	Record
	conversation.Key         // the conversation, if it is known
	Text             string  `json:"text"`
	Importance       float64 `json:"importance"` // 0 to 1
	Project          string  `json:"project,omitzero"`
}

// AddNote stores a note of the agent's, and returns it as stored.
func (s *Store) AddNote(ctx context.Context, note Note) (*Note, error) {
	var err error
	if note.Text, err = s.cleanText(note.Text); err != nil {
		return nil, err
	}
	if err := checkImportance(note.Importance); err != nil {
		return nil, err
	}
	note.Kind = record.Note
	if _, err := s.add(ctx, &note, "n-"+codec.RandomHex(4), record.NoSubject); err != nil {
		return nil, err
	}
	return &note, nil
}

// Notes returns the agent's last n notes, newest first.
func (s *Store) Notes(ctx context.Context, n int) ([]*Note, error) {
	refs, err := s.refs(ctx)
	return first(records[Note](ctx, s, refs, inForce(refs, record.Note)), n), err
}
