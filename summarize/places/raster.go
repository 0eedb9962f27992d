package places

import (
	"bytes"
	"encoding/json"
	"errors"
	"math/bits"
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/route"
)

// widestRaster is the most tiles along a side of a raster: 819 m.
const widestRaster = 256

// mostCells is more than any raster has.
const mostCells = (widestRaster + 1) * (widestRaster + 1) * cellCount

// ErrEmpty means that the map holds nothing.
var ErrEmpty = errors.New("no place has been seen yet")

// Raster is a sheet from above, with what has happened on it. Lengths are in metres.
type Raster struct {
	Frame summarize.PoseFrame `json:"frame"`
	Map   string              `json:"map,omitzero"`
	// Origin is the corner of the first cell, with the least x and y. Rows run along x.
	Origin   [2]float64 `json:"origin"`
	CellSize float64    `json:"cell_size"`
	Columns  int        `json:"columns"`
	Rows     int        `json:"rows"`
	Runs     Runs       `json:"runs,omitzero"` // none of which goes on into the next row

	Trail   [][2]float64 `json:"trail"` // the way driven in this run, which ends at the robot
	Stops   []route.Stop `json:"stops"`
	Changes []Change     `json:"changes"`
}

// Crop says how much of a sheet a [Raster] shows. The zero value is all of it, in full.
type Crop struct {
	Radius float64 // metres about the robot
	Side   int     // the most cells along a side; they are made larger to fit
	Since  time.Time
}

// Raster returns the sheet that the robot was last on. It fails with [ErrEmpty].
func (m *Map) Raster(crop Crop) (*Raster, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.current()
	if len(s.tiles) == 0 {
		return nil, ErrEmpty
	}
	for at, t := range s.tiles {
		t.outlined(at) // which also tells when it was seen
	}
	low, high := m.cropped(s, crop.Radius)
	shift := 0
	for crop.Side > 0 && shift < tileBits && int(max(high.x-low.x, high.y-low.y)+1)<<(tileBits-shift) > crop.Side {
		shift++
	}
	side := tileSide >> shift
	r := &Raster{
		Frame: s.Frame, Map: s.Map, CellSize: CellSize * float64(int(1)<<shift), Columns: int(high.x-low.x+1) * side, Rows: int(high.y-low.y+1) * side,
		Origin: [2]float64{centimetres(float64(low.x) * tileSide * CellSize), centimetres(float64(low.y) * tileSide * CellSize)},
		Trail:  [][2]float64{}, Stops: append([]route.Stop{}, m.site.Stops...), Changes: []Change{}, Runs: make(Runs, 0, 4*tileSide*len(s.tiles)>>shift),
	}
	band := make([]byte, r.Columns*side)
	for row := low.y; row <= high.y; row++ {
		clear(band)
		for column := low.x; column <= high.x; column++ {
			if t := s.tiles[point{column, row}]; t != nil {
				t.outline.paint(band[int(column-low.x)*side:], r.Columns, shift)
			}
		}
		for cells := range slices.Chunk(band, r.Columns) {
			r.Runs = appendRuns(r.Runs, cells)
		}
	}
	for _, p := range m.trail {
		r.Trail = append(r.Trail, pair(p))
	}
	for _, e := range m.net(crop.Since) {
		if e.Sheet == s.Number {
			r.Changes = append(r.Changes, e.Change)
		}
	}
	return r, nil
}

func pair(p geom.Vec2) [2]float64 { return [2]float64{centimetres(p.X), centimetres(p.Y)} }

// cropped returns the first and the last tile of a raster, about the robot or else the tile that was seen last.
func (m *Map) cropped(s *sheet, radius float64) (low, high point) {
	var middle point
	var newest uint32
	for at, t := range s.tiles {
		if t.newest >= newest {
			middle, newest = at, t.newest
		}
	}
	if n := len(m.trail); n > 0 && s.tiles[cellAt(m.trail[n-1]).tile()] != nil {
		middle = cellAt(m.trail[n-1]).tile()
	}
	reach := int32(widestRaster)
	if radius > 0 {
		reach = int32(min(radius/(tileSide*CellSize)+1, widestRaster))
	}
	span := func(low, high, middle int32) (int32, int32) {
		low, high = max(low, middle-reach), min(high, middle+reach)
		if high-low >= widestRaster {
			return max(low, middle-widestRaster/2), min(high, middle+widestRaster/2)
		}
		return low, high
	}
	low, high = s.extent()
	low.x, high.x = span(low.x, high.x, middle.x)
	low.y, high.y = span(low.y, high.y, middle.y)
	return low, high
}

// paint draws the tile into rows of some length. Where cells are joined, an obstacle outranks floor.
func (o *outline) paint(into []byte, stride, shift int) {
	var floors [tileSide]uint64 // a bit for each cell of the rows that are joined
	for i, block := range &o.floor {
		for y := i / blocksPerTile << blockBits; block != 0; y, block = y+1, block>>8 {
			floors[y>>shift] |= block & 0xff << (i % blocksPerTile << blockBits)
		}
	}
	free := [tileSide]byte{}
	for x := range free {
		free[x] = byte(Free)
	}
	for y, floor := range floors[:tileSide>>shift] {
		for ; floor != 0; floor &= floor + floor&-floor {
			first, end := bits.TrailingZeros64(floor), bits.TrailingZeros64(floor+floor&-floor) // of the lowest run
			copy(into[y*stride:][first>>shift:(end-1)>>shift+1], free[:])
		}
	}
	for _, thing := range o.obstacles {
		i := thing.cell.index()
		kind := &into[i/tileSide>>shift*stride+i%tileSide>>shift]
		*kind = max(*kind, byte(thing.kind))
	}
}

// MarshalBinary gives a line of JSON without the runs, and then those. A full map's take a tenth of the time so.
func (r *Raster) MarshalBinary() ([]byte, error) {
	head := *r
	head.Runs = nil
	line, err := json.Marshal(head)
	return append(append(line, '\n'), r.Runs...), err
}

// UnmarshalBinary is the inverse of [Raster.MarshalBinary].
func (r *Raster) UnmarshalBinary(data []byte) error {
	line, runs, _ := bytes.Cut(data, []byte("\n"))
	r.Runs = bytes.Clone(runs)
	return json.Unmarshal(line, r)
}

// Area returns the square metres that are of a kind.
func (r *Raster) Area(kind Kind) (area float64) {
	for other, count := range r.Runs.All {
		if other == kind {
			area += float64(count) * r.CellSize * r.CellSize
		}
	}
	return area
}
