// Package journal keeps the sidecar's events on disk.
package journal

import (
	"bytes"
	"errors"
	"os"

	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/internal/disk"
	"github.com/depthwatch/depthwatch/snapshot/live"
)

const (
	eventsFile = "events.jsonl"
	// maxEventLog is the size in bytes at which the event log replaces its one older part.
	maxEventLog = 512 << 10
	olderSuffix = ".1"
)

// Read returns the last events on disk, oldest first. Lines that cannot be read are left out.
func Read(store *snapshot.Store) []live.LoggedEvent {
	var events []live.LoggedEvent
	for _, name := range []string{eventsFile + olderSuffix, eventsFile} {
		data, _ := os.ReadFile(store.Folder().Path(name)) // there is none until something has happened
		for line := range bytes.Lines(data) {
			var event live.LoggedEvent
			if codec.Decode(line, &event) == nil {
				events = append(events, event)
			}
		}
	}
	return events[max(len(events)-live.MaxEvents, 0):]
}

// Append is for the entity's one sidecar. It does not flush: events are not worth an SD card's life.
func Append(store *snapshot.Store, events []live.LoggedEvent) error {
	var lines []byte
	for _, event := range events {
		line, err := codec.Encode(event)
		if err != nil {
			return err
		}
		// The break comes first, so that a line torn by a power cut does not spoil the next.
		lines = append(append(lines, '\n'), line...)
	}
	if err := disk.MakeDir(store.Folder().Dir); err != nil {
		return err
	}
	path := store.Folder().Path(eventsFile)
	if info, err := os.Stat(path); err == nil && info.Size() > maxEventLog {
		if err := os.Rename(path, path+olderSuffix); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, disk.PrivateFile)
	if err != nil {
		return err
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Close())
}
