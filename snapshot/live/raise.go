package live

import (
	"math"
	"sync"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/inert"
	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/redact"
	"github.com/depthwatch/depthwatch/summarize"
)

// subscriberQueue is how many events a subscriber may fall behind before it misses some.
const subscriberQueue = 64

// Pulse is a sign of a run's life, by which the next can tell when one that was killed ended.
type Pulse struct {
	Stamp  clock.Stamp     `json:"stamp"`
	Totals Totals          `json:"totals"`
	Place  summarize.Place `json:"place,omitzero"`
}

// Pulse returns that of this moment.
func (t *Tracker) Pulse() Pulse {
	t.mu.Lock()
	defer t.mu.Unlock()
	return Pulse{t.opts.Clock(), t.totals, t.place()}
}

// Start raises the event that begins a run. Last is the last pulse of the run before, or zero. With
// that, or if that run said that it stopped, the event tells how long there was no sidecar.
func (t *Tracker) Start(last Pulse) {
	now := t.opts.Clock()
	t.mu.Lock()
	defer t.mu.Unlock()
	faults := t.journal.newest(func(_ *LoggedEvent, class Class, newer int) bool { return class == Faults && newer == 0 }, nil)
	var ended clock.Stamp
	if len(faults) > 0 && faults[0].Kind == summarize.SidecarStopped {
		ended = faults[0].Stamp
	} else if last.Totals.Run != 0 && last.Totals.Run == t.totals.Run {
		ended, t.totals.Driven = last.Stamp, max(t.totals.Driven, last.Totals.Driven)
		t.raise(summarize.Event{Kind: summarize.SidecarStopped, Place: last.Place, Text: "it was killed or crashed"}, "", ended)
	}
	started := summarize.Event{Kind: summarize.SidecarStarted}
	if ended != (clock.Stamp{}) {
		started.Duration = seconds(time.Duration(clock.AgeAt(now, ended)))
	}
	if t.totals.Events > 0 {
		t.restarted = now
	}
	t.raise(started, "", now)
}

// Stop raises the event that ends a run.
func (t *Tracker) Stop() {
	now := t.opts.Clock()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.watch(now)
	t.raise(summarize.Event{Kind: summarize.SidecarStopped}, "", now)
}

// watch raises an event for each sensor whose condition has changed. An outage begins with the last
// good reading, however late it is noticed. A first frame is the camera coming back only if a restart left it long away.
func (t *Tracker) watch(now clock.Stamp) {
	for _, s := range t.sensors {
		was := s.condition
		if s.condition = s.judge(now); s.condition == was {
			continue
		}
		event, at := summarize.Event{Kind: summarize.EventKind(s.condition), Sensor: s.name}, now
		switch {
		case s.condition != Fresh && (was == Fresh || was == NoFrameYet):
			s.outSince, at = s.seen, s.seen
		case s.condition != Fresh:
		case was != NoFrameYet:
			event.Kind, event.Duration = summarize.CameraBack, seconds(now.Sub(s.outSince))
		case t.restarted != clock.Stamp{} && now.Sub(t.restarted) > maxStaleAfter:
			event.Kind, event.Duration = summarize.CameraBack, seconds(now.Sub(t.restarted))
		default:
			continue
		}
		t.raise(event, s.last.Origin, at)
	}
}

func seconds(d time.Duration) float64 { return max(math.Round(10*d.Seconds())/10, 0.1) }

// raiseAll raises a reading's events, each as long before its capture as the readings' own clock says.
// That clock may be a recording's, years ago.
func (t *Tracker) raiseAll(events []summarize.Event, origin depth.Origin, taken time.Time, captured clock.Stamp) {
	for _, event := range events {
		at := captured
		if earlier := taken.Sub(event.Time); earlier > 0 && earlier < time.Hour {
			at = at.Add(-earlier)
		}
		t.raise(event, origin, at)
	}
}

// Tell takes events that were found just now, beside the hot loop.
func (t *Tracker) Tell(events []summarize.Event, origin depth.Origin) {
	now := t.opts.Clock()
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, event := range events {
		t.raise(event, origin, now)
	}
}

func (t *Tracker) raise(change summarize.Event, origin depth.Origin, at clock.Stamp) {
	change.Time = at.Time
	change.Locate(t.place(), t.opts.Stops, t.reports.position)
	change.Waypoint, change.Name = redact.String(change.Waypoint), redact.String(change.Name)
	if change.Text = redact.String(change.Text); len(change.Text) > maxEventText {
		change.Text = inert.Text(change.Text, maxEventText)
	}
	t.totals.count(&change)
	event := Event{Event: change, Number: t.totals.Events, Origin: origin}
	t.journal.push(LoggedEvent{Version: codec.Version, Event: event, Stamp: at, Totals: t.totals.rounded()})
	for subscriber := range t.subscribers {
		select {
		case subscriber <- event:
		default:
		}
	}
}

// place returns where the robot is: by the summary, unless it has reported a map pose since.
func (t *Tracker) place() summarize.Place {
	if pose := &t.reports.robot.pose; pose.known && t.rerouted {
		return summarize.Place{X: math.Round(100*pose.value.X) / 100, Y: math.Round(100*pose.value.Y) / 100, Frame: summarize.InMap}
	}
	return t.summary.Pose.Place()
}

// A Filter reports whether an event is wanted.
type Filter func(*summarize.Event) bool

// Find returns the events that a query chooses and a filter wants, oldest first. The filter may be nil,
// and must be quick, as the state is locked meanwhile.
func (t *Tracker) Find(q Query, wanted Filter) []Event {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := t.opts.Clock()
	t.watch(now)
	events := t.journal.newest(func(event *LoggedEvent, class Class, newer int) bool {
		// One that was backdated must not hide those before it.
		return newer < q.Limit(class) && now.Sub(event.Stamp)-time.Hour < q.Since
	}, wanted)
	recent := make([]Event, 0, len(events))
	for _, event := range events {
		recent = appendRecent(recent, event, now, q.Since)
	}
	return recent
}

// EventsAfter returns a copy of the events that are kept of those after a number, in the order of their numbers.
func (t *Tracker) EventsAfter(number uint64) []LoggedEvent { return t.FirstAfter(number, math.MaxInt) }

// FirstAfter returns the first few of [Tracker.EventsAfter].
func (t *Tracker) FirstAfter(number uint64, most int) []LoggedEvent {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.watch(t.opts.Clock())
	events := t.journal.newest(func(event *LoggedEvent, _ Class, _ int) bool { return event.Number > number }, nil)
	first := make([]LoggedEvent, min(len(events), most))
	for i := range first {
		first[i] = *events[i]
	}
	return first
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
