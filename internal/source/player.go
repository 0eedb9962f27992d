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
	// longestDelay is how far playing may fall behind before it goes on from the present.
	longestDelay = 200 * time.Millisecond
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
		if p.Health().Received-before > 1 { // a single frame is a camera that stands still
			p.PutReport(depth.Report{Rewound: true, Origin: depth.Recording})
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
		if time.Since(due) > longestDelay {
			due = time.Now()
		}
		p.put(reading, due)
	}
}

// pace follows a recording's clock, which may be missing, stand still or jump.
type pace struct {
	latest, lastFrame time.Time
}

// before returns the pause between the previous reading and this one.
func (p *pace) before(reading depth.Reading) time.Duration {
	recorded := reading.Time()
	if reading.Frame != nil && reading.Frame.Sensor == "" {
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

// put hands a reading on as captured when it was due, which keeps the recorded spacing.
func (p *player) put(reading depth.Reading, due time.Time) {
	capture := depth.Capture{Time: due, Lag: time.Since(due)}
	switch {
	case reading.Frame != nil:
		p.Sensor(reading.Frame.Sensor).PutFrame(capture, func(f *depth.Frame) error {
			f.CopyFrom(reading.Frame)
			return nil
		})
	case reading.Scan != nil:
		p.Sensor(reading.Scan.Sensor).PutScan(capture, func(s *depth.Scan) error {
			s.CopyFrom(reading.Scan)
			return nil
		})
	default:
		report := *reading.Report
		report.Time = due
		p.PutReport(report)
	}
}

// Close implements [depth.Source].
func (p *player) Close() error {
	p.stop()
	<-p.done
	return nil
}
