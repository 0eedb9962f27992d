// Package mirror carries the live state between machines, through Redis.
package mirror

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/tidwall/gjson"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/internal/loop"
	"github.com/depthwatch/depthwatch/snapshot/internal/replica"
	"github.com/depthwatch/depthwatch/snapshot/live"
)

const (
	mirrorEvery = 200 * time.Millisecond
	mergeEvery  = 5 * time.Second
	auditEvery  = time.Minute

	// farewellTime is how long a stopping sidecar tries to say so.
	farewellTime = 500 * time.Millisecond
	// ClockJump is how much a clock that has been set moves against the time since boot, at least.
	ClockJump = 3 * time.Second

	// Another sidecar's state is a rival's if it is younger than rivalLife. The entity then counts as shared
	// for two beats, as it may be the last word of a run that crashed, and for rivalLife once it comes again.
	rivalLife = 2 * time.Second

	// followedEvents is the length of the stream of all events. A refill sends eventsPerBeat at a time,
	// so that the state does not go stale behind it.
	followedEvents, eventsPerBeat = 1000, 250

	// maxWaitingReports is how many reports may wait in Redis, and reportLife for how long.
	maxWaitingReports = 1000
	reportLife        = 5 * time.Second
)

var errShared = errors.New("give each robot its own --entity")

// mirrored is the value of the key depth:latest.
type mirrored struct {
	Version int    `json:"version"`
	Sidecar string `json:"sidecar"`          // tells one run of a sidecar from another
	Written int64  `json:"written_at"`       // when the ages held, in Unix milliseconds on Redis's clock
	Stopped bool   `json:"stopped,omitzero"` // this is the run's last word
	Answers bool   `json:"answers,omitzero"` // it takes questions: see [Ask]
	live.State
}

// mirror keeps Redis up to date with a tracker, in one round trip a beat.
type mirror struct {
	tracker *live.Tracker
	store   *snapshot.Store
	redis   *replica.Replica
	log     *slog.Logger
	deliver func(depth.Report)
	id      string

	clock       replica.Clock // as last read
	linked      bool          // the last beat went well, so that the clock and sent hold
	sent        uint64        // the number of the last event that Redis has
	resend      bool          // its events are to be replaced: some are lost, or their times are off
	taken       []string      // ids of the reports that were delivered and are still in Redis
	rival       string        // the last other sidecar whose state was replaced
	rivalry     bool          // its state was replaced twice, and that was logged
	sharedUntil time.Time     // while a rival is about

	beatNow, mergeNow chan struct{}
	audit, retime     atomic.Bool // what the next merge is to do besides
	answers           atomic.Bool // questions are being taken
}

// Run keeps the store's Redis up to date with a tracker until ctx ends, and passes deliver the
// reports that arrive that way, each with the Time at which it reached Redis. Answer may be nil.
func Run(ctx context.Context, store *snapshot.Store, tracker *live.Tracker, log *slog.Logger, deliver func(depth.Report), answer Answerer) {
	store = store.Patient()
	m := &mirror{
		tracker: tracker, store: store, redis: store.Replica(), log: log, deliver: deliver, id: codec.RandomHex(4),
		beatNow: make(chan struct{}, 1), mergeNow: make(chan struct{}, 1),
	}
	var workers sync.WaitGroup
	workers.Go(func() { m.run(ctx) })
	workers.Go(func() { m.keepMerged(ctx) })
	if answer != nil {
		workers.Go(func() { m.answerQuestions(ctx, answer) })
	}
	workers.Wait()
}

func (m *mirror) run(ctx context.Context) {
	mirroring := loop.Fault{What: "mirroring to Redis", Log: m.log, Count: m.store.CountFailure}
	loop.Repeat(ctx, mirrorEvery, m.beatNow, func() {
		// A beat that only read proves nothing of a Redis that refuses writes.
		writing := m.linked
		if err := m.beat(ctx, m.tracker.Live()); ctx.Err() == nil && (writing || err != nil) {
			mirroring.Note(err)
		}
	})

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewellTime)
	defer cancel()
	state := m.tracker.Live()
	state.Degrade(live.SidecarDown)
	state.Detail = "the sidecar was stopped"
	state.Settle(m.store.Options().ConfirmWithin)
	m.deliver = nil
	for said := false; !said || m.sent < state.Totals.Events; {
		if said = m.linked; m.beat(ctx, state) != nil {
			return // readers see it from the silence
		}
	}
}

