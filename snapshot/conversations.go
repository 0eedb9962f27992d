package snapshot

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/internal/disk"
	"github.com/depthwatch/depthwatch/snapshot/internal/record"
	"github.com/depthwatch/depthwatch/snapshot/redact"
)

// subjectOf is how a conversation is named in a path or a Redis key.
func subjectOf(k conversation.Key) string {
	if k == (conversation.Key{}) {
		return record.NoSubject
	}
	return codec.Digest(fmt.Sprintf("%d:%s%s", len(k.Conversation), k.Conversation, k.Agent))
}

func (s *Store) conversationPath(key conversation.Key) string {
	return s.disk.Path(conversationsDir, subjectOf(key)+".json")
}

// UpdateConversation calls change with the conversation's record and stores the result, while every
// other update of that conversation waits. The wait for the lock ends with ctx; a lock that is free
// is taken even then. Nothing is written if change fails or alters nothing.
//
// A record that is new, or was lost, starts with the memory of the conversation's last snapshot.
func (s *Store) UpdateConversation(ctx context.Context, key conversation.Key, change func(*conversation.Record) error) error {
	return disk.Update(ctx, s.disk, s.conversationPath(key), func(conv *conversation.Record) (*conversation.Record, error) {
		if conv == nil {
			if err := s.pruneConversations(); err != nil {
				s.Warn(fmt.Errorf("old conversations were not removed: %w", err))
			}
			conv = new(conversation.Record)
			refs, _ := s.records.Refs() // with none, it starts empty
			if last, err := s.latestAmong(ctx, refs, key, nil); err == nil {
				conv.Memory = last.Memory
			}
		}
		conv.Version, conv.Key = codec.Version, key
		return conv, change(conv)
	})
}

// Conversation returns a conversation's record without waiting for its lock, or [ErrNotFound].
func (s *Store) Conversation(key conversation.Key) (*conversation.Record, error) {
	conv := new(conversation.Record)
	if _, err := s.disk.Load(s.conversationPath(key), conv); err != nil {
		return nil, err
	}
	return conv, nil
}

// Conversations yields the records of conversations and sub-agents, the last changed first. Each is
// read only when it is reached, and one that cannot be read is skipped with a warning.
func (s *Store) Conversations() (iter.Seq[*conversation.Record], error) {
	files, err := disk.NewestFiles(s.disk.Path(conversationsDir), ".json")
	return func(yield func(*conversation.Record) bool) {
		for _, file := range files {
			conv := new(conversation.Record)
			if _, err := s.disk.Load(s.disk.Path(conversationsDir, file.Name()), conv); err == nil && !yield(conv) {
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
	project = redact.String(project) // as it was stored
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
			if errors.Join(err, codec.Decode(data, conv)) == nil && conv.Agent == "" && !yield(conv) {
				return
			}
		}
	}, err
}
