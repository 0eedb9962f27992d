package scene

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/floor"
)

const (
	laneSpacing = 0.06 // metres between the lanes across the robot's width
	maxLanes    = 33
)

// walkAhead follows the floor under the robot's way as far as the first obstacle, and ends the way
// sooner where the floor drops, returns nothing or goes out of sight. For a drop or a void, it
// returns the place of the edge.
func (s *Scene) walkAhead() (edge Point) {
	if s.floor.Source == floor.None {
		return edge
	}
	const inset = 0.02 // metres from the robot's sides to its outer lanes
	var strides [maxLanes]stride
	lanes := strides[:min(maxLanes, 1+2*int(math.Ceil((s.Width/2-inset)/laneSpacing)))]
	spacing := (s.Width - 2*inset) / float64(len(lanes)-1)

	end := Way{Free: math.Inf(1)}
	entered, covered, sawFloor := 0.0, 0.0, false // where the view of the floor begins, and where it was last good
	mostInView := 0
	for x, last := 0.0, false; !last && end.Until == AtRange; {
		if x += stationStep(x); x >= s.Way.Free {
			x, last = s.Way.Free, true
		}
		inView, levels, reached := 0, 0, 0.0
		for i := range lanes {
			p := Point{X: x, Y: inset - s.Width/2 + spacing*float64(i)}
			f, limit := s.step(&lanes[i], p, Point{X: 1}, x)
			if limit != AtRange && lanes[i].seen < end.Free {
				end, edge = Way{Free: lanes[i].seen, Until: limit}, Point{X: max(lanes[i].seen, lanes[i].entered), Y: p.Y}
			}
			if f.ground != unseen {
				inView++
			}
			if f.ground == level {
				levels, reached = levels+1, reached+lanes[i].seen
			}
		}
		if entered == 0 && 4*inView > len(lanes) {
			entered = x
		}
		mostInView = max(mostInView, inView)
		switch {
		case 2*levels > mostInView && 4*levels > len(lanes):
			covered, sawFloor = reached/float64(levels), true
		case end.Until != AtRange || entered == 0:
		case x-max(covered, entered) > 0.25+0.08*x, last && s.Way.Until == AtRange:
			end = Way{Free: covered, Until: AtSight}
		}
	}
	if sawFloor || s.fitted() {
		s.Way.Blind = s.blindStretch()
	}
	s.endWay(end, entered)
	return edge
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