// beat writes the state and the new events, and collects reports. Until Redis's clock is known, it only reads.
func (m *mirror) beat(ctx context.Context, state live.State) error {
	var (
		keys             = m.redis.Keys
		query            replica.ClockQuery
		before           *redis.StringCmd
		lastEvent, inbox *redis.XMessageSliceCmd
		writes           []redis.Cmder
		value            []byte
		events           []live.LoggedEvent
		journaled        *redis.IntCmd
	)
	writing := m.linked
	if writing {
		if events = m.tracker.FirstAfter(m.sent, eventsPerBeat); len(events) == eventsPerBeat {
			defer loop.Nudge(m.beatNow)
		}
		stopped := state.Condition == live.SidecarDown
		if time.Now().Before(m.sharedUntil) { // a reader could not tell whose state it has
			state = absent(m.store, live.EntityShared, errShared)
			state.Settle(0)
		}
		var err error
		if value, err = codec.Encode(mirrored{codec.Version, m.id, m.clock.Millis(m.store.Now()), stopped, m.answers.Load() && state.Condition.SidecarUp(), state}); err != nil {
			return err
		}
	}
	err := m.redis.Exchange(ctx, func(ctx context.Context, pipe redis.Pipeliner) {
		query = m.redis.AskClock(ctx, pipe)
		before = pipe.GetRange(ctx, keys.Live(), 0, replica.HeadSize)
		if writing {
			writes = m.write(ctx, pipe, value, events)
		}
		lastEvent = pipe.XRevRangeN(ctx, keys.Events(), "+", "-", 1)
		journaled = pipe.Exists(ctx, keys.Journal(live.Faults.String()))
		inbox = pipe.XRange(ctx, keys.Reports(), "-", "+")
	})
	var now replica.Clock
	if err == nil {
		now, err = m.redis.ReadClock(query)
	}
	if err == nil {
		err = m.redis.Refusal(writes...)
	}
	if m.linked = err == nil; err != nil {
		return err
	}

	m.noteRival(before.Val(), now)
	if writing {
		if m.resend = false; len(events) > 0 {
			m.sent = events[len(events)-1].Number
		}
		m.checkOwner(before.Val())
	} else {
		loop.Nudge(m.beatNow)
	}
	if last := lastEvent.Val(); len(last) == 0 && lastEvent.Err() == nil || m.resend {
		m.sent, m.resend = 0, true
	} else if !writing && len(last) > 0 {
		// Every run begins with an event of this class, so a Redis without one was filled by the first release.
		if m.sent = m.eventsThrough(last[0]); journaled.Val() == 0 && m.sent > 0 {
			m.sent, m.resend = 0, true
		}
	}
	m.follow(now)
	m.collect(inbox.Val())
	return nil
}

func (m *mirror) write(ctx context.Context, pipe redis.Pipeliner, value []byte, events []live.LoggedEvent) []redis.Cmder {
	keys := m.redis.Keys
	writes := []redis.Cmder{pipe.Set(ctx, keys.Live(), value, m.store.Options().Retention)}
	pipe.SAdd(ctx, replica.EntitiesKey, m.store.Options().Entity) // an ACL may forbid it, and only the list suffers
	if m.resend {
		writes = append(writes, pipe.Del(ctx, keys.Events()))
		for class := range live.Classes {
			writes = append(writes, pipe.Del(ctx, keys.Journal(class.String())))
		}
	}
	for _, event := range events {
		class, at := live.ClassOf(&event.Event.Event), m.clock.Millis(event.Stamp)
		if data, err := codec.Encode(event); err == nil {
			writes = append(writes, addEntry(ctx, pipe, keys.Events(), followedEvents, data, at))
		}
		// Hooks read these, and have no use for the stamp and the totals, which are half of an event.
		if data, err := codec.Encode(live.LoggedEvent{Version: event.Version, Event: event.Event}); err == nil {
			writes = append(writes, addEntry(ctx, pipe, keys.Journal(class.String()), int64(class.Room()), data, at))
		}
	}
	if len(m.taken) > 0 { // which tells their senders that the state holds them
		writes = append(writes, pipe.XDel(ctx, keys.Reports(), m.taken...))
	}
	return writes
}

