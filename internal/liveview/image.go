package liveview

import (
	"image"
	"image/color"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize"
)

type key struct {
	Class  summarize.Class
	Name   string
	Colour color.RGBA
}

func legend() []key {
	return []key{
		{summarize.ClassFloor, "floor", color.RGBA{79, 209, 165, 255}},
		{summarize.ClassObstacle, "obstacle", color.RGBA{255, 138, 92, 255}},
		{summarize.ClassDrop, "drop", color.RGBA{240, 98, 220, 255}},
		{summarize.ClassBeyond, "above or too far", color.RGBA{120, 142, 178, 255}},
		{summarize.ClassUnknown, "unknown", color.RGBA{10, 13, 18, 255}},
		{summarize.ClassMasked, "robot", color.RGBA{231, 237, 245, 255}},
	}
}

// classes colours each pixel by its class, the darker the farther.
func classes(frame *depth.Frame, view *summarize.View) image.Image {
	const shades = 24
	palette := make(color.Palette, len(legend())*shades)
	for _, key := range legend() {
		for shade := range shades {
			dim := func(v uint8) uint8 { return uint8(int(v) * (3*shades - 2*shade) / (3 * shades)) }
			palette[int(key.Class)*shades+shade] = color.RGBA{dim(key.Colour.R), dim(key.Colour.G), dim(key.Colour.B), 255}
		}
	}
	picture := image.NewPaletted(image.Rect(0, 0, frame.Width, frame.Height), palette)
	for v := range frame.Height {
		for u, value := range frame.Row(v) {
			i := v*frame.Width + u
			picture.Pix[i] = uint8(view.Classes[i])*shades + uint8(min(float64(value)*frame.Unit/view.Range*shades, shades-1))
		}
	}
	return picture
}
