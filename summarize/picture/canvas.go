package picture

import (
	"image"
	"image/color"
	"image/draw"
	"math"

	"golang.org/x/image/font"
	"golang.org/x/image/font/inconsolata"
	"golang.org/x/image/math/fixed"
)

// The size of a character, in pixels.
const (
	characterWidth = 8
	lineHeight     = 18
)

// The colours of everything but the classes.
var (
	background = color.RGBA{0x1c, 0x20, 0x28, 0xff}
	ruling     = color.RGBA{0x38, 0x3e, 0x4a, 0xff}
	faint      = color.RGBA{0x9a, 0xa2, 0xb0, 0xff}
	ink        = color.RGBA{0xf4, 0xf4, 0xf4, 0xff}
	freeColour = color.RGBA{0xb8, 0xff, 0xd8, 0xff}
	gapColour  = color.RGBA{0x56, 0xc4, 0xff, 0xff}
	steerInk   = color.RGBA{0xff, 0xee, 0x44, 0xff}
	blindInk   = color.RGBA{0x6a, 0x62, 0x50, 0xff}
)

// canvas draws on a part of an image, and never outside it.
type canvas struct{ *image.RGBA }

func (c canvas) part(r image.Rectangle) canvas { return canvas{c.SubImage(r).(*image.RGBA)} }

func (c canvas) fill(r image.Rectangle, colour color.RGBA) {
	draw.Draw(c.RGBA, r, image.NewUniform(colour), image.Point{}, draw.Src)
}

// dot fills a square of that side around a point.
func (c canvas) dot(p image.Point, side int, colour color.RGBA) {
	for i := range side * side {
		c.SetRGBA(p.X+i%side-side/2, p.Y+i/side-side/2, colour)
	}
}

func (c canvas) line(from, to image.Point, thickness int, colour color.RGBA) {
	d := to.Sub(from)
	steps := max(d.X, -d.X, d.Y, -d.Y, 1)
	for i := range steps + 1 {
		c.dot(from.Add(d.Mul(i).Div(steps)), thickness, colour)
	}
}

func (c canvas) circle(centre image.Point, radius float64, thickness int, colour color.RGBA) {
	for angle := 0.0; angle < 2*math.Pi; angle += 1 / radius {
		sin, cos := math.Sincos(angle)
		c.dot(centre.Add(image.Pt(int(math.Round(radius*cos)), int(math.Round(radius*sin)))), thickness, colour)
	}
}

// textBox returns the room that a line of text takes, from its top left corner.
func textBox(corner image.Point, text string) image.Rectangle {
	return image.Rectangle{corner, corner.Add(image.Pt(font.MeasureString(inconsolata.Regular8x16, text).Ceil(), lineHeight))}
}

// text writes a line from its top left corner.
func (c canvas) text(corner image.Point, text string, colour color.RGBA) {
	const baseline = 14
	pen := font.Drawer{Dst: c.RGBA, Src: image.NewUniform(colour), Face: inconsolata.Regular8x16, Dot: fixed.P(corner.X, corner.Y+baseline)}
	pen.DrawString(text)
}
