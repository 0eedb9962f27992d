package snapshot

import (
	"context"
	"encoding/json"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/tidwall/gjson"

	"github.com/depthwatch/depthwatch/depth"
)

const (
	mirrorEvery = 200 * time.Millisecond
	mergeEvery  = 5 * time.Second
	auditEvery  = time.Minute

	// farewellTime is how long a stopping sidecar tries to say so.
	farewellTime = 500 * time.Millisecond
	// A clock that moves this much against the time since boot has been set.
	clockJump = 3 * time.Second

	// maxWaitingReports is how many reports may wait in Redis, and reportLife for how long.
	maxWaitingReports = 1000
	reportLife        = 5 * time.Second
)

// mirrored is the value of the key depth:latest.
type mirrored struct {
	Version int    `json:"version"`
	Sidecar string `json:"sidecar"`    // tells one run of a sidecar from another
	Written int64  `json:"written_at"` // when the ages held, in Unix milliseconds on Redis's clock
	Live
}

// mirror keeps Redis up to date with a tracker, in one round trip a beat.
type mirror struct {
	tracker *Tracker
	store   *Store
	log     *slog.Logger
	deliver func(depth.Report)
	id      string

	clock   redisClock // as last read
	linked  bool       // the last beat went well, so that the clock and sent hold
	sent    int        // how many of the tracker's events Redis has
	resend  bool       // its events are to be replaced: some are lost, or their times are off
	taken   []string   // ids of the reports that were delivered and are still in Redis
	rival   string     // the last other sidecar whose state was replaced
	rivalry bool       // its state was replaced twice, and that was logged

	beatNow, mergeNow chan struct{}
	audit, retime     atomic.Bool // what the next merge is to do besides
}

func newMirror(t *Tracker, store *Store, log *slog.Logger, deliver func(depth.Report)) *mirror {
	return &mirror{
		tracker: t, store: store, log: log, deliver: deliver, id: randomHex(4),
		beatNow: make(chan struct{}, 1), mergeNow: make(chan struct{}, 1),
	}
}

func (m *mirror) run(ctx context.Context) {
	mirroring := fault{store: m.store, log: m.log, what: "mirroring to Redis"}
	repeat(ctx, mirrorEvery, m.beatNow, func() {
		// A beat that only read proves nothing of a Redis that refuses writes.
		writing := m.linked
		if err := m.beat(ctx, m.tracker.Live()); ctx.Err() == nil && (writing || err != nil) {
			mirroring.note(err)
		}
	})

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewellTime)
	defer cancel()
	live := m.tracker.Live()
	live.degrade(SidecarDown)
	live.Detail = "the sidecar was stopped"
	live.settle(m.store.opts.ConfirmWithin)
	m.deliver = nil
	_ = m.beat(ctx, live) // readers see it from the silence otherwise
}

// beat writes the state and the new events, and collects reports. Until Redis's clock is known, it only reads.
func (m *mirror) beat(ctx context.Context, live Live) error {
	var (
		s, keys          = m.store, m.store.keys()
		clock            clockQuery
		before           *redis.StringCmd
		lastEvent, inbox *redis.XMessageSliceCmd
		writes           []redis.Cmder
		state            []byte
	)
	events, count := m.tracker.eventsAfter(m.sent)
	writing := m.linked
	if writing {
		var err error
		if state, err = encode(mirrored{FormatVersion, m.id, m.clock.millis(s.Now()), live}); err != nil {
			return err
		}
	}
	err := s.exchange(ctx, func(ctx context.Context, pipe redis.Pipeliner) {
		clock = s.askClock(ctx, pipe)
		before = pipe.GetRange(ctx, keys.live(), 0, headSize)
		if writing {
			writes = m.write(ctx, pipe, state, events)
		}
		lastEvent = pipe.XRevRangeN(ctx, keys.events(), "+", "-", 1)
		inbox = pipe.XRange(ctx, keys.reports(), "-", "+")
	})
	var now redisClock
	if err == nil {
		now, err = s.readClock(clock)
	}
	if err == nil {
		err = s.redis.Refusal(writes...)
	}
	if m.linked = err == nil; err != nil {
		return err
	}

	if writing {
		m.sent, m.resend = count, false
		m.checkOwner(before.Val())
	} else {
		nudge(m.beatNow)
	}
	if last := lastEvent.Val(); len(last) == 0 || m.resend {
		m.sent = 0
	} else if !writing {
		m.sent = m.eventsThrough(last[0])
	}
	m.follow(now)
	m.collect(inbox.Val())
	return nil
}

