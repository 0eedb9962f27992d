package floor

import (
	"cmp"
	"math"

	"github.com/depthwatch/depthwatch/depth"
)

// minStrip is the fewest cells that count as a level beside a larger one, or where a mount expects one.
const minStrip = columns / 2

// isRoomy reports whether enough of a candidate shows for it to be a floor on its own evidence.
// A low camera sees little of any floor.
func (c *candidate) isRoomy() bool {
	return c.size > cells/8 || c.size >= cells/50 && c.extent > min(minExtent, c.plane.Height)
}

// leadsTo reports whether the robot stands on c, and sees another candidate beyond a step.
func (c *candidate) leadsTo(other *candidate) bool {
	down := other.plane.Down
	return c.underfoot > other.underfoot && c.middle.unit().Dot(down) > other.middle.unit().Dot(down) &&
		math.Abs(c.over(other.plane)) > MinStep && !tiltedBy(c.plane, other.plane, parallel)
}

// tiltedBy reports whether two planes differ by more than an angle in degrees.
func tiltedBy(a, b Plane, angle float64) bool { return a.Down.minus(b.Down).length() > angle*degree }

// isAslant reports whether a plane is tilted well beyond what the mount may be out.
func (s *search) isAslant(plane Plane) bool { return tiltedBy(plane, *s.mount, 1.5*MountTilt/degree) }

// choose returns the surface that the robot stands on, or nil.
//
// That is the worthiest one that is not furniture, unless the robot sees it only beyond another: the
// lower level of a step down can fill far more of the image than the upper. So can the floor beside a narrow
// ramp or landing, and of the surfaces that a mount allows, it is the one that lies ahead.
func (s *search) choose() *candidate {
	var best *candidate
	for i := range s.candidates {
		c := &s.candidates[i]
		switch {
		case c.size < minStrip:
		case s.mount != nil && c.inLane == 0 && s.isAslant(c.plane): // a ramp may be so tilted, but it would lie ahead
		case s.mount != nil:
			if best == nil || best.inLane < c.inLane/4 {
				best = c
			}
		case s.isFurniture(c):
		case best == nil:
			if c.isRoomy() && s.isConvincing(c) {
				best = c
			}
		case c.leadsTo(best):
			c.slope = s.refine(c.parallelTo(best.plane))
			return c
		}
	}
	if best == nil {
		return s.underFurniture()
	}
	best.slope = s.refine(best.slope)
	return best
}

// underFurniture returns a level that is too small to be a floor on its own evidence, but lies
// parallel below the piece of furniture that hides the rest of it. It is nil if there is none.
func (s *search) underFurniture() *candidate {
	if len(s.candidates) == 0 || s.candidates[0].size < cells/8 {
		return nil
	}
	top := &s.candidates[0]
	for i := range s.candidates {
		if c := &s.candidates[i]; c.size >= minStrip && c.liesBelow(top) && !s.isFurniture(c) {
			c.slope = s.refine(c.parallelTo(top.plane))
			return c
		}
	}
	return nil
}

// liesBelow reports whether c is a lower level than another candidate.
func (c *candidate) liesBelow(other *candidate) bool {
	return -c.over(other.plane) > MinStep && !tiltedBy(c.plane, other.plane, parallel)
}

// doubt returns [Estimate.Doubt] for a frame in which no candidate was chosen.
func (s *search) doubt() float64 {
	if len(s.candidates) == 0 || s.candidates[0].size < cells/50 {
		return 0
	}
	nearest, plane := math.Inf(1), &s.candidates[0].plane
	for i, label := range &s.labels {
		if c := &s.cells[i]; label != 0 {
			if forward, left, _ := plane.Level(Vector{c.x, c.y, 1}.times(1 / c.w)); math.Abs(left) < 2*laneHalfWidth {
				nearest = min(nearest, max(forward, depth.TooNear))
			}
		}
	}
	return nearest
}

// isConvincing reports whether a candidate is a real surface. Cameras smooth the edges of people and
// things into slopes, and a rough plane can be cut out of those. So a small, rough one is believed
// only as far as the rest of the scene stands upright on it, and little lies below it.
func (s *search) isConvincing(c *candidate) bool {
	const smooth, lean = 0.22, 0.2 // a share of the gate; radians
	if c.size > cells/3 {
		return true
	}
	gate := s.gateOf(c.slope)
	roughness, upright, sunk, others := 0.0, 0, 0, 0
	for i, label := range &s.labels {
		cell := &s.cells[i]
		twist := gate.twist(cell)
		if label == c.label {
			roughness += min(twist, 1) / float64(c.size)
		} else if twist > 1 {
			others++
			if gate.above(&cell.sample) < -3 {
				sunk++
			}
			if slope := cell.slope(); math.Abs(slope.Dot(c.plane.Down)) < lean*slope.length()+s.gradientNoise/2 {
				upright++
			}
		}
	}
	return roughness < smooth || float64(upright) > roughness*float64(others) && sunk < c.size/2
}

// isFurniture reports whether a surface is the top of something that stands on a lower floor.
//
// A table that fills the foot of the image looks just like a ledge. It is taken for a table unless
// it is too large for one, or only a stair above the next level and without a corner. The mistake
// that this can make is the safe one: the ledge then stands in the way.
func (s *search) isFurniture(c *candidate) bool {
	var lower *candidate
	tableHigh := false
	for i := range s.candidates {
		other := &s.candidates[i]
		if drop := -other.over(c.plane); other.liesBelow(c) {
			lower = cmp.Or(lower, other)
			tableHigh = tableHigh || drop > maxStep && drop < MaxTable
		}
	}
	switch {
	case lower == nil:
		// Reflections in a polished floor read as things below it, but not as a level.
		return c.floats() && !c.vast()
	case c.floats(), tableHigh && !c.vast() && !s.endsInStair(c):
		return true
	}
	return c.extent < 1.5*vastExtent && s.jutsInto(c, lower)
}

// refine fits a plane to all the cells that lie along it, from an expected slope that also settles
// what they leave open.
func (s *search) refine(expected Vector) Vector {
	belief, slope, heights := s.belief(expected), expected, s.heightsOver(expected)
	for range fitRounds {
		gate := s.gateOf(slope)
		gate.band = gate.widened(fitWidth)
		var fit equations
		support := 0.0
		for i := range s.cells {
			if c := &s.cells[i]; gate.alongside(c) && math.Abs(heights[s.labels[i]]) < MinStep {
				support += fit.addRobustly(&c.sample, &gate.band)
			}
		}
		last := slope
		slope = fit.solveWith(&belief, support)
		if fit.negligible(slope.minus(last).times(2), support) {
			break
		}
	}
	return slope
}

// belief returns what is thought of the floor apart from the frame: that it is near the mount's,
// or else near an expected slope.
func (s *search) belief(expected Vector) equations {
	if s.mount != nil {
		height := min(max(1/expected.length(), s.mount.Height), s.mount.Height+s.deeper)
		expected = s.mount.Down.times(1 / height)
	}
	return believing(expected, MountTilt, mountHeight*expected.length())
}
