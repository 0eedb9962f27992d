package livetest

import (
	"context"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
)

// A SlowLink carries connections at a limited rate in each direction. What does not fit waits in a
// queue that no sender can fill in a test, so a sender never notices.
type SlowLink struct {
	Address string
	rate    atomic.Int64
}

// NewSlowLink listens on loopback until the test ends, and leads to target. It has no limit at first.
func NewSlowLink(tb testing.TB, target string) *SlowLink {
	tb.Helper()
	l := new(SlowLink)
	l.Address = listen(tb, func(caller net.Conn) {
		defer caller.Close()
		callee, err := net.Dial("tcp", target)
		if err != nil {
			return
		}
		go l.carry(callee, caller)
		l.carry(caller, callee)
	})
	return l
}

// Limit sets the rate in bytes a second. Zero lifts it.
func (l *SlowLink) Limit(rate int) { l.rate.Store(int64(rate)) }

func (l *SlowLink) carry(to, from net.Conn) {
	queue := make(chan []byte, 1<<16)
	go func() {
		defer close(queue)
		for buffer := make([]byte, 16<<10); ; {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			queue <- append([]byte(nil), buffer[:n]...)
		}
	}()
	var free time.Time // when the link has sent what it was given
	for piece := range queue {
		if rate := l.rate.Load(); rate > 0 {
			if time.Since(free) > 20*time.Millisecond {
				free = time.Now()
			}
			free = free.Add(time.Duration(len(piece)) * time.Second / time.Duration(rate))
			time.Sleep(time.Until(free))
		}
		if _, err := to.Write(piece); err != nil {
			break
		}
	}
	to.Close()
	from.Close()
}

// StaysHonest takes a source's frames while its link is prompt, then limited to rate, and then prompt
// again. Captured says when a frame was really taken. No frame may be much older than it is dated, or
// than the source's limit, and prompt frames must come again after the link has recovered.
func (l *SlowLink) StaysHonest(tb testing.TB, source depth.LiveSource, rate int, captured func(*depth.Frame) time.Time) {
	tb.Helper()
	const (
		slowFor   = 4 * time.Second
		tolerance = 500 * time.Millisecond
	)
	var worst time.Duration
	// take returns the true age of the next frame.
	take := func(ctx context.Context) (time.Duration, error) {
		reading, err := source.Next(ctx)
		if err != nil || reading.Frame == nil {
			return time.Hour, err
		}
		f := reading.Frame
		if worst = max(worst, f.Time.Sub(captured(f))); worst > tolerance || f.Lag > depth.DefaultMaxLag {
			tb.Fatalf("a frame of %s ago is dated %s ago", time.Since(captured(f)), time.Since(f.Time))
		}
		return time.Since(captured(f)), nil
	}
	prompt := func(frames int) {
		ctx, cancel := context.WithTimeout(tb.Context(), patience)
		defer cancel()
		for frames > 0 {
			if age, err := take(ctx); err != nil {
				tb.Fatalf("%v; the source's health is %+v", err, source.Health())
			} else if age < tolerance {
				frames--
			}
		}
	}

	// A sender may hand over what it took while it was starting, and stamp that as new.
	for range 10 {
		await(tb, source, func(r depth.Reading) bool { return r.Frame != nil })
	}
	prompt(10)
	l.Limit(rate)
	slow, cancel := context.WithTimeout(tb.Context(), slowFor)
	defer cancel()
	for err := error(nil); err == nil; {
		_, err = take(slow)
	}
	Problem(tb, source, "too slow")
	l.Limit(0)
	recovered := time.Now()
	prompt(1)
	tb.Logf("fresh again after %s; no frame was dated over %s too young", time.Since(recovered), worst)
}
