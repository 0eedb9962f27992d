package sim

import (
	"math"

	"github.com/depthwatch/depthwatch/depth"
)

// Table returns a top 4 cm thick whose near edge is at x, centred on y, followed by its four legs.
func Table(x, y, length, width, height float64) []Thing {
	const thickness, leg = 0.04, 0.05
	things := []Thing{Box(x, y, length, width, height).Above(height - thickness)}
	for _, legX := range []float64{x, x + length - leg} {
		for _, side := range []float64{-1, 1} {
			things = append(things, Box(legX, y+side*(width-leg)/2, leg, leg, height-thickness))
		}
	}
	return things
}

// Doorway returns the left side, right side and lintel of a wall at x with an opening centred on y.
// The wall reaches span to either side of the opening.
func Doorway(x, y, width, height, span float64) []Thing {
	const thickness, top = 0.12, 2.6
	return []Thing{
		Box(x, y+(width+span)/2, thickness, span, top),
		Box(x, y-(width+span)/2, thickness, span, top),
		Box(x, y, thickness, width, top).Above(height),
	}
}

// Chair returns a chair on four thin legs that faces the origin, with its near edge at x, centred on y.
func Chair(x, y float64) []Thing {
	const side, seat, back, tube = 0.44, 0.46, 0.88, 0.025
	things := []Thing{
		Box(x, y, side, side, seat).Above(seat - 0.04),
		Box(x+side-tube, y, tube, side, back).Above(back - 0.25),
	}
	for _, legY := range [...]float64{y - (side-tube)/2, y + (side-tube)/2} {
		things = append(things, Column(x, legY, tube, seat), Column(x+side-tube, legY, tube, back))
	}
	return things
}

// Rail returns a level bar between two points, whose top is at height, followed by a post at each end.
func Rail(x0, y0, x1, y1, height, thickness float64) []Thing {
	const post = 0.04
	bar := Wall(x0, y0, x1, y1)
	bar.Width, bar.Bottom, bar.Top = thickness, height-thickness, height
	return []Thing{bar, Column(x0-post/2, y0, post, height), Column(x1-post/2, y1, post, height)}
}

// Rope returns a barrier of two posts on round feet, with a rope 3 cm thick that sags between them.
func Rope(x0, y0, x1, y1 float64) []Thing {
	const post, foot, height, sag, thickness, pieces = 0.05, 0.3, 0.95, 0.2, 0.03, 8
	var things []Thing
	length := math.Hypot(x1-x0, y1-y0)
	for _, x := range [...]float64{0, length} {
		things = append(things, Column(x-post/2, 0, post, height), Column(x-foot/2, 0, foot, 0.02))
	}
	hangsAt := func(knot int) float64 {
		share := float64(knot) / pieces
		return height - thickness - 4*sag*share*(1-share)
	}
	for i := range pieces {
		middle := (hangsAt(i) + hangsAt(i+1)) / 2
		things = append(things, Box(length*float64(i)/pieces, 0, length/pieces, thickness, middle+thickness/2).Above(middle-thickness/2))
	}
	return Place(depth.Pose{X: x0, Y: y0, Theta: math.Atan2(y1-y0, x1-x0)}, things...)
}

// Ramp returns ground that begins at x, centred on y, and goes from one height to another over its
// length. With both the same it is a landing. Neither may be below zero: to drive down, start on a landing.
func Ramp(x, y, length, width, from, to float64) Thing {
	ramp := Box(x, y, length, width, (from+to)/2).Above(-1)
	ramp.Slope, ramp.Ground = (to-from)/length, true
	return ramp
}

// Stairs returns a flight that begins at x, centred on y, and ends in a landing 2 m long. Each step is
// 28 cm deep, and goes up by rise, or down if that is negative.
func Stairs(x, y, width, rise float64, steps int) []Thing {
	const tread, landing = 0.28, 2
	things := make([]Thing, steps)
	for i := range things {
		height := rise * float64(i+1)
		things[i] = Box(x+tread*float64(i), y, tread*float64(steps-1-i)+landing, width, max(height, 0)).Above(min(height, 0))
		if rise < 0 {
			things[i].Shape = Pit
		}
	}
	return things
}
