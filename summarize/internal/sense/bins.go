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
	beyond     = 2
	millimetre = 0.001
)

// bins gather a reading's patches by sector and ring. Rings widen with range as errors do.
type bins struct {
	robot    *Robot
	origin   geom.Vec2 // the sensor's place
	split    float64   // the height that tells the foot of a thing from its upper part
	reach    float64   // metres
	core     float64   // is added to squared ranges, so that the first rings are not too thin
	first    uint64    // the ring of core itself
	perSlice float64
	// The robot's way is halfWidth to each side, from its middle onwards.
	halfWidth, middle float64

	occupied [geom.Sectors]uint64
	index    [geom.Sectors][rings]uint16 // zero for none
	bins     [MaxHits]bin                // those not in use are [emptyBin]
	count    uint32
	merged   []uint16 // the indices of the bins that are to be hits
	inWay    []inWay
}

// bin adds up patches. Extremes are integers, which compare without a branch.
type bin struct {
	sum         geom.Vec2 // of places, weighted by blocks
	waySum      geom.Vec2 // likewise, of the patches in the robot's way
	blocks      int32
	wayBlocks   int32
	right, left int32    // bearings, in 1/256 of a sector from its right
	bottom, top int32    // millimetres
	near        [2]int32 // the least range above [bins.split] and below it, in millimetres
	wayNear     int32    // the least x in the way, likewise
	slices      uint16
	plain       uint16 // nonzero if some patch is not faint

	// These are for [bins.emit] to fill in.
	sector   int16
	at       geom.Vec2
	distance float64
}

var emptyBin = bin{right: math.MaxInt32, left: math.MinInt32, bottom: math.MaxInt32, top: math.MinInt32, near: [2]int32{math.MaxInt32, math.MaxInt32}, wayNear: math.MaxInt32}

// inWay is the part of a hit that is in the robot's way.
type inWay struct {
	at              geom.Vec2
	blocks, scatter float64
}

// judge completes a hit, and reports whether it stands.
type judge interface{ settle(*Hit) bool }

func newBins(robot *Robot) *bins {
	b := &bins{robot: robot, reach: beyond * robot.Range, perSlice: sliceCount / robot.Height}
	b.core = b.reach * b.reach / (1<<(rings/8) - 1)
	b.first = math.Float64bits(b.core) >> ringShift
	b.halfWidth, b.middle = robot.Width/2, -robot.Length/2
	b.merged, b.inWay = make([]uint16, 0, MaxHits), make([]inWay, 0, MaxHits)
	for i := range b.bins {
		b.bins[i] = emptyBin
	}
	return b
}

// patch is a small part of a surface.
type patch struct {
	offset      geom.Vec2 // from the sensor
	radius      float64   // across the view
	bottom, top float64
	blocks      int32
	faint       bool

	// These are for [bins.add] to fill in.
	ring          uint8
	slices        uint16
	near          int32 // millimetres
	place, spread int32 // in 1/256 of a sector, from the right of the first
}

// add takes a reading's patches. Their bearings are worked out first: in a short loop, the processor
// overlaps the roots and divisions of many.
func (b *bins) add(patches []patch) {
	for i := range patches {
		p := &patches[i]
		square := p.offset.Dot(p.offset)
		distance := math.Sqrt(square)
		p.ring, p.near = uint8(min(math.Float64bits(square+b.core)>>ringShift-b.first, rings)), int32(1000*distance)
		p.place = int32(geom.Bearing(p.offset, distance)*256 + (geom.Ahead+0.5)*256)
		p.spread = int32(p.radius * (256 / geom.SectorAngle) / (distance + LeastScatter))
		p.slices = slicesBetween(p.bottom, p.top, b.perSlice)
	}
	for i := range patches {
		p := &patches[i]
		sector, at := uint32(p.place)>>8, p.offset.Add(b.origin)
		if sector >= geom.Sectors {
			sector = 0
		}
		if p.ring >= rings || at.X < LeastScatter && b.robot.isBody(at) {
			continue
		}
		// Whether a bin is new cannot be foreseen, so arithmetic takes the place of a branch.
		index := uint32(b.index[sector][p.ring])
		isNew := (index - 1) >> 31
		if b.count+isNew == MaxHits {
			continue
		}
		b.count += isNew
		index += b.count * isNew
		b.index[sector][p.ring], b.occupied[sector] = uint16(index), b.occupied[sector]|1<<p.ring
		into, weighted, place := &b.bins[index%MaxHits], at.Scale(float64(p.blocks)), p.place&255
		near := &into.near[geom.Bit(p.bottom < b.split)&1]
		into.sum, into.blocks, *near = into.sum.Add(weighted), into.blocks+p.blocks, min(*near, p.near)
		into.right, into.left = min(into.right, place-p.spread), max(into.left, place+p.spread)
		into.bottom, into.top = min(into.bottom, int32(1000*p.bottom)), max(into.top, int32(1000*p.top))
		into.slices, into.plain = into.slices|p.slices, into.plain|uint16(geom.Bit(!p.faint))
		if reach := b.halfWidth + p.radius; at.Y*at.Y < reach*reach && at.X > b.middle {
			into.waySum, into.wayBlocks, into.wayNear = into.waySum.Add(weighted), into.wayBlocks+p.blocks, min(into.wayNear, int32(1000*at.X))
		}
	}
}

