package snapshot

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/internal/disk"
	"github.com/depthwatch/depthwatch/snapshot/internal/record"
)

// maxHandovers bounds the handover folder, where a file outlasts a record that was lost.
const maxHandovers = 2000

// Prune is for the sidecar, since what expires does so also while nothing is written.
func (s *Store) Prune() error {
	refs, err := s.records.Refs()
	return errors.Join(err, s.records.Prune(refs), s.pruneConversations())
}

// pruneConversations removes the working records of old conversations. Those whose work nobody has
// taken up are counted apart, so that no number of sub-agents or finished conversations pushes them out.
func (s *Store) pruneConversations() error {
	files, err := disk.NewestFiles(s.disk.Path(conversationsDir), ".json")
	if err != nil || len(files) == 0 {
		return err
	}
	if err := s.indexHandovers(); err != nil {
		return err
	}
	names, err := disk.ReadDir(s.disk.Path(handoverDir))
	if err != nil {
		return err
	}
	handovers := make(map[string]string, len(names)) // by the name of the record's file
	for _, name := range names {
		_, subject, _ := strings.Cut(name, ".")
		handovers[subject+".json"] = name
	}
	now, ranks := s.Now().Time, make(map[bool]int)
	for _, file := range files {
		handover, untaken := handovers[file.Name()]
		rank := ranks[untaken]
		ranks[untaken]++
		if record.KeepsConversation(rank, now.Sub(file.ModTime()) > s.opts.Retention) {
			continue
		}
		path := s.disk.Path(conversationsDir, file.Name())
		if untaken {
			if s.holdsLoneRule(path) {
				continue
			}
			err = errors.Join(err, disk.Remove(s.disk.Path(handoverDir, handover)))
		}
		err = errors.Join(err, disk.RemoveRecord(path), disk.Remove(path+disk.LockSuffix))
	}
	if len(names) > maxHandovers {
		err = errors.Join(err, s.disk.Prune(handoverDir, func(rank int, _ time.Duration) bool { return rank < maxHandovers }))
	}
	return err
}

// holdsLoneRule reports whether a conversation has a rule in force that is not a record too, as
// those of the first release are not until their project is next used.
func (s *Store) holdsLoneRule(path string) bool {
	c, err := s.loadConversation(path)
	if err != nil {
		return !errors.Is(err, ErrNotFound)
	}
	refs, _ := s.records.Refs() // then none counts as unpinned
	unpinned := record.Unpinned(refs)
	return slices.ContainsFunc(c.Memory.Rules, func(rule conversation.Rule) bool { return c.Kept[wordsOf(rule)] == "" && !unpinned[rule.ID] })
}
