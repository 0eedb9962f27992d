package live

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/inert"
	"github.com/depthwatch/depthwatch/summarize"
)

// maxEventText is the length of the longest outside text in an event, in characters.
const maxEventText = 160

// Event is a change that the sidecar saw. Its Time is on the sidecar's clock, and may be a little
// before that of an event with a lower number: a blockage is known only once it has lasted.
type Event struct {
	summarize.Event
	Number uint64       `json:"number"` // one more than that of the event before it
	Origin depth.Origin `json:"origin,omitzero"`
	Age    clock.Age    `json:"age"` // as of the reading
}

// String describes the event in one inert line, without its time.
func (e Event) String() string {
	text := string(e.Kind)
	if e.Duration > 0 {
		text += " after " + e.Lasted().String()
	}
	if detail := e.detail(); detail != "" {
		text += ": " + inert.Text(detail, maxEventText)
	}
	if e.Kind != summarize.WaypointReached && e.Waypoint != "" {
		text += ", near " + e.Stop()
	}
	if standIn := StandIn(e.Origin); standIn != "" {
		text += " (" + standIn + ")"
	}
	return text
}

func (e Event) detail() string {
	switch {
	case e.Kind == summarize.WaypointReached:
		return e.Stop()
	case e.Kind == summarize.Relocalised:
		return fmt.Sprintf("the pose jumped by %.1f m", e.Jump)
	case e.Kind == summarize.OtherMap:
		return "this looks like another storey or map, so any changes just before are withdrawn"
	case e.Obstacle.Type == "":
		return e.Text + e.Sensor
	case e.Kind == summarize.DropFound:
		return fmt.Sprintf("%.1f m %s of the robot", e.Obstacle.Distance, cmp.Or(e.Obstacle.Direction, summarize.InTheWay))
	}
	return string(e.Obstacle.AppendWords(nil))
}

// Stop returns the label of the event's stop, inert. It is empty if there is none.
func (e Event) Stop() string {
	const longest = 60 // characters
	return inert.Text(Stop{ID: e.Waypoint, Name: e.Name}.Label(), longest)
}

// Lasted returns the event's duration. From 10 s it is rounded, as an age's words would cut 14.9 s to 14.
func (e Event) Lasted() clock.Age {
	lasted := time.Duration(e.Duration * float64(time.Second))
	if lasted > 10*time.Second {
		lasted = lasted.Round(time.Second)
	}
	return clock.Age(lasted)
}

// LoggedEvent is an event as the sidecar holds it, and a line of the event log.
type LoggedEvent struct {
	Version int `json:"version"`
	Event
	Stamp  clock.Stamp `json:"stamp,omitzero"`
	Totals Totals      `json:"totals,omitzero"` // with this event, for a later run to count on from
}

// Recent returns the events no older than since, nor than [KeepEvents], with their ages, oldest first.
func Recent(logged []LoggedEvent, now clock.Stamp, since time.Duration) []Event {
	events := make([]Event, 0, len(logged))
	for i := range logged {
		events = appendRecent(events, &logged[i], now, since)
	}
	return events
}

// appendRecent is one step of [Recent].
func appendRecent(events []Event, logged *LoggedEvent, now clock.Stamp, since time.Duration) []Event {
	// An event changes places only with one that is a moment away. Further apart, the numbers know
	// better than a clock that may have been set.
	const backdated = clock.Age(time.Minute)
	event := logged.Event
	if event.Age = clock.AgeAt(now, logged.Stamp); event.Age > clock.Age(min(since, KeepEvents)) {
		return events
	}
	at := len(events)
	for at > 0 && event.Age-events[at-1].Age > clock.Age(50*time.Millisecond) && event.Age-events[at-1].Age < backdated {
		at--
	}
	return slices.Insert(events, at, event)
}
