package source

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/recording"
)

const (
	// usualInterval paces frames that were recorded without times.
	usualInterval = time.Second / 30
	// longestPause shortens a recording's gaps, which may be hours where its clock was set.
	longestPause = 3 * time.Second
)

// Ended reports whether err is the end of a recording, whole or cut off.
func Ended(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, recording.ErrIncomplete)
}

// A player makes a live source of a recording: it plays at the recorded pace, whether or not the
// reader keeps up.
type player struct {
	*depth.Mailbox
	stop context.CancelFunc
	done chan struct{}
}

// play starts playing what open returns. With loop, it opens it again each time that it ends.
func play(open func() (depth.Source, error), loop bool) (depth.LiveSource, error) {
	source, err := open()
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	p := &player{Mailbox: depth.NewMailbox(), stop: stop, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		p.Fail(p.run(ctx, source, open, loop))
	}()
	return p, nil
}

func (p *player) run(ctx context.Context, source depth.Source, open func() (depth.Source, error), loop bool) error {
	for {
		before := p.Health().Received
		err := p.playOnce(ctx, source)
		_ = source.Close() // it was only read
		if !loop || !Ended(err) || p.Health().Received == before {
			return err
		}
		if source, err = open(); err != nil {
			return err
		}
	}
}

func (p *player) playOnce(ctx context.Context, source depth.Source) error {
	var pace pace
	due := time.Now()
	for {
		reading, err := source.Next(ctx)
		if err != nil {
			return err
		}
		due = due.Add(pace.before(reading))
		select {
		case <-time.After(time.Until(due)):
		case <-ctx.Done():
			return ctx.Err()
		}
		p.put(reading)
	}
}

// pace follows a recording's clock, which may be missing, stand still or jump.
type pace struct {
	latest, lastFrame time.Time
}

// before returns the pause between the previous reading and this one.
func (p *pace) before(reading depth.Reading) time.Duration {
	var recorded time.Time
	if reading.Frame == nil {
		recorded = reading.Report.Time
	} else {
		recorded = reading.Frame.Time
		advanced := !p.lastFrame.IsZero() && recorded.After(p.lastFrame)
		p.lastFrame = recorded
		if !advanced {
			p.latest = recorded
			return usualInterval
		}
	}
	if p.latest.IsZero() || !recorded.After(p.latest) {
		return 0
	}
	pause := min(recorded.Sub(p.latest), longestPause)
	p.latest = recorded
	return pause
}

func (p *player) put(reading depth.Reading) {
	if reading.Report != nil {
		p.PutReport(*reading.Report)
		return
	}
	p.PutFrame(func(f *depth.Frame) error {
		arrived := f.Time
		f.CopyFrom(reading.Frame)
		f.Time = arrived
		return nil
	})
}

// Close implements [depth.Source].
func (p *player) Close() error {
	p.stop()
	<-p.done
	return nil
}
