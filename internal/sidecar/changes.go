package sidecar

import (
	"context"
	"log/slog"
	"time"
)

// logChanges looks at a state every second until ctx ends, and logs each new one that is not empty.
func logChanges(ctx context.Context, log *slog.Logger, what string, state func() string) {
	last := ""
	for tick := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		now := state()
		if now != last && now != "" {
			log.Info(what, "state", now)
		}
		last = now
	}
}
