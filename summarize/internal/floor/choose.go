package floor

import "math"

// What tells one level surface from another, in metres.
const (
	minStep  = 0.06 // less is the same floor
	maxStep  = 0.37 // two stairs; a table is higher
	maxTable = 1.2  // a counter
	// vastExtent is longer than the top of any usual piece of furniture.
	vastExtent = 2.6
	// laneHalfWidth is of the strip ahead of the camera, by which the robot's floor must reach it.
	laneHalfWidth = 0.3
)

// candidate is a surface that could be the floor, with the evidence on whether the robot stands on it.
type candidate struct {
	surface
	plane  Plane
	middle Vector  // of its cells, in the optical frame
	extent float64 // the longer side of its bounding rectangle, in metres
	// Going up each column of the grid from the foot of the image, either the surface comes first,
	// or something lower. These count the two outcomes in the lane.
	underfoot, undercut int
	flanked             bool // something lower comes first on both sides of it
}

func (c *candidate) vast() bool { return c.extent > vastExtent && c.size > cells/12 }

// floats reports whether the robot would have to cross something lower to get to the surface.
func (c *candidate) floats() bool { return c.flanked || c.undercut > 2+c.underfoot/8 }

// over returns how far c is above a plane.
func (c *candidate) over(plane Plane) float64 { return plane.Height - plane.Down.Dot(c.middle) }

// parallelTo returns the slope that c would have if it were parallel to a plane. A thin strip
// tells its own place far better than its tilt.
func (c *candidate) parallelTo(plane Plane) Vector {
	return plane.Down.times(1 / plane.Down.Dot(c.middle))
}

// leadsTo reports whether the robot stands on c, and sees another candidate beyond a step or as a ramp.
func (c *candidate) leadsTo(other *candidate) bool {
	const maxRamp = 15 // degrees
	down := other.plane.Down
	return c.underfoot > other.underfoot && c.middle.unit().Dot(down) > other.middle.unit().Dot(down) &&
		math.Abs(c.over(other.plane)) > minStep && !tiltedBy(c.plane, other.plane, maxRamp)
}

// tiltedBy reports whether two planes differ by more than an angle in degrees.
func tiltedBy(a, b Plane, angle float64) bool { return a.Down.minus(b.Down).length() > angle*degree }

// choose returns the surface that the robot stands on, or nil.
//
// That is the worthiest one that is not furniture, unless the robot sees it only beyond another: the
// lower level of a step down can fill far more of the image than the upper.
func (s *search) choose() *candidate {
	const (
		minCells  = cells / 50 // for a floor on its own evidence
		minExtent = 0.45       // metres: more than a lap or a seat. A low camera or a large share of the image excuses less.
	)
	var best *candidate
	for i := range s.candidates {
		c := &s.candidates[i]
		switch {
		case s.mount != nil:
			c.slope = s.refine(c.slope)
			return c
		case s.isFurniture(c):
		case best == nil:
			if c.size >= minCells && (c.extent > min(minExtent, c.plane.Height) || c.size > cells/8) && s.isConvincing(c) {
				best = c
			}
		case c.leadsTo(best):
			c.slope = s.refine(c.parallelTo(best.plane))
			return c
		}
	}
	if best != nil {
		best.slope = s.refine(best.slope)
	}
	return best
}

// isConvincing reports whether a candidate is a real surface. Cameras smooth the edges of people and
// things into slopes, and a rough plane can be cut out of those. So a small, rough one is believed
// only as far as the rest of the scene stands upright on it.
func (s *search) isConvincing(c *candidate) bool {
	const smooth, lean = 0.22, 0.2 // a share of the gate; radians
	if c.size > cells/3 {
		return true
	}
	gate := s.gateOf(c.slope)
	roughness, upright, others := 0.0, 0, 0
	for i, label := range &s.labels {
		cell := &s.cells[i]
		twist := gate.twist(cell)
		if label == c.label {
			roughness += min(twist, 1) / float64(c.size)
		} else if twist > 1 {
			others++
			if slope := cell.slope(); math.Abs(slope.Dot(c.plane.Down)) < lean*slope.length()+s.gradientNoise/2 {
				upright++
			}
		}
	}
	return roughness < smooth || float64(upright) > roughness*float64(others)
}

