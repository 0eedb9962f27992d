package sense

import (
	"math"
	"math/bits"

	"github.com/depthwatch/depthwatch/summarize/internal/camera"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

const probeColumns, probeRows = 20, 14

// probes are a rough look at the whole image, for what returns nothing.
type probes struct {
	u     [probeColumns]int
	v     [probeRows]int
	fits  bool                             // the image has room for them
	depth [probeRows][probeColumns]float32 // metres; zero for none
	voids probeSet

	minRange float64 // the depth inside which this frame is not known to return anything
	furthest float64
}

func (p *probes) arrange(width, height int) {
	*p = probes{fits: min(width, height) >= 4*camera.Rim}
	for i := range p.u {
		p.u[i] = camera.Rim + (2*i+1)*(width-2*camera.Rim)/(2*probeColumns)
	}
	for i := range p.v {
		p.v[i] = camera.Rim + (2*i+1)*(height-2*camera.Rim)/(2*probeRows)
	}
}

func (c *Camera) readProbes() {
	p := &c.probes
	nearest, furthest := math.Float64bits(longestMinRange), uint64(0)
	for row, v := range &p.v {
		p.voids[row] = 0
		for column, u := range &p.u {
			z := 0.0
			if p.fits {
				z = c.Surface(u, v)
			}
			// The bits of a positive float are in its order, and subtracting 1 wraps zero round to the far end.
			order := math.Float64bits(z)
			nearest, furthest = min(nearest, order-1), max(furthest, order)
			p.depth[row][column], p.voids[row] = float32(z), p.voids[row]|uint32(geom.Bit(order == 0))<<column
		}
	}
	p.minRange, p.furthest = min(math.Float64frombits(nearest)*11/10, longestMinRange), math.Float64frombits(furthest)
	c.measureNoise()
}

// probeSet has a bit for each probe.
type probeSet [probeRows]uint32

// inner returns the probes that are in the set with their four neighbours.
func (p *probeSet) inner() (inner probeSet) {
	for row := 1; row < probeRows-1; row++ {
		inner[row] = p[row] & (p[row] << 1) & (p[row] >> 1) & p[row-1] & p[row+1]
	}
	return inner
}

// sky returns the probes that the set joins to the top of the image.
func (p *probeSet) sky() (sky probeSet) {
	above := p[0]
	for row := range probeRows {
		above = p[row] & (above | above<<1 | above>>1 | above<<2 | above>>2)
		sky[row] = above
	}
	return sky
}

func (p *probeSet) others() (rest probeSet) {
	for row := range rest {
		rest[row] = ^p[row] & (1<<probeColumns - 1)
	}
	return rest
}

func (p *probeSet) share() float64 {
	count := 0
	for _, row := range p {
		count += bits.OnesCount32(row)
	}
	return float64(count) / (probeRows * probeColumns)
}

// raggedness returns the share of the probes that differ from their neighbour, along the rows or the
// columns, whichever is less. A thing in open space, however thin, hangs together in one of the two.
func (p *probeSet) raggedness() float64 {
	var across, down probeSet
	for row, columns := range p {
		across[row], down[row] = (columns^columns>>1)&(1<<(probeColumns-1)-1), columns^p[max(row-1, 0)]
	}
	return min(across.share(), down.share())
}

// all yields the row and column of each probe in the set.
func (p *probeSet) all(yield func(row, column int) bool) {
	for row, columns := range p {
		for ; columns != 0; columns &= columns - 1 {
			if !yield(row, bits.TrailingZeros32(columns)) {
				return
			}
		}
	}
}
