package scene

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/floor"
)

const (
	laneSpacing = 0.06 // metres between the lanes across the robot's width
	laneInset   = 0.02 // metres from its sides to the outer lanes
	maxLanes    = 33
)

// walkAhead follows the floor under the robot's way as far as the first obstacle, and ends the way
// sooner where the floor drops, returns nothing or goes out of sight. For a drop or a void, it
// returns the place of the edge.
func (s *Scene) walkAhead() (edge Point) {
	if s.floor.Source == floor.None {
		return edge
	}
	var strides [maxLanes]stride
	lanes := strides[:min(maxLanes, 1+2*int(math.Ceil((s.Width/2-laneInset)/laneSpacing)))]
	walk := walk{end: Way{Free: math.Inf(1)}}
	for x, last := 0.0, false; !last && walk.end.Until == AtRange; {
		if x += stationStep(x); x >= s.Way.Free {
			x, last = s.Way.Free, true
		}
		good := s.crossLanes(&walk, lanes, x)
		// The floor may be lost for a few stations, but not at the very end of the range.
		lost := x-max(walk.covered, walk.entered) > 0.25+0.08*x || !good && last && s.Way.Until == AtRange
		if walk.end.Until == AtRange && walk.entered > 0 && lost {
			walk.end = Way{Free: walk.covered, Until: AtSight}
		}
	}
	if walk.covered > 0 || s.fitted() && (walk.entered > 0 || s.Way.Until == AtObstacle) {
		s.Way.Blind = s.blindStretch()
	}
	s.endWay(walk.end, walk.entered)
	return walk.edge
}

// walk is the state of all the lanes under the robot's way.
type walk struct {
	entered    float64 // where the floor came into view; zero until it has
	covered    float64 // how far most of it has been seen
	mostInView int     // lanes, at any one station
	end        Way
	edge       Point
}

// crossLanes looks at every lane at one station, and reports whether most of them show floor.
func (s *Scene) crossLanes(w *walk, lanes []stride, x float64) bool {
	spacing := (s.Width - 2*laneInset) / float64(len(lanes)-1)
	inView, levels := 0, 0
	// The foot of a thing may be all that is in view. It passes for floor, but its lanes stall at it.
	reached, beside := x, math.Inf(1)
	for i := range lanes {
		lane, p := &lanes[i], Point{X: x, Y: laneInset - s.Width/2 + spacing*float64(i)}
		f, limit := s.step(lane, p, Point{X: 1}, x)
		if limit != AtRange && lane.seen < w.end.Free {
			w.end, w.edge = Way{Free: lane.seen, Until: limit}, Point{X: max(lane.seen, lane.entered), Y: p.Y}
		}
		if f.ground != unseen {
			if inView++; w.entered == 0 && (i == len(lanes)/2 || 4*inView > len(lanes)) {
				w.entered = x
			}
		}
		if f.ground == level {
			levels, reached, beside = levels+1, lesser(reached, greater(beside, lane.seen)), lane.seen
		}
	}
	w.mostInView = max(w.mostInView, inView)
	if w.entered == 0 || 2*levels <= w.mostInView {
		return false
	}
	w.covered = reached
	return true
}

func stationStep(x float64) float64 { return 0.04 + 0.025*x }

// endWay shortens the way to where the walk ended, if it did.
func (s *Scene) endWay(end Way, entered float64) {
	if end.Until == AtDrop && max(end.Free, entered) > dropReach {
		// The edge lies between two stations, and nothing so far off calls for the nearer one.
		end = Way{Free: min(end.Free+stationStep(end.Free)/2, s.Way.Free), Until: AtSight}
	}
	// Cameras lose the pixels along an obstacle's foot.
	atFoot := s.Way.Until == AtObstacle && end.Until != AtDrop && end.Free > 0.97*s.Way.Free-0.1
	if end.Until != AtRange && !atFoot {
		s.Way.Free, s.Way.Until = end.Free, end.Until
	}
}

// blindStretch returns where the floor straight ahead comes into view, or zero if it never does.
func (s *Scene) blindStretch() float64 {
	hidden, shown := 0.0, 0.01
	for !s.Camera.InView(Point{X: shown}) {
		if hidden, shown = shown, 1.3*shown+0.1; hidden > s.Range {
			return 0
		}
	}
	for shown-hidden > 0.01 {
		if middle := (hidden + shown) / 2; s.Camera.InView(Point{X: middle}) {
			shown = middle
		} else {
			hidden = middle
		}
	}
	return shown
}

// sightAlong returns how far along a heading the camera sees any of the space that the robot fills.
func (s *Scene) sightAlong(heading Point) float64 {
	for distance := s.Range; distance > 0.3; distance *= 0.85 {
		p := Point{}.Plus(heading, distance)
		if p.Z = s.HeightInView(p, 0, s.tolerance.top); s.Camera.InView(p) {
			return distance
		}
	}
	return 0
}

// HeightInView returns the height between bottom and top, above p, that is nearest to the middle of
// the view.
func (s *Scene) HeightInView(p Point, bottom, top float64) float64 {
	origin, axis := s.Camera.Origin, s.Camera.Axis
	return clamp(origin.Z+p.To(origin)*axis.Z/greater(axis.Range(), 0.01), bottom, top)
}
