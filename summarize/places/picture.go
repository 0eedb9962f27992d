package places

import (
	"bufio"
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"iter"
	"slices"

	"github.com/depthwatch/depthwatch/summarize"
)

// pixels yields each row as a value for each cell by its kind, with the greatest y first, as in an image.
// A row is valid until the next.
func (r *Raster) pixels(values [Void + 1]byte) (iter.Seq[[]byte], error) {
	if min(r.Columns, r.Rows) < 1 || r.Rows > mostCells/r.Columns {
		return nil, ErrDamaged
	}
	rows, ok := r.Runs.split(r.Columns)
	if !ok || len(rows) != r.Rows {
		return nil, ErrDamaged
	}
	var inks [len(values)][]byte
	for kind, value := range values {
		inks[kind] = bytes.Repeat([]byte{value}, r.Columns)
	}
	return func(yield func([]byte) bool) {
		pix := make([]byte, 0, r.Columns)
		for _, row := range slices.Backward(rows) {
			for kind, count := range row.All {
				pix = append(pix, inks[kind][:count]...)
			}
			if !yield(pix) {
				return
			}
			pix = pix[:0]
		}
	}, nil
}

// WritePGM writes the image that Nav2's map server loads. Drops and voids are occupied.
func (r *Raster) WritePGM(w io.Writer) error {
	// The server reads a grey g as the occupancy (255 - g) / 255, so that 205 lies just above free_thresh.
	rows, err := r.pixels([...]byte{Unknown: 205, Free: 254, Solid: 0, Drop: 0, Void: 0})
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(w, 128<<10)
	fmt.Fprintf(buffered, "P5\n%d %d\n255\n", r.Columns, r.Rows)
	for row := range rows {
		_, _ = buffered.Write(row) // Flush tells
	}
	return buffered.Flush()
}

// Nav2YAML returns the file that describes the image of [Raster.WritePGM] to Nav2's map server.
func (r *Raster) Nav2YAML(imageName string) []byte {
	const format = "image: %s\nmode: trinary\nresolution: %.2f\norigin: [%.2f, %.2f, 0.0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
	return fmt.Appendf(nil, format, imageName, r.CellSize, r.Origin[0], r.Origin[1])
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
	rows, err := r.pixels([...]byte{0, 1, 2, 3, 4})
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
	picture.Pix = picture.Pix[:0]
	for row := range rows {
		if zoom > 1 {
			var wide []byte
			for _, value := range row {
				for range zoom {
					wide = append(wide, value)
				}
			}
			row = wide
		}
		for range zoom {
			picture.Pix = append(picture.Pix, row...)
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
