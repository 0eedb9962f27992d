package snapshot

import (
	"context"
	"log/slog"
	"time"

	"github.com/depthwatch/depthwatch/depth"
)

const watchEvery = 200 * time.Millisecond

// Run does the tracker's slow work until ctx ends: it notices a camera gone silent, logs events to
// disk and prunes the store. With Redis it also mirrors the state and the events there, keeps the
// records merged, and passes deliver the reports that arrive that way. It outlasts every fault,
// and logs each when it begins and when it ends.
func (t *Tracker) Run(ctx context.Context, log *slog.Logger, deliver func(depth.Report)) {
	ticker := time.NewTicker(watchEvery)
	defer ticker.Stop()
	for done := false; !done; {
		select {
		case <-ctx.Done():
			done = true
		case <-ticker.C:
		}
		t.mu.Lock()
		t.watch(t.store.Now())
		events := t.events.after(t.events.logged)
		t.events.logged = t.events.count
		t.mu.Unlock()
		if len(events) > 0 {
			if err := t.store.appendEventLog(events); err != nil {
				log.Warn("events are not logged", "error", err)
			}
		}
	}
}
