package sense

import (
	"math"
	"math/bits"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

const (
	// MaxHits is the most that one reading has.
	MaxHits = 2048
	// Each sector has this many rings, and eight of them to a doubling of the squared range.
	rings, ringShift = 64, 52 - 3
	// beyond is how many times the range a sensor looks, as far things help to follow the robot's motion.
	beyond = 2
)

// bins gather a reading's patches by sector and ring. Rings widen with range as errors do.
type bins struct {
	robot    *Robot
	origin   geom.Vec2 // the sensor's place
	reach    float64   // metres
	core     float64   // is added to squared ranges, so that the first rings are not too thin
	first    uint64    // the ring of core itself
	perSlice float64

	occupied [geom.Sectors]uint64
	index    [geom.Sectors][rings]uint16
	bins     []bin
	inWay    []bin
}

// bin adds up patches. Extremes are integers, which compare without a branch.
type bin struct {
	x, y, depth   float64 // sums, weighted by blocks
	wayX, wayY    float64 // likewise, of the patches in the robot's way
	blocks        int32
	wayBlocks     int32
	right, left   int32 // bearings, in 1/256 of a sector from its middle
	bottom, top   int32 // millimetres
	near, wayNear int32 // the least range, and the least x in the way, in millimetres
	slices        uint16
	sector        int16
	clear         bool // some patch is not faint
}

// judge completes a hit, and reports whether it stands.
type judge interface{ settle(*Hit) bool }

func (b *bins) init(robot *Robot) {
	b.robot, b.reach, b.perSlice = robot, beyond*robot.Range, sliceCount/robot.Height
	b.core = b.reach * b.reach / (1<<(rings/8) - 1)
	b.first = math.Float64bits(b.core) >> ringShift
	b.bins, b.inWay = make([]bin, 0, MaxHits), make([]bin, 0, MaxHits)
}

// add takes a small patch of a surface at an offset from the sensor. Its radius is across the view.
func (b *bins) add(offset geom.Vec2, radius, bottom, top, depth float64, blocks int32, faint bool) {
	square, at := offset.Dot(offset), offset.Add(b.origin)
	ring := math.Float64bits(square+b.core)>>ringShift - b.first
	if ring >= rings || at.X < bodyMargin && b.robot.isBody(at) {
		return
	}
	distance := math.Sqrt(square)
	place, spread := int32((geom.Bearing(offset, distance)+(geom.Ahead+0.5))*256), int32(radius*(256/geom.SectorAngle)/(distance+scatterBase))
	sector := uint32(place>>8) % geom.Sectors
	if b.occupied[sector]&(1<<ring) == 0 {
		if len(b.bins) == MaxHits {
			return
		}
		b.occupied[sector] |= 1 << ring
		b.index[sector][ring] = uint16(len(b.bins))
		b.bins = append(b.bins, bin{
			right: math.MaxInt32, left: math.MinInt32, bottom: math.MaxInt32, top: math.MinInt32, near: math.MaxInt32, wayNear: math.MaxInt32,
		})
	}
	into, weight := &b.bins[b.index[sector][ring]], float64(blocks)
	into.x += weight * at.X
	into.y += weight * at.Y
	into.depth += weight * depth
	into.blocks, into.near = into.blocks+blocks, min(into.near, int32(1000*distance))
	place = place&255 - 128
	into.right, into.left = min(into.right, place-spread), max(into.left, place+spread)
	into.bottom, into.top = min(into.bottom, int32(1000*bottom)), max(into.top, int32(1000*top))
	into.slices |= slicesBetween(bottom, top, b.perSlice)
	if !faint {
		into.clear = true
	}
	if math.Abs(at.Y)-radius < b.robot.Width/2 && at.X > -b.robot.Length/2 {
		into.wayX += weight * at.X
		into.wayY += weight * at.Y
		into.wayBlocks, into.wayNear = into.wayBlocks+blocks, min(into.wayNear, int32(1000*at.X))
	}
}

func (b *bin) merge(other *bin) {
	b.x, b.y, b.depth, b.blocks = b.x+other.x, b.y+other.y, b.depth+other.depth, b.blocks+other.blocks
	b.wayX, b.wayY, b.wayBlocks = b.wayX+other.wayX, b.wayY+other.wayY, b.wayBlocks+other.wayBlocks
	b.right, b.left = min(b.right, other.right), max(b.left, other.left)
	b.bottom, b.top = min(b.bottom, other.bottom), max(b.top, other.top)
	b.near, b.wayNear = min(b.near, other.near), min(b.wayNear, other.wayNear)
	b.slices, b.clear = b.slices|other.slices, b.clear || other.clear
}

// emit empties the bins into an observation's hits, from a first sector all round, and measures its way on them.
func (b *bins) emit(o *Observation, first int, j judge) {
	o.Hits, b.inWay = o.Hits[:0], b.inWay[:0]
	for turn := range geom.Sectors {
		sector := geom.Wrap(first + turn)
		for left := b.occupied[sector]; left != 0; {
			// A surface that lies across the border of two rings is one hit.
			ring := bits.TrailingZeros64(left)
			sum := &b.bins[b.index[sector][ring]]
			if left &= left - 1; left>>ring&2 != 0 {
				sum.merge(&b.bins[b.index[sector][ring+1]])
				left &= left - 1
			}
			sum.sector = int16(sector)
			b.emitHit(o, sum, j)
		}
		b.occupied[sector] = 0
	}
	b.bins = b.bins[:0]
	b.measureWay(&o.Way)
}

func (b *bins) emitHit(o *Observation, sum *bin, j judge) {
	share := 1 / float64(sum.blocks)
	o.Hits = o.Hits[:len(o.Hits)+1]
	h := &o.Hits[len(o.Hits)-1]
	h.At, h.Blocks, h.Sector = geom.Vec2{X: sum.x * share, Y: sum.y * share}, sum.blocks, sum.sector
	h.Range, h.Depth = h.At.To(o.Origin), sum.depth*share
	h.Radius = float64(sum.left-sum.right) * (geom.SectorAngle / 256 / 2) * h.Range
	h.Column = Column{
		Kind: Solid, Faint: !sum.clear, Slices: sum.slices,
		Bottom: float32(sum.bottom) * 0.001, Top: float32(sum.top) * 0.001,
	}
	if !j.settle(h) {
		o.Hits = o.Hits[:len(o.Hits)-1]
		return
	}
	if h.Ground != 0 {
		h.Slices = slicesBetween(float64(h.Bottom), float64(h.Top), b.perSlice)
	}
	// The mean is not pulled nearer by noise, but on a slanting surface it lies behind the nearest part.
	if near := float64(sum.near)*0.001 + h.Scatter/2; near < h.Range {
		h.At, h.Range = o.Origin.Add(h.At.Sub(o.Origin).Scale(near/h.Range)), near
	}
	h.Ahead = float32(h.At.Sub(o.Origin).Dot(o.Heading))
	if sum.wayBlocks > 0 {
		sum.depth, sum.wayX = h.Scatter, min(sum.wayX, (float64(sum.wayNear)*0.001+h.Scatter/2)*float64(sum.wayBlocks))
		b.inWay = append(b.inWay, *sum)
	}
}

// measureWay finds the nearest surface in the robot's way. Its distance is the mean of its
// readings, which noise does not pull nearer.
func (b *bins) measureWay(way *Way) {
	*way = Way{Free: b.robot.Range}
	nearest, limit := math.Inf(1), 0.0
	for i := range b.inWay {
		if in := &b.inWay[i]; in.wayX < nearest*float64(in.wayBlocks) {
			nearest = in.wayX / float64(in.wayBlocks)
			limit, way.Side = nearest+in.depth/2, in.wayY/float64(in.wayBlocks)
		}
	}
	sum, blocks := 0.0, 0.0
	for i := range b.inWay {
		if in := &b.inWay[i]; in.wayX <= limit*float64(in.wayBlocks) {
			sum, blocks = sum+in.wayX, blocks+float64(in.wayBlocks)
		}
	}
	if sum < way.Free*blocks {
		way.Free, way.Until = max(sum/blocks, 0), Solid
	}
}
