package snapshot

import (
	"errors"

	"github.com/depthwatch/depthwatch/snapshot/internal/disk"
	"github.com/depthwatch/depthwatch/snapshot/internal/record"
)

// Prune is for the sidecar, since what expires does so also while nothing is written.
func (s *Store) Prune() error {
	refs, err := s.records.Refs()
	return errors.Join(err, s.records.Prune(refs), s.pruneConversations())
}

// pruneConversations removes the working records of old conversations.
func (s *Store) pruneConversations() error {
	files, err := disk.NewestFiles(s.disk.Path(conversationsDir), ".json")
	now := s.Now().Time
	for rank, file := range files {
		if path := s.disk.Path(conversationsDir, file.Name()); !record.KeepsConversation(rank, now.Sub(file.ModTime()) > s.opts.Retention) {
			err = errors.Join(err, disk.RemoveRecord(path), disk.Remove(path+disk.LockSuffix))
		}
	}
	return err
}
