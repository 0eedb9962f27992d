package scene

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/floor"
)

const (
	laneSpacing = 0.06 // metres between the lanes across the robot's width
	laneInset   = 0.02 // metres from its sides to the outer lanes
	maxLanes    = 33

	stationBase, stationShare = 0.04, 0.028 // metres between stations, and more for each metre away
)

// walkAhead follows the floor under the robot's way as far as the first obstacle, and ends the way
// sooner where the floor drops, returns nothing or goes out of sight. For a drop or a void, it
// returns the place of the edge.
func (s *Scene) walkAhead() (edge Point) {
	if s.floor.Source == floor.None {
		return edge
	}
	stations := s.stations
	for len(stations) > 1 && stations[len(stations)-1] > s.Way.Free {
		stations = stations[:len(stations)-1]
	}
	end := Way{Free: math.Inf(1)}
	spacing := (s.Width - 2*laneInset) / float64(len(s.lanes)-1)
	for n := range s.lanes {
		l := &s.lanes[n]
		l.reset(Point{Y: laneInset - s.Width/2 + spacing*float64(n)}, Point{X: 1})
		for i := s.skim(l, stations, 0); i < len(stations); i = s.skim(l, stations, i+1) {
			if s.inspect(l, stations, i); l.until != AtRange {
				stations = stations[:i+1] // the other lanes need go no further
			}
		}
		if l.until != AtRange && l.seen < end.Free {
			end, edge = Way{Free: l.seen, Until: l.until}, l.at(max(l.seen, l.entered))
		}
	}

	entered, covered, lost := s.coverage(stations)
	if lost < len(stations)-1 || lost < len(stations) && end.Until == AtRange {
		end = Way{Free: min(covered, end.Free), Until: AtSight}
	}
	if leaves := s.leavesView(len(stations) - 1); leaves < end.Free && (end.Until == AtSight || s.Way.Until == AtRange) {
		end = Way{Free: leaves, Until: AtSight}
	}
	// Floor that reads too deep may lead up to an obstacle, but does not show the whole range to be free.
	const sagReach, manySags = 3.0, 5 // metres, stations
	if middle := &s.lanes[len(s.lanes)/2]; middle.sagging >= manySags && end.Until == AtRange && s.Way.Until == AtRange {
		end = Way{Free: min(max(middle.sagsAt, sagReach), s.Range), Until: AtSight}
	}
	if covered > 0 || s.fitted() && (entered > 0 || s.Way.Until == AtObstacle) {
		s.Way.Blind = s.blindStretch()
	}
	s.endWay(end, entered)
	return edge
}

// coverage returns where the floor under the way comes into view, how far most of it is seen, and
// the station at which it has been missing for too long.
func (s *Scene) coverage(stations []float64) (entered, covered float64, lost int) {
	mostInView, good := 0, false
	for i, x := range stations {
		inView, levels := 0, 0
		for n := range s.lanes {
			ground := s.lanes[n].marks[i].ground
			if ground != unseen {
				inView++
			}
			if ground == level {
				levels++
			}
		}
		if entered == 0 && (4*inView > len(s.lanes) || s.lanes[len(s.lanes)/2].marks[i].ground != unseen) {
			entered = x
		}
		mostInView = max(mostInView, inView)
		// The floor may be missing for a few stations, but not at the very end of the range.
		switch wasGood := good; {
		case entered == 0:
		case 2*levels > mostInView:
			good, covered = true, x
			if x == s.Range && s.reached(i) < 0.85*x {
				return entered, s.reached(i), i
			}
		default:
			if good = false; wasGood {
				covered = s.reached(i - 1)
			}
			if x-max(covered, entered) > 0.25+0.08*x || x == s.Range {
				return entered, covered, i
			}
		}
	}
	return entered, covered, len(stations)
}

// leavesView returns where the first two neighbouring lanes go out of view for good. At the image's
// margin, that may be where a black thing stands.
func (s *Scene) leavesView(lastStation int) float64 {
	least, beside := math.Inf(1), math.Inf(1)
	for n := range s.lanes {
		own := math.Inf(1)
		if l := &s.lanes[n]; l.seen > 0 && l.marks[lastStation].ground == unseen {
			own = l.seen
		}
		least, beside = min(least, max(own, beside)), own
	}
	return least
}

// reached returns how far the readings of floor had got at a station, in the two neighbouring lanes
// that lag most. The foot of a thing passes for floor, but its lanes stall at it.
func (s *Scene) reached(station int) float64 {
	least, beside := float32(s.stations[station]), float32(math.Inf(1))
	for n := range s.lanes {
		if m := s.lanes[n].marks[station]; m.ground == level {
			least, beside = min(least, max(beside, m.seen)), m.seen
		}
	}
	return float64(least)
}

// endWay shortens the way to where the walk ended, if it did.
func (s *Scene) endWay(end Way, entered float64) {
	if end.Until == AtDrop && (max(end.Free, entered) > dropReach || end.Free > sureReach && !s.dropsAcross(end.Free)) {
		// The edge lies between two stations, and nothing so far off calls for the nearer one.
		end = Way{Free: min(end.Free+(stationBase+stationShare*end.Free)/2, s.Way.Free), Until: AtSight}
	}
	// Cameras lose the pixels along an obstacle's foot.
	atFoot := s.Way.Until == AtObstacle && end.Until != AtDrop && end.Free > 0.97*s.Way.Free-0.1
	if end.Until != AtRange && !atFoot {
		s.Way.Free, s.Way.Until = end.Free, end.Until
	}
}

// dropsAcross reports whether the floor a little beyond an edge is lower all across the robot's way
// and well to its sides, as a step is and a blotch of false depth is not.
func (s *Scene) dropsAcross(edge float64) bool {
	const beyond = 0.35 // metres
	for _, side := range [...]float64{-0.75, -0.4, 0, 0.4, 0.75} {
		if patch := s.patch(Point{X: edge + beyond, Y: side * s.Width}, Point{X: 1}); patch.levels > 2*patch.sunk {
			return false
		}
	}
	return true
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
	sees := func(distance float64) bool {
		p := Point{}.Plus(heading, distance)
		p.Z = s.HeightInView(p, 0, s.tolerance.top)
		return s.Camera.InView(p)
	}
	const near = 0.4 // metres
	if heading.Dot(s.Camera.Axis) <= 0 {
		return 0
	}
	if sees(s.Range) {
		return s.Range
	}
	if !sees(near) && !sees(3*near) {
		return 0
	}
	distance := s.Range
	for distance > near && !sees(distance) {
		distance *= 0.85
	}
	return distance
}

// HeightInView returns the height between bottom and top, above p, that is nearest to the middle of
// the view.
func (s *Scene) HeightInView(p Point, bottom, top float64) float64 {
	origin, axis := s.Camera.Origin, s.Camera.Axis
	return clamp(origin.Z+p.To(origin)*axis.Z/greater(axis.Range(), 0.01), bottom, top)
}
