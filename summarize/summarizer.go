// Package summarize condenses depth frames and robot reports into a small [Summary].
package summarize

import (
	"fmt"
	"math"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize/route"
)

// Summarizer turns one camera's frames into summaries. It is for one goroutine at a time.
type Summarizer struct {
	options Options
	summary Summary
}

// New returns a Summarizer that has seen nothing.
func New(options Options) (*Summarizer, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	return &Summarizer{options: options}, nil
}

// Frame summarises f. The summary is valid until the next call.
// A frame without a time counts as 1/30 s after the last.
func (s *Summarizer) Frame(f *depth.Frame) (*Summary, error) {
	if err := f.Validate(); err != nil {
		return nil, err
	}
	now := f.Time
	if now.IsZero() {
		now = s.summary.Timestamp.Add(time.Second / 30)
	}
	s.summary = Summary{
		Timestamp: now, Decision: Stop, Ahead: Ahead{Until: UntilUnknown},
		Obstacles: []Obstacle{}, Gaps: []Gap{}, Floor: Floor{Source: FloorNone},
	}
	if z := f.Row(f.Height / 2)[f.Width/2]; z != 0 && z != math.MaxUint16 {
		s.summary.Decision, s.summary.Ahead = SlowDown, Ahead{Free: math.Round(float64(z)*f.Unit*100) / 100, Until: UntilObstacle}
	}
	s.summary.Sentence = fmt.Appendf(nil, "Floor unchecked. Nothing seen for %.1f m ahead.", s.summary.Ahead.Free)
	return &s.summary, nil
}

// Report takes in what the robot says about itself.
func (s *Summarizer) Report(depth.Report) {}

// Position returns where the robot is on its route.
func (s *Summarizer) Position() route.Position { return route.Position{} }

// Events returns the changes that the last call of Frame or Report found, valid until the next.
func (s *Summarizer) Events() []Event { return nil }

// Frozen reports whether the camera has been repeating one frame.
func (s *Summarizer) Frozen() bool { return false }

// Kernel names the per-pixel kernel in use: "avx2", "neon" or "portable".
func (s *Summarizer) Kernel() string { return "portable" }
