// Package upkeep does the sidecar's slow work, beside its hot loop.
package upkeep

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/internal/loop"
	"github.com/depthwatch/depthwatch/snapshot/journal"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/snapshot/mirror"
	"github.com/depthwatch/depthwatch/summarize/route"
)

const (
	watchEvery = 200 * time.Millisecond
	pruneEvery = time.Hour
)

// Tracker is a [live.Tracker] whose events outlast the sidecar. See [Tracker.Run].
type Tracker struct {
	*live.Tracker
	// Answer, if it is set before Run, takes the questions that arrive through Redis.
	Answer mirror.Answerer

	store  *snapshot.Store
	pulse  journal.PulseFile
	logged uint64 // the number of the last event on disk; Run's alone
}

// NewTracker returns the live state of a sidecar that has had no frame yet, with the events of
// earlier runs. Health is that of its source, or nil. The stops place its events.
func NewTracker(store *snapshot.Store, health func() depth.Health, stops ...route.Stop) *Tracker {
	earlier := journal.Newest(store, live.Query{Since: live.KeepEvents})
	opts := live.TrackerOptions{Entity: store.Entity(), ConfirmWithin: store.Options().ConfirmWithin, Clock: store.Now, Health: health, Stops: stops}
	t := &Tracker{Tracker: live.NewTracker(opts, earlier), store: store, pulse: journal.OpenPulse(store)}
	t.logged = t.Pulse().Totals.Events
	t.Start(t.pulse.Read())
	return t
}

// Run works until ctx ends: it notices a camera gone silent, logs events to disk and prunes the
// store. With Redis it also mirrors the state and the events there, keeps the records merged, and
// passes deliver the reports that arrive that way; deliver returns once [live.Tracker.Report] has
// been called. Run outlasts every fault, and logs each when it begins and ends.
//
// While nothing happens, it writes nothing to disk.
func (t *Tracker) Run(ctx context.Context, log *slog.Logger, deliver func(depth.Report)) {
	var workers sync.WaitGroup
	defer workers.Wait()
	// The mirror's last word must come after the last event.
	mirroring, stopMirroring := context.WithCancel(context.WithoutCancel(ctx))
	defer stopMirroring()
	if t.store.Replica() != nil {
		workers.Go(func() { mirror.Run(mirroring, t.store, t.Tracker, log, deliver, t.Answer) })
	}
	pruning := loop.Fault{What: "pruning the state folder", Log: log, Count: t.store.CountFailure}
	workers.Go(func() {
		loop.Repeat(ctx, pruneEvery, nil, func() { pruning.Note(t.store.Prune()) })
	})
	logging := loop.Fault{What: "logging events", Log: log, Count: t.store.CountFailure}
	loop.Repeat(ctx, watchEvery, nil, func() {
		t.logEvents(&logging)
		t.pulse.Write(t.Pulse())
	})
	t.Stop()
	t.logEvents(&logging)
	t.pulse.Remove()
}

// logEvents appends the new events to the log. Those that it cannot are tried again next time.
func (t *Tracker) logEvents(logging *loop.Fault) {
	events := t.EventsAfter(t.logged)
	if len(events) == 0 {
		return
	}
	err := journal.Append(t.store, events)
	if logging.Note(err); err == nil {
		t.logged = events[len(events)-1].Number
	}
}
