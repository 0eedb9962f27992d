package live

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/summarize"
)

// KeepEvents is how long an event is kept, unless its class is full before.
const KeepEvents = 7 * 24 * time.Hour

// Class is a family of events that has room of its own, so that none can push out another's.
type Class uint8

// The classes.
const (
	Drops     Class = iota
	Changes         // of things that stay
	Passers         // by
	Blockages       // and their ends
	Arrivals
	Words  // the robot's statuses and decisions
	Faults // of the sensors, the poses and the sidecar
	// Classes is their number.
	Classes
)

// String returns the class's name in Redis.
func (c Class) String() string {
	return [Classes]string{"drops", "changes", "passers", "blockages", "arrivals", "words", "faults"}[c]
}

// Room returns how many events of the class are kept, in memory, on disk and in Redis.
func (c Class) Room() int { return [Classes]int{500, 1500, 500, 3000, 2000, 1000, 1000}[c] }

// ClassOf returns an event's class. It reads only the kind, and the obstacle's type, size and motion.
func ClassOf(e *summarize.Event) Class {
	switch o := &e.Obstacle; e.Kind {
	case summarize.DropFound:
		return Drops
	case summarize.Appeared, summarize.Cleared:
		if o.Type == summarize.Drop { // as the first release told of one
			return Drops
		} else if o.PersonSized || o.Motion != "" {
			return Passers
		}
		return Changes
	case summarize.Blocked, summarize.Unblocked:
		return Blockages
	case summarize.WaypointReached:
		return Arrivals
	case summarize.StatusReported, summarize.DecisionReported:
		return Words
	}
	return Faults
}

// Query chooses among the events that are kept.
type Query struct {
	Since time.Duration
	// Latest, if not zero, is how many of each class are wanted at most.
	Latest int
}

// Limit returns how many of a class's newest events the query can want.
func (q Query) Limit(c Class) int {
	limit := min(cmp.Or(q.Latest, c.Room()), c.Room())
	if c == Blockages { // each has two
		limit = min(2*limit, c.Room())
	}
	return limit
}

// journal holds the last events of each class without allocating.
type journal [Classes]ring

type ring struct {
	events []LoggedEvent
	count  int // ever pushed
}

func newJournal() (j journal) {
	for class := range Classes {
		j[class].events = make([]LoggedEvent, class.Room())
	}
	return j
}

func (j *journal) push(event LoggedEvent) {
	r := &j[ClassOf(&event.Event.Event)]
	r.events[r.count%len(r.events)] = event
	r.count++
}

// restore fills an empty journal with events that come newest first, and returns the totals that they end with.
func (j *journal) restore(events iter.Seq[*LoggedEvent]) (totals Totals) {
	for event := range events {
		if event.Number > totals.Events {
			totals = event.Totals
			totals.Events = event.Number
		}
		if r := &j[ClassOf(&event.Event.Event)]; r.count < len(r.events) {
			j.push(*event)
		}
	}
	for _, r := range j {
		slices.Reverse(r.events[:r.count])
	}
	return totals
}

// newest returns each class's newest events for as long as they are in reach, given how many newer ones there are, in the
// order of their numbers. A filter, unless nil, chooses among those. They are the journal's own: a copy of all would be megabytes.
func (j *journal) newest(inReach func(event *LoggedEvent, class Class, newer int) bool, wanted Filter) (events []*LoggedEvent) {
	for class := range Classes {
		r := &j[class]
		for newer := range min(r.count, len(r.events)) {
			event := &r.events[(r.count-1-newer)%len(r.events)]
			if !inReach(event, class, newer) {
				break
			} else if wanted == nil || wanted(&event.Event.Event) {
				events = append(events, event)
			}
		}
	}
	slices.SortFunc(events, func(a, b *LoggedEvent) int { return cmp.Compare(a.Number, b.Number) })
	return events
}

// InOrder sorts events by their numbers, and returns them.
func InOrder(events []LoggedEvent) []LoggedEvent {
	slices.SortFunc(events, func(a, b LoggedEvent) int { return cmp.Compare(a.Number, b.Number) })
	return events
}
