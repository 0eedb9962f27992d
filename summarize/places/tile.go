package places

import "slices"

const cellCount = tileSide * tileSide

// tile is a square of cells. Away from the robot it is packed: it then holds only its record and its
// outline, which are a fifth of its size, and all that most questions need.
type tile struct {
	cells   *[cellCount]cell // nil while it is packed
	record  []byte           // nil once a cell has been written to
	outline *outline         // likewise

	newest uint32 // of its cells' times; zero until its record has been read
	// news counts what it has learnt since it was saved, in cells. touched says that it was seen at all.
	news    int
	touched bool
	saved   uint32 // what newest then was
}

// cellOf returns the cell at an index of the tile at p.
func (p point) cellOf(index int) point {
	return point{p.x<<tileBits | int32(index&(tileSide-1)), p.y<<tileBits | int32(index>>tileBits)}
}

// isSettled reports whether the record of an unpacked tile would hold all that it knows.
func (t *tile) isSettled() bool {
	return !slices.ContainsFunc(t.cells[:], func(c cell) bool { return c.flags&^stored != 0 })
}

// unpack returns the tile's cells. Those of a damaged record have never been seen.
func (t *tile) unpack() *[cellCount]cell {
	if t.cells != nil {
		return t.cells
	}
	cells, newest, err := decodeCells(t.record)
	if err != nil {
		cells, newest = new([cellCount]cell), 1
	}
	if t.newest == 0 {
		t.newest, t.saved = newest, newest
	}
	return cells
}

// tile returns the tile that holds a cell, unpacked, or nil.
func (s *sheet) tile(cell point) *tile {
	if at := cell.tile(); s.last == nil || at != s.lastAt {
		if s.lastAt, s.last = at, s.tiles[at]; s.last != nil && s.last.cells == nil {
			s.last.cells = s.last.unpack()
			s.unpacked[at] = true
		}
	}
	return s.last
}

// packDistant packs the tiles that the robot is not working on.
func (m *Map) packDistant() {
	const reach = 3 // tiles: one more than a glimpse spans
	robot := cellAt(m.visit.toSheet.Apply(m.visit.base.At)).tile()
	for _, s := range m.sheets {
		for at := range s.unpacked {
			isNear := s == m.visit.sheet && max(at.x-robot.x, robot.x-at.x, at.y-robot.y, robot.y-at.y) <= reach
			if t := s.tiles[at]; !isNear && t.isSettled() {
				t.outline = nil // for its times
				s.outlineOf(at, m.site.Width)
				t.encode()
				t.cells, s.last = nil, nil
				delete(s.unpacked, at)
			}
		}
	}
}
