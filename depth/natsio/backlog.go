package natsio

import (
	"context"
	"sync/atomic"
	"time"
)

const backlogInterval = 250 * time.Millisecond

// A backlog is what an outside server, or a client of the embedded one, holds back for a link that is too slow:
// some eighty frames, each of which would arrive looking new. The answer to a ping waits behind them.
type backlog struct {
	caughtUp atomic.Pointer[time.Time] // all that was queued for us before this has come; nil with no queue
}

// watch pings an outside server until ctx ends.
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

// backlogOf returns what holds up the messages on a subject.
func (s *source) backlogOf(subject string) *backlog {
	if s.conn.embedded == nil {
		return &s.backlog
	}
	b, _ := s.conn.embedded.backlogs.LoadOrStore(subject, new(backlog))
	return b.(*backlog)
}

// beyond returns how long a message that arrives now may have waited, or zero unless that is over a limit.
func (b *backlog) beyond(limit time.Duration) time.Duration {
	if caughtUp := b.caughtUp.Load(); caughtUp != nil && limit > 0 && time.Since(*caughtUp) > limit {
		return time.Since(*caughtUp)
	}
	return 0
}
