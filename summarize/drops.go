package summarize

import (
	"slices"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/objects"
)

// An edge is kept as points this many metres apart, and a drop within edgeGap of one is a part of it.
const edgeSpacing, edgeGap = 0.6, 1.2

// edges is where drops have been found, in the coordinates of the summary's pose, which hold from lap to lap.
type edges struct {
	points [512]geom.Vec2 // a ring
	count  int
	// These are the track that was last looked at in each of a few slots, and when.
	looked [8]struct {
		id   int
		time float64
	}
}

// isWithin reports whether a known edge comes within some metres of a place.
func (e *edges) isWithin(metres float64, p geom.Vec2) bool {
	return slices.ContainsFunc(e.points[:min(e.count, len(e.points))], func(other geom.Vec2) bool {
		return other.Sub(p).Dot(other.Sub(p)) < metres*metres
	})
}

func (e *edges) add(p geom.Vec2) {
	if !e.isWithin(edgeSpacing, p) {
		e.points[e.count%len(e.points)], e.count = p, e.count+1
	}
}

// KnowDrop says that a drop at a place on the map was found in an earlier run, so that it is not found again.
func (s *Summarizer) KnowDrop(x, y float64) { s.edges.add(geom.Vec2{X: x, Y: y}) }

// noteDrops tells of each drop in view that is not a part of one already told.
func (s *Summarizer) noteDrops() {
	const lookEvery = 0.5 // seconds
	for slot := range s.tracker.Used() {
		t := &s.tracker.Tracks[slot]
		if t.Shape != objects.Drop || !t.Visible || t.Sightings < settled {
			continue
		}
		looked := &s.edges.looked[t.ID%len(s.edges.looked)]
		known := looked.id == t.ID
		if known && s.clock.now-looked.time < lookEvery {
			continue
		}
		looked.id, looked.time = t.ID, s.clock.now
		_, toWorld := s.poses.Outside()
		edge := toWorld.StepTo(s.robot.Edge(s.base))
		outline := [...]geom.Vec2{t.Nearest, t.Right, t.Left, t.Nearest.Add(t.Right).Scale(0.5), t.Nearest.Add(t.Left).Scale(0.5)}
		for _, p := range outline {
			known = known || s.edges.isWithin(edgeGap, edge.Apply(p))
		}
		for _, p := range outline {
			s.edges.add(edge.Apply(p))
		}
		if !known {
			place := s.placeOf(s.robot.Edge(s.base).Apply(t.Nearest))
			s.events = append(s.events, Event{Time: s.summary.Timestamp, Kind: DropFound, Place: place, Obstacle: obstacleOf(t)})
		}
	}
}
