package picture

import (
	"fmt"
	"image"
	"image/color"
	"strings"
	"unicode/utf8"

	"golang.org/x/image/draw"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize"
)

// The layout, in pixels.
const (
	panelHeight = 480
	planWidth   = 520
	margin      = 10
	// captionLines holds the longest sentence, the figures and the legend under the narrowest picture.
	captionLines = 5
	// The frame's panel is at least and at most this wide.
	narrowest, widest = 640, 1280
)

// Draw returns a frame's classes beside a view from above, over its sentence and a legend.
// view and summary must be of that frame.
func Draw(f *depth.Frame, view *summarize.View, summary *summarize.Summary) *image.RGBA {
	scale := min(float64(panelHeight)/float64(f.Height), float64(widest)/float64(f.Width))
	scaled := image.Rect(0, 0, int(scale*float64(f.Width)), int(scale*float64(f.Height)))
	split := max(scaled.Dx(), narrowest)
	c := canvas{image.NewRGBA(image.Rect(0, 0, split+planWidth, panelHeight+captionLines*lineHeight+2*margin))}
	c.fill(c.Rect, background)

	classes := Classes(f, view)
	draw.NearestNeighbor.Scale(c.RGBA, scaled, classes, classes.Rect, draw.Src, nil)
	drawLabels(c.part(scaled), view.Labels, func(l summarize.Label) image.Point {
		return image.Pt(int(scale*float64(l.Pixel.X)), int(scale*float64(l.Pixel.Y)))
	})
	drawPlan(c.part(image.Rect(split+margin, 0, split+planWidth, panelHeight)), view, summary)
	drawCaption(c.part(image.Rect(0, panelHeight, c.Rect.Max.X, c.Rect.Max.Y).Inset(margin)), summary)
	return c.RGBA
}

func drawCaption(c canvas, summary *summarize.Summary) {
	at := c.Rect.Min
	for _, line := range wrap(summary.Sentence.String(), c.Rect.Dx()/characterWidth) {
		c.text(at, line, ink)
		at.Y += lineHeight
	}
	figures := fmt.Sprintf("%s | free %.2f m until %s | floor: %s", summary.Decision, summary.Ahead.Free, summary.Ahead.Until, summary.Floor.Source)
	if floor := summary.Floor; floor.Source != summarize.FloorNone {
		figures += fmt.Sprintf(", height %.2f m, pitch %.1f°, roll %.1f°", floor.Height, floor.Pitch, floor.Roll)
	}
	c.text(at, figures, faint)

	at.Y = c.Rect.Max.Y - lineHeight
	key := func(name string, colour color.RGBA) {
		const swatch = 12
		centre := at.Add(image.Pt(swatch/2+1, lineHeight/2))
		c.dot(centre, swatch+2, faint)
		c.dot(centre, swatch, colour)
		at.X += swatch + characterWidth
		c.text(at, name, faint)
		at.X = textBox(at, name).Max.X + 2*characterWidth
	}
	for _, class := range Legend() {
		key(class.Name, class.Colour)
	}
	key("free way", freeColour)
	key("blind stretch", blindInk)
	key("gap", gapColour)
	key("steer", steerInk)
}

// wrap breaks text between words, into lines of at most width characters.
func wrap(text string, width int) (lines []string) {
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && utf8.RuneCountInString(lines[last]+word) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
