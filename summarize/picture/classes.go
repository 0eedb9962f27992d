// Package picture draws how a frame was understood, for people to check.
package picture

import (
	"image"
	"image/color"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize"
)

// Key is a line of the legend.
type Key struct {
	Class  summarize.Class
	Name   string
	Colour color.RGBA
}

// Legend returns each class's name and colour. The colours stay apart for the colour-blind.
func Legend() []Key {
	return []Key{
		{summarize.ClassFloor, "floor", color.RGBA{0x1f, 0xb8, 0x90, 0xff}},
		{summarize.ClassObstacle, "obstacle", color.RGBA{0xff, 0x8c, 0x2a, 0xff}},
		{summarize.ClassDrop, "drop", color.RGBA{0xe0, 0x5c, 0xff, 0xff}},
		{summarize.ClassBeyond, "above or out of range", color.RGBA{0x9a, 0xa8, 0xc0, 0xff}},
		{summarize.ClassUnknown, "unknown", color.RGBA{0, 0, 0, 0xff}},
		{summarize.ClassMasked, "robot", color.RGBA{0x3a, 0x6e, 0xe8, 0xff}},
	}
}

// palette is the legend's colours by class.
type palette [256]color.RGBA

func newPalette() *palette {
	p := new(palette)
	for _, key := range Legend() {
		p[key.Class] = key.Colour
	}
	return p
}

// Classes returns a frame with each pixel in its class's colour, darker with depth.
// view must be of that frame.
func Classes(f *depth.Frame, view *summarize.View) *image.RGBA {
	const (
		darkest   = 0.25
		halfDepth = 2.5 // metres at which a colour is halfway there
	)
	picture, colours := image.NewRGBA(image.Rect(0, 0, f.Width, f.Height)), newPalette()
	for v := range f.Height {
		for u, reading := range f.Row(v) {
			c := colours[view.Classes[v*view.Width+u]]
			z := float64(reading) * f.Unit / halfDepth
			light := darkest + (1-darkest)/(1+z*z)
			picture.SetRGBA(u, v, color.RGBA{uint8(float64(c.R) * light), uint8(float64(c.G) * light), uint8(float64(c.B) * light), 0xff})
		}
	}
	return picture
}
