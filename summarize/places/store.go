package places

import (
	"fmt"
	"slices"
)

// A tile is saved soon once it has this many cells of news, and otherwise once its times are this many seconds behind.
const newsWorthSaving, refreshAfter = 24, 3600

// Index is all of a map but its tiles.
type Index struct {
	Site    Site        `json:"site"`
	Sheets  []SheetInfo `json:"sheets"`           // the one in use last
	Changes []Entry     `json:"changes,omitzero"` // oldest first
}

// TileID names a tile by its sheet, column and row.
type TileID struct {
	Sheet uint32
	X, Y  int32
}

const tileIDFormat = "%08x_%d_%d"

// String returns a name that is safe in a file's or a key.
func (id TileID) String() string { return fmt.Sprintf(tileIDFormat, id.Sheet, id.X, id.Y) }

// ParseTileID is the inverse of [TileID.String].
func ParseTileID(name string) (id TileID, ok bool) {
	const furthest = 1 << 25 // tiles, which no pose reaches and no cell's number overflows at
	_, err := fmt.Sscanf(name, tileIDFormat, &id.Sheet, &id.X, &id.Y)
	return id, err == nil && id.String() == name && max(id.X, id.Y) < furthest && min(id.X, id.Y) > -furthest
}

// Batch is what a store has to write. A tile that is nil is to be removed.
type Batch struct {
	Index bool // has changed
	Tiles map[TileID][]byte
}

// Urgency says which tiles go into a [Batch].
type Urgency int

// The urgencies.
const (
	News    Urgency = iota // those that have learnt something, or are an hour behind
	Touched                // those that have been seen at all since they were saved
)

// Unsaved returns what has changed since the last call.
func (m *Map) Unsaved(urgency Urgency) Batch {
	m.mu.Lock()
	defer m.mu.Unlock()
	batch := Batch{Tiles: make(map[TileID][]byte)}
	for _, id := range m.removed {
		batch.Tiles[id] = nil
	}
	for _, s := range m.sheets {
		for at, t := range s.tiles {
			if s.Lasts() && t.touched && (urgency == Touched || t.news >= newsWorthSaving || t.news > 0 && t.saved == 0 || t.saved+refreshAfter < t.newest) {
				batch.Tiles[TileID{s.Number, at.x, at.y}] = t.encode()
				t.news, t.touched, t.saved = 0, false, t.newest
			}
		}
	}
	batch.Index, m.removed, m.indexChanged = m.indexChanged, nil, false
	return batch
}

// Index returns a copy of the map's index.
func (m *Map) Index() *Index {
	m.mu.Lock()
	defer m.mu.Unlock()
	index := &Index{Site: m.site, Changes: slices.Clone(m.changes)}
	for _, s := range m.sheets {
		index.Sheets = append(index.Sheets, s.SheetInfo)
	}
	return index
}

// Saved returns the present records of the tiles that have been in a [Batch], or were added.
func (m *Map) Saved() map[TileID][]byte {
	m.mu.Lock()
	defer m.mu.Unlock()
	records := make(map[TileID][]byte)
	for _, s := range m.sheets {
		for at, t := range s.tiles {
			if t.saved != 0 {
				records[TileID{s.Number, at.x, at.y}] = t.encode()
			}
		}
	}
	return records
}

// FromIndex returns the map that an index describes, without its tiles. It is for answering questions away from the robot.
func FromIndex(index *Index) *Map {
	m := &Map{site: index.Site, changes: index.Changes}
	for _, info := range index.Sheets {
		m.sheets = append(m.sheets, newSheet(info))
	}
	return m
}

// Adopt adds the lasting sheets of an index that the map lacks, with their changes, and returns their numbers.
func (m *Map) Adopt(index *Index) (adopted []uint32) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var sheets []*sheet
	for _, info := range index.Sheets {
		if info.Lasts() && m.sheet(info.Number) == nil && !slices.Contains(adopted, info.Number) {
			sheets, adopted = append(sheets, newSheet(info)), append(adopted, info.Number)
		}
	}
	changes := slices.DeleteFunc(slices.Clone(index.Changes), func(e Entry) bool { return !slices.Contains(adopted, e.Sheet) })
	if n := len(changes); n > 0 {
		m.visit.trial.after += changes[n-1].Number
		m.visit.streak.after += changes[n-1].Number
		for i := range m.changes { // which come after them
			if m.changes[i].Number += changes[n-1].Number; m.changes[i].Undoes != 0 {
				m.changes[i].Undoes += changes[n-1].Number
			}
		}
	}
	m.sheets, m.changes, m.indexChanged = append(sheets, m.sheets...), append(changes, m.changes...), m.indexChanged || len(adopted) > 0
	return adopted
}

// Add takes in the record of a tile, which is read when it is needed. It reports whether the map has that tile's sheet.
func (m *Map) Add(id TileID, record []byte) (bool, error) {
	if err := checkVersion(record); err != nil {
		return false, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	s, at := m.sheet(id.Sheet), point{id.X, id.Y}
	if s == nil {
		return false, nil
	}
	s.remove(at)
	s.tiles[at] = &tile{record: slices.Clone(record), saved: 1}
	s.outdate(at.cellOf(0))
	return true, nil
}

// Prepare reads the tiles that were added, so that the oldest are known and the first question is as quick as the rest.
// A map that takes local maps needs it.
func (m *Map) Prepare() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, s := range m.sheets {
		for at := range s.tiles {
			s.outlineOf(at, m.site.Width)
		}
	}
}
