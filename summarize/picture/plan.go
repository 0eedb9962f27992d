package picture

import (
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/depthwatch/depthwatch/summarize"
)

// plan is the view from above, with the robot at the foot and forward up.
type plan struct {
	canvas
	origin image.Point       // the middle of the robot's front
	scale  float64           // pixels a metre
	taken  []image.Rectangle // by rings and labels
}

func drawPlan(c canvas, view *summarize.View, summary *summarize.Summary) {
	const behind = 28 // pixels left for the robot
	p := plan{canvas: c, origin: image.Pt((c.Rect.Min.X+c.Rect.Max.X)/2, c.Rect.Max.Y-behind)}
	p.scale = float64(c.Rect.Dy()-behind-lineHeight) / view.Range
	colours, side := newPalette(), view.RobotWidth/2

	p.rule(view.Range)
	if blind := summary.Ahead.Blind; blind > 0 {
		p.fill(image.Rectangle{p.at(blind, side), p.at(0, -side)}, blindInk)
	}
	p.fill(image.Rectangle{p.at(0, side), p.at(0, -side).Add(image.Pt(0, behind))}, colours[summarize.ClassMasked])
	for _, class := range []summarize.Class{summarize.ClassFloor, summarize.ClassDrop, summarize.ClassObstacle} {
		for _, point := range view.Points {
			if point.Class == class {
				p.dot(p.at(float64(point.X), float64(point.Y)), 2, colours[class])
			}
		}
	}
	p.freeWay(summary.Ahead.Free, side)
	for _, gap := range summary.Gaps {
		p.gap(gap)
	}
	if steer := summary.Steer; steer != (summarize.Steer{}) {
		goal := p.towards(steer.Bearing, steer.Distance, 0)
		p.line(p.origin, goal, 2, steerInk)
		p.dot(goal, 8, steerInk)
	}
	for _, obstacle := range summary.Obstacles {
		p.ring(obstacle)
	}
	for _, obstacle := range summary.Obstacles {
		p.label(obstacle)
	}
}

// at returns the pixel of a place, in metres forward and left.
func (p *plan) at(forward, left float64) image.Point {
	return p.origin.Sub(image.Pt(int(math.Round(left*p.scale)), int(math.Round(forward*p.scale))))
}

// towards returns the pixel at a distance along a bearing, and then some way to its left.
func (p *plan) towards(bearing, distance, left float64) image.Point {
	sin, cos := math.Sincos(bearing * math.Pi / 180)
	return p.at(distance*cos-left*sin, distance*sin+left*cos)
}

// rule draws a ring at each metre, or at every few for a long range.
func (p *plan) rule(reach float64) {
	step := math.Ceil(reach / 8)
	for metres := step; metres <= reach; metres += step {
		p.circle(p.origin, metres*p.scale, 1, ruling)
		p.text(image.Pt(p.Rect.Min.X+2, p.at(metres, 0).Y-lineHeight/2), fmt.Sprintf("%g m", metres), faint)
	}
}

func (p *plan) freeWay(free, side float64) {
	p.line(p.at(0, side), p.at(free, side), 1, freeColour)
	p.line(p.at(0, -side), p.at(free, -side), 1, freeColour)
	p.line(p.at(free, side), p.at(free, -side), 2, freeColour)
}

func (p *plan) gap(gap summarize.Gap) {
	left, right := p.towards(gap.Bearing, gap.Distance, gap.Width/2), p.towards(gap.Bearing, gap.Distance, -gap.Width/2)
	p.line(left, right, 2, gapColour)
	p.dot(left, 6, gapColour)
	p.dot(right, 6, gapColour)
}

// ringRadius is in pixels.
const ringRadius = 6

// ring marks an obstacle's nearest point.
func (p *plan) ring(o summarize.Obstacle) {
	nearest := p.towards(o.Bearing, o.Distance, 0)
	p.circle(nearest, ringRadius, 2, ink)
	p.taken = append(p.taken, image.Rectangle{nearest, nearest}.Inset(-ringRadius))
}

// label names an obstacle on the side away from the robot's way, and higher up if that place is taken.
func (p *plan) label(o summarize.Obstacle) {
	nearest := p.towards(o.Bearing, o.Distance, 0)
	label := fmt.Sprintf("%d %s", o.ID, o.Type)
	if o.Motion != "" {
		label += ", " + string(o.Motion)
	}
	if o.Remembered {
		label += fmt.Sprintf(", %.0f s ago", o.Age)
	}
	box := textBox(nearest.Add(image.Pt(2*ringRadius, -lineHeight/2)), label)
	if o.Bearing > 0 {
		box = box.Sub(image.Pt(box.Dx()+4*ringRadius, 0))
	}
	box = box.Add(image.Pt(max(p.Rect.Min.X-box.Min.X, 0)+min(p.Rect.Max.X-box.Max.X, 0), 0))
	for slices.ContainsFunc(p.taken, box.Overlaps) {
		box = box.Sub(image.Pt(0, lineHeight/2))
	}
	p.taken = append(p.taken, box)
	p.fill(box, background)
	p.text(box.Min, label, ink)
}
