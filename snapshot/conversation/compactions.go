package conversation

import "time"

// Compactions is a conversation's account of its compactions. Any of a compaction's events may be
// skipped or come twice, and its row in the transcript comes late.
type Compactions struct {
	Count     int         `json:"count,omitzero"`
	Recent    []Compacted `json:"recent,omitempty"`   // oldest first
	Begun     *Compacted  `json:"begun,omitzero"`     // announced, and not yet known to have happened
	Open      bool        `json:"open,omitzero"`      // nothing has happened since the last, so more events are its own
	Owed      bool        `json:"owed,omitzero"`      // the model has not had the block since
	Recovered bool        `json:"recovered,omitzero"` // the block was given for Begun, unconfirmed as it is
}

// Compacted is one compaction of a conversation.
type Compacted struct {
	Number  int       `json:"number,omitzero"`
	Time    time.Time `json:"time"`
	Trigger string    `json:"trigger,omitzero"`
	Offset  int64     `json:"offset,omitzero"` // the transcript's size then
	Logged  bool      `json:"logged,omitzero"` // the transcript has shown it
}
