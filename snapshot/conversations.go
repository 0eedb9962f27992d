package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/internal/disk"
	"github.com/depthwatch/depthwatch/snapshot/internal/record"
)

// subjectOf is how a conversation is named in a path or a Redis key.
func subjectOf(k conversation.Key) string {
	if k == (conversation.Key{}) {
		return record.NoSubject
	}
	return codec.Digest(fmt.Sprintf("%d:%s%s", len(k.Conversation), k.Conversation, k.Agent))
}

func (s *Store) conversationPath(subject string) string {
	return s.disk.Path(conversationsDir, subject+".json")
}

// UpdateConversation calls change with the conversation's record and stores the result, while every
// other update of that conversation waits. The wait for the lock ends with ctx; a lock that is free
// is taken even then. Nothing is written if change fails or alters nothing.
//
// The record is a working file, which a power cut may take. So each rule that change leaves new or
// altered is first flushed as a record of the project's, and a record that is new, or was lost,
// starts with the memory of the conversation's last snapshot.
func (s *Store) UpdateConversation(ctx context.Context, key conversation.Key, change func(*conversation.Record) error) error {
	var (
		opened      *conversation.Record // if change has started or resumed it
		hasNewRules bool
		lasting     error // from what is to outlast the record, which is saved all the same
	)
	err := disk.Update(ctx, s.disk, s.conversationPath(subjectOf(key)), func(c *conversation.Record) (*conversation.Record, error) {
		if c == nil {
			c = s.newConversation(ctx, key)
		}
		now := s.Now()
		c.Version, c.Key = codec.Version, key
		c.Refresh(now)
		before := *c
		if err := change(c); err != nil {
			return nil, err
		}
		hasNewRules, lasting = s.keepRules(ctx, c, now.Time)
		if key.Agent == "" && (!c.Opened.Equal(before.Opened) || c.Project != before.Project) {
			opened, lasting = c, errors.Join(lasting, s.offer(c.Project, key))
		}
		return c, nil
	})
	if err == nil && opened != nil {
		err = s.takeUp(opened)
	}
	if hasNewRules {
		s.push(ctx)
	}
	return cmp.Or(err, lasting)
}

func (s *Store) newConversation(ctx context.Context, key conversation.Key) *conversation.Record {
	if err := errors.Join(s.indexHandovers(), s.pruneConversations()); err != nil {
		s.Warn(fmt.Errorf("old conversations were not removed: %w", err))
	}
	c := new(conversation.Record)
	if last := s.lastOnDisk(ctx, subjectOf(key)); last != nil {
		c.Memory = last.Memory
	}
	return c
}

// lastOnDisk returns a conversation's last snapshot with its times on the present clock, or nil.
func (s *Store) lastOnDisk(ctx context.Context, subject string) *Snapshot {
	refs, _ := s.records.Refs() // then there is none
	last, err := s.latestAmong(ctx, refs, subject, nil)
	if err != nil {
		return nil
	}
	conversation.Retime(last, s.Now().Time.Sub(last.Time)-time.Duration(last.Age))
	return last
}

// Conversation returns a conversation's record without waiting for its lock, or [ErrNotFound].
func (s *Store) Conversation(key conversation.Key) (*conversation.Record, error) {
	return s.loadConversation(s.conversationPath(subjectOf(key)))
}

func (s *Store) loadConversation(path string) (*conversation.Record, error) {
	c := new(conversation.Record)
	if _, err := s.disk.Load(path, c); err != nil {
		return nil, err
	}
	c.Refresh(s.Now())
	return c, nil
}

// Conversations yields the records of conversations and sub-agents, the last changed first. Each is
// read only when it is reached, and one that cannot be read is skipped with a warning.
func (s *Store) Conversations() (iter.Seq[*conversation.Record], error) {
	files, err := disk.NewestFiles(s.disk.Path(conversationsDir), ".json")
	return func(yield func(*conversation.Record) bool) {
		for _, file := range files {
			if conv, err := s.loadConversation(s.disk.Path(conversationsDir, file.Name())); err == nil && !yield(conv) {
				return
			} else if err != nil && !errors.Is(err, ErrNotFound) {
				s.Warn(err)
			}
		}
	}, err
}

// ConversationsIn is [Store.Conversations] for one project and without sub-agents. It does not
// decode the others, and passes over in silence what it cannot read.
func (s *Store) ConversationsIn(project string) (iter.Seq[*conversation.Record], error) {
	return s.conversationsWhere(func(data []byte) bool { return gjson.GetBytes(data, "project").Str == project })
}

// ConversationsOf is [Store.ConversationsIn] for those with a host that has the id of one of these.
func (s *Store) ConversationsOf(hosts []conversation.Host) (iter.Seq[*conversation.Record], error) {
	return s.conversationsWhere(func(data []byte) bool {
		return slices.ContainsFunc(gjson.GetBytes(data, "hosts.#.pid").Array(), func(pid gjson.Result) bool {
			return slices.ContainsFunc(hosts, func(host conversation.Host) bool { return int64(host.PID) == pid.Int() })
		})
	})
}

func (s *Store) conversationsWhere(isWanted func(data []byte) bool) (iter.Seq[*conversation.Record], error) {
	files, err := disk.NewestFiles(s.disk.Path(conversationsDir), ".json")
	return func(yield func(*conversation.Record) bool) {
		for _, file := range files {
			data, err := os.ReadFile(s.disk.Path(conversationsDir, file.Name()))
			if !isWanted(data) {
				continue
			}
			conv := new(conversation.Record)
			if err != nil || codec.Decode(data, conv) != nil || conv.Agent != "" {
				continue
			}
			if conv.Refresh(s.Now()); !yield(conv) {
				return
			}
		}
	}, err
}
