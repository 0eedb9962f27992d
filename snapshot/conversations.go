package snapshot

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Key names a conversation, or one sub-agent of it. Its parts may be any text: only their digest
// becomes part of a path or a Redis key.
type Key struct {
	Conversation string `json:"conversation,omitzero"`
	Agent        string `json:"agent,omitzero"`
}

func (k Key) digest() string {
	if k == (Key{}) {
		return noSubject
	}
	return digest(fmt.Sprintf("%d:%s%s", len(k.Conversation), k.Conversation, k.Agent))
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

func (s *Store) conversationPath(key Key) string {
	return s.path(conversationsDir, key.digest()+".json")
}

// UpdateConversation calls change with the conversation's record and stores the result, while every
// other update of that conversation waits. The wait for the lock ends with ctx; a lock that is free
// is taken even then. Nothing is written if change fails or alters nothing.
//
// A record that is new, or was lost, starts with the memory of the conversation's last snapshot.
func (s *Store) UpdateConversation(ctx context.Context, key Key, change func(*Conversation) error) error {
	return update(ctx, s, s.conversationPath(key), func(conversation *Conversation) (*Conversation, error) {
		if conversation == nil {
			if err := s.pruneConversations(); err != nil {
				s.warn(fmt.Errorf("old conversations were not removed: %w", err))
			}
			conversation = new(Conversation)
			refs, _ := s.localRefs() // with none, it starts empty
			if last, err := s.latestAmong(ctx, refs, key, nil); err == nil {
				conversation.Memory = last.Memory
			}
		}
		conversation.Version, conversation.Key = FormatVersion, key
		return conversation, change(conversation)
	})
}

// Conversation returns a conversation's record without waiting for its lock, or [ErrNotFound].
func (s *Store) Conversation(key Key) (*Conversation, error) {
	conversation := new(Conversation)
	if _, err := s.load(s.conversationPath(key), conversation); err != nil {
		return nil, err
	}
	return conversation, nil
}

// Conversations yields the records of conversations and sub-agents, the last changed first. Each is
// read only when it is reached, and one that cannot be read is skipped with a warning.
func (s *Store) Conversations() (iter.Seq[*Conversation], error) {
	files, err := newestFiles(s.path(conversationsDir), ".json")
	return func(yield func(*Conversation) bool) {
		for _, file := range files {
			conversation := new(Conversation)
			if _, err := s.load(s.path(conversationsDir, file.Name()), conversation); err == nil && !yield(conversation) {
				return
			} else if err != nil && !errors.Is(err, ErrNotFound) {
				s.warn(err)
			}
		}
	}, err
}

// newestFiles lists the files in dir whose names end in suffix, the last changed first.
func newestFiles(dir, suffix string) ([]fs.FileInfo, error) {
	names, err := readDir(dir)
	var files []fs.FileInfo
	for _, name := range names {
		if strings.HasSuffix(name, suffix) {
			if info, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				files = append(files, info)
			}
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int {
		return cmp.Or(b.ModTime().Compare(a.ModTime()), strings.Compare(a.Name(), b.Name()))
	})
	return files, err
}
