package places

import (
	"iter"
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

// CellSize is the side of a cell, in metres.
const CellSize = 0.1

// A tile is 32 cells, or 3.2 m, along each side.
const (
	tileBits = 5
	tileSide = 1 << tileBits
)

// Kind is what a cell holds.
type Kind uint8

// The kinds. Void is something that returns nothing, such as black cloth or glass.
const (
	Unknown Kind = iota
	Free
	Solid
	Drop
	Void
)

type flags uint8

// The flags up to revisited are stored.
const (
	byLidar   flags = 1 << iota // no camera has said so, so it holds only at the height of a scan
	lofty                       // it does not reach down to the floor
	faint                       // it is at the limit of what a sensor makes out
	visitor                     // something stands on it that may be a person
	changed                     // it came with a change
	revisited                   // it has been seen on more than one visit
	contested                   // it has a ballot
	flipped                     // it has lately become another kind

	stored = contested - 1
	looks  = byLidar | lofty | faint
)

// The units of a cell's top and range, in metres.
const topUnit, rangeUnit = 0.02, 0.05

// cell is what lasts of one place. The zero value has never been seen.
type cell struct {
	seen  uint32 // when it last was as it is, in Unix seconds
	kind  Kind
	flags flags
	// surface is where in the cell its surface is, in fifteenths: x in the low half, y in the high.
	surface uint8
	top     uint8
	nearest uint8 // the least range from which it has been seen
	// support counts the glimpses that have borne it out, up to [fullSupport]. It is zero for floor on
	// which something has since been glimpsed.
	support uint8
	// suspect counts down the visits until floor is trusted that was beside a frame, or under something that
	// went without being a change. Ropes and chairs show from some places and not from others.
	suspect uint8
}

func (c *cell) blocks() bool { return c.kind >= Solid }

// isPlain reports whether a solid cell shows from any range that counts, and hides the floor behind it.
func (c *cell) isPlain() bool {
	return c.flags&(lofty|faint) == 0 && float64(c.top)*topUnit >= leastHeight
}

// shown returns the kind that answers and pictures go by.
func (c *cell) shown() Kind {
	if c.flags&visitor != 0 {
		return Unknown
	}
	return c.kind
}

// point is the column and the row of a cell, a block or a tile.
type point struct{ x, y int32 }

func cellAt(p geom.Vec2) point {
	return point{int32(math.Floor(p.X / CellSize)), int32(math.Floor(p.Y / CellSize))}
}

func (p point) add(x, y int32) point { return point{p.x + x, p.y + y} }
func (p point) tile() point          { return point{p.x >> tileBits, p.y >> tileBits} }
func (p point) index() int           { return int(p.y&(tileSide-1))<<tileBits | int(p.x&(tileSide-1)) }

func (p point) middle() geom.Vec2 {
	return geom.Vec2{X: float64(p.x) + 0.5, Y: float64(p.y) + 0.5}.Scale(CellSize)
}

// surface returns the place in the cell at p that a [cell.surface] stands for.
func (p point) surface(code uint8) geom.Vec2 {
	return geom.Vec2{X: float64(p.x) + float64(code&15)/15, Y: float64(p.y) + float64(code>>4)/15}.Scale(CellSize)
}

// surfaceCode is the inverse of [point.surface].
func (p point) surfaceCode(at geom.Vec2) uint8 {
	code := func(metres float64, cell int32) uint8 {
		return uint8(geom.Clamp(metres/CellSize-float64(cell), 0, 1)*15 + 0.5)
	}
	return code(at.X, p.x) | code(at.Y, p.y)<<4
}

// disc yields the cells whose middles are within some metres of p's.
func (p point) disc(metres float64) iter.Seq[point] {
	return func(yield func(point) bool) {
		radius := metres / CellSize
		for y := -int32(radius); y <= int32(radius); y++ {
			half := int32(math.Sqrt(radius*radius - float64(y*y)))
			for x := -half; x <= half; x++ {
				if !yield(p.add(x, y)) {
					return
				}
			}
		}
	}
}

// sheet is the tiles of one storey on one localisation map.
type sheet struct {
	SheetInfo
	tiles    map[point]*tile
	unpacked map[point]bool
	// The tile that was last looked up, which is mostly the next as well.
	lastAt point
	last   *tile
}

func newSheet(info SheetInfo) *sheet {
	return &sheet{SheetInfo: info, tiles: make(map[point]*tile), unpacked: make(map[point]bool)}
}

// at returns a copy of a cell.
func (s *sheet) at(p point) cell {
	if t := s.tile(p); t != nil {
		return t.cells[p.index()]
	}
	return cell{}
}

// edit returns a cell to write to, with its tile.
func (s *sheet) edit(p point) (*cell, *tile) {
	t := s.tile(p)
	if t == nil {
		t = &tile{cells: new([cellCount]cell)}
		s.tiles[p.tile()], s.unpacked[p.tile()] = t, true
	}
	t.record = nil
	return &t.cells[p.index()], t
}

func (s *sheet) remove(at point) {
	delete(s.tiles, at)
	delete(s.unpacked, at)
	s.last = nil
}

// extent returns the lowest and the highest column and row of the sheet's tiles, of which there must be one.
func (s *sheet) extent() (low, high point) {
	low, high = point{math.MaxInt32, math.MaxInt32}, point{math.MinInt32, math.MinInt32}
	for at := range s.tiles {
		low, high = point{min(low.x, at.x), min(low.y, at.y)}, point{max(high.x, at.x), max(high.y, at.y)}
	}
	return low, high
}
