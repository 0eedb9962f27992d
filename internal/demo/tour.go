package demo

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/snapshot/clock"
)

// A leg is a stretch of the tour, played at a multiple of its real speed.
type leg struct {
	until   time.Duration // from the tour's start
	speed   time.Duration
	arrived chan struct{} // closed once the sidecar has taken every reading up to until
}

// A directedTour is the simulated tour as a source that moves only when told to, so that the demo
// shows the same story on a fast machine and on a slow one.
type directedTour struct {
	*sim.Tour
	start  time.Time
	legs   chan leg
	frames atomic.Uint64
	played atomic.Int64 // a duration

	leg leg
}

func newDirectedTour() (*directedTour, error) {
	options := sim.DefaultOptions()
	options.Start, options.Loop, options.Incidents = time.Now(), true, true
	tour, err := sim.NewTour(options)
	return &directedTour{Tour: tour, start: options.Start, legs: make(chan leg), leg: leg{until: -1, arrived: make(chan struct{})}}, err
}

// driveTo plays the tour up to a time from its start, and waits until it is there.
func (t *directedTour) driveTo(ctx context.Context, until, speed time.Duration) error {
	next := leg{until, speed, make(chan struct{})}
	for legs := t.legs; ; legs = nil {
		select {
		case legs <- next:
		case <-next.arrived:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Next implements [depth.Source].
func (t *directedTour) Next(ctx context.Context) (depth.Reading, error) {
	asked := time.Now()
	reading, err := t.Tour.Next(ctx)
	if err != nil || reading.Frame == nil {
		return reading, err
	}
	at := reading.Frame.Time.Sub(t.start)
	for at > t.leg.until {
		close(t.leg.arrived)
		select {
		case t.leg = <-t.legs:
		case <-ctx.Done():
			return depth.Reading{}, ctx.Err()
		}
	}
	time.Sleep((at-time.Duration(t.played.Load()))/t.leg.speed - time.Since(asked))
	t.played.Store(int64(at))
	t.frames.Add(1)
	return reading, nil
}

// now is the clock of the sidecar and the hooks, so that their ages are the tour's at any speed.
func (t *directedTour) now() clock.Stamp {
	return clock.Stamp{Time: t.start.Add(time.Duration(t.played.Load())).UTC()}
}

// Health implements [depth.LiveSource].
func (t *directedTour) Health() depth.Health { return depth.Health{Received: t.frames.Load()} }
