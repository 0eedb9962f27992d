package source

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/depthwatch/depthwatch/depth"
)

// apart is how far two recordings may start from each other and still be on one clock.
const apart = time.Minute

// merged plays several recordings as one, in the order of their times. One that is on another clock than
// the first, or has no times, starts together with it.
type merged struct {
	tracks []*track
	start  time.Time // of the first
	cut    error     // why one ended before its end
}

type track struct {
	depth.Source
	next  depth.Reading // zero once it has been returned
	ended bool
	shift time.Duration // to the first's clock
	last  time.Time     // the time of the last reading, on that clock
}

func merge(all []depth.Source) depth.Source {
	if len(all) == 1 {
		return all[0]
	}
	m := new(merged)
	for _, source := range all {
		m.tracks = append(m.tracks, &track{Source: source})
	}
	return m
}

// Next implements [depth.Source].
func (m *merged) Next(ctx context.Context) (depth.Reading, error) {
	var first *track
	for _, t := range m.tracks {
		if err := m.advance(ctx, t); err != nil {
			return depth.Reading{}, err
		}
		if !t.ended && (first == nil || t.last.Before(first.last)) {
			first = t
		}
	}
	if first == nil {
		return depth.Reading{}, cmp.Or(m.cut, io.EOF)
	}
	reading := first.next
	first.next = depth.Reading{}
	return reading, nil
}

// advance reads a track's next reading, unless one is waiting, and puts it on the common clock.
func (m *merged) advance(ctx context.Context, t *track) (err error) {
	if t.ended || t.next != (depth.Reading{}) {
		return nil
	}
	if t.next, err = t.Next(ctx); Ended(err) {
		if t.ended = true; !errors.Is(err, io.EOF) {
			m.cut = err
		}
		return nil
	} else if err != nil {
		return err
	}
	recorded := t.next.Time()
	m.start = cmp.Or(m.start, recorded, time.Now())
	switch {
	case t.last.IsZero() && recorded.IsZero():
		t.last = m.start
	case recorded.IsZero():
		t.last = t.last.Add(usualInterval)
	default:
		if ahead := m.start.Sub(recorded); t.last.IsZero() && ahead.Abs() > apart {
			t.shift = ahead
		}
		t.last = recorded.Add(t.shift)
	}
	t.next.SetTime(t.last)
	return nil
}

// Measured is a recording that knows how far it has been read.
type Measured interface{ Progress() (done, total int64) }

// Progress is that of the first recording.
func (m *merged) Progress() (done, total int64) { return m.tracks[0].Source.(Measured).Progress() }

// Close implements [depth.Source].
func (m *merged) Close() error { return closeAll(m.tracks) }
