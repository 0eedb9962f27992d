// Package history keeps the log of what the user said in a project. It stays on the machine where the hooks run.
package history

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/internal/disk"
)

const (
	dir = "history"
	// maxFile is the size in bytes at which a project's log takes the place of the one before it.
	maxFile = 2 << 20
	// maxFiles is how many are kept for all projects, of which each has one or two.
	maxFiles = 200
	previous = ".1"
)

// Line is one message in the log.
type Line struct {
	Version      int    `json:"version"`
	Conversation string `json:"conversation"`
	Alone        bool   `json:"alone,omitzero"` // as in a [conversation.Record]
	conversation.Entry
}

func path(store *snapshot.Store, project string) string {
	return store.Folder().Path(dir, snapshot.ProjectID(project)+".jsonl")
}

// Append adds a conversation's messages, which are already redacted but for the store's own token, to its project's log. It is
// one write, so that hooks need no lock for it.
func Append(store *snapshot.Store, c *conversation.Record, entries []conversation.Entry) error {
	if len(entries) == 0 {
		return nil
	}
	lines := bytes.NewBufferString("\n") // ends a line that a full disk cut short
	encoder := json.NewEncoder(lines)
	encoder.SetEscapeHTML(false)
	for _, entry := range entries {
		if err := encoder.Encode(Line{codec.Version, c.Conversation, c.Alone, entry}); err != nil {
			return err
		}
	}
	path := path(store, c.Project)
	if err := makeRoom(store, path); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(store.Folder().Conceal(lines.String()))
	return errors.Join(err, file.Close())
}

// makeRoom prepares for a new file if there is none at path, or a full one.
func makeRoom(store *snapshot.Store, path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = disk.MakeDir(filepath.Dir(path))
	case err != nil || info.Size() < maxFile:
		return err
	default:
		err = os.Rename(path, path+previous)
	}
	return cmp.Or(err, store.Folder().Prune(dir, func(rank int, _ time.Duration) bool { return rank < maxFiles }))
}

// Read returns a project's log in the order that it was written. It passes over a line that is cut short.
func Read(store *snapshot.Store, project string) ([]Line, error) {
	var lines []Line
	for _, suffix := range []string{previous, ""} {
		data, err := os.ReadFile(path(store, project) + suffix)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return lines, err
		}
		for text := range bytes.Lines(data) {
			var line Line
			if len(text) > 1 && json.Unmarshal(text, &line) == nil {
				lines = append(lines, line)
			}
		}
	}
	return lines, nil
}
