package conversation

import (
	"cmp"
	"encoding/json"
	"time"
)

// RecentCompactions is how many of its compactions a conversation remembers.
const RecentCompactions = 12

// Phase is where a conversation stands with its latest compaction. A compaction is real once the
// host or the transcript says that it is over: one that fails is announced too.
//
//	any         → Announced    the host announces one
//	Announced   → Unconfirmed  the conversation goes on with no word of it, and the block is due
//	any         → Finished     it is real, and the block is due unless that was so already
//	Unconfirmed → Idle         the assistant's turn ends
//	Finished    → Idle         anything else happens
type Phase string

// The phases.
const (
	Idle        Phase = ""
	Announced   Phase = "announced"
	Unconfirmed Phase = "unconfirmed"
	Finished    Phase = "finished" // so further word of a compaction is of this one
)

// Compactions is a conversation's account of its compactions. Any of a compaction's events may be
// skipped or come twice, and its row in the transcript comes late.
type Compactions struct {
	Phase  Phase       `json:"phase,omitzero"`
	Count  int         `json:"count,omitzero"`
	Recent []Compacted `json:"recent,omitempty"` // the real ones, oldest first
	Begun  *Compacted  `json:"begun,omitzero"`   // the one that is Announced or Unconfirmed

	owed bool // the first release's word for a block that is due
}

// Compacted is one compaction of a conversation.
type Compacted struct {
	Number  int       `json:"number,omitzero"` // zero until it is real
	Time    time.Time `json:"time"`
	Trigger string    `json:"trigger,omitzero"`
	Offset  int64     `json:"offset,omitzero"` // the transcript's size then
	Logged  bool      `json:"logged,omitzero"` // the transcript has shown it
}

// Announce notes that a compaction begins.
func (c *Compactions) Announce(compaction Compacted) { c.Phase, c.Begun = Announced, &compaction }

// Abandon forgets a compaction that was never seen to finish.
func (c *Compactions) Abandon() {
	if c.Begun != nil {
		c.Phase, c.Begun = Idle, nil
	}
}

// WasAnnounced reports whether a compaction at an offset of the transcript is the one that has begun.
func (c *Compactions) WasAnnounced(offset int64) bool {
	return c.Begun != nil && c.Begun.Offset <= offset
}

// Add counts a real compaction, and returns it as it is kept.
func (c *Compactions) Add(compaction Compacted) *Compacted {
	if c.WasAnnounced(compaction.Offset) {
		compaction.Trigger, compaction.Offset = cmp.Or(compaction.Trigger, c.Begun.Trigger), c.Begun.Offset
		c.Phase, c.Begun = Idle, nil
	}
	c.Count++
	compaction.Number = c.Count
	c.Recent = append(c.Recent[max(0, len(c.Recent)+1-RecentCompactions):], compaction)
	return &c.Recent[len(c.Recent)-1]
}

// Latest returns the compaction that a block would be about.
func (c *Compactions) Latest() *Compacted {
	if c.Begun != nil && c.Phase != Finished {
		return c.Begun
	} else if n := len(c.Recent); n > 0 {
		return &c.Recent[n-1]
	}
	return new(Compacted)
}

// UnmarshalJSON also reads the flags in which the first release kept the phase.
func (c *Compactions) UnmarshalJSON(data []byte) error {
	type fields Compactions
	stored := struct {
		*fields
		Open, Owed, Recovered bool
	}{fields: (*fields)(c)}
	err := json.Unmarshal(data, &stored)
	switch c.owed = stored.Owed; {
	case stored.Open:
		c.Phase = Finished
	case stored.Recovered:
		c.Phase = Unconfirmed
	case c.Begun != nil && c.Phase == Idle:
		c.Phase = Announced
	}
	return err
}