func (b *bin) merge(other *bin) {
	b.sum, b.blocks = b.sum.Add(other.sum), b.blocks+other.blocks
	b.waySum, b.wayBlocks = b.waySum.Add(other.waySum), b.wayBlocks+other.wayBlocks
	b.right, b.left = min(b.right, other.right), max(b.left, other.left)
	b.bottom, b.top = min(b.bottom, other.bottom), max(b.top, other.top)
	b.near, b.wayNear = [2]int32{min(b.near[0], other.near[0]), min(b.near[1], other.near[1])}, min(b.wayNear, other.wayNear)
	b.slices, b.plain = b.slices|other.slices, b.plain|other.plain
}

// emit empties the bins into an observation's hits, from a first sector all round, and measures its way on them.
func (b *bins) emit(o *Observation, first int, j judge) {
	o.Hits, b.merged, b.inWay = o.Hits[:0], b.merged[:0], b.inWay[:0]
	for turn := first; turn < first+geom.Sectors; turn++ {
		sector := geom.Wrap(turn)
		for left := b.occupied[sector]; left != 0; {
			// A surface that lies across the border of two rings is one hit.
			ring, index := bits.TrailingZeros64(left), &b.index[sector]
			sum := &b.bins[index[ring]]
			b.merged, index[ring] = append(b.merged, index[ring]), 0
			if left &= left - 1; left>>ring&2 != 0 {
				sum.merge(&b.bins[index[ring+1]])
				left, index[ring+1] = left&(left-1), 0
			}
			sum.sector, sum.at = int16(sector), sum.sum.Scale(1/float64(sum.blocks))
			sum.distance = sum.at.To(o.Origin)
		}
	}
	for _, i := range b.merged {
		b.emitHit(o, &b.bins[i], j)
	}
	for i := range b.bins[:b.count+1] {
		b.bins[i] = emptyBin
	}
	clear(b.occupied[:])
	b.count = 0
	b.measureWay(&o.Way)
}

func (b *bins) emitHit(o *Observation, sum *bin, j judge) {
	o.Hits = o.Hits[:len(o.Hits)+1]
	h := &o.Hits[len(o.Hits)-1]
	h.At, h.Range, h.Blocks, h.Sector, h.Column = sum.at, sum.distance, sum.blocks, sum.sector, Column{}
	h.Radius = float64(sum.left-sum.right) * (geom.SectorAngle / 256 / 2) * h.Range
	h.Kind, h.Faint, h.Slices, h.Bottom, h.Top = Solid, sum.plain == 0, sum.slices, float32(sum.bottom)*millimetre, float32(sum.top)*millimetre
	if !j.settle(h) {
		o.Hits = o.Hits[:len(o.Hits)-1]
		return
	}
	if h.Ground != 0 {
		h.Slices = slicesBetween(float64(h.Bottom), float64(h.Top), b.perSlice)
	}
	// The mean is not pulled nearer by noise, but on a slanting surface it lies behind the nearest part.
	upper, foot := float64(sum.near[0])*millimetre, float64(sum.near[1])*millimetre
	near := min(float64(min(sum.near[0], sum.near[1]))*millimetre+h.Scatter/2, h.Range)
	h.Sheer = math.Abs(upper-foot) < misplacement+h.Scatter/2
	h.At, h.Range = o.Origin.Add(h.At.Sub(o.Origin).Scale(near/(h.Range+geom.Tiny))), near
	h.Ahead = float32(h.At.Sub(o.Origin).Dot(o.Heading))
	if sum.wayBlocks > 0 {
		blocks := float64(sum.wayBlocks)
		b.inWay = append(b.inWay, inWay{geom.Vec2{X: min(sum.waySum.X/blocks, float64(sum.wayNear)*millimetre+h.Scatter/2), Y: sum.waySum.Y / blocks}, blocks, h.Scatter})
	}
}

// measureWay finds the nearest surface in the robot's way. Its distance is the mean of its
// readings, which noise does not pull nearer.
func (b *bins) measureWay(way *Way) {
	*way = Way{Free: b.robot.Range}
	nearest, limit := math.Inf(1), 0.0
	for _, in := range b.inWay {
		if in.at.X < nearest {
			nearest, limit, way.Side = in.at.X, in.at.X+in.scatter/2, in.at.Y
		}
	}
	sum, blocks := 0.0, 0.0
	for _, in := range b.inWay {
		if in.at.X <= limit {
			sum, blocks = sum+in.at.X*in.blocks, blocks+in.blocks
		}
	}
	if sum < way.Free*blocks {
		way.Free, way.Until = max(sum/blocks, 0), Solid
	}
}
