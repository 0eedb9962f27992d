package snapshot

import (
	"bytes"
	"errors"
	"os"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize"
)

const (
	// maxEvents is how many events are kept, in memory and in Redis.
	maxEvents = 1000
	// maxEventLog is the size in bytes at which the event log replaces its one older part.
	maxEventLog = 512 << 10
	olderSuffix = ".1"
)

// Event is a change that the sidecar saw. Its Time is on the sidecar's clock.
type Event struct {
	summarize.Event
	Number uint64       `json:"number"` // one more than that of the event before it
	Origin depth.Origin `json:"origin,omitzero"`
	Age    Age          `json:"age"` // as of the reading
}

// String describes the event in one inert line, without its time.
func (e Event) String() string {
	text := string(e.Kind)
	switch e.Kind {
	case summarize.Appeared, summarize.Cleared:
		text += ": " + describeObstacle(e.Obstacle)
	case summarize.WaypointReached:
		text += ": " + Stop{ID: e.Waypoint, Name: e.Name}.String()
	}
	return Inert(text, maxItemText) + brackets(standIn(e.Origin))
}

// loggedEvent is an event as the sidecar holds it, and a line of the event log.
type loggedEvent struct {
	Version int `json:"version"`
	Event
	Stamp Stamp `json:"stamp"`
}

// recent returns the events no older than since, with their ages.
func recent(logged []loggedEvent, now Stamp, since time.Duration) []Event {
	events := []Event{}
	for _, event := range logged {
		if event.Age = ageAt(now, event.Stamp); event.Age <= Age(since) {
			events = append(events, event.Event)
		}
	}
	return events
}

// eventRing holds the last events without allocating.
type eventRing struct {
	events [maxEvents]loggedEvent
	count  int // ever pushed
}

func (r *eventRing) push(event loggedEvent) {
	r.events[r.count%maxEvents] = event
	r.count++
}

func (r *eventRing) lastNumber() uint64 { return r.events[(r.count+maxEvents-1)%maxEvents].Number }

// after returns a copy of what is still held of the events after the first n.
func (r *eventRing) after(n int) []loggedEvent {
	n = max(n, r.count-maxEvents)
	events := make([]loggedEvent, 0, r.count-n)
	for ; n < r.count; n++ {
		events = append(events, r.events[n%maxEvents])
	}
	return events
}

// readEventLog returns the last events on disk, oldest first. Lines that cannot be read are left out.
func (s *Store) readEventLog() []loggedEvent {
	var events []loggedEvent
	for _, name := range []string{eventsFile + olderSuffix, eventsFile} {
		data, _ := os.ReadFile(s.path(name)) // there is none until something has happened
		for line := range bytes.Lines(data) {
			var event loggedEvent
			if decode(line, &event) == nil {
				events = append(events, event)
			}
		}
	}
	return events[max(len(events)-maxEvents, 0):]
}

// appendEventLog is for the entity's one sidecar. It does not flush: events are not worth an SD card's life.
func (s *Store) appendEventLog(events []loggedEvent) error {
	var lines []byte
	for _, event := range events {
		line, err := encode(event)
		if err != nil {
			return err
		}
		// The break comes first, so that a line torn by a power cut does not spoil the next.
		lines = append(append(lines, '\n'), line...)
	}
	if err := makeDir(s.dir); err != nil {
		return err
	}
	path := s.path(eventsFile)
	if info, err := os.Stat(path); err == nil && info.Size() > maxEventLog {
		if err := os.Rename(path, path+olderSuffix); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, privateFile)
	if err != nil {
		return err
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Close())
}
