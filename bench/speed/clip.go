// Package speed times the summary on frames held in memory, and compares one run with another.
package speed

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

// maxClipBytes bounds the pixels held in memory: about 650 frames of 848x480.
const maxClipBytes = 512 << 20

// Clip is the start of a recording, held in memory.
type Clip struct {
	Name   string
	Frames []*depth.Frame
	// Cut is set when the recording goes on after the last frame.
	Cut bool
	// Poses is [Recorded] or, for a recording that has none, [Estimated]. It may be set to [NoPoses].
	Poses Poses

	reports [][]depth.Report // those that come before each frame
	bytes   int
	loading time.Duration
}

// Load reads the main camera's frames and the reports from source, up to limit frames
// (zero for no limit) or 512 MiB.
func Load(ctx context.Context, name string, source depth.Source, limit int) (*Clip, error) {
	clip := &Clip{Name: name, Poses: Estimated}
	var reports []depth.Report
	for !clip.Cut {
		start := time.Now()
		reading, err := source.Next(ctx)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		switch {
		case reading.Report != nil:
			report := *reading.Report
			if report.Pose != nil {
				report.Pose, clip.Poses = new(*report.Pose), Recorded
			}
			if report.Odom != nil {
				report.Odom, clip.Poses = new(*report.Odom), Recorded
			}
			reports = append(reports, report)
		case reading.Frame == nil || reading.Frame.Sensor != "":
			continue
		case limit > 0 && len(clip.Frames) == limit, clip.bytes >= maxClipBytes:
			clip.Cut = true
			continue
		default:
			clip.Frames, clip.reports, reports = append(clip.Frames, reading.Frame.Clone()), append(clip.reports, reports), nil
			clip.bytes += 2 * reading.Frame.Width * reading.Frame.Height
		}
		clip.loading += time.Since(start)
	}
	if len(clip.Frames) == 0 {
		return nil, fmt.Errorf("%s holds no depth frame", name)
	}
	if clip.Poses == Estimated {
		return clip, clip.estimatePoses()
	}
	return clip, nil
}

// estimatePoses gives each frame the odometry that a summarizer without poses finds in the frames.
func (c *Clip) estimatePoses() error {
	summaries, err := Summaries(c, summarize.DefaultOptions())
	for i, summary := range summaries {
		odom := &depth.Pose{X: summary.Pose.X, Y: summary.Pose.Y, Theta: summary.Pose.Theta}
		c.reports[i] = append(c.reports[i], depth.Report{Odom: odom, Time: c.Frames[i].Time})
	}
	return err
}

// Render returns consecutive frames, at 30 a second, of the simulated tour under way between its exhibits.
func Render(ctx context.Context, width, height, frames int) (*Clip, error) {
	tour, err := sim.NewTour(sim.Options{Width: width, Height: height, Rate: 30, Skip: 2 * time.Second, Loop: true})
	if err != nil {
		return nil, err
	}
	clip, err := Load(ctx, fmt.Sprintf("rendered %dx%d", width, height), tour, max(frames, 1))
	if err != nil {
		return nil, err
	}
	clip.Cut, clip.loading = len(clip.Frames) < frames, 0
	return clip, nil
}

// usualPasses returns how many passes over the clip take in about a thousand million pixels, within reason.
func (c *Clip) usualPasses() int {
	return min(max(2_000_000_000/c.bytes, 5), 1000)
}
