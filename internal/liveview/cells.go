package liveview

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/png"

	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/picture"
)

// cells is a map from above, as a picture with a pixel for each cell. Its rows run along x, and the first has the least y.
type cells struct {
	Image   string  `json:"image"`  // a data URL
	Origin  pair    `json:"origin"` // of the first cell's corner
	Cell    float64 `json:"cell"`   // metres along the side of one
	Columns int     `json:"columns"`
	Rows    int     `json:"rows"`
}

// pair is x and y in metres.
type pair = [2]float64

// newCanvas returns cells of which nothing is known. Each is to be given the [ink] of its class.
func newCanvas(columns, rows int) *image.Paletted {
	colours := make(color.Palette, 256) // with so many, the encoder need not pack the pixels
	for i := range colours {
		colours[i] = color.Transparent
	}
	for _, key := range picture.Legend() {
		colour := color.NRGBA(key.Colour)
		switch key.Class {
		case summarize.ClassFloor:
			colour.A /= 3 // so that what stands on it stands out
		case summarize.ClassUnknown:
			colour = color.NRGBA{0x80, 0x80, 0x80, 0xff}
		default:
		}
		colours[ink(key.Class)] = colour
	}
	return image.NewPaletted(image.Rect(0, 0, columns, rows), colours)
}

func ink(class summarize.Class) uint8 { return 1 + uint8(class) }

func newCells(canvas *image.Paletted, origin pair, cell float64) (cells, error) {
	var encoded bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, canvas)
	return cells{dataURL("png", &encoded), origin, cell, canvas.Rect.Dx(), canvas.Rect.Dy()}, err
}

func dataURL(format string, encoded *bytes.Buffer) string {
	return "data:image/" + format + ";base64," + base64.StdEncoding.EncodeToString(encoded.Bytes())
}
