package scene

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/kernel"
)

// The loop over the cells is the hottest after the kernel. It works in whole millimetres, because
// the least and greatest of integers are found without a branch, which noise would mispredict.

// spot is a cell's nearest obstacle on the chart.
type spot struct{ x, y, z, place int32 }

// heap collects the spots in one square of the chart, to become a site.
type heap struct {
	near, top           keyed // the least x and the greatest z
	right, left, bottom int32
}

var emptyHeap = heap{math.MaxInt64, math.MinInt64, math.MaxInt32, math.MinInt32, math.MaxInt32}

// keyed is a length that carries the index of a cell or site along through comparisons.
type keyed int64

func key(millimetres int64, index int) keyed { return keyed(millimetres<<32 | int64(index)) }
func (k keyed) metres() float64              { return float64(k>>32) * 0.001 }
func (k keyed) index() int32                 { return int32(k) }

// rayBits is the number of fractional bits in a cell's ray, and in the axes that turn it.
const rayBits = 12

// axis turns a cell's ray and depth into one coordinate in millimetres.
type axis struct{ origin, ahead, right, down int64 }

// unitBits is the number of fractional bits in the factor from raw depth to millimetres.
const unitBits = 16

func newAxis(origin, ahead, right, down, unit float64) axis {
	scale := 1000 * unit * (1 << unitBits)
	return axis{int64(1000 * origin), int64(ahead * scale * (1 << rayBits)), int64(right * scale), int64(down * scale)}
}

func (a *axis) at(r ray, raw int64) int64 {
	return a.origin + (a.ahead+a.right*int64(r.x)+a.down*int64(r.y))*raw>>(rayBits+unitBits)
}

// placer finds the places of cells.
type placer struct {
	x, y, z axis
	least   int64
}

func (s *Scene) newPlacer() placer {
	cam, unit := &s.Camera, s.Camera.Frame.Unit
	return placer{
		x:     newAxis(cam.Origin.X, cam.Axis.X, cam.Right.X, cam.Down.X, unit),
		y:     newAxis(cam.Origin.Y, cam.Axis.Y, cam.Right.Y, cam.Down.Y, unit),
		z:     newAxis(cam.Origin.Z, cam.Axis.Z, cam.Right.Z, cam.Down.Z, unit),
		least: int64(cam.Least),
	}
}

// gatherSites puts every cell that holds an obstacle on the chart, and notes those that may be in
// the robot's way.
func (s *Scene) gatherSites() {
	c, cam := &s.chart, &s.Camera
	for _, place := range c.occupied {
		c.squares[place] = 0
	}
	s.placer = s.newPlacer()

	// A steep camera sees what is in range at a depth greater than the range.
	deepest := (s.Range + cam.Origin.Range() + s.Height + cam.Origin.Z) / cam.Frame.Unit
	picked := s.pickCells(kernel.Cell(min(deepest, math.MaxUint16) - float64(cam.Least)))
	spots := s.placeCells(picked)
	s.heapSpots(picked, spots)

	s.Sites = s.Sites[:len(c.occupied)]
	for i := range s.Sites {
		h, site := &c.heaps[i+1], &s.Sites[i]
		site.X, site.Right, site.Left = h.near.metres(), float64(h.right)*0.001, float64(h.left)*0.001
		site.Bottom, site.Top = float64(h.bottom)*0.001, h.top.metres()
		site.nearCell, site.topCell = h.near.index(), h.top.index()
		s.rank(i)
		*h = emptyHeap
	}
}

