// Package parallel works on a stream of jobs with several cores, and hands them on in their order.
package parallel

import (
	"context"
	"io"
	"runtime"
	"sync"
)

// maxCores bounds the jobs in flight, and so the memory, on a large machine.
const maxCores = 8

// Queue recycles a fixed number of jobs, so its memory does not grow with the stream.
type Queue[Job any] struct {
	free, filled chan *slot[Job]
	head         *slot[Job] // taken from filled, and waited for
	lent         *slot[Job] // the caller's
	end          error      // set before filled is closed
	stop         context.CancelFunc
	running      sync.WaitGroup
}

type slot[Job any] struct {
	job  Job
	done chan struct{}
}

// Add waits for a free job, which still holds what its last use left, and has fill prepare it.
// It returns false once the queue is closed.
type Add[Job any] func(fill func(*Job)) bool

// Start runs produce in a goroutine, and work on every job that it adds.
func Start[Job any](ctx context.Context, produce func(context.Context, Add[Job]) error, work func(*Job)) *Queue[Job] {
	slots := min(runtime.GOMAXPROCS(0), maxCores) + 2 // one being filled and one lent
	q := &Queue[Job]{free: make(chan *slot[Job], slots), filled: make(chan *slot[Job], slots)}
	for range slots {
		q.free <- &slot[Job]{done: make(chan struct{}, 1)}
	}
	ctx, q.stop = context.WithCancel(ctx)
	add := func(fill func(*Job)) bool {
		select {
		case s := <-q.free:
			fill(&s.job)
			q.running.Go(func() {
				work(&s.job)
				s.done <- struct{}{}
			})
			q.filled <- s
		case <-ctx.Done():
		}
		return ctx.Err() == nil
	}
	q.running.Go(func() {
		defer close(q.filled)
		if q.end = produce(ctx, add); ctx.Err() != nil {
			q.end = ctx.Err()
		} else if q.end == nil {
			q.end = io.EOF
		}
	})
	return q
}

// Next returns the next job once it is done; it is valid until the following call. After the last
// it returns the producer's error, or [io.EOF]. A call that ctx cuts short loses no job.
func (q *Queue[Job]) Next(ctx context.Context) (*Job, error) {
	if q.lent != nil {
		q.free <- q.lent
		q.lent = nil
	}
	if q.head == nil {
		select {
		case q.head = <-q.filled:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if q.head == nil {
			return nil, q.end
		}
	}
	select {
	case <-q.head.done:
		q.lent, q.head = q.head, nil
		return &q.lent.job, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Close stops the producer and waits for it and for the work in hand.
func (q *Queue[Job]) Close() {
	q.stop()
	q.running.Wait()
}
