package record

import (
	"time"

	"github.com/depthwatch/depthwatch/snapshot/clock"
)

// The bounds.
const (
	// maxConversations is how many conversations and sub-agents are kept, with their last snapshots.
	maxConversations = 500
	// The last few are kept however old they seem, since a clock that jumps makes everything seem old.
	minConversations = 10

	maxUnpins = 2000
	MaxNotes  = 200
)

// Retention decides which records are kept.
type Retention struct {
	Window int           // how many snapshots the window holds
	Idle   time.Duration // how long an idle conversation is kept
	Now    func() clock.Stamp
}

// Retain divides records, newest first, into those to keep and those that have rolled out. It keeps
// the window, as many again of the other snapshots, each conversation's last snapshot of each kind,
// every pin in force, and the last notes and unpins. Machines that see the same records decide alike.
func (p Retention) Retain(refs []Ref) (kept, gone []Ref) {
	type series struct {
		subject string
		kind    Kind
	}
	var (
		removed       = Unpinned(refs)
		expiry        = p.Now().Time.Add(-p.Idle).UTC().Format(IDTime)
		counts        = make(map[Kind]int)
		seen          = make(map[series]bool, len(refs))
		conversations = make(map[string]bool) // whether each is kept
	)
	within := func(kind Kind, limit int) bool {
		counts[kind]++
		return counts[kind] <= limit
	}
	lastOfConversation := func(r Ref) bool {
		if _, known := conversations[r.Subject]; !known {
			conversations[r.Subject] = KeepsConversation(len(conversations), r.ID < expiry)
		}
		last := !seen[series{r.Subject, r.Kind}]
		seen[series{r.Subject, r.Kind}] = true
		return last && conversations[r.Subject]
	}
	kept = make([]Ref, 0, len(refs))
	for _, r := range refs {
		var keep bool
		switch {
		case r.Kind == Unpin:
			keep = within(Unpin, maxUnpins)
		case r.Kind == Pin:
			keep = !removed[r.ID]
		case r.Kind == Note:
			keep = !removed[r.ID] && within(Note, MaxNotes)
		case r.Kind.InWindow():
			keep = within(Compaction, p.Window)
		default:
			keep = within(Routine, p.Window)
		}
		if r.Kind.IsSnapshot() && lastOfConversation(r) || keep {
			kept = append(kept, r)
		} else {
			gone = append(gone, r)
		}
	}
	return kept, gone
}

// KeepsConversation decides on a conversation that rank others are newer than.
func KeepsConversation(rank int, expired bool) bool {
	return rank < minConversations || rank < maxConversations && !expired
}

// Unpinned returns the ids that the unpins among refs remove.
func Unpinned(refs []Ref) map[string]bool {
	ids := make(map[string]bool)
	for _, r := range refs {
		if r.Kind == Unpin {
			ids[r.Subject] = true
		}
	}
	return ids
}
