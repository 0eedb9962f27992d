package rosbridge

import (
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/depthwatch/depthwatch/depth"
)

const pingInterval = 250 * time.Millisecond

// A link knows how far behind one connection is.
type link struct {
	heard    atomic.Pointer[time.Time] // when anything last came
	caughtUp atomic.Pointer[time.Time] // all that the server wrote before this has come; nil until a ping is answered

	// These are the reader's.
	queued   time.Duration // how long the last stamped message of a steady topic waited
	queuedAt time.Time
}

// date returns the capture of a message whose first byte came at began. The time that the rest took
// counts as lag, even for a connection's first. One with no stamp has waited as long as those around it,
// or as long as a ping does. Pings count for no more, as newer servers answer them ahead of the queue.
func (l *link) date(clock *depth.Clock, series string, stamp, began time.Time, steady bool) depth.Capture {
	capture := clock.Date(series, stamp, began)
	switch {
	case stamp.IsZero():
		if began.Sub(l.queuedAt) < askAgain {
			capture.Queued = l.queued
		}
		if caughtUp := l.caughtUp.Load(); caughtUp != nil {
			capture.Queued = max(capture.Queued, began.Sub(*caughtUp)-2*pingInterval)
		}
		capture.Lag = max(capture.Lag, capture.Queued)
		capture.Time = began.Add(-capture.Lag)
	case steady:
		l.queued, l.queuedAt = capture.Queued, began
	}
	capture.Lag += time.Since(began)
	return capture
}

// watch returns a reader that shows the link to be alive while a long message comes.
func (l *link) watch(body io.Reader) io.Reader { return watched{body, l} }

type watched struct {
	body io.Reader
	link *link
}

func (w watched) Read(into []byte) (int, error) {
	n, err := w.body.Read(into)
	w.link.heard.Store(new(time.Now()))
	return n, err
}

// ping finds a dead link, and measures the backlog: the answer waits behind all that was written before it.
func (l *link) ping(ctx context.Context, conn *websocket.Conn) error {
	for {
		sent := time.Now()
		waiting, cancel := context.WithTimeout(ctx, timeout)
		err := conn.Ping(waiting)
		cancel()
		switch {
		case err == nil:
			l.caughtUp.Store(&sent)
			l.heard.Store(new(time.Now()))
		case time.Since(*l.heard.Load()) >= timeout:
			return fmt.Errorf("the server has been silent for %s", timeout)
		}
		select {
		case <-time.After(pingInterval):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
