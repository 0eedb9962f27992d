package depth

import (
	"context"
	"time"
)

const (
	// heartbeat is how often a watched clock checks that the process runs, and leastPause the gap that shows it did not.
	heartbeat  = 250 * time.Millisecond
	leastPause = time.Second
	// After a pause, what waited comes in a burst. It is over after a drainWindow at the usual rate, or after longestDrain.
	drainWindow  = 500 * time.Millisecond
	longestDrain = 5 * time.Second
)

// Since returns the time that has passed since t. Unlike [time.Since] it counts a suspend of the machine,
// and so also a step forward of the wall clock.
func Since(t time.Time) time.Duration { return between(t, time.Now()) }

func between(from, to time.Time) time.Duration {
	return max(to.Sub(from), to.Round(0).Sub(from.Round(0)))
}

// Watch notices, until ctx ends, when this process has been stopped or the machine suspended. Readings
// that may have waited meanwhile are then dated before the pause, whether they are stamped or not.
func (c *Clock) Watch(ctx context.Context) {
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	for watching := true; watching; {
		c.mu.Lock()
		now := time.Now()
		c.pauses.check(now)
		c.pauses.beat = now
		c.mu.Unlock()
		select {
		case <-ticker.C:
		case <-ctx.Done():
			watching = false
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pauses = pauses{}
}

// pauses follows the process's heartbeat, and the rate of readings around a gap in it.
type pauses struct {
	beat         time.Time     // the last; zero while nobody watches
	woke         time.Time     // zero once what waited has drained
	length       time.Duration // of the pause before woke
	window       time.Time     // when count began
	count, usual int           // readings in this window, and in the last before the pause
}

// check looks for a gap in the heartbeat, and closes the window when it is full.
func (p *pauses) check(now time.Time) {
	if p.beat.IsZero() {
		return
	}
	if gap := between(p.beat, now); gap > leastPause {
		if !p.woke.IsZero() {
			gap += p.length + p.beat.Sub(p.woke)
		}
		p.beat, p.woke, p.length, p.window, p.count = now, now, gap, now, 0
	}
	if now.Sub(p.window) < drainWindow {
		return
	}
	if p.woke.IsZero() {
		p.usual = p.count
	} else if p.count <= 3*p.usual/2+2 || now.Sub(p.woke) >= min(p.length, longestDrain) {
		p.woke = time.Time{}
	}
	p.window, p.count = now, 0
}

// waited counts a reading, and returns how long a pause may have held it up.
func (p *pauses) waited(arrived time.Time) time.Duration {
	p.check(arrived)
	p.count++
	if p.woke.IsZero() {
		return 0
	}
	return p.length + max(arrived.Sub(p.woke), 0)
}
