package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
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
		opening *conversation.Record // if its first block is yet to be given
		written []record.Ref         // of rules
		lasting error                // from what is to outlast the record, which is saved all the same
	)
	path := s.conversationPath(subjectOf(key))
	err := disk.Update(ctx, s.disk, path, func(c *conversation.Record) (*conversation.Record, error) {
		receipts, forget := disk.Notes(path)
		for line := range receipts {
			if receipt := new(conversation.Receipt); c != nil && codec.Decode(line, receipt) == nil {
				c.Acknowledge(*receipt)
			}
		}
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
		forget() // if the record is then not written, the model is only told once more
		written, lasting = s.keepRules(ctx, c, now.Time)
		isMoved := stateName(c.Fate(), c.Hosts) != stateName(before.Fate(), before.Hosts)
		if key.Agent == "" && (!c.Opened.Equal(before.Opened) || c.Project != before.Project || isMoved) {
			lasting = errors.Join(lasting, s.offer(c))
		}
		if c.Due != nil && c.Due.Occasion == conversation.AtStart {
			opening = c
		}
		return c, nil
	})
	if err == nil && opening != nil {
		err = s.takeUp(opening)
	}
	s.push(ctx, written)
	return cmp.Or(err, lasting)
}

// Acknowledge keeps a receipt for the conversation's next update.
func (s *Store) Acknowledge(ctx context.Context, key conversation.Key, receipt conversation.Receipt) error {
	receipt.Version = codec.Version
	line, err := s.disk.Encode(receipt)
	if err != nil {
		return err
	}
	return disk.LeaveNote(ctx, s.conversationPath(subjectOf(key)), line)
}

func (s *Store) newConversation(ctx context.Context, key conversation.Key) *conversation.Record {
	err := s.upgrade()
	if err == nil && s.isPruningDue(key) {
		err = s.pruneConversations()
	}
	if err != nil {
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
	return s.loadConversation(subjectOf(key))
}

func (s *Store) loadConversation(subject string) (*conversation.Record, error) {
	c := new(conversation.Record)
	if _, err := s.disk.Load(s.conversationPath(subject), c); err != nil {
		return nil, err
	}
	c.Refresh(s.Now())
	return c, nil
}

// Decisions returns those of a conversation. It has none if its record cannot be read.
func (s *Store) Decisions(key conversation.Key) []conversation.Decision {
	return s.work(subjectOf(key)).Memory.Decisions
}

// work returns a conversation's outline with its decisions and tasks, without decoding the rest of its
// record. It is empty if that cannot be read.
func (s *Store) work(subject string) *conversation.Record {
	const parts = `{version,conversation,project,alone,hosts,clock,opened,ended,follows,pad,"memory":{memory.decisions,memory.tasks}}`
	data, _ := os.ReadFile(s.conversationPath(subject))
	c := new(conversation.Record)
	if codec.Decode([]byte(gjson.GetBytes(data, parts).Raw), c) != nil {
		return new(conversation.Record)
	}
	c.Refresh(s.Now())
	return c
}

// Outlines yields the records of conversations, not of sub-agents, the last changed first. They may
// lack their Memory and all that follows it. Each is read only when it is reached, and one that cannot
// be read is skipped with a warning.
func (s *Store) Outlines() (iter.Seq[*conversation.Record], error) {
	files, err := disk.NewestFiles(s.disk.Path(conversationsDir), ".json")
	return func(yield func(*conversation.Record) bool) {
		for _, file := range files {
			c := new(conversation.Record)
			if _, err := s.disk.LoadOutline(s.disk.Path(conversationsDir, file.Name()), c); err != nil {
				s.warnUnlessMissing(err)
			} else if c.Refresh(s.Now()); c.Agent == "" && !yield(c) {
				return
			}
		}
	}, err
}
