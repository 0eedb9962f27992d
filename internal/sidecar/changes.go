package sidecar

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/depthwatch/depthwatch/snapshot/live"
)

// logChanges looks at a state every second until ctx ends, and logs each new one that is not empty. One that keeps
// changing is logged twice a minute. The lines are numbered, or the logger would drop a return to an earlier state as a repeat.
func logChanges(ctx context.Context, log *slog.Logger, what string, state func() string) {
	const burst = 10
	last, logged, changes := "", "", 0
	pace := rate.NewLimiter(rate.Every(30*time.Second), burst)
	for tick := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		now := state()
		if now != last {
			last, changes = now, changes+1
		}
		if now == "" {
			logged = ""
		} else if now != logged && pace.Allow() {
			log.Info(what, "state", now, "change", changes)
			logged = now
		}
	}
}

// describe gives the condition of each sensor, with its cause.
func describe(state live.State) string {
	if state.Sensors == nil {
		return strings.TrimSuffix(string(state.Condition)+": "+state.Detail, ": ")
	}
	var each []string
	for _, sensor := range state.Sensors {
		each = append(each, strings.TrimSuffix(sensor.Name+": "+string(sensor.Condition)+": "+sensor.Health.Problem, ": "))
	}
	return strings.Join(each, "; ")
}
