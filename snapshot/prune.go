package snapshot

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
)

const (
	// maxConversations is how many conversations and sub-agents are kept, with their last snapshots.
	maxConversations = 500
	// The last few are kept however old they seem, since a clock that jumps makes everything seem old.
	minConversations = 10

	maxUnpins  = 2000
	maxDamaged = 20

	// A file still half-written after this long has lost its writer.
	abandonedAfter = time.Minute
)

// retain divides records, newest first, into those to keep and those that have rolled out. It keeps
// the window, as many again of the other snapshots, each conversation's last snapshot of each kind,
// every pin in force, and the last notes and unpins. Machines that see the same records decide alike.
func (s *Store) retain(refs []ref) (kept, gone []ref) {
	type series struct {
		subject string
		kind    Kind
	}
	var (
		removed       = unpinned(refs)
		expiry        = s.Now().Time.Add(-s.opts.Retention).UTC().Format(idTime)
		counts        = make(map[Kind]int)
		seen          = make(map[series]bool, len(refs))
		conversations = make(map[string]bool) // whether each is kept
	)
	within := func(kind Kind, limit int) bool {
		counts[kind]++
		return counts[kind] <= limit
	}
	lastOfConversation := func(r ref) bool {
		if _, known := conversations[r.subject]; !known {
			conversations[r.subject] = keepsConversation(len(conversations), r.id < expiry)
		}
		last := !seen[series{r.subject, r.kind}]
		seen[series{r.subject, r.kind}] = true
		return last && conversations[r.subject]
	}
	kept = make([]ref, 0, len(refs))
	for _, r := range refs {
		var keep bool
		switch {
		case r.kind == kindUnpin:
			keep = within(kindUnpin, maxUnpins)
		case r.kind == kindPin:
			keep = !removed[r.id]
		case r.kind == kindNote:
			keep = !removed[r.id] && within(kindNote, MaxNotes)
		case r.kind.inWindow():
			keep = within(Compaction, s.opts.Window)
		default:
			keep = within(Routine, s.opts.Window)
		}
		if r.kind.isSnapshot() && lastOfConversation(r) || keep {
			kept = append(kept, r)
		} else {
			gone = append(gone, r)
		}
	}
	return kept, gone
}

// keepsConversation decides on a conversation that rank others are newer than.
func keepsConversation(rank int, expired bool) bool {
	return rank < minConversations || rank < maxConversations && !expired
}

// pruneRecords removes the records that have rolled out, and what killed writers left.
func (s *Store) pruneRecords(refs []ref) (err error) {
	kept, gone := s.retain(refs)
	s.listed(kept)
	for _, r := range gone {
		err = errors.Join(err, removeRecord(s.recordPath(r)))
	}
	return errors.Join(err, s.pruneFiles(tempDir, func(_ int, age time.Duration) bool { return age < abandonedAfter }))
}

// tidy prunes the records after a write, which does not fail for that.
func (s *Store) tidy(refs []ref) {
	if err := s.pruneRecords(refs); err != nil {
		s.warn(fmt.Errorf("old records were not removed: %w", err))
	}
}

// prune is for the sidecar, since what expires does so also while nothing is written.
func (s *Store) prune() error {
	refs, err := s.localRefs()
	return errors.Join(err, s.pruneRecords(refs), s.pruneConversations())
}

// pruneConversations removes the working records of old conversations.
func (s *Store) pruneConversations() error {
	files, err := newestFiles(s.path(conversationsDir), ".json")
	now := s.Now().Time
	for rank, file := range files {
		if path := s.path(conversationsDir, file.Name()); !keepsConversation(rank, now.Sub(file.ModTime()) > s.opts.Retention) {
			err = errors.Join(err, removeRecord(path), remove(path+lockSuffix))
		}
	}
	return err
}

// pruneFiles removes the files of a folder that keep does not choose by their rank and age.
func (s *Store) pruneFiles(dir string, keep func(rank int, age time.Duration) bool) error {
	files, err := newestFiles(s.path(dir), "")
	for rank, file := range files {
		if !keep(rank, time.Since(file.ModTime())) {
			err = errors.Join(err, remove(s.path(dir, file.Name())))
		}
	}
	return err
}

// removeRecord spares a file of a newer format, which is not this version's to judge.
func removeRecord(path string) error {
	if isNewerFile(path) {
		return nil
	}
	return remove(path)
}

func isNewerFile(path string) bool {
	data, _ := os.ReadFile(path) // one that cannot be read has no version
	return isNewer(data)
}

// remove is content if another process was quicker.
func remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
