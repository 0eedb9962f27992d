package speed

import (
	"math"
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize"
)

// Poses says where the poses of a run come from.
type Poses string

// The sources of poses.
const (
	Recorded Poses = "recorded"
	Invented Poses = "invented" // the odometry of a robot that drives in a wide circle, whatever the frames show
	NoPoses  Poses = "none"     // so the summary estimates the motion
)

const usualInterval = time.Second / 30

// player gives a summarizer a clip forwards, then backwards, and so on, with time running on. So
// neither the view nor the pose leaps between passes, which would cost the map work that no drive does.
type player struct {
	clip       *Clip
	summarizer *summarize.Summarizer
	played     int // frames
	frame      depth.Frame
	odom       depth.Pose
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
	if p.clip.Poses == Invented {
		p.odom = inventedPose(p.played)
		p.summarizer.Report(depth.Report{Odom: &p.odom, Time: p.frame.Time})
	}
	p.played++
	return p.summarizer.Frame(&p.frame)
}

// inventedPose goes round at 0.5 m/s, for 30 frames a second.
func inventedPose(frame int) depth.Pose {
	const radius, speed = 5, 0.5 // metres, and a second
	theta := math.Remainder(speed/radius*float64(frame)*usualInterval.Seconds(), 2*math.Pi)
	sin, cos := math.Sincos(theta)
	return depth.Pose{X: radius * sin, Y: radius * (1 - cos), Theta: theta}
}

// Pose returns where the robot is at a frame of the first pass: by odometry if there is any, and
// zero without poses.
func (c *Clip) Pose(frame int) (pose depth.Pose) {
	switch c.Poses {
	case Invented:
		return inventedPose(frame)
	case Recorded:
		hasOdom := false
		for _, report := range slices.Concat(c.reports[:frame+1]...) {
			if report.Odom != nil {
				pose, hasOdom = *report.Odom, true
			} else if report.Pose != nil && !hasOdom {
				pose = *report.Pose
			}
		}
	case NoPoses:
	}
	return pose
}
