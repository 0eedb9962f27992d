// Package loop repeats a background job.
package loop

import (
	"context"
	"log/slog"
	"time"
)

// Repeat calls work at once, then at every interval and whenever it is woken, until ctx ends.
func Repeat(ctx context.Context, interval time.Duration, wake <-chan struct{}, work func()) {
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

// Nudge wakes a [Repeat] without waiting for it.
func Nudge(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

// A Fault follows one job that is done over and over, to log its failing once and not each time.
type Fault struct {
	What  string
	Log   *slog.Logger
	Count func() // called for each failure

	failing bool
}

// Failing reports whether the job failed the last time.
func (f *Fault) Failing() bool { return f.failing }

// Note takes the result of one run.
func (f *Fault) Note(err error) {
	switch {
	case err != nil && !f.failing:
		f.Log.Warn(f.What+" fails", "error", err)
	case err == nil && f.failing:
		f.Log.Info(f.What + " works again")
	}
	f.failing = err != nil
	if f.failing {
		f.Count()
	}
}
