package picture

import (
	"image"
	"slices"

	"github.com/depthwatch/depthwatch/summarize"
)

// ringRadius is in pixels.
const ringRadius = 6

// drawLabels rings each thing of the sentence at its pixel. It names it on the side away from the robot's way,
// and nearer the middle of the picture if that place is taken.
func drawLabels(c canvas, labels []summarize.Label, pixelOf func(summarize.Label) image.Point) {
	var taken []image.Rectangle
	for _, l := range labels {
		at := pixelOf(l)
		c.circle(at, ringRadius, 2, ink)
		taken = append(taken, image.Rectangle{at, at}.Inset(-ringRadius))
	}
	for _, l := range labels {
		box := textBox(pixelOf(l).Add(image.Pt(2*ringRadius, -lineHeight/2)), l.Words)
		if l.At.Y > 0 {
			box = box.Sub(image.Pt(box.Dx()+4*ringRadius, 0))
		}
		box = box.Add(image.Pt(
			max(c.Rect.Min.X-box.Min.X, 0)+min(c.Rect.Max.X-box.Max.X, 0), max(c.Rect.Min.Y-box.Min.Y, 0)+min(c.Rect.Max.Y-box.Max.Y, 0)))
		step := image.Pt(0, lineHeight/2)
		if box.Min.Y > (c.Rect.Min.Y+c.Rect.Max.Y)/2 {
			step = step.Mul(-1)
		}
		for slices.ContainsFunc(taken, box.Overlaps) {
			box = box.Add(step)
		}
		taken = append(taken, box)
		c.fill(box, background)
		c.text(box.Min, l.Words, ink)
	}
}