// eventsThrough returns the number of a stream's last event, or zero if that is none of the tracker's.
func (m *mirror) eventsThrough(last redis.XMessage) uint64 {
	var theirs live.LoggedEvent
	data, _ := entry(last)
	_ = codec.Decode(data, &theirs) // one that cannot be read is none of ours
	if ours := m.tracker.FirstAfter(theirs.Number-1, 1); len(ours) > 0 && ours[0].Number == theirs.Number && ours[0].Time.Equal(theirs.Time) {
		return theirs.Number
	}
	return 0
}

// noteRival looks at the head of the state in Redis for another sidecar that is running.
func (m *mirror) noteRival(head string, now replica.Clock) {
	fields := gjson.GetMany(head, "sidecar", "written_at", "stopped")
	if owner := fields[0].Str; owner == "" || owner == m.id || fields[2].Bool() || now.Ours.Sub(now.Stamp(fields[1].Int())).Abs() > rivalLife {
		return
	}
	lasting := 2 * mirrorEvery
	if fields[0].Str == m.rival {
		lasting = rivalLife
	}
	m.sharedUntil = time.Now().Add(lasting)
}

// checkOwner looks at the state that a beat replaced. If it was not the last beat's, then Redis has
// been emptied or replaced, or two sidecars share an entity.
func (m *mirror) checkOwner(head string) {
	switch owner := gjson.Get(head, "sidecar").Str; {
	case owner == m.id:
	case owner != "" && owner == m.rival:
		if !m.rivalry {
			m.log.Error("another sidecar writes the same entity to Redis: give each robot its own --entity", "entity", m.store.Options().Entity)
		}
		m.rivalry = true
	default:
		m.rival, m.resend = owner, owner == ""
		m.audit.Store(true)
		loop.Nudge(m.mergeNow)
	}
}

// follow takes a new reading of Redis's clock. If either clock has been set since the last, the
// times in Redis are written again.
func (m *mirror) follow(now replica.Clock) {
	if last := m.clock; last != (replica.Clock{}) {
		passed := now.Ours.Sub(last.Ours)
		theirs, ours := now.Theirs.Sub(last.Theirs)-passed, now.Ours.Time.Sub(last.Ours.Time)-passed
		if theirs.Abs() > ClockJump || ours.Abs() > ClockJump {
			m.sent, m.resend = 0, true
			m.retime.Store(true)
			loop.Nudge(m.mergeNow)
			loop.Nudge(m.beatNow)
		}
	}
	m.clock = now
}

// collect delivers the reports that wait in Redis, each once. One that has waited long is dropped:
// its sender has been told that it failed, and it would pass for the robot's word of this moment.
func (m *mirror) collect(inbox []redis.XMessage) {
	if m.deliver == nil {
		return
	}
	taken := m.taken
	m.taken = nil
	for _, message := range inbox {
		m.taken = append(m.taken, message.ID)
		if slices.Contains(taken, message.ID) {
			continue
		}
		data, sent := entry(message)
		var report depth.Report
		if age := m.store.Now().Sub(m.clock.Stamp(sent)); age.Abs() < reportLife && json.Unmarshal(data, &report) == nil && report.Validate() == nil {
			report.Time = time.Now().Add(-max(age, 0))
			m.deliver(report)
		}
		loop.Nudge(m.beatNow)
	}
}

// keepMerged merges the records beside the beat, which a large merge must not hold up.
func (m *mirror) keepMerged(ctx context.Context) {
	merging := loop.Fault{What: "merging with Redis", Log: m.log, Count: m.store.CountFailure}
	audited := time.Now()
	loop.Repeat(ctx, mergeEvery, m.mergeNow, func() {
		audit, retime := m.audit.Swap(false) || merging.Failing() || time.Since(audited) > auditEvery, m.retime.Swap(false)
		err := m.redis.WithView(ctx, func(v *replica.View) error {
			if audit || retime {
				audited = time.Now()
				if err := m.redis.Audit(ctx, v, retime); err != nil {
					return err
				}
			}
			return m.redis.Merge(ctx, v)
		})
		if err != nil && retime {
			m.retime.Store(true)
		}
		if ctx.Err() == nil {
			merging.Note(err)
		}
		for _, warning := range m.store.Warnings() {
			m.log.Warn(warning)
		}
	})
}
