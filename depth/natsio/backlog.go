package natsio

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"
)

const backlogInterval = 250 * time.Millisecond

// A backlog watches what an outside server holds back for a link that is too slow: by default some
// eighty frames, each of which would arrive looking new. The answer to a ping waits behind them.
type backlog struct {
	caughtUp atomic.Pointer[time.Time] // all that the server had for us before this has come
}

// watch pings until ctx ends.
func (b *backlog) watch(ctx context.Context, c *Conn) {
	b.caughtUp.Store(new(time.Now()))
	for tick := time.Tick(backlogInterval); ; {
		sent := time.Now()
		waiting, cancel := context.WithTimeout(ctx, writeTimeout)
		// A new connection starts with nothing waiting.
		if c.Problem() != nil || c.client.FlushWithContext(waiting) == nil {
			b.caughtUp.Store(&sent)
		}
		cancel()
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}

// check refuses a frame that arrives now, if it may have waited longer than limit.
func (b *backlog) check(limit time.Duration) error {
	if caughtUp := b.caughtUp.Load(); caughtUp == nil || time.Since(*caughtUp) <= limit {
		return nil
	}
	return fmt.Errorf("frames are over %s late, so the link to NATS is too slow for them: publish fewer or smaller ones", limit)
}
