package snapshot

import (
	"errors"
	"iter"
	"os"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/depthwatch/depthwatch/snapshot/redact"
	"github.com/depthwatch/depthwatch/summarize"
)

// Conversation is the working record of one conversation or sub-agent. It stays on the machine
// where the hooks run; what other machines see of it is its snapshots.
type Conversation struct {
	Version int `json:"version"`
	Key
	Project string `json:"project,omitzero"`
	// Hosts are the processes that may hold it, nearest first. The last is taken to.
	Hosts []Host `json:"hosts,omitempty"`

	Started time.Time `json:"started,omitzero"`
	Opened  time.Time `json:"opened,omitzero"` // when it last started or was resumed
	Ended   *Ending   `json:"ended,omitzero"`  // nil while it runs, and after a crash
	Forked  bool      `json:"forked,omitzero"` // its transcript begins with a copy of another's
	Follows []Sitting `json:"follows,omitempty"`

	Memory      Memory      `json:"memory,omitzero"`
	Cursor      Cursor      `json:"cursor,omitzero"`
	Compactions Compactions `json:"compactions,omitzero"`
	Told        Told        `json:"told,omitzero"`
	Pad         Pad         `json:"pad,omitzero"`
}

// Host is the process that holds a conversation. Its start time tells it from a later one with the same id.
type Host struct {
	PID   int    `json:"pid"`
	Start int64  `json:"start"`         // in the system's own unit
	Boot  string `json:"boot,omitzero"` // as in [Stamp]
}

// Ending is when a conversation ended, and why in the host's word.
type Ending struct {
	Time   time.Time `json:"time"`
	Reason string    `json:"reason,omitzero"`
}

// Sitting is one stretch of a conversation, whose work a later conversation has taken up.
type Sitting struct {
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

// Told is the live state as the model last had it.
type Told struct {
	Condition Condition          `json:"condition,omitzero"`
	Waypoint  string             `json:"waypoint,omitzero"`
	Decision  string             `json:"decision,omitzero"` // the robot's own
	Advice    summarize.Decision `json:"advice,omitzero"`
	Free      float64            `json:"free,omitzero"` // metres
}

// Pad is the copy of the plan that was written into the project.
type Pad struct {
	Name   string `json:"name,omitzero"`
	Digest string `json:"digest,omitzero"` // of what was written, to tell whether a person has changed it
}

// ConversationsIn is [Store.Conversations] for one project and without sub-agents. It does not
// decode the others, and passes over in silence what it cannot read.
func (s *Store) ConversationsIn(project string) (iter.Seq[*Conversation], error) {
	project = redact.String(project) // as it was stored
	return s.conversationsWhere(func(record []byte) bool { return gjson.GetBytes(record, "project").Str == project })
}

// ConversationsOf is [Store.ConversationsIn] for those with a host that has the id of one of these.
func (s *Store) ConversationsOf(hosts []Host) (iter.Seq[*Conversation], error) {
	return s.conversationsWhere(func(record []byte) bool {
		return slices.ContainsFunc(gjson.GetBytes(record, "hosts.#.pid").Array(), func(pid gjson.Result) bool {
			return slices.ContainsFunc(hosts, func(host Host) bool { return int64(host.PID) == pid.Int() })
		})
	})
}

func (s *Store) conversationsWhere(isWanted func(record []byte) bool) (iter.Seq[*Conversation], error) {
	files, err := newestFiles(s.path(conversationsDir), ".json")
	return func(yield func(*Conversation) bool) {
		for _, file := range files {
			data, err := os.ReadFile(s.path(conversationsDir, file.Name()))
			if !isWanted(data) {
				continue
			}
			conversation := new(Conversation)
			if errors.Join(err, decode(data, conversation)) == nil && conversation.Agent == "" && !yield(conversation) {
				return
			}
		}
	}, err
}
