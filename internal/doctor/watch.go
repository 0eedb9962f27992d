package doctor

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/internal/source"
	"github.com/depthwatch/depthwatch/summarize"
)

// A watching is what one sensor gave in a short while.
type watching struct {
	health      func() depth.Health
	summarizer  *summarize.Summarizer
	count       int
	first, last time.Time
	lag         time.Duration // the longest
	frame       depth.Frame   // the last of a camera
	scan        depth.Scan    // or of a lidar
	floors      []summarize.Floor
}

// newWatching seeks the floor without the mount, so that the two can be compared.
func newWatching(options summarize.Options, health func() depth.Health) (*watching, error) {
	options.Mount = summarize.Mount{}
	summarizer, err := summarize.New(options)
	return &watching{health: health, summarizer: summarizer}, err
}

// watch reads a feed until each of its sensors has been seen for a while, or patience has run out.
func watch(ctx context.Context, feed source.Feed, all map[string]*watching) error {
	ctx, cancel := context.WithTimeout(ctx, firstFramePatience)
	defer cancel()
	for name := range feed.Sensors {
		for seen := all[name]; seen.last.Sub(seen.first) < watchFor; {
			reading, err := feed.Next(ctx)
			if errors.Is(err, context.DeadlineExceeded) || source.Ended(err) {
				return nil
			}
			if err == nil && reading.Report == nil {
				sensor, _ := reading.Sensor()
				err = all[sensor].take(reading)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *watching) take(reading depth.Reading) error {
	w.count, w.first, w.last = w.count+1, cmp.Or(w.first, reading.Time()), reading.Time()
	if reading.Scan != nil {
		w.scan.CopyFrom(reading.Scan)
		w.lag = max(w.lag, w.scan.Lag)
		return nil
	}
	w.frame.CopyFrom(reading.Frame)
	w.frame.Sensor, w.lag = "", max(w.lag, w.frame.Lag) // it has this summarizer to itself
	summary, err := w.summarizer.Frame(&w.frame)
	if err == nil {
		w.floors = append(w.floors, summary.Floor)
	}
	return err
}

// rate is in readings a second.
func (w *watching) rate() float64 {
	if w.count < 2 {
		return 0
	}
	return float64(w.count-1) / w.last.Sub(w.first).Seconds()
}
