package snapshot

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/internal/disk"
	"github.com/depthwatch/depthwatch/snapshot/redact"
)

// The handover folder has an empty file, PROJECT.CONVERSATION in digests, for each conversation whose
// work no later one has taken up. So that work is found however many conversations have come since,
// and from its snapshots if its record is lost.
const (
	handoverDir = "handover"
	// indexedFile is there once the conversations of the first release have their files.
	indexedFile = "handover.done"
)

func handoverName(project string, key conversation.Key) string {
	return ProjectID(project) + "." + subjectOf(key)
}

// Untaken returns a project's conversations, running or over, whose work no later one has taken up.
// The last heard from comes first. A conversation takes up the work of those in its Follows.
func (s *Store) Untaken(ctx context.Context, project string) ([]*conversation.Record, error) {
	indexErr := s.indexHandovers()
	names, err := disk.ReadDir(s.disk.Path(handoverDir))
	var found []*conversation.Record
	prefix := ProjectID(project) + "."
	for _, name := range names {
		if subject, ok := strings.CutPrefix(name, prefix); ok {
			if c := s.remains(ctx, subject); c != nil {
				found = append(found, c)
			}
		}
	}
	found = withoutTaken(found) // by a hook that was killed before it could say so here
	slices.SortFunc(found, func(a, b *conversation.Record) int { return lastSign(b).Compare(lastSign(a)) })
	return found, errors.Join(indexErr, err)
}

func lastSign(c *conversation.Record) time.Time {
	if c.Ended != nil {
		return c.Ended.Time
	}
	return c.LastHeard()
}

// remains returns a conversation's record, or what its last snapshot tells of it, or nil.
func (s *Store) remains(ctx context.Context, subject string) *conversation.Record {
	c, err := s.loadConversation(s.conversationPath(subject))
	if err == nil {
		return c
	} else if !errors.Is(err, ErrNotFound) {
		s.Warn(err)
	}
	last := s.lastOnDisk(ctx, subject)
	if last == nil {
		return nil
	}
	return &conversation.Record{Key: last.Key, Project: last.Project, Memory: last.Memory, Ended: &conversation.Ending{Time: last.Time}}
}

func withoutTaken(conversations []*conversation.Record) []*conversation.Record {
	var taken []conversation.Session
	for _, c := range conversations {
		taken = append(taken, c.Follows...)
	}
	return slices.DeleteFunc(conversations, func(c *conversation.Record) bool {
		return slices.ContainsFunc(taken, func(session conversation.Session) bool {
			return session.Conversation == c.Conversation && session.Opened.Equal(c.Opened)
		})
	})
}

// offer notes that a conversation has work to hand on.
func (s *Store) offer(project string, key conversation.Key) error {
	return disk.Touch(s.disk.Path(handoverDir, handoverName(project, key)))
}

// takeUp notes that a conversation has the work of those that it follows.
func (s *Store) takeUp(c *conversation.Record) (err error) {
	for _, session := range c.Follows {
		if key := (conversation.Key{Conversation: session.Conversation}); key != c.Key {
			err = errors.Join(err, disk.Remove(s.disk.Path(handoverDir, handoverName(c.Project, key))))
		}
	}
	return err
}

// indexHandovers offers, once, the conversations that the first release left untaken.
func (s *Store) indexHandovers() error {
	if _, err := os.Stat(s.disk.Path(indexedFile)); err == nil {
		return nil
	}
	conversations, err := s.conversationsWhere(func([]byte) bool { return true })
	for _, c := range withoutTaken(slices.Collect(conversations)) {
		err = errors.Join(err, s.offer(unredacted(c.Project), c.Key))
	}
	if err != nil {
		return err
	}
	return disk.Touch(s.disk.Path(indexedFile))
}

// unredacted finds the folder whose random-looking name the first release redacted, if only one fits.
func unredacted(project string) string {
	if !strings.Contains(project, redact.Mark) {
		return project
	}
	paths, _ := filepath.Glob(strings.ReplaceAll(project, redact.Mark, "*")) // a bad pattern fits none
	if paths = slices.DeleteFunc(paths, func(path string) bool { return redact.String(path) != project }); len(paths) == 1 {
		return paths[0]
	}
	return project
}
