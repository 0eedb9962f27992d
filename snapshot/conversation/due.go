package conversation

import "time"

// Occasion is why a block is given.
type Occasion string

// The occasions.
const (
	AfterCompaction Occasion = "compaction" // the context was compacted, or may have been
	AfterReplay     Occasion = "replay"     // the host has replayed old blocks, on resume or fork
	AtStart         Occasion = "start"      // the conversation is new, and may take up another's work
)

// Due is a block that the model has yet to get. It stays due until it has been written out.
type Due struct {
	Occasion    Occasion     `json:"occasion"`
	Predecessor *Predecessor `json:"predecessor,omitzero"` // at a start, if there is one
	// Giver is the hook that is writing it out. While that runs, no other does.
	Giver Host `json:"giver,omitzero"`
}

// Receipt says that the model has had a hook's answer.
type Receipt struct {
	Version int  `json:"version"`
	Told    Told `json:"told"`
	// Giver is the hook, if the answer had the block. Standing is then as [Record.ToldStanding].
	Giver    *Host  `json:"giver,omitzero"`
	Standing string `json:"standing,omitzero"`
}

// Acknowledge notes what the model has had.
func (c *Record) Acknowledge(r Receipt) {
	if c.Due != nil && r.Giver != nil && c.Due.Giver == *r.Giver {
		c.Due, c.ToldStanding = nil, r.Standing
	}
	c.Told = r.Told
}

// Predecessor is the conversation whose work a new one takes up.
type Predecessor struct {
	Key
	Fate Fate      `json:"fate"`
	Time time.Time `json:"time"` // of its end, or after a crash of its last message
}

// Fate is how a conversation came to be over.
type Fate string

// The fates.
const (
	Cleared Fate = "cleared"
	Ended   Fate = "ended"
	Crashed Fate = "crashed"
)
