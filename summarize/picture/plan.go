package picture

import (
	"fmt"
	"image"
	"math"

	"github.com/depthwatch/depthwatch/summarize"
)

// plan is the view from above, with the robot at the foot and forward up.
type plan struct {
	canvas
	origin image.Point // the middle of the robot's front
	scale  float64     // pixels a metre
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
	for _, o := range summary.Obstacles {
		p.circle(p.towards(o.Bearing, o.Distance, 0), ringRadius/2, 1, ink)
	}
	drawLabels(c, view.Labels, func(l summarize.Label) image.Point { return p.at(float64(l.At.X), float64(l.At.Y)) })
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
