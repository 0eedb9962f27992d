package summarize

import (
	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/grid"
	"github.com/depthwatch/depthwatch/summarize/internal/sense"
)

// Moment is a copy of what a Summarizer knew after one reading, from which a [View] can be made outside the hot loop.
type Moment struct {
	Summary *Summary
	Frame   *depth.Frame // nil without a picture

	frame     depth.Frame
	camera    sense.Camera
	hasCamera bool // that has read the frame
	grid      *grid.Grid
	robot     sense.Robot
	edge      geom.Pose
	path      []geom.Vec2 // in the world
	told      narrator
}

// CopyMoment overwrites a Moment, which is the zero value or was last filled by s, and reuses its memory.
// f is the frame last given to [Summarizer.Frame], or nil.
func (s *Summarizer) CopyMoment(to *Moment, f *depth.Frame) {
	if to.grid == nil {
		to.grid = grid.New(s.robot.Footprint, len(s.sensors))
	}
	s.grid.CopyTo(to.grid)
	to.Summary, to.robot, to.edge, to.told = s.summary.Clone(), s.robot, s.robot.Edge(s.base), s.narrator
	to.path = append(to.path[:0], s.pilot.Path(s.clock.now)...)
	if to.Frame, to.hasCamera = nil, false; f == nil {
		return
	}
	to.frame.CopyFrom(f)
	to.Frame = &to.frame
	for _, from := range s.sensors {
		if c := from.camera; from.name == f.Sensor && c != nil && c.Width == f.Width && c.Height == f.Height {
			c.CopyTo(&to.camera)
			to.camera.Frame, to.hasCamera = to.Frame, true
		}
	}
}
