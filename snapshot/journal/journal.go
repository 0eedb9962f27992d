// Package journal keeps the sidecar's events on disk.
//
// New events are appended to one file. When that is full, what is still to be kept of it joins a second.
package journal

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"math"
	"os"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/internal/disk"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
)

const (
	eventsFile = "events.jsonl"
	olderFile  = eventsFile + ".1"
	// maxEventLog is the size in bytes from which the first file is full.
	maxEventLog = 512 << 10
)

// Read returns the events on disk that a query may choose, in the order of their numbers, and the last
// one however old it is. Lines that cannot be read are left out.
func Read(store *snapshot.Store, q live.Query) (events []live.LoggedEvent) {
	for event := range Newest(store, q) {
		events = append(events, *event)
	}
	slices.Reverse(events)
	return events
}

// Newest yields the events of [Read] from the last. Each is valid until the next.
func Newest(store *snapshot.Store, q live.Query) iter.Seq[*live.LoggedEvent] {
	return func(yield func(*live.LoggedEvent) bool) {
		withLines(store, q)(func(event *live.LoggedEvent, _ []byte) bool { return yield(event) })
	}
}

func withLines(store *snapshot.Store, q live.Query) iter.Seq2[*live.LoggedEvent, []byte] {
	return func(yield func(*live.LoggedEvent, []byte) bool) {
		var (
			event  live.LoggedEvent
			counts [live.Classes]int
			now           = store.Now()
			below  uint64 = math.MaxUint64 // a sidecar that was killed in merging the files leaves events in both
		)
		for _, name := range [...]string{eventsFile, olderFile} {
			for line := range lastLines(store.Folder().Path(name)) {
				class := classOf(line)
				if event = (live.LoggedEvent{}); counts[class] == q.Limit(class) || codec.Decode(line, &event) != nil || event.Number >= below {
					continue
				}
				// One that was backdated must not hide those before it. Across boots the clock may have been set,
				// so where all are wanted, each is judged by itself.
				isOld := now.Sub(event.Stamp)-time.Hour > min(q.Since, live.KeepEvents) && below < math.MaxUint64
				if isOld && (event.Stamp.Boot == now.Boot || q.Latest > 0) {
					return
				}
				if below = event.Number; isOld {
					continue
				}
				if counts[class]++; !yield(&event, line) {
					return
				}
			}
		}
	}
}

// lastLines yields a file's lines from the last. It reads no more than it is asked for: a hook wants a few of some megabytes.
func lastLines(path string) iter.Seq[[]byte] {
	const piece = 64 << 10 // bytes
	return func(yield func([]byte) bool) {
		file, err := os.Open(path)
		if err != nil {
			return // there is none until something has happened
		}
		defer file.Close()
		var unread []byte // of a line that begins in an earlier piece
		for end, _ := file.Seek(0, io.SeekEnd); end > 0; end -= piece {
			size := min(end, piece)
			data := make([]byte, size, size+int64(len(unread)))
			if _, err := file.ReadAt(data, max(end-piece, 0)); err != nil {
				return
			}
			unread = append(data, unread...)
			for at := bytes.LastIndexByte(unread, '\n'); at >= 0; at = bytes.LastIndexByte(unread, '\n') {
				if !yield(unread[at+1:]) {
					return
				}
				unread = unread[:at]
			}
		}
		yield(unread)
	}
}

// classOf takes a tenth of the time of decoding the line.
func classOf(line []byte) live.Class {
	event := summarize.Event{Kind: summarize.EventKind(gjson.GetBytes(line, "kind").Str)}
	if event.Kind == summarize.Appeared || event.Kind == summarize.Cleared {
		o := gjson.GetBytes(line, "obstacle")
		event.Obstacle = summarize.Obstacle{
			Type: summarize.Type(o.Get("type").Str), Motion: summarize.Motion(o.Get("motion").Str), PersonSized: o.Get("person_sized").Bool(),
		}
	}
	return live.ClassOf(&event)
}

// Append is for the entity's one sidecar. It does not flush: events are not worth an SD card's life.
func Append(store *snapshot.Store, events []live.LoggedEvent) error {
	lines, err := encode(events)
	if err != nil {
		return err
	}
	if err := disk.MakeDir(store.Folder().Dir); err != nil {
		return err
	}
	path := store.Folder().Path(eventsFile)
	if info, err := os.Stat(path); err == nil && info.Size() > maxEventLog {
		if err := merge(store); err != nil {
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

// merge leaves all that is to be kept in the older file. That is flushed, as it holds the whole week.
func merge(store *snapshot.Store) error {
	var lines [][]byte
	for _, line := range withLines(store, live.Query{Since: live.KeepEvents}) {
		lines = append(lines, line)
	}
	slices.Reverse(lines)
	if err := store.Folder().Write(store.Folder().Path(olderFile), bytes.Join(lines, []byte("\n")), disk.Flushed); err != nil {
		return err
	}
	return disk.Remove(store.Folder().Path(eventsFile))
}

func encode(events []live.LoggedEvent) (lines []byte, err error) {
	for _, event := range events {
		line, err := codec.Encode(event)
		if err != nil {
			return nil, err
		}
		// The break comes first, so that a line torn by a power cut does not spoil the next.
		lines = append(append(lines, '\n'), line...)
	}
	return lines, nil
}
