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

	// maxWriters is how many state folders have their last snapshot kept.
	maxWriters = 16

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
// each writer's last snapshot in and out of the window, every pin in force, each writer's last word
// on every rule, and the last notes and unpins. Machines that see the same records decide alike.
func (p Retention) Retain(refs []Ref) (kept, gone []Ref) {
	type series struct {
		of   string
		kind Kind
	}
	var (
		unpins        = rankUnpins(refs)
		expiry        = p.Now().Time.Add(-p.Idle).UTC().Format(IDTime)
		counts        = make(map[series]int, len(refs))
		conversations = make(map[string]bool) // whether each is kept
		writers       = make(map[string]bool) // likewise
	)
	within := func(limit int, kind Kind, of string) bool {
		counts[series{of, kind}]++
		return counts[series{of, kind}] <= limit
	}
	keepsSnapshot := func(r Ref) bool {
		about, writer, class := r.About(), "_"+r.Writer(), Routine
		if r.Kind.InWindow() {
			class = Compaction
		}
		if _, known := conversations[about]; !known {
			conversations[about] = KeepsConversation(len(conversations), r.ID < expiry)
		}
		if _, known := writers[writer]; !known {
			writers[writer] = len(writers) < maxWriters
		}
		recent, lastOfConversation, lastOfWriter := within(p.Window, class, ""), within(1, r.Kind, about), within(1, class, writer)
		return recent || lastOfConversation && conversations[about] || lastOfWriter && writers[writer]
	}
	kept = make([]Ref, 0, len(refs))
	for _, r := range refs {
		var keep bool
		switch rank, removed := unpins[r.Target()]; r.Kind {
		case Unpin:
			keep = within(maxUnpins, Unpin, "")
		case Pin:
			keep = !removed
		case Note:
			keep = !removed && within(MaxNotes, Note, "")
		case Rule:
			// An unpinned rule stays, so that it is known when a transcript is read again. It goes well before its unpin.
			keep = within(1, Rule, r.Subject) && rank < maxUnpins/2
		default:
			keep = keepsSnapshot(r)
		}
		if keep {
			kept = append(kept, r)
		} else {
			gone = append(gone, r)
		}
	}
	return kept, gone
}

// rankUnpins returns, for each id that was unpinned, how many others have been since.
func rankUnpins(refs []Ref) map[string]int {
	ranks := make(map[string]int)
	rank := 0
	for _, r := range refs {
		if r.Kind == Unpin {
			if _, known := ranks[r.Subject]; !known {
				ranks[r.Subject] = rank
			}
			rank++
		}
	}
	return ranks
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
