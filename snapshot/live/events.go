package live

import (
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/inert"
	"github.com/depthwatch/depthwatch/summarize"
)

// MaxEvents is how many events are kept, in memory and in Redis.
const MaxEvents = 1000

// maxEventText is the length of the longest event in words, in characters.
const maxEventText = 160

// Event is a change that the sidecar saw. Its Time is on the sidecar's clock.
type Event struct {
	summarize.Event
	Number uint64       `json:"number"` // one more than that of the event before it
	Origin depth.Origin `json:"origin,omitzero"`
	Age    clock.Age    `json:"age"` // as of the reading
}

// String describes the event in one inert line, without its time.
func (e Event) String() string {
	text := string(e.Kind)
	switch e.Kind {
	case summarize.Appeared, summarize.Cleared:
		text += ": " + string(e.Obstacle.AppendWords(nil))
	case summarize.WaypointReached:
		text += ": " + Stop{ID: e.Waypoint, Name: e.Name}.String()
	case summarize.CameraStale, summarize.CameraFrozen, summarize.CameraBack:
		if e.Name != "" {
			text += ": " + e.Name
		}
	}
	if text = inert.Text(text, maxEventText); StandIn(e.Origin) != "" {
		text += " (" + StandIn(e.Origin) + ")"
	}
	return text
}

// LoggedEvent is an event as the sidecar holds it, and a line of the event log.
type LoggedEvent struct {
	Version int `json:"version"`
	Event
	Stamp clock.Stamp `json:"stamp"`
}

// Recent returns the events no older than since, with their ages.
func Recent(logged []LoggedEvent, now clock.Stamp, since time.Duration) []Event {
	events := []Event{}
	for _, event := range logged {
		if event.Age = clock.AgeAt(now, event.Stamp); event.Age <= clock.Age(since) {
			events = append(events, event.Event)
		}
	}
	return events
}

// eventRing holds the last events without allocating.
type eventRing struct {
	events [MaxEvents]LoggedEvent
	count  int // ever pushed
}

func (r *eventRing) push(event LoggedEvent) {
	r.events[r.count%MaxEvents] = event
	r.count++
}

func (r *eventRing) lastNumber() uint64 { return r.events[(r.count+MaxEvents-1)%MaxEvents].Number }

// after returns a copy of what is still held of the events after the first n.
func (r *eventRing) after(n int) []LoggedEvent {
	n = max(n, r.count-MaxEvents)
	events := make([]LoggedEvent, 0, r.count-n)
	for ; n < r.count; n++ {
		events = append(events, r.events[n%MaxEvents])
	}
	return events
}
