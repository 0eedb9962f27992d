// Package redial keeps a live source going: it runs one session after another, and shows why each ended.
package redial

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"github.com/depthwatch/depthwatch/depth"
)

// The pause after a session doubles from the shortest to the longest, until frames come again.
const (
	shortestPause = 100 * time.Millisecond
	longestPause  = 2 * time.Second
)

// A Session connects, and fills the mailbox until it fails or ctx ends.
type Session func(ctx context.Context, mailbox *depth.Mailbox) error

// ErrEnded is how a session says that it played a file to its end. The source ends with [io.EOF].
var ErrEnded = errors.New("the recording has ended")

type hopeless struct{ error }

func (h hopeless) Unwrap() error { return h.error }

// Hopeless marks an error that waiting will not mend, such as a stream that is not depth. It ends a
// source that never had a frame. One that has worked keeps trying: its sender may be put right.
func Hopeless(err error) error { return hopeless{err} }

// Cause returns a network error without its addresses, and any other as it is. The local port is new
// at every try, and would make one lasting problem look like many.
func Cause(err error) error {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Err
	}
	return err
}

type source struct {
	*depth.Mailbox
	stop    context.CancelFunc
	workers sync.WaitGroup
}

// Start runs sessions until the source is closed. Its first problem is waiting. Each of the sessions beside is
// kept going too, but its failures are not the source's.
func Start(waiting string, session Session, beside ...Session) depth.LiveSource {
	ctx, stop := context.WithCancel(context.Background())
	s := &source{Mailbox: depth.NewMailbox(), stop: stop}
	s.SetProblem(errors.New(waiting))
	s.workers.Go(func() { s.Clock().Watch(ctx) })
	s.workers.Go(func() { s.Fail(s.run(ctx, session)) })
	for _, session := range beside {
		s.workers.Go(func() {
			for ctx.Err() == nil {
				_ = session(ctx, s.Mailbox) // a sender that is away is the main session's problem too
				sleep(ctx, longestPause)
			}
		})
	}
	return s
}

func sleep(ctx context.Context, pause time.Duration) {
	select {
	case <-time.After(pause):
	case <-ctx.Done():
	}
}

func (s *source) run(ctx context.Context, session Session) error {
	for pause := shortestPause; ; pause = min(2*pause, longestPause) {
		before := s.Health().Received
		s.Clock().Reconnected()
		err := session(ctx, s.Mailbox)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		s.SetProblem(err)
		received := s.Health().Received
		if errors.Is(err, ErrEnded) {
			return io.EOF
		}
		if _, ok := errors.AsType[hopeless](err); ok && received == 0 {
			return err
		}
		if received > before {
			pause = shortestPause
		}
		if sleep(ctx, pause); ctx.Err() != nil {
			return ctx.Err()
		}
	}
}

// Close implements [depth.Source].
func (s *source) Close() error {
	s.stop()
	s.workers.Wait()
	return nil
}
