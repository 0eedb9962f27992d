// Package record keeps immutable records in a folder, within bounds.
package record

import (
	"encoding/json"
	"time"

	"github.com/tidwall/gjson"

	"github.com/depthwatch/depthwatch/snapshot/clock"
)

// Kind is what a record is, and for a snapshot why it was saved.
type Kind string

// The kinds. The first four are snapshots, of which the window holds the first two.
const (
	Compaction Kind = "compaction" // before a context was compacted
	Requested  Kind = "requested"  // by a person or a program: snapshot save, POST /context/snapshot
	Checkpoint Kind = "checkpoint" // at the end of a conversation
	Routine    Kind = "routine"    // in passing

	Pin   Kind = "pin"
	Unpin Kind = "unpin"
	Note  Kind = "note"
	Rule  Kind = "rule"
)

// InWindow reports whether the window holds snapshots of the kind.
func (k Kind) InWindow() bool { return k == Compaction || k == Requested }

// IsSnapshot reports whether the kind is one of snapshot.
func (k Kind) IsSnapshot() bool { return k.InWindow() || k == Checkpoint || k == Routine }

// Record is what snapshots, pins and notes have in common. The store fills in all but a snapshot's Kind.
type Record struct {
	Version int       `json:"version"`
	ID      string    `json:"id"`
	Counter uint64    `json:"counter"` // above that of every record its writer knew
	Kind    Kind      `json:"kind"`
	Time    time.Time `json:"timestamp"` // on its writer's clock: for showing, never for ordering
	// Age is as of the reading. It is right when the writer's clock is wrong, and is not stored.
	Age clock.Age `json:"age,omitzero"`
}

// AgeOf returns the age of a time inside the record, which is on its writer's clock.
func (r *Record) AgeOf(t time.Time) clock.Age { return r.Age + clock.Age(max(r.Time.Sub(t), 0)) }

// Header returns r, for code that is given a type that embeds it.
func (r *Record) Header() *Record { return r }

// stampField is the one field that a record has on disk and not in Redis: when it was saved, on the
// clock of the machine whose disk it is.
const stampField = "stamp"

// StampOf returns when a record on disk was saved.
func StampOf(data []byte, header *Record) clock.Stamp {
	stamp := clock.Stamp{Time: header.Time}
	_ = json.Unmarshal([]byte(gjson.GetBytes(data, stampField).Raw), &stamp) // the writer's time will do
	return stamp
}

// IDTime is the layout of the time that begins a snapshot's id.
const IDTime = "20060102T150405Z"
