package places

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"

	"github.com/depthwatch/depthwatch/summarize"
)

// appendPixels adds a value for each cell by its kind, with the row of the greatest y first, as in an image.
func (r *Raster) appendPixels(pix []byte, values [Void + 1]byte) ([]byte, error) {
	if min(r.Columns, r.Rows) < 1 || r.Rows > mostCells/r.Columns {
		return nil, ErrDamaged
	}
	var inks [len(values)][]byte
	for kind, value := range values {
		inks[kind] = bytes.Repeat([]byte{value}, r.Columns)
	}
	pix = append(pix, make([]byte, r.Columns*r.Rows)...)
	rows, row := r.Rows, []byte(nil) // what is left to fill
	for kind, count := range r.Runs.All {
		for count > 0 {
			if len(row) == 0 {
				if rows--; rows < 0 {
					return nil, ErrDamaged
				}
				row = pix[len(pix)-(r.Rows-rows)*r.Columns:][:r.Columns]
			}
			n := copy(row, inks[kind][:min(count, r.Columns)])
			row, count = row[n:], count-n
		}
	}
	if rows > 0 || len(row) > 0 {
		return nil, ErrDamaged
	}
	return pix, nil
}

// Nav2 returns the raster as Nav2's map server loads it: a PGM image, and the YAML that names it.
// Drops and voids are occupied.
func (r *Raster) Nav2(imageName string) (pgm, yaml []byte, err error) {
	// The server reads a grey g as the occupancy (255 - g) / 255, so that 205 lies just above free_thresh.
	pgm, err = r.appendPixels(fmt.Appendf(nil, "P5\n%d %d\n255\n", r.Columns, r.Rows), [...]byte{Unknown: 205, Free: 254, Solid: 0, Drop: 0, Void: 0})
	if err != nil {
		return nil, nil, err
	}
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
	pix, err := r.appendPixels(nil, [...]byte{0, 1, 2, 3, 4})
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