// isFurniture reports whether a surface is the top of something that stands on a lower floor.
//
// A table that fills the foot of the image looks just like a ledge. It is taken for a table unless
// it is too large for one or only a stair above the next level. The mistake that this can make is
// the safe one: the ledge then stands in the way.
func (s *search) isFurniture(c *candidate) bool {
	const maxStair, parallel = 0.25, 10 // metres, degrees
	lower, tableHigh, stair := false, false, false
	for i := range s.candidates {
		other := &s.candidates[i]
		if drop := -other.over(c.plane); drop > minStep && !tiltedBy(c.plane, other.plane, parallel) {
			lower, tableHigh, stair = true, tableHigh || drop > maxStep && drop < maxTable, stair || drop < maxStair
		}
	}
	if c.vast() {
		// Reflections in a polished floor read as things below it, but not as a level.
		return lower && c.floats()
	}
	return c.floats() || tableHigh && !stair
}

// survey lists the plausible surfaces as candidates.
func (s *search) survey() {
	s.candidates = s.candidateStore[:0]
	for _, surface := range s.surfaces {
		if s.plausible(surface.slope, 1) {
			s.candidates = append(s.candidates, candidate{surface: surface, plane: Plane{}.withSlope(surface.slope)})
			c := &s.candidates[len(s.candidates)-1]
			if s.measure(c); s.mount == nil {
				s.approach(c)
			}
		}
	}
}

// measure finds a candidate's middle and extent.
func (s *search) measure(c *candidate) {
	// Loose cells far away may lie on the plane by chance, so the extent is that of an even spread
	// with the same variance, over patches of equal area as far as depth is trusted.
	var sum Vector
	var area, forward, forward2, left, left2 float64
	for i, label := range &s.labels {
		if label != c.label {
			continue
		}
		cell := &s.cells[i]
		z := 1 / cell.w
		point := Vector{cell.x * z, cell.y * z, z}
		sum = sum.plus(point.times(cell.trust))
		f, l, _ := c.plane.Level(point)
		patch := min(z, trustedDepth) * min(z, trustedDepth) * min(z, trustedDepth)
		area += patch
		forward, forward2 = forward+patch*f, forward2+patch*f*f
		left, left2 = left+patch*l, left2+patch*l*l
	}
	c.middle = sum.times(1 / c.trust)
	c.extent = math.Sqrt(12*max(area*forward2-forward*forward, area*left2-left*left, 0)) / area
}

// approach looks for what comes first in each column: the candidate, or something below it.
func (s *search) approach(c *candidate) {
	const minFlank = 3 // columns
	band := bandAround(c.slope, s.noise)
	seen, lowerBefore, lowerAfter := false, 0, 0
	for column := range columns {
		first, lower := s.firstInColumn(column, c, &band)
		if first == nil {
			continue
		}
		inLane := math.Abs(c.plane.Left.Dot(Vector{first.x, first.y, 1})) < laneHalfWidth*first.on(c.slope)
		switch {
		case !lower:
			seen, lowerAfter = true, 0
		case seen:
			lowerAfter++
		default:
			lowerBefore++
		}
		if inLane && lower {
			c.undercut++
		} else if inLane {
			c.underfoot++
		}
	}
	c.flanked = min(lowerBefore, lowerAfter) >= minFlank
}

// firstInColumn returns the lowest cell of a column that is in the candidate's plane, or that is
// clearly below it along with the next.
func (s *search) firstInColumn(column int, c *candidate, band *band) (first *cell, lower bool) {
	for i := cells - columns + column; i >= 0; i -= columns {
		cell := &s.cells[i]
		switch {
		case cell.w == 0:
		case s.labels[i] == c.label || band.holds(&cell.sample):
			return cell, false
		case band.above(&cell.sample) > -2 || cell.on(c.slope) < cell.w*(1+minStep/c.plane.Height):
			first = nil
		case first != nil:
			return first, true
		default:
			first = cell
		}
	}
	return nil, false
}

// refine fits a plane to all the cells that lie along it, from an expected slope that also settles
// what they leave open.
func (s *search) refine(expected Vector) Vector {
	const rounds = 4
	belief, slope, heights := s.belief(expected), expected, s.heightsOver(expected)
	for range rounds {
		gate := s.gateOf(slope)
		gate.band = gate.widened(fitWidth)
		var fit equations
		support := 0.0
		for i := range s.cells {
			if c := &s.cells[i]; gate.alongside(c) && math.Abs(heights[s.labels[i]]) < minStep {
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
	const tilt, height = 2 * degree, 0.03
	if s.mount != nil {
		expected = s.mount.slope()
	}
	return believing(expected, tilt, height*expected.length())
}
