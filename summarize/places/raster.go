package places

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"math/bits"
	"time"

	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/route"
)

// widestRaster is the most tiles along a side of a raster: 819 m.
const widestRaster = 256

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
	// Runs gives the cells in order, as pairs of a [Kind] and a count.
	Runs []int `json:"runs"`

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
	for at := range s.tiles {
		s.obstacles(at) // for its outline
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
		Trail:  [][2]float64{}, Stops: append([]route.Stop{}, m.site.Stops...), Changes: []Change{},
	}
	band := make([]Kind, r.Columns*side)
	for row := low.y; row <= high.y; row++ {
		clear(band)
		for column := low.x; column <= high.x; column++ {
			if t := s.tiles[point{column, row}]; t != nil {
				t.outline.paint(band[int(column-low.x)*side:], r.Columns, shift)
			}
		}
		r.Runs = appendRuns(r.Runs, band)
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
func (o *outline) paint(into []Kind, stride, shift int) {
	for y := range tileSide {
		var floor uint64 // a bit for each cell of the row
		for i, block := range o.floor[y>>blockBits*blocksPerTile:][:blocksPerTile] {
			floor |= block >> (y & 7 << blockBits) & 0xff << (i << blockBits)
		}
		for row := into[y>>shift*stride:]; floor != 0; floor &= floor + floor&-floor {
			first, end := bits.TrailingZeros64(floor), bits.TrailingZeros64(floor+floor&-floor) // of the lowest run
			for x := first >> shift; x <= (end-1)>>shift; x++ {
				row[x] = Free
			}
		}
	}
	for _, thing := range o.obstacles {
		i := thing.cell.index()
		kind := &into[i/tileSide>>shift*stride+i%tileSide>>shift]
		*kind = max(*kind, thing.kind)
	}
}

func appendRuns(runs []int, cells []Kind) []int {
	for len(cells) > 0 {
		n := 1
		for n < len(cells) && cells[n] == cells[0] {
			n++
		}
		if last := len(runs) - 2; last >= 0 && runs[last] == int(cells[0]) {
			runs[last+1] += n
		} else {
			runs = append(runs, int(cells[0]), n)
		}
		cells = cells[n:]
	}
	return runs
}

// pixels returns a value for each cell by its kind, with the row of the greatest y first, as in an image.
func (r *Raster) pixels(values [Void + 1]uint8) ([]uint8, error) {
	const most = (widestRaster + 1) * tileSide
	if min(r.Columns, r.Rows) < 1 || max(r.Columns, r.Rows) > most {
		return nil, ErrDamaged
	}
	pix, at := make([]uint8, r.Columns*r.Rows), 0
	for i := 0; i+1 < len(r.Runs); i += 2 {
		kind, count := r.Runs[i], r.Runs[i+1]
		if kind < 0 || kind >= len(values) || count < 0 || count > len(pix)-at {
			return nil, ErrDamaged
		}
		for count > 0 {
			row, column := r.Rows-1-at/r.Columns, at%r.Columns
			run := pix[row*r.Columns+column:][:min(count, r.Columns-column)]
			for j := range run {
				run[j] = values[kind]
			}
			at, count = at+len(run), count-len(run)
		}
	}
	if at != len(pix) {
		return nil, ErrDamaged
	}
	return pix, nil
}

// Nav2 returns the raster as Nav2's map server loads it: a PGM image, and the YAML that names it.
// Drops and voids are occupied.
func (r *Raster) Nav2(imageName string) (pgm, yaml []byte, err error) {
	// The server reads a grey g as the occupancy (255 - g) / 255, so that 205 lies just above free_thresh.
	pix, err := r.pixels([...]uint8{Unknown: 205, Free: 254, Solid: 0, Drop: 0, Void: 0})
	if err != nil {
		return nil, nil, err
	}
	pgm = append(fmt.Appendf(nil, "P5\n%d %d\n255\n", r.Columns, r.Rows), pix...)
	yaml = fmt.Appendf(nil, "image: %s\nmode: trinary\nresolution: %.2f\norigin: [%.2f, %.2f, 0.0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n",
		imageName, r.CellSize, r.Origin[0], r.Origin[1])
	return pgm, yaml, nil
}

// PictureSide is the [Crop.Side] for a picture.
const PictureSide = 1024

// The colours of a picture, after those of the kinds.
const (
	trailInk = uint8(Void) + 1 + iota
	stopInk
	appearedInk
	clearedInk
)

// WritePNG draws the raster with x to the right and y up: floor white, unknown grey, obstacles black and drops purple.
// The way driven is blue, stops are green, what appeared has a red ring and what cleared an orange one.
func (r *Raster) WritePNG(w io.Writer) error {
	pix, err := r.pixels([...]uint8{0, 1, 2, 3, 4})
	if err != nil {
		return err
	}
	zoom := min(max(PictureSide/max(r.Columns, r.Rows), 1), 6)
	picture := image.NewPaletted(image.Rect(0, 0, r.Columns*zoom, r.Rows*zoom), color.Palette{
		Unknown:     color.Gray{190},
		Free:        color.White,
		Solid:       color.Black,
		Drop:        color.RGBA{150, 40, 190, 255},
		Void:        color.Gray{100},
		trailInk:    color.RGBA{60, 130, 230, 255},
		stopInk:     color.RGBA{20, 150, 70, 255},
		appearedInk: color.RGBA{220, 30, 30, 255},
		clearedInk:  color.RGBA{240, 150, 0, 255},
	})
	// With over 16 colours a pixel is a byte, which the encoder need not pack.
	for len(picture.Palette) <= 16 {
		picture.Palette = append(picture.Palette, color.Black)
	}
	if picture.Pix = pix; zoom > 1 {
		picture.Pix = nil
		for row := range r.Rows {
			var wide []uint8
			for _, value := range pix[row*r.Columns:][:r.Columns] {
				for range zoom {
					wide = append(wide, value)
				}
			}
			picture.Pix = append(picture.Pix, bytes.Repeat(wide, zoom)...)
		}
	}
	scale := float64(zoom) / r.CellSize
	ring := func(x, y float64, inner, outer int, ink uint8) {
		column, row := int((x-r.Origin[0])*scale), r.Rows*zoom-1-int((y-r.Origin[1])*scale)
		for dy := -outer; dy <= outer; dy++ {
			for dx := -outer; dx <= outer; dx++ {
				if square := dx*dx + dy*dy; square >= inner*inner && square <= outer*outer {
					picture.SetColorIndex(column+dx, row+dy, ink)
				}
			}
		}
	}
	for _, p := range r.Trail {
		ring(p[0], p[1], 0, zoom/2, trailInk)
	}
	for _, stop := range r.Stops {
		if stop.Placed {
			ring(stop.X, stop.Y, 0, zoom+2, stopInk)
		}
	}
	for _, c := range r.Changes {
		ink, radius := clearedInk, int(min((c.Width/2+0.25)*scale, PictureSide/16))+3
		if c.Kind == summarize.Appeared {
			ink = appearedInk
		}
		ring(c.Place.X, c.Place.Y, radius-2, radius, ink)
	}
	return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, picture)
}

// Area returns the square metres that are of a kind.
func (r *Raster) Area(kind Kind) (area float64) {
	for i := 0; i+1 < len(r.Runs); i += 2 {
		if r.Runs[i] == int(kind) {
			area += float64(r.Runs[i+1]) * r.CellSize * r.CellSize
		}
	}
	return area
}
