package summarize

import (
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/objects"
	"github.com/depthwatch/depthwatch/summarize/internal/pose"
	"github.com/depthwatch/depthwatch/summarize/internal/sense"
)

// A camera's hit is on an upright surface if it spans this many radians, or runs out of view for this
// many metres. A level surface seems to come along with the robot, as its near part slides under the view.
const uprightAngle, uprightHeight = 0.07, 0.25

// landmarks returns the hits by which the robot's motion can be told: those on upright
// surfaces, and the near edges of level ones. What shows of a slope has no edge, and comes and goes with the fitted floor.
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
		upright, inside := classify(h, from)
		// Noise spreads a far surface over several hits.
		if habits[h.Label] == objects.Walks || !upright && (!inside || h.Ground > 0 || !isInFront(o.Hits, i)) ||
			last.Sector == h.Sector && h.Range-last.Range < h.Scatter {
			continue
		}
		at, deviation := h.At, h.Deviation()
		if last = h; upright {
			at, deviation = from.Measure(h)
		}
		s.view.Add(int(h.Sector), pose.Point{
			At: at.Sub(base), Normal: s.finder.Segments[h.Label].Normal(), Deviation: deviation, Slices: h.Slices,
			Upright: upright, MayMove: habits[h.Label] == objects.MayWalk,
		})
	}
	return &s.view
}

// isInFront reports whether hit i has none well before it, in its sector or the two beside. A level
// surface's rows of tiles fall into one or the other.
func isInFront(hits []sense.Hit, i int) bool {
	h := &hits[i]
	for _, step := range [...]int{-1, 1} {
		for j := i + step; uint(j) < uint(len(hits)) && step*int(hits[j].Sector-h.Sector) <= 1; j += step {
			if hits[j].Range < h.Range*(1-2*geom.SectorAngle) {
				return false
			}
		}
	}
	return true
}

// classify reports whether a hit is on an upright surface, and whether it is well inside the view.
func classify(h *sense.Hit, from *sensor) (upright, inside bool) {
	span, margin := float64(h.Top-h.Bottom), uprightAngle*h.Depth
	if from.camera == nil || span > max(margin, uprightHeight) {
		return true, false
	}
	low, high := from.Heights(h.At)
	inside = float64(h.Ground+h.Bottom) > low+max(margin, uprightHeight)/2 && float64(h.Ground+h.Top) < high-margin/2
	return inside && span > margin, inside
}
