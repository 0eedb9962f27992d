// Package conversation is what a conversation remembers. It does no I/O.
package conversation

import (
	"fmt"
	"time"

	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
)

// Record is the working record of one conversation or sub-agent. It stays on the machine
// where the hooks run; what other machines see of it is its snapshots.
type Record struct {
	Version int `json:"version"`
	Key
	Project string `json:"project,omitzero"`
	// Alone is for a host whose conversations in one project are separate chats, which share no rules.
	Alone bool `json:"alone,omitzero"`
	// Hosts are the processes that may hold it, nearest first. The last is taken to.
	Hosts []Host `json:"hosts,omitempty"`

	Clock   clock.Stamp `json:"clock,omitzero"` // a reading of the clock that the record's times are on
	Started time.Time   `json:"started,omitzero"`
	Opened  time.Time   `json:"opened,omitzero"`   // when it last started or was resumed
	Ended   *Ending     `json:"ended,omitzero"`    // nil while it runs, and after a crash
	Forked  bool        `json:"forked,omitzero"`   // its transcript begins with a copy of another's
	Follows []Session   `json:"follows,omitempty"` // those whose work it has taken up

	Memory      Memory      `json:"memory,omitzero"`
	Cursor      Cursor      `json:"cursor,omitzero"`
	Compactions Compactions `json:"compactions,omitzero"`
	Due         *Due        `json:"due,omitzero"`
	Told        Told        `json:"told,omitzero"`
	// ToldStanding is a digest of the pins and rules as the last block had them.
	ToldStanding string `json:"told_standing,omitzero"`
	Pad          Pad    `json:"pad,omitzero"`

	// Kept is the store's own: which record each rule was last read from or written to, by its words' digest.
	Kept    map[string]string `json:"kept,omitempty"`
	Adopted Adopted           `json:"adopted,omitzero"`
}

// Adopted is how a conversation's rules stood to its project's when they were last compared.
type Adopted struct {
	Version string `json:"version,omitzero"` // of the project's; empty if they are to be compared again
	Omitted int    `json:"omitted,omitzero"` // how many of them the conversation does not hold
}

// Host is the process that holds a conversation. Its start time tells it from a later one with the same id.
type Host struct {
	PID   int    `json:"pid"`
	Start int64  `json:"start"`         // in the system's own unit
	Boot  string `json:"boot,omitzero"` // as in a clock.Stamp
}

// Ending is when a conversation ended, and why in the host's word.
type Ending struct {
	Time   time.Time `json:"time"`
	Reason string    `json:"reason,omitzero"`
}

// ClearReason is that of a conversation that was cleared.
const ClearReason = "clear"

// Fate tells how the conversation ended. It is empty if it has not.
func (c *Record) Fate() Fate {
	switch {
	case c.Ended == nil:
		return ""
	case c.Ended.Reason == ClearReason:
		return Cleared
	}
	return Ended
}

// Session is a conversation from one start or resumption to its end.
type Session struct {
	Conversation string    `json:"conversation"`
	Opened       time.Time `json:"opened"`
}

// Cursor is how far a conversation has been heard. Most things are heard twice: from the host's
// event at once, and from the transcript when that catches up.
type Cursor struct {
	Offset int64     `json:"offset,omitzero"` // bytes of the transcript that were read
	Unread int64     `json:"unread,omitzero"` // and those left for lack of time
	Time   time.Time `json:"time,omitzero"`   // of the last message read
	Last   string    `json:"last,omitzero"`   // its digest, unless an event had brought it already

	Ahead      []Heard  `json:"ahead,omitempty"`       // messages that the transcript has yet to show
	CallsAhead []string `json:"calls_ahead,omitempty"` // and likewise the ids of tool calls
	Proposed   *Plan    `json:"proposed,omitzero"`     // a plan that waits for the user's approval
	ProposedBy string   `json:"proposed_by,omitzero"`  // in this tool call
	AskedBy    string   `json:"asked_by,omitzero"`     // the call of a question dialog that waits for its answers
	Done       []Task   `json:"done,omitempty"`        // the last completed tasks, which may be reopened
}

// Heard is a message that came from an event.
type Heard struct {
	Digest string    `json:"digest"`
	Time   time.Time `json:"time"`
	Offset int64     `json:"offset"` // the transcript's size then
}

// Told is the live state as the model last had it.
type Told struct {
	Condition live.Condition     `json:"condition,omitzero"`
	Missing   string             `json:"missing,omitzero"` // sensors
	Waypoint  string             `json:"waypoint,omitzero"`
	Decision  string             `json:"decision,omitzero"` // the robot's own
	Advice    summarize.Decision `json:"advice,omitzero"`
	Free      float64            `json:"free,omitzero"` // metres
	// Reopened says that the way has since been seen open, so that a stop is news again.
	Reopened bool `json:"reopened,omitzero"`
	// Drop grades the drop that it knows to be nearby, and Drops counts those that had been found.
	Drop     DropGrade `json:"drop,omitzero"`
	DropSeen time.Time `json:"drop_seen,omitzero"`
	Drops    int       `json:"drops,omitzero"`
	// Spent is until when the lines so far have used up the allowance for news that can wait.
	Spent time.Time `json:"spent,omitzero"`
}

// DropGrade is how pressing a drop is.
type DropGrade uint8

// The grades.
const (
	NoDrop DropGrade = iota
	DropBeside
	DropAhead
	DropClose // ahead
)

// Pad is the copy of the plan that was written into the project.
type Pad struct {
	Name   string `json:"name,omitzero"`
	Digest string `json:"digest,omitzero"` // of what was written, to tell whether a person has changed it
}

// LastHeard returns the time of the last message, or of the opening if there is none.
func (c *Record) LastHeard() time.Time {
	if n := len(c.Memory.Messages); n > 0 {
		return c.Memory.Messages[n-1].Time
	}
	return c.Opened
}

// LastSign returns the time of the end, or else [Record.LastHeard].
func (c *Record) LastSign() time.Time {
	if c.Ended != nil {
		return c.Ended.Time
	}
	return c.LastHeard()
}

// UnreadError is how many bytes of a transcript were left for lack of time.
type UnreadError int64

func (e UnreadError) Error() string {
	return fmt.Sprintf("%.1f MB of the transcript are still unread, so later rules and tasks may be missing; reading goes on at the next event", max(float64(e)/1e6, 0.1))
}