func (m *mirror) write(ctx context.Context, pipe redis.Pipeliner, state []byte, events []loggedEvent) []redis.Cmder {
	keys := m.store.keys()
	writes := []redis.Cmder{pipe.Set(ctx, keys.live(), state, m.store.opts.Retention)}
	pipe.SAdd(ctx, entitiesKey, m.store.opts.Entity) // an ACL may forbid it, and only the list suffers
	if m.resend {
		writes = append(writes, pipe.Del(ctx, keys.events()))
	}
	for _, event := range events {
		if data, err := encode(event); err == nil {
			writes = append(writes, addEntry(ctx, pipe, keys.events(), maxEvents, data, m.clock.millis(event.Stamp)))
		}
	}
	if len(m.taken) > 0 { // which tells their senders that the state holds them
		writes = append(writes, pipe.XDel(ctx, keys.reports(), m.taken...))
	}
	return writes
}

// eventsThrough returns how many of the tracker's events a stream that ends in last has had.
func (m *mirror) eventsThrough(last redis.XMessage) int {
	var theirs loggedEvent
	data, _ := entry(last)
	_ = decode(data, &theirs) // one that cannot be read is none of ours
	events, count := m.tracker.eventsAfter(0)
	i := slices.IndexFunc(events, func(e loggedEvent) bool { return e.Number == theirs.Number && e.Time.Equal(theirs.Time) })
	return count - len(events) + i + 1
}

// checkOwner looks at the state that a beat replaced. If it was not the last beat's, then Redis has
// been emptied or replaced, or two sidecars share an entity.
func (m *mirror) checkOwner(head string) {
	switch owner := gjson.Get(head, "sidecar").Str; {
	case owner == m.id:
	case owner != "" && owner == m.rival:
		if !m.rivalry {
			m.log.Error("another sidecar writes the same entity to Redis: give each robot its own --entity", "entity", m.store.opts.Entity)
		}
		m.rivalry = true
	default:
		m.rival, m.resend = owner, owner == ""
		m.audit.Store(true)
		nudge(m.mergeNow)
	}
}

// follow takes a new reading of Redis's clock. If either clock has been set since the last, the
// times in Redis are written again.
func (m *mirror) follow(now redisClock) {
	if last := m.clock; last != (redisClock{}) {
		passed := now.ours.Sub(last.ours)
		theirs, ours := now.theirs.Sub(last.theirs)-passed, now.ours.Time.Sub(last.ours.Time)-passed
		if theirs.Abs() > clockJump || ours.Abs() > clockJump {
			m.sent, m.resend = 0, true
			m.retime.Store(true)
			nudge(m.mergeNow)
			nudge(m.beatNow)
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
		if age := m.store.Now().Sub(m.clock.stamp(sent)); age.Abs() < reportLife && json.Unmarshal(data, &report) == nil && report.Validate() == nil {
			report.Time = time.Now()
			m.deliver(report)
		}
		nudge(m.beatNow)
	}
}

// keepMerged merges the records beside the beat, which a large merge must not hold up.
func (m *mirror) keepMerged(ctx context.Context) {
	s := m.store
	merging := fault{store: s, log: m.log, what: "merging with Redis"}
	audited := time.Now()
	repeat(ctx, mergeEvery, m.mergeNow, func() {
		audit, retime := m.audit.Swap(false) || merging.failing || time.Since(audited) > auditEvery, m.retime.Swap(false)
		err := s.withView(ctx, func(v *view) error {
			if audit || retime {
				audited = time.Now()
				if err := s.audit(ctx, v, retime); err != nil {
					return err
				}
			}
			return s.merge(ctx, v)
		})
		if err != nil && retime {
			m.retime.Store(true)
		}
		if ctx.Err() == nil {
			merging.note(err)
		}
		for _, warning := range s.Warnings() {
			m.log.Warn(warning)
		}
	})
}
