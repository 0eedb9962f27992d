package source

import (
	"context"
	"io"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/depthwatch/depthwatch/depth"
)

// tape is a recording of frames at the given times.
type tape []time.Time

func (t *tape) Close() error { return nil }

func (t *tape) Next(context.Context) (depth.Reading, error) {
	if len(*t) == 0 {
		return depth.Reading{}, io.EOF
	}
	frame := &depth.Frame{Time: (*t)[0], Origin: depth.Recording}
	*t = (*t)[1:]
	return depth.Reading{Frame: frame}, nil
}

func TestARecordingPlaysAtItsOwnPace(t *testing.T) {
	at := time.UnixMilli
	const tenth = 100 * time.Millisecond
	for name, c := range map[string]struct {
		recorded tape
		loop     bool
		want     []time.Duration // between arrivals
	}{
		"steady":      {tape{at(0), at(100), at(300)}, false, []time.Duration{tenth, 2 * tenth}},
		"no times":    {tape{{}, {}, {}}, false, []time.Duration{usualInterval, usualInterval}},
		"clock jumps": {tape{at(0), at(1e12), at(50), at(150)}, false, []time.Duration{longestPause, usualInterval, tenth}},
		"loop":        {tape{at(0), at(100)}, true, []time.Duration{tenth, usualInterval, tenth, usualInterval}},
	} {
		synctest.Test(t, func(t *testing.T) {
			player, err := play(func() (depth.Source, error) { return new(slices.Clone(c.recorded)), nil }, c.loop)
			if err != nil {
				t.Fatal(err)
			}
			defer player.Close()
			var got []time.Duration
			var last time.Time
			rewinds := 0
			for len(got) < len(c.want) {
				reading, err := player.Next(t.Context())
				if reading.Report != nil && reading.Report.Rewound && len(got)%2 == 1 {
					rewinds++
					continue
				}
				if err != nil || reading.Frame.Origin != depth.Recording || !reading.Frame.Time.Equal(time.Now()) {
					t.Fatalf("%s: got %+v, %v", name, reading.Frame, err)
				}
				if !last.IsZero() {
					got = append(got, reading.Frame.Time.Sub(last))
				}
				last = reading.Frame.Time
			}
			if !slices.Equal(got, c.want) || (rewinds == 2) != c.loop {
				t.Errorf("%s: frames came %v apart, want %v; it was rewound %d times", name, got, c.want, rewinds)
			}
			if _, err := player.Next(t.Context()); Ended(err) == c.loop {
				t.Errorf("%s: then came %v", name, err)
			}
		})
	}
}
