package sidecar

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/snapshot/live"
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
