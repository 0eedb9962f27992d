package demo

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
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

	leg    leg
	played time.Duration
}

func newDirectedTour() (*directedTour, error) {
	options := sim.DefaultOptions()
	options.Start, options.Loop = time.Now(), true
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
	time.Sleep((at-t.played)/t.leg.speed - time.Since(asked))
	t.played = at
	t.frames.Add(1)
	return reading, nil
}

// Health implements [depth.LiveSource].
func (t *directedTour) Health() depth.Health { return depth.Health{Received: t.frames.Load()} }
