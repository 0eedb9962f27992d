package snapshot

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/depthwatch/depthwatch/depth"
)

const (
	watchEvery = 200 * time.Millisecond
	pruneEvery = time.Hour
)

// Run does the tracker's slow work until ctx ends: it notices a camera gone silent, logs events to
// disk and prunes the store. With Redis it also mirrors the state and the events there, keeps the
// records merged, and passes deliver the reports that arrive that way; deliver returns once
// [Tracker.Report] has been called. Run outlasts every fault, and logs each when it begins and ends.
//
// While nothing happens, it writes nothing to disk.
func (t *Tracker) Run(ctx context.Context, log *slog.Logger, deliver func(depth.Report)) {
	var workers sync.WaitGroup
	defer workers.Wait()
	if t.store.redis != nil {
		opts := t.store.opts
		opts.Patient, opts.OneShot = true, false
		m := newMirror(t, &Store{opts: opts, dir: t.store.dir, redis: t.store.redis, failures: t.store.failures}, log, deliver)
		workers.Go(func() { m.run(ctx) })
		workers.Go(func() { m.keepMerged(ctx) })
	}
	pruning := fault{store: t.store, log: log, what: "pruning the state folder"}
	workers.Go(func() {
		repeat(ctx, pruneEvery, nil, func() { pruning.note(t.store.prune()) })
	})
	logging := fault{store: t.store, log: log, what: "logging events"}
	repeat(ctx, watchEvery, nil, func() { t.logEvents(&logging) })
	t.logEvents(&logging)
}

// repeat calls work at once, then at every interval and whenever it is woken, until ctx ends.
func repeat(ctx context.Context, interval time.Duration, wake <-chan struct{}, work func()) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for ctx.Err() == nil {
		work()
		select {
		case <-ctx.Done():
		case <-ticker.C:
		case <-wake:
		}
	}
}

// nudge wakes a [repeat] without waiting for it.
func nudge(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

// logEvents appends the new events to the log. Those that it cannot are tried again next time.
func (t *Tracker) logEvents(logging *fault) {
	events, count := t.eventsAfter(t.logged)
	if len(events) == 0 {
		return
	}
	err := t.store.appendEventLog(events)
	if logging.note(err); err == nil {
		t.logged = count
	}
}

// A fault follows one job that is done over and over, to log its failing once and not each time.
type fault struct {
	store   *Store
	log     *slog.Logger
	what    string
	failing bool
}

func (f *fault) note(err error) {
	switch {
	case err != nil && !f.failing:
		f.log.Warn(f.what+" fails", "error", err)
	case err == nil && f.failing:
		f.log.Info(f.what + " works again")
	}
	if f.failing = err != nil; f.failing {
		f.store.failures.Add(1)
	}
}
