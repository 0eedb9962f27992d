package sim

import (
	"math"

	"github.com/depthwatch/depthwatch/depth"
)

// Ground returns the height of the ramp or landing at a point, or else zero. Pits do not count.
func (r Room) Ground(x, y float64) float64 {
	height, _ := r.ground(x, y)
	return height
}

func (r Room) ground(x, y float64) (height float64, thing int) {
	const seam = 1e-9 // metres: rounding must not open a crack between a ramp and its landing
	thing = Floor
	for i := range r.Things {
		if t := &r.Things[i]; t.Ground && t.Distance(x, y) < seam {
			along, _ := t.axes()
			if top := t.Top + t.Slope*along.dot(vector{x: x - t.X, y: y - t.Y}); top > height {
				height, thing = top, i
			}
		}
	}
	return height, thing
}

// firstStep returns the distance, to a centimetre, to the first step in the ground under the middle
// or the sides of the body's lane, and the thing whose edge it is: -1 for none within limit.
func (r Room) firstStep(pose depth.Pose, body Body, limit float64) (distance float64, thing int) {
	const stride, farthest = 0.01, 20 // metres
	sin, cos := math.Sincos(pose.Theta)
	distance, thing = min(limit, farthest), -1
	for _, y := range [...]float64{-body.Width / 2, 0, body.Width / 2} {
		under := func(x float64) (float64, int) { return r.ground(pose.X+x*cos-y*sin, pose.Y+x*sin+y*cos) }
		height, on := under(0)
		for x := 0.0; x < distance; x += stride {
			next, onto := under(x + stride)
			if math.Abs(next-height) > HighestStep {
				distance, thing = x, max(on, onto)
			}
			height, on = next, onto
		}
	}
	return distance, thing
}
