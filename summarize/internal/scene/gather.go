package scene

import (
	"math"
	"math/bits"

	"github.com/depthwatch/depthwatch/summarize/internal/kernel"
)

// heap collects the cells in one square of the chart, to become a site. It is in whole millimetres,
// as the least and greatest of integers are found without a branch, which noise would mispredict.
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

// gatherSites puts every cell that holds an obstacle on the chart, and notes those that may be in
// the robot's way, from the bottom of the image up.
func (s *Scene) gatherSites() {
	c := &s.chart
	s.setPlacing()
	s.cells.candidates = s.cells.candidates[:0]
	clear(c.occupied[:])
	for first := len(s.cells.near) - kernel.Batch; first >= 0; first -= kernel.Batch {
		spots := s.locate(first)
		c.heapUp(spots, first)
		for inWay := spots.InWay; inWay != 0; inWay &= inWay - 1 {
			i := bits.TrailingZeros64(inWay) % kernel.Batch
			s.cells.candidates = append(s.cells.candidates, key(int64(spots.X[i]), first+i))
		}
	}

	s.Sites = s.Sites[:0]
	for row, columns := range &c.occupied {
		for ; columns != 0; columns &= columns - 1 {
			square, i := row*kernel.ChartColumns+bits.TrailingZeros64(columns), len(s.Sites)
			s.Sites = s.Sites[:i+1]
			h, site := &c.heaps[square], &s.Sites[i]
			site.X, site.Right, site.Left = h.near.metres(), float64(h.right)*0.001, float64(h.left)*0.001
			site.Bottom, site.Top = float64(h.bottom)*0.001, h.top.metres()
			site.nearCell, site.topCell, site.square = h.near.index(), h.top.index(), uint32(square)
			site.believed = false
			s.rank(i)
			*h, c.sites[square] = emptyHeap, uint16(i)
		}
	}
}

func (c *chart) heapUp(spots *kernel.Spots, first int) {
	for solid := spots.Solid; solid != 0; solid &= solid - 1 {
		i := uint(bits.TrailingZeros64(solid)) % kernel.Batch
		square, cell, y, z := uint32(spots.Square[i]), first+int(i), spots.Y[i], spots.Z[i]
		h := &c.heaps[square]
		h.near, h.top = min(h.near, key(int64(spots.X[i]), cell)), max(h.top, key(int64(z), cell))
		h.right, h.left, h.bottom = min(h.right, y), max(h.left, y), min(h.bottom, z)
		c.occupied.add(square)
	}
}

func (s *Scene) setPlacing() {
	cam := &s.Camera
	perRaw := 1000 * cam.Frame.Unit
	axis := func(origin, ahead, right, down float64) kernel.Axis {
		return kernel.Axis{
			Origin: float32(1000 * origin), Ahead: float32(ahead * perRaw), Right: float32(right * perRaw), Down: float32(down * perRaw),
		}
	}
	// A steep camera sees what is in range at a depth greater than the range.
	deepest := (s.Range + cam.Origin.Range() + s.Height + cam.Origin.Z) / cam.Frame.Unit
	s.cells.placing = kernel.Placing{
		X:     axis(cam.Origin.X, cam.Axis.X, cam.Right.X, cam.Down.X),
		Y:     axis(cam.Origin.Y, cam.Axis.Y, cam.Right.Y, cam.Down.Y),
		Z:     axis(cam.Origin.Z, cam.Axis.Z, cam.Right.Z, cam.Down.Z),
		Least: float32(cam.Least), Deepest: float32(min(deepest, math.MaxUint16)),
		Reach: float32(1000 * s.Range), HalfWidth: float32(1000 * s.Width / 2), Body: 1000 * bodyMargin,
		Blur: float32(s.cells.blur(cam).Y * perRaw),
	}
}

// locate returns the spots of a batch of cells, valid until the next call.
func (s *Scene) locate(first int) *kernel.Spots {
	c := &s.cells
	c.batch = kernel.Cells{
		Near: (*[kernel.Batch]kernel.Cell)(c.near[first:]),
		X:    (*[kernel.Batch]float32)(c.rayX[first:]),
		Y:    (*[kernel.Batch]float32)(c.rayY[first:]),
	}
	s.Locate(&c.spots, &c.batch, &c.placing)
	return &c.spots
}

// siteOf returns the index of the site that a cell is part of.
func (s *Scene) siteOf(cell int32) int32 {
	i := cell % kernel.Batch
	return int32(s.chart.sites[s.locate(int(cell - i)).Square[i]])
}

// cellDepth returns the depth of a cell's nearest obstacle, in metres.
func (s *Scene) cellDepth(cell int32) float64 {
	return float64(int(s.cells.near[cell])+int(s.Camera.Least)) * s.Camera.Frame.Unit
}
