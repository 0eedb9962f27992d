package live

import (
	"slices"
	"sync"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/route"
)

// subscriberQueue is how many events a subscriber may fall behind before it misses some.
const subscriberQueue = 64

// TrackerOptions say whose state a [Tracker] holds.
type TrackerOptions struct {
	Entity string
	// ConfirmWithin is the age under which a pose or robot report confirms waypoint and progress.
	ConfirmWithin time.Duration
	Clock         func() clock.Stamp
	// Health is that of the source, or nil.
	Health func() depth.Health
}

// Tracker holds the live state in the sidecar's memory. It is safe for concurrent use. The methods
// that feed it, Frame and Report, allocate nothing and never wait for a disk, a network or a subscriber.
type Tracker struct {
	opts TrackerOptions

	mu        sync.Mutex
	condition Condition
	summary   summarize.Summary
	origin    depth.Origin
	arrived   clock.Stamp      // the last frame
	seen      clock.Stamp      // the last frame that was not frozen
	intervals [5]time.Duration // between the last frames, newest first
	reports   reports

	events      eventRing
	subscribers map[chan Event]struct{}
}

// NewTracker returns the live state of a sidecar that has had no frame yet, with the events of
// earlier runs.
func NewTracker(opts TrackerOptions, earlier []LoggedEvent) *Tracker {
	t := &Tracker{opts: opts, condition: NoFrameYet, subscribers: make(map[chan Event]struct{})}
	for _, event := range earlier {
		t.events.push(event)
	}
	return t
}

// Frame takes a frame's summary, which it copies, with the events that the frame caused.
func (t *Tracker) Frame(summary *summarize.Summary, origin depth.Origin, frozen bool, events []summarize.Event) {
	now := t.opts.Clock()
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
	now := t.opts.Clock()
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
	return min(max(3*known[(len(known)-1)/2], MinStaleAfter), maxStaleAfter)
}

// watch notices that frames have stopped.
func (t *Tracker) watch(now clock.Stamp) {
	if silence := now.Sub(t.arrived); t.condition != NoFrameYet && silence > MinStaleAfter && silence > t.staleAfter() {
		t.enter(CameraStale, summarize.CameraStale, now)
	}
}

// enter raises an event if the condition is a new one. The first frame is not the camera coming back.
func (t *Tracker) enter(condition Condition, kind summarize.EventKind, now clock.Stamp) {
	if condition != t.condition && (t.condition != NoFrameYet || condition != Fresh) {
		t.raise(summarize.Event{Kind: kind}, t.origin, now)
	}
	t.condition = condition
}

func (t *Tracker) raise(change summarize.Event, origin depth.Origin, now clock.Stamp) {
	change.Time = now.Time // a recording's own time may be years ago
	event := Event{Event: change, Number: t.events.lastNumber() + 1, Origin: origin}
	t.events.push(LoggedEvent{Version: codec.Version, Event: event, Stamp: now})
	for subscriber := range t.subscribers {
		select {
		case subscriber <- event:
		default:
		}
	}
}

// Live returns a copy of the state now.
func (t *Tracker) Live() State {
	state := State{Entity: t.opts.Entity}
	if t.opts.Health != nil {
		state.Health = t.opts.Health()
		state.Detail = state.Health.Problem
	}
	t.mu.Lock()
	now := t.opts.Clock()
	t.watch(now)
	condition, reports := t.condition, t.reports
	state.Timestamp = now.Time
	if condition != NoFrameYet {
		state.Summary, state.Condition, state.Origin = *t.summary.Clone(), Fresh, t.origin
		state.Age, state.StaleAfter = clock.AgeAt(now, t.seen), clock.Age(t.staleAfter())
	}
	t.mu.Unlock()

	state.Obstacles = append([]summarize.Obstacle{}, state.Obstacles...) // a list in JSON, also when empty
	state.Gaps = append([]summarize.Gap{}, state.Gaps...)
	if condition != Fresh {
		state.Degrade(condition)
	}
	state.Robot = reports.at(now, t.opts.ConfirmWithin)
	state.Settle(t.opts.ConfirmWithin)
	return state
}

// Events returns the events of the last while, oldest first.
func (t *Tracker) Events(since time.Duration) []Event {
	events, _ := t.EventsAfter(0)
	return Recent(events, t.opts.Clock(), since)
}

// EventsAfter returns a copy of the events after the first n, and how many there have been.
func (t *Tracker) EventsAfter(n int) (events []LoggedEvent, count int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.watch(t.opts.Clock())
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
