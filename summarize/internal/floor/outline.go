package floor

import (
	"math"
	"slices"
)

// outline is the corners that could make up a surface's convex hull in the grid: its first and last
// cell in each column. Straight edges stay straight there, as far as the lens allows.
type outline struct {
	points [2 * columns]struct{ column, row float64 }
	count  int
}

// trace fills an outline from the inner cells of a surface, which leaves out strays.
func (s *search) trace(o *outline, label uint8) {
	for column := range columns {
		first := true
		for i := column; i < cells; i += columns {
			if s.labels[i] != label || !s.isInner(i) {
				continue
			}
			if first {
				o.points[o.count].column, o.points[o.count].row = float64(column), float64(i/columns)
				o.count, first = o.count+2, false
			}
			o.points[o.count-1].column, o.points[o.count-1].row = float64(column), float64(i/columns)
		}
	}
}

// depthIn returns how many cells deep an outline reaches into the convex hull of another.
func (o *outline) depthIn(hull *outline) float64 {
	const directions = 90
	var depths [len(o.points)]float64
	for i := range o.count {
		depths[i] = math.Inf(1)
	}
	for direction := range directions {
		sin, cos := math.Sincos(2 * math.Pi * float64(direction) / directions)
		reach := math.Inf(-1)
		for _, p := range hull.points[:hull.count] {
			reach = max(reach, cos*p.column+sin*p.row)
		}
		for i, p := range o.points[:o.count] {
			depths[i] = min(depths[i], reach-cos*p.column-sin*p.row)
		}
	}
	return slices.Max(depths[:])
}

// jutsInto reports whether a lower level wraps round a corner of a surface, as a floor does round a
// box. The edge of a step is straight, and at a stairwell it is the upper level that wraps.
func (s *search) jutsInto(upper, lower *candidate) bool {
	const corner = 1 // cells
	var above, below outline
	s.trace(&above, upper.label)
	s.trace(&below, lower.label)
	return above.depthIn(&below) > max(corner, below.depthIn(&above))
}

// endsInStair reports whether what shows just beyond a surface is mostly one stair lower. The tread
// itself may be too narrow in the image to be a candidate.
func (s *search) endsInStair(c *candidate) bool {
	stair := 0 // columns for, less those against
	for column := range columns {
		onSurface := false
		for i := cells - columns + column; i >= 0; i -= columns {
			cell := &s.cells[i]
			if onSurface = onSurface || s.labels[i] == c.label; !onSurface || cell.w == 0 {
				continue
			}
			if drop := c.plane.Height * (cell.on(c.slope)/cell.w - 1); drop > maxStair {
				stair--
				break
			} else if drop > MinStep {
				stair++
				break
			}
		}
	}
	return stair > columns/4
}
