package summarize

import (
	"github.com/depthwatch/depthwatch/summarize/internal/objects"
	"github.com/depthwatch/depthwatch/summarize/internal/pose"
	"github.com/depthwatch/depthwatch/summarize/internal/sense"
)

// A camera's hit is on an upright surface if it spans this many radians, or runs out of view for this
// many metres. A level surface seems to come along with the robot, as its near part slides under the view.
const uprightAngle, uprightHeight = 0.07, 0.25

// landmarks returns the hits by which the robot's motion can be told: those on upright surfaces that stand still.
func (s *Summarizer) landmarks(from *sensor) *pose.View {
	var habits [objects.MaxSegments]objects.Habit
	for label := range s.finder.Segments {
		habits[label] = s.tracker.HabitOf(&s.finder.Segments[label])
	}
	o, base := from.Observation(), s.robot.Base()
	s.view.Reset(o.Origin.Sub(base))
	last := &sense.Hit{Sector: -1}
	for i := range o.Hits {
		h := &o.Hits[i]
		// Noise spreads a far surface over several hits.
		if habits[h.Label] == objects.Walks || !isUpright(h, from) || last.Sector == h.Sector && h.Range-last.Range < h.Scatter {
			continue
		}
		last = h
		at, deviation := from.Measure(h)
		s.view.Add(int(h.Sector), pose.Point{
			At: at.Sub(base), Normal: s.finder.Segments[h.Label].Normal(), Deviation: deviation, Slices: h.Slices, MayMove: habits[h.Label] == objects.MayWalk,
		})
	}
	return &s.view
}

// isUpright reports whether a hit is on an upright surface. One that is short must be well inside the view.
func isUpright(h *sense.Hit, from *sensor) bool {
	span, margin := float64(h.Top-h.Bottom), uprightAngle*h.Depth
	if from.camera == nil || span > max(margin, uprightHeight) {
		return true
	}
	low, high := from.Heights(h.At)
	return span > margin && float64(h.Ground+h.Bottom) > low+uprightHeight/2 && float64(h.Ground+h.Top) < high-margin/2
}