// pickCells returns the cells that are nearer than a limit, from the bottom of the image up.
// Where five cells in a column show one upright surface, the two at its ends stand for the rest.
func (s *Scene) pickCells(limit kernel.Cell) []int32 {
	const span = 4
	near, columns := s.cells.near, s.cells.columns
	picked, count := s.cells.picked, 0
	scatter := uint64(min(1.5*s.noise*s.Camera.Frame.Unit, 0.5) * (1 << 32)) // per raw depth squared
	pick := func(i int) {
		picked[count] = int32(i)
		count += int(uint32(int32(near[i])-int32(limit)) >> 31)
	}
	row := s.cells.rows - 1
	if upright := math.Abs(s.Camera.Down.Z) > math.Abs(s.Camera.Right.Z); upright {
		for ; row >= span; row -= span {
			for i := row * columns; i < (row+1)*columns; i++ {
				bottom, top := uint32(near[i]), uint32(near[i-span*columns])
				a, b, c := uint32(near[i-columns]), uint32(near[i-2*columns]), uint32(near[i-3*columns])
				least, most, between := min(bottom, top), max(bottom, top), min(a, b, c)
				if min(bottom, between) >= uint32(limit) {
					continue
				}
				pick(i)
				if max(most, a, b, c) >= min(least+least/10, uint32(limit)) || between+least/64+uint32(uint64(least*least)*scatter>>32) < least {
					pick(i - columns)
					pick(i - 2*columns)
					pick(i - 3*columns)
				}
			}
		}
	}
	for i := (row+1)*columns - 1; i >= 0; i-- {
		pick(i)
	}
	return picked[:count]
}

func (s *Scene) placeCells(picked []int32) []spot {
	p, near, rays := &s.placer, s.cells.near, s.cells.rays
	spots := s.cells.spots[:len(picked)]
	for i, cell := range picked {
		ray, raw, spot := rays[cell], int64(near[cell])+p.least, &spots[i]
		x, y := p.x.at(ray, raw), p.y.at(ray, raw)
		spot.x, spot.y, spot.z, spot.place = int32(x), int32(y), int32(p.z.at(ray, raw)), s.chart.place(x, y)
	}
	return spots
}

func (s *Scene) heapSpots(picked []int32, spots []spot) {
	c, candidates := &s.chart, s.cells.candidates[:0]
	occupied, count := c.occupied[:cap(c.occupied)], int32(0)
	reach, halfWidth := int32(1000*s.Range), int32(1000*s.Width/2)
	blur := int64(s.cells.blur(&s.Camera).Y * 1000 * s.Camera.Frame.Unit * (1 << unitBits))
	for i := range spots {
		spot, cell := &spots[i], int(picked[i])
		if spot.x > reach {
			continue
		}
		front, aside := key(int64(spot.x), cell), max(spot.y, -spot.y)-halfWidth
		if spot.x < 1000*bodyMargin && aside < 1000*bodyMargin {
			continue
		}
		if aside < 1000 && int64(aside) < blur*(int64(s.cells.near[cell])+s.placer.least)>>unitBits {
			candidates = append(candidates, front)
		}

		number := int32(c.squares[spot.place])
		isNew := int32(uint32(number-1) >> 31)
		occupied[count] = spot.place
		count += isNew
		number += count & -isNew
		c.squares[spot.place] = uint16(number)

		h := &c.heaps[number]
		h.near, h.top = min(h.near, front), max(h.top, key(int64(spot.z), cell))
		h.right, h.left, h.bottom = min(h.right, spot.y), max(h.left, spot.y), min(h.bottom, spot.z)
	}
	c.occupied, s.cells.candidates = occupied[:count], candidates
}

// siteOf returns the index of the site that a cell is part of.
func (s *Scene) siteOf(cell int32) int32 {
	p := &s.placer
	ray, raw := s.cells.rays[cell], int64(s.cells.near[cell])+p.least
	return s.chart.site(s.chart.place(p.x.at(ray, raw), p.y.at(ray, raw)))
}

// cellDepth returns the depth of a cell's nearest obstacle, in metres.
func (s *Scene) cellDepth(cell int32) float64 {
	return float64(int64(s.cells.near[cell])+s.placer.least) * s.Camera.Frame.Unit
}
