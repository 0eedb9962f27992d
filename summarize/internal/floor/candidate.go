package floor

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

// candidate is a surface that could be the floor, with the evidence on whether the robot stands on it.
type candidate struct {
	surface
	plane  Plane
	middle Vector  // of its cells, in the optical frame
	extent float64 // the longer side of its bounding rectangle, in metres
	inLane float64 // its cells straight ahead, as far as they are trusted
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

// isAhead reports whether a sample's ray is in the lane at an inverse depth.
func (c *candidate) isAhead(s *sample, w float64) bool {
	return math.Abs(c.plane.Left.Dot(Vector{s.x, s.y, 1})) < laneHalfWidth*w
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
	// So that a few stray cells cannot stretch it, the extent is that of an even spread with the
	// same variance. Each cell counts by its area, as far as depth is trusted.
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
		if !s.isInner(i) {
			continue
		}
		f, l, _ := c.plane.Level(point)
		if c.isAhead(&cell.sample, cell.w) {
			c.inLane += cell.trust
		}
		patch := min(z, TrustedDepth) * min(z, TrustedDepth) * min(z, TrustedDepth)
		area += patch
		forward, forward2 = forward+patch*f, forward2+patch*f*f
		left, left2 = left+patch*l, left2+patch*l*l
	}
	c.middle = sum.times(1 / c.trust)
	c.extent = math.Sqrt(12*max(area*forward2-forward*forward, area*left2-left*left, 0)) / (area + geom.Tiny)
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
		inLane := c.isAhead(&first.sample, first.on(c.slope))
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
		case band.above(&cell.sample) > -2 || cell.on(c.slope) < cell.w*(1+MinStep/c.plane.Height):
			first = nil
		case first != nil:
			return first, true
		default:
			first = cell
		}
	}
	return nil, false
}

// isInner reports whether a cell has only its own surface around it. Where a plane merely cuts
// through a wall, it has no such cells.
func (s *search) isInner(i int) bool {
	left, right, above, below := s.around(i)
	label := s.labels[i]
	return s.labels[left] == label && s.labels[right] == label && s.labels[above] == label && s.labels[below] == label
}
