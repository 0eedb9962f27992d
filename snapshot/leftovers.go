package snapshot

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/internal/disk"
)

// The leftover folder has an empty file, PROJECT.CONVERSATION in digests, for each conversation that
// may hold the only copy of a rule: one of the first release's, or one whose hook ran out of time.
// Such a conversation is not pruned.
const leftoverDir = "leftover"

func (s *Store) leftoverPath(c *conversation.Record) string {
	return s.disk.Path(leftoverDir, ProjectID(c.Project)+"."+subjectOf(c.Key))
}

// leftovers returns the subjects of those conversations, in the projects whose ids have a prefix.
func (s *Store) leftovers(prefix string) (subjects []string, err error) {
	upgradeErr := s.upgrade()
	names, err := disk.ReadDir(s.disk.Path(leftoverDir))
	for _, name := range names {
		if project, subject, _ := strings.Cut(name, "."); strings.HasPrefix(project, prefix) {
			subjects = append(subjects, subject)
		}
	}
	return subjects, errors.Join(upgradeErr, err)
}

// KeepLeftovers makes records of the rules that only a project's conversations hold, the latest
// conversation's first. Sort is called with a copy of each, to tell which of its rules stand. When
// ctx ends, KeepLeftovers returns how many conversations are left for the next call.
func (s *Store) KeepLeftovers(ctx context.Context, project string, sort func(*conversation.Record) error) (left int, err error) {
	id := ProjectID(project)
	subjects, err := s.leftovers(id)
	if len(subjects) == 0 || err != nil {
		return 0, err
	}
	books := make(map[string]*rulebook) // by scope
	defer func() {
		for _, book := range books {
			s.push(ctx, book.written)
		}
	}()
	for i, subject := range s.lastChangedFirst(subjects) {
		if i > 0 && ctx.Err() != nil {
			return len(subjects) - i, nil
		}
		c, err := s.loadConversation(subject)
		if err == nil {
			c.Project = project
			if err = sort(c); err == nil {
				err = s.keepUnknown(ctx, c, books)
			}
		}
		switch {
		case errors.Is(err, errNoTime):
			return len(subjects) - i, nil
		case errors.Is(err, ErrNewerFormat):
			continue
		case err == nil, errors.Is(err, ErrNotFound):
			err = disk.Remove(s.disk.Path(leftoverDir, id+"."+subject))
		}
		if err != nil {
			return 0, err
		}
	}
	return 0, nil
}

// keepUnknown writes a record of each of a conversation's rules whose words have none.
func (s *Store) keepUnknown(ctx context.Context, c *conversation.Record, books map[string]*rulebook) error {
	scope := scopeOf(c)
	if books[scope] == nil {
		book, err := s.rulebook(scope)
		if err != nil {
			return err
		}
		books[scope] = book
	}
	book := books[scope]
	return book.write(ctx, c, slices.DeleteFunc(slices.Clone(c.Memory.Rules), func(rule conversation.Rule) bool {
		_, known := book.current[wordsOf(rule)]
		return known
	}))
}
