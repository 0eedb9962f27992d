package live

import (
	"iter"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/route"
)

// TrackerOptions say whose state a [Tracker] holds.
type TrackerOptions struct {
	Entity string
	// ConfirmWithin is the age under which a pose or robot report confirms waypoint and progress.
	ConfirmWithin time.Duration
	Clock         func() clock.Stamp
	// Health is that of the main camera, or nil.
	Health func() depth.Health
	// Stops are those of the route, by which events are placed.
	Stops []route.Stop
}

// Tracker holds the live state in the sidecar's memory. It is safe for concurrent use. The methods
// that feed it, Sensed and Report, allocate nothing and never wait for a disk, a network or a subscriber.
type Tracker struct {
	opts TrackerOptions

	mu        sync.Mutex
	sensors   []*sensor // the main camera first
	summary   summarize.Summary
	reports   reports
	outlook   outlook
	rerouted  bool // a report came after the summary
	odometer  odometer
	restarted clock.Stamp // when this run began, if there was one before it

	journal     journal
	totals      Totals
	subscribers map[chan Event]struct{}
}

// NewTracker returns the live state of a sidecar that has had no frame yet, with the events of
// earlier runs, newest first, or nil.
func NewTracker(opts TrackerOptions, earlier iter.Seq[*LoggedEvent]) *Tracker {
	t := &Tracker{opts: opts, journal: newJournal(), subscribers: make(map[chan Event]struct{})}
	t.AddSensor("", opts.Health)
	if earlier != nil {
		t.totals = t.journal.restore(earlier)
	}
	return t
}

// AddSensor lists a sensor before its first reading. Its health may be nil.
func (t *Tracker) AddSensor(name string, health func() depth.Health) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.sensor(name).health = health
	slices.SortFunc(t.sensors, func(a, b *sensor) int { return strings.Compare(a.name, b.name) })
}

func (t *Tracker) sensor(name string) *sensor {
	for _, s := range t.sensors {
		if s.name == name {
			return s
		}
	}
	t.sensors = append(t.sensors, &sensor{name: name, condition: NoFrameYet})
	return t.sensors[len(t.sensors)-1]
}

// Sensed takes the summary after a frame or a scan, which it copies, with the events that it caused.
func (t *Tracker) Sensed(reading Reading, summary *summarize.Summary, events []summarize.Event) {
	now := t.opts.Clock()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.watch(now)
	t.sensor(reading.Sensor).take(reading, now)
	t.watch(now)

	own := t.summary // its slices are used again
	own.Sentence = append(own.Sentence[:0], summary.Sentence...)
	own.Obstacles = append(own.Obstacles[:0], summary.Obstacles...)
	own.Gaps = append(own.Gaps[:0], summary.Gaps...)
	own.Doorways = append(own.Doorways[:0], summary.Doorways...)
	t.summary, t.rerouted = *summary, false
	t.summary.Sentence, t.summary.Obstacles, t.summary.Gaps, t.summary.Doorways = own.Sentence, own.Obstacles, own.Gaps, own.Doorways
	t.outlook.latest = nil
	t.raiseAll(events, reading.Origin, summary.Timestamp, now.Add(-reading.Age))
}

// Report takes a robot report, with the position that the route gives after it and the events that
// it caused. The position is ignored for a report by the agent, whose claims are held apart. A report
// with no Time is of the present.
func (t *Tracker) Report(report depth.Report, position route.Position, events []summarize.Event) {
	now := t.opts.Clock()
	var age time.Duration
	if !report.Time.IsZero() {
		age = max(depth.Since(report.Time), 0)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.reports.take(report, position, now, age)
	if !report.ByAgent {
		t.rerouted = true
		t.totals.Driven += t.odometer.take(report, now.Add(-age))
	}
	for _, event := range events {
		t.raise(event, report.Origin, now.Add(-age))
	}
}

// Position returns where the robot last said it was on its route, whatever the camera's condition.
func (t *Tracker) Position() route.Position {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.reports.position
}

// leading returns the sensor with the newest word. The state's condition and age are that one's: a
// slower sensor does not keep a summary fresh whose newest part is stale.
func (t *Tracker) leading() *sensor {
	best := t.sensors[0]
	for _, s := range t.sensors[1:] {
		if s.heard() && (!best.heard() || s.seen.Sub(best.seen) > 0) {
			best = s
		}
	}
	return best
}

// origin names a stand-in if any sensor is one, as the summary is made of them all.
func (t *Tracker) origin() (origin depth.Origin) {
	for _, s := range t.sensors {
		if s.heard() && StandIn(origin) == "" {
			origin = s.last.Origin
		}
	}
	return origin
}

// Live returns a copy of the state now.
func (t *Tracker) Live() State {
	t.lockWithOutlook()
	now := t.opts.Clock()
	t.watch(now)
	state := State{Entity: t.opts.Entity, Health: t.sensors[0].state(now).Health, Totals: t.totals.rounded()}
	state.Timestamp, state.Detail = now.Time, state.Health.Problem
	leading, reports := t.leading(), t.reports
	condition := leading.condition
	if leading.heard() {
		state.Summary, state.Condition, state.Origin = *t.summary.Clone(), Fresh, t.origin()
		state.Age, state.StaleAfter = clock.AgeAt(now, leading.seen), clock.Age(leading.staleAfter())
		if t.rerouted {
			state.SetRoute(reports.position)
		}
		if t.outlook.latest != nil {
			state.Outlook = new(*t.outlook.latest)
		}
	}
	if len(t.sensors) > 1 {
		for _, s := range t.sensors {
			state.Sensors = append(state.Sensors, s.state(now))
		}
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
