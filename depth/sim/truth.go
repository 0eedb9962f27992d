package sim

import (
	"math"

	"github.com/depthwatch/depthwatch/depth"
)

// Body is the room that a robot takes up: a box behind its pose.
type Body struct {
	Length, Width, Height float64
}

// Free returns exactly how far body can go straight on from pose, and the index of the thing that
// stops it. With nothing in its way, the distance is infinite and the index is -1.
func (r Room) Free(pose depth.Pose, body Body) (distance float64, thing int) {
	distance, thing = math.Inf(1), -1
	for i, t := range r.Things {
		near, far := t.SeenFrom(pose).across(body)
		if near = max(near, 0); far > 0 && near < distance {
			distance, thing = near, i
		}
	}
	return distance, thing
}

// Touches reports whether body at pose overlaps t, or overhangs it if it is a pit.
func (t Thing) Touches(pose depth.Pose, body Body) bool {
	near, far := t.SeenFrom(pose).across(body)
	return near < 0 && far > -body.Length
}

// across returns the stretch of x over which t lies in the lane that body sweeps along the x axis.
// For a thing outside the lane, near is +Inf and far is -Inf.
func (t Thing) across(body Body) (near, far float64) {
	near, far = math.Inf(1), math.Inf(-1)
	half := body.Width / 2
	if t.Bottom >= body.Height {
		return near, far
	}
	if t.Shape == Cylinder {
		outside, radius := max(math.Abs(t.Y)-half, 0), t.Width/2
		if outside >= radius {
			return near, far
		}
		reach := math.Sqrt(radius*radius - outside*outside)
		return t.X - reach, t.X + reach
	}
	corners := t.corners()
	for i, a := range corners {
		if math.Abs(a.y) <= half {
			near, far = min(near, a.x), max(far, a.x)
		}
		b := corners[(i+1)%len(corners)]
		for _, edge := range [...]float64{-half, half} {
			if (a.y < edge) != (b.y < edge) {
				x := a.x + (b.x-a.x)*(edge-a.y)/(b.y-a.y)
				near, far = min(near, x), max(far, x)
			}
		}
	}
	return near, far
}

// corners returns the outline of t on the floor, in order.
func (t Thing) corners() [4]vector {
	along, side := t.axes()
	along, side = along.times(t.Length/2), side.times(t.Width/2)
	centre := vector{t.X, t.Y, 0}
	front, back := centre.plus(along), centre.minus(along)
	return [4]vector{front.plus(side), back.plus(side), back.minus(side), front.minus(side)}
}

// axes returns the directions of t's length and width.
func (t Thing) axes() (along, side vector) {
	sin, cos := math.Sincos(t.Yaw * degree)
	return vector{cos, sin, 0}, vector{-sin, cos, 0}
}
