package snapshot

import (
	"slices"
	"sync"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/route"
)

// subscriberQueue is how many events a subscriber may fall behind before it misses some.
const subscriberQueue = 64

// Tracker holds the live state in the sidecar's memory. It is safe for concurrent use. The methods
// that feed it, Frame and Report, allocate nothing and never wait for a disk, a network or a subscriber.
type Tracker struct {
	store  *Store
	health func() depth.Health
	logged int // how many of the events are on disk; Run's alone

	mu        sync.Mutex
	condition Condition
	summary   summarize.Summary
	origin    depth.Origin
	arrived   Stamp            // the last frame
	seen      Stamp            // the last frame that was not frozen
	intervals [5]time.Duration // between the last frames, newest first
	reports   reports

	events      eventRing
	subscribers map[chan Event]struct{}
}

// NewTracker returns the live state of a sidecar that has had no frame yet, with the events of
// earlier runs. Health is that of its source, or nil. See [Tracker.Run].
func NewTracker(store *Store, health func() depth.Health) *Tracker {
	t := &Tracker{store: store, health: health, condition: NoFrameYet, subscribers: make(map[chan Event]struct{})}
	for _, event := range store.readEventLog() {
		t.events.push(event)
	}
	t.logged = t.events.count
	return t
}

// Frame takes a frame's summary, which it copies, with the events that the frame caused.
func (t *Tracker) Frame(summary *summarize.Summary, origin depth.Origin, frozen bool, events []summarize.Event) {
	now := t.store.Now()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.watch(now)
	if t.condition != NoFrameYet {
		copy(t.intervals[1:], t.intervals[:])
		t.intervals[0] = now.Sub(t.arrived)
	}
	if !frozen || t.condition == NoFrameYet {
		t.seen = now
	}
	t.arrived, t.origin = now, origin

	own := t.summary // its slices are used again
	own.Sentence = append(own.Sentence[:0], summary.Sentence...)
	own.Obstacles = append(own.Obstacles[:0], summary.Obstacles...)
	own.Gaps = append(own.Gaps[:0], summary.Gaps...)
	t.summary = *summary
	t.summary.Sentence, t.summary.Obstacles, t.summary.Gaps = own.Sentence, own.Obstacles, own.Gaps

	if frozen {
		t.enter(CameraFrozen, summarize.CameraFrozen, now)
	} else {
		t.enter(Fresh, summarize.CameraBack, now)
	}
	for _, event := range events {
		t.raise(event, origin, now)
	}
}

// Report takes a robot report, with the position that the route gives after it and the events that
// it caused. The position is ignored for a report by the agent, whose claims are held apart.
func (t *Tracker) Report(report depth.Report, position route.Position, events []summarize.Event) {
	now := t.store.Now()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.reports.take(report, position, now)
	for _, event := range events {
		t.raise(event, report.Origin, now)
	}
}

// staleAfter is three frame intervals, within limits. The interval is the median of the last few,
// so that one gap does not make a fast source pass for a slow one.
func (t *Tracker) staleAfter() time.Duration {
	sorted := t.intervals
	slices.Sort(sorted[:])
	known := sorted[:]
	for len(known) > 1 && known[0] == 0 {
		known = known[1:]
	}
	return min(max(3*known[(len(known)-1)/2], minStaleAfter), maxStaleAfter)
}

// watch notices that frames have stopped.
func (t *Tracker) watch(now Stamp) {
	if silence := now.Sub(t.arrived); t.condition != NoFrameYet && silence > minStaleAfter && silence > t.staleAfter() {
		t.enter(CameraStale, summarize.CameraStale, now)
	}
}

// enter raises an event if the condition is a new one. The first frame is not the camera coming back.
func (t *Tracker) enter(condition Condition, kind summarize.EventKind, now Stamp) {
	if condition != t.condition && (t.condition != NoFrameYet || condition != Fresh) {
		t.raise(summarize.Event{Kind: kind}, t.origin, now)
	}
	t.condition = condition
}

func (t *Tracker) raise(change summarize.Event, origin depth.Origin, now Stamp) {
	change.Time = now.Time // a recording's own time may be years ago
	event := Event{Event: change, Number: t.events.lastNumber() + 1, Origin: origin}
	t.events.push(loggedEvent{Version: FormatVersion, Event: event, Stamp: now})
	for subscriber := range t.subscribers {
		select {
		case subscriber <- event:
		default:
		}
	}
}

// Live returns a copy of the state now.
func (t *Tracker) Live() Live {
	live := Live{Entity: t.store.opts.Entity}
	if t.health != nil {
		live.Health = t.health()
		live.Detail = live.Health.Problem
	}
	t.mu.Lock()
	now := t.store.Now()
	t.watch(now)
	condition, reports := t.condition, t.reports
	live.Timestamp = now.Time
	if condition != NoFrameYet {
		live.Summary, live.Condition, live.Origin = *t.summary.Clone(), Fresh, t.origin
		live.Age, live.StaleAfter = ageAt(now, t.seen), Age(t.staleAfter())
	}
	t.mu.Unlock()

	live.Obstacles = append([]summarize.Obstacle{}, live.Obstacles...) // a list in JSON, also when empty
	live.Gaps = append([]summarize.Gap{}, live.Gaps...)
	if condition != Fresh {
		live.degrade(condition)
	}
	live.Robot = reports.at(now, t.store.opts.ConfirmWithin)
	live.settle(t.store.opts.ConfirmWithin)
	return live
}

// Events returns the events of the last while, oldest first.
func (t *Tracker) Events(since time.Duration) []Event {
	events, _ := t.eventsAfter(0)
	return recent(events, t.store.Now(), since)
}

// eventsAfter returns a copy of the events after the first n, and how many there have been.
func (t *Tracker) eventsAfter(n int) (events []loggedEvent, count int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.watch(t.store.Now())
	return t.events.after(n), t.events.count
}

// Subscribe returns a channel of events from now on, which cancel closes. A subscriber that falls
// behind misses events, as a gap in their numbers shows.
func (t *Tracker) Subscribe() (events <-chan Event, cancel func()) {
	subscriber := make(chan Event, subscriberQueue)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.subscribers[subscriber] = struct{}{}
	return subscriber, sync.OnceFunc(func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.subscribers, subscriber)
		close(subscriber)
	})
}
