package scene

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/kernel"
)

// The loop over the cells is the hottest after the kernel. It works in whole millimetres, because
// the least and greatest of integers are found without a branch, which noise would mispredict.

// square collects the cells that fall in one square of the chart.
type square struct {
	near, top           keyed // the least x and the greatest z
	right, left, bottom int32
	site                int32 // 1 + its index; zero for an empty square
}

// keyed is a length that carries the index of a cell or site along through comparisons.
type keyed int64

func key(millimetres int64, index int) keyed { return keyed(millimetres<<32 | int64(index)) }
func (k keyed) metres() float64              { return float64(k>>32) / 1000 }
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
		c.squares[place].site = 0
	}
	s.placer = s.newPlacer()

	// A steep camera sees what is in range at a depth greater than the range.
	deepest := (s.Range + cam.Origin.Range() + s.Height + cam.Origin.Z) / cam.Frame.Unit
	s.scatterCells(s.pickCells(kernel.Cell(min(deepest, math.MaxUint16) - float64(cam.Least))))

	s.Sites = s.Sites[:len(c.occupied)]
	for i, place := range c.occupied {
		sq, site := &c.squares[place], &s.Sites[i]
		site.X, site.Right, site.Left = sq.near.metres(), float64(sq.right)/1000, float64(sq.left)/1000
		site.Bottom, site.Top = float64(sq.bottom)/1000, sq.top.metres()
		site.nearCell, site.topCell = sq.near.index(), sq.top.index()
		s.rank(i)
	}
}

// pickCells returns the cells that are nearer than a limit, from the bottom of the image up.
// Where five cells in a column show one upright surface, the two at its ends stand for the rest.
func (s *Scene) pickCells(limit kernel.Cell) []int32 {
	const span = 4
	near, columns := s.cells.near, s.cells.columns
	picked, count := s.cells.picked, 0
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
				if max(most, a, b, c) >= min(least+least/10, uint32(limit)) || between < least-least/64 {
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

// scatterCells fills the squares from the picked cells.
func (s *Scene) scatterCells(picked []int32) {
	c, p := &s.chart, &s.placer
	near, rays := s.cells.near, s.cells.rays[:len(s.cells.near)]
	candidates, count := s.cells.candidates[:len(near)], 0
	c.occupied = c.occupied[:0]
	reach, halfWidth := int64(1000*s.Range), int64(1000*s.Width/2)
	blur := int64(s.cells.blur(&s.Camera).Y * 1000 * s.Camera.Frame.Unit * (1 << unitBits))
	for _, cell := range picked {
		i := int(cell)
		ray, raw := rays[i], int64(near[i])+p.least
		x, y := p.x.at(ray, raw), p.y.at(ray, raw)
		aside := max(y, -y) - halfWidth
		if x > reach || x < 1000*bodyMargin && aside < 1000*bodyMargin {
			continue
		}
		front := key(x, i)
		candidates[count] = front
		count += int(uint64(aside-blur*raw>>unitBits) >> 63)

		z, place := p.z.at(ray, raw), c.place(x, y)
		sq := &c.squares[place]
		if sq.site == 0 {
			c.occupied = append(c.occupied, place)
			*sq = square{front, key(z, i), int32(y), int32(y), int32(z), int32(len(c.occupied))}
		}
		sq.near, sq.top = min(sq.near, front), max(sq.top, key(z, i))
		sq.right, sq.left, sq.bottom = min(sq.right, int32(y)), max(sq.left, int32(y)), min(sq.bottom, int32(z))
	}
	s.cells.candidates = candidates[:count]
}

// siteOf returns the index of the site that a cell is part of.
func (s *Scene) siteOf(cell int32) int32 {
	p := &s.placer
	ray, raw := s.cells.rays[cell], int64(s.cells.near[cell])+p.least
	return s.chart.squares[s.chart.place(p.x.at(ray, raw), p.y.at(ray, raw))].site - 1
}

// cellDepth returns the depth of a cell's nearest obstacle, in metres.
func (s *Scene) cellDepth(cell int32) float64 {
	return float64(int64(s.cells.near[cell])+s.placer.least) * s.Camera.Frame.Unit
}
