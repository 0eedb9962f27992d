package speed

import (
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize"
)

// Poses says where the poses of a run come from.
type Poses string

// The sources of poses.
const (
	Recorded  Poses = "recorded"
	Estimated Poses = "estimated" // from the frames, beforehand, and given as odometry
	NoPoses   Poses = "none"      // so the summary estimates the motion
)

const usualInterval = time.Second / 30

// player gives a summarizer a clip forwards, then backwards, and so on, with time running on. So
// neither the view nor the pose leaps between passes, which would cost the map work that no drive does.
type player struct {
	clip       *Clip
	summarizer *summarize.Summarizer
	played     int // frames
	frame      depth.Frame
}

// next summarises the next frame, after the reports that belong to it. It allocates nothing.
func (p *player) next() (*summarize.Summary, error) {
	frames := p.clip.Frames
	pass, i := p.played/len(frames), p.played%len(frames)
	first, last := frames[0].Time, frames[len(frames)-1].Time
	if pass%2 == 1 {
		i = len(frames) - 1 - i
	}
	moved := func(t time.Time) time.Time {
		if t.IsZero() || first.IsZero() {
			return t
		}
		into := max(t.Sub(first), 0)
		if pass%2 == 1 {
			into = last.Sub(first) - into
		}
		return first.Add(time.Duration(pass)*(last.Sub(first).Abs()+usualInterval) + into)
	}
	p.frame = *frames[i]
	p.frame.Time = moved(p.frame.Time)
	for j, report := range p.clip.reports[i] {
		if pass%2 == 1 {
			report = p.clip.reports[i][len(p.clip.reports[i])-1-j]
		}
		report.Time = moved(report.Time)
		if p.clip.Poses == NoPoses {
			report.Pose, report.Odom = nil, nil
		}
		p.summarizer.Report(report)
	}
	p.played++
	return p.summarizer.Frame(&p.frame)
}

// Pose returns where the robot is at a frame of the first pass, by odometry if there is any.
func (c *Clip) Pose(frame int) (pose depth.Pose) {
	hasOdom := false
	for _, report := range slices.Concat(c.reports[:frame+1]...) {
		if report.Odom != nil {
			pose, hasOdom = *report.Odom, true
		} else if report.Pose != nil && !hasOdom {
			pose = *report.Pose
		}
	}
	return pose
}
