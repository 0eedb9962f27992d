package snapshot

import (
	"errors"
	"os"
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
	refs, err := s.records.All()
	return errors.Join(err, s.records.Prune(refs), s.pruneConversations())
}

// prunedFile is empty, and has the time of the last pruning by a hook.
const prunedFile = "pruned"

// isPruningDue reports whether a new conversation is to prune the old. As that looks at them all, only
// one in sixteen does, and the first in an hour.
func (s *Store) isPruningDue(key conversation.Key) bool {
	path, now := s.disk.Path(prunedFile), s.Now().Time
	if info, err := os.Stat(path); err == nil && now.Sub(info.ModTime()).Abs() < time.Hour && subjectOf(key)[0] != '0' {
		return false
	}
	_ = errors.Join(disk.Touch(path, disk.Cached), os.Chtimes(path, now, now)) // then the next one prunes too
	return true
}

// pruneConversations removes the working records of old conversations. Those whose work nobody has
// taken up are counted apart, so that no number of sub-agents or finished conversations pushes them out.
func (s *Store) pruneConversations() error {
	files, err := disk.NewestFiles(s.disk.Path(conversationsDir), ".json")
	if err != nil || len(files) == 0 {
		return err
	}
	if err := s.upgradeAmong(files); err != nil {
		return err
	}
	leftovers, leftoversErr := s.leftovers("")
	handovers, err := s.handovers()
	if err = errors.Join(leftoversErr, err); err != nil {
		return err
	}
	untaken := make(map[string][]Handover, len(handovers)) // by subject
	for _, h := range handovers {
		untaken[h.subject] = append(untaken[h.subject], h)
	}
	now, ranks := s.Now().Time, make(map[bool]int)
	for _, file := range files {
		subject := strings.TrimSuffix(file.Name(), ".json")
		isUntaken := len(untaken[subject]) > 0
		rank := ranks[isUntaken]
		ranks[isUntaken]++
		if !record.KeepsConversation(rank, now.Sub(file.ModTime()) > s.opts.Retention) && !slices.Contains(leftovers, subject) {
			path := s.conversationPath(subject)
			err = errors.Join(err, s.Forgo(untaken[subject]), disk.RemoveRecord(path), disk.Remove(path+disk.LockSuffix))
		}
	}
	if len(handovers) > maxHandovers {
		err = errors.Join(err, s.disk.Prune(handoverDir, func(rank int, _ time.Duration) bool { return rank < maxHandovers }))
	}
	return err
}
