package places

import (
	"cmp"
	"slices"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

// A block is 8 cells along each side, as the bits of a word: row by row, from the lowest.
const (
	blockBits     = 3
	blocksPerTile = tileSide >> blockBits
)

// blocks is a bit for each cell of a tile.
type blocks [blocksPerTile * blocksPerTile]uint64

func (p point) block() point { return point{p.x >> blockBits, p.y >> blockBits} }
func (p point) bit() uint64  { return 1 << (p.y&7<<blockBits | p.x&7) }

// blockIndex returns where in its tile's [blocks] the block at p is.
func (p point) blockIndex() int {
	return int(p.y&(blocksPerTile-1))*blocksPerTile + int(p.x&(blocksPerTile-1))
}

func (b *blocks) set(cell point) { b[cell.block().blockIndex()] |= cell.bit() }

// A patch is 4 cells along each side, which is about what a robot covers.
const patchBits, patchesPerTile = 2, tileSide >> 2

func (p point) patchIndex() int {
	return int(p.y&(tileSide-1)>>patchBits*patchesPerTile + p.x&(tileSide-1)>>patchBits)
}

// outline is a tile as a planner and a picture need it. It is worked out when it is first asked for.
type outline struct {
	floor     blocks
	obstacles []obstacle
	// oldest is when the floor of each patch was seen, at the earliest. Like the obstacles' times, it falls
	// behind while the tile is unpacked.
	oldest [patchesPerTile * patchesPerTile]uint32
	// barred is where the robot's middle cannot be, for this tile's obstacles and its neighbours'.
	// walled is the same without those that came with a change.
	barred, walled blocks
	complete       bool // it has those two
}

// obstacle is a point that the robot must keep clear of.
type obstacle struct {
	cell    point
	seen    uint32 // Unix seconds
	surface uint8
	kind    Kind
	top     uint8
	flags   flags // changed if it came with a change, and visitor if it is person-sized
}

func (o *obstacle) at() geom.Vec2 { return o.cell.surface(o.surface) }

// berth returns how near a robot's middle may come. Cells are coarse, so a little is given, which
// makes a gap as likely to be judged too wide as too narrow. The far side of a drop is not seen.
func (o *obstacle) berth(width float64) float64 {
	const given, unseenSide = 0.03, 0.1
	if o.kind == Solid {
		return width/2 - given
	}
	return width/2 + unseenSide
}

// bar sets the bits of the cells of one tile that are too near to the obstacle.
func (o *obstacle) bar(tile point, width float64, into *blocks) {
	at, berth, first := o.at(), o.berth(width), tile.cellOf(0)
	low, high := cellAt(at.Sub(geom.Vec2{X: berth, Y: berth})), cellAt(at.Add(geom.Vec2{X: berth, Y: berth}))
	for y := max(low.y, first.y); y <= min(high.y, first.y+tileSide-1); y++ {
		for x := max(low.x, first.x); x <= min(high.x, first.x+tileSide-1); x++ {
			if off := (point{x, y}).middle().Sub(at); off.Dot(off) < berth*berth {
				into.set(point{x, y})
			}
		}
	}
}

// outdate says that a cell has changed, which bears on its tile's outline and on those around.
func (s *sheet) outdate(cell point) {
	s.tiles[cell.tile()].outline = nil
	for at := range cell.tile().around {
		if t := s.tiles[at]; t != nil && t.outline != nil {
			t.outline.complete = false
		}
	}
}

// around yields p and its eight neighbours.
func (p point) around(yield func(point) bool) {
	for i := range int32(9) {
		if !yield(p.add(i%3-1, i/3-1)) {
			return
		}
	}
}

// obstacles returns those of a tile, which need not exist.
func (s *sheet) obstacles(at point) []obstacle {
	if t := s.tiles[at]; t != nil {
		return t.outlined(at).obstacles
	}
	return nil
}

// outlined returns the outline of the tile at a place, which need not be complete.
func (t *tile) outlined(at point) *outline {
	if t.outline == nil {
		t.outline = new(outline)
		cells := t.unpack()
		for i := range cells {
			if c, p := &cells[i], at.cellOf(i); c.blocks() {
				t.outline.obstacles = append(t.outline.obstacles, obstacle{p, c.seen, c.surface, c.kind, c.top, c.flags & changed})
			} else if c.shown() == Free {
				t.outline.floor.set(p)
				oldest := &t.outline.oldest[p.patchIndex()]
				*oldest = min(cmp.Or(*oldest, c.seen), c.seen)
			}
		}
		t.outline.obstacles = slices.Clone(t.outline.obstacles) // without the room to grow
	}
	return t.outline
}

// floorSeen returns the Unix second at which a cell was seen to be free, or zero. It unpacks no tile.
func (s *sheet) floorSeen(p point) uint32 {
	switch t := s.tiles[p.tile()]; {
	case t == nil:
	case t.cells != nil && t.cells[p.index()].shown() == Free:
		return t.cells[p.index()].seen
	case t.cells == nil && t.outlined(p.tile()).floor[p.block().blockIndex()]&p.bit() != 0:
		return t.outline.oldest[p.patchIndex()]
	}
	return 0
}

// The first and the last column of a block.
const firstColumn, lastColumn = 0x0101010101010101, 0x8080808080808080

// grow adds to a block's cells those that share a side with one.
func grow(cells uint64) uint64 {
	return cells | cells<<8 | cells>>8 | cells&^lastColumn<<1 | cells&^firstColumn>>1
}

// outlineOf returns that of a tile, which need not exist, for a robot of some width.
func (s *sheet) outlineOf(at point, width float64) *outline {
	var o *outline
	if t := s.tiles[at]; t != nil {
		o = t.outlined(at)
	} else {
		o = new(outline)
	}
	if !o.complete {
		o.barred, o.walled, o.complete = blocks{}, blocks{}, true
		for other := range at.around {
			for _, thing := range s.obstacles(other) {
				if thing.flags&changed != 0 {
					thing.bar(at, width, &o.barred)
				} else {
					thing.bar(at, width, &o.walled)
				}
			}
		}
		for i := range o.barred {
			o.barred[i] |= o.walled[i]
		}
	}
	return o
}
