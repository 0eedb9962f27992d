package sim

import (
	"math"
	"slices"

	"github.com/depthwatch/depthwatch/depth"
)

// Free returns exactly how far body can go straight on from pose, and the index of the thing that
// stops it. With nothing in its way, the distance is infinite and the index is -1.
func (r Room) Free(pose depth.Pose, body Body) (distance float64, thing int) {
	distance, thing = math.Inf(1), -1
	hasGround := slices.ContainsFunc(r.Things, func(t Thing) bool { return t.Ground })
	for i, t := range r.Things {
		if t.Ground {
			continue
		}
		if hasGround {
			t = t.Raised(-r.Ground(t.X, t.Y))
		}
		near, far := t.SeenFrom(pose).across(body)
		if gap := max(near.x, 0); far > 0 && gap < distance {
			distance, thing = gap, i
		}
	}
	if hasGround {
		if gap, edge := r.firstStep(pose, body, distance); edge >= 0 {
			return gap, edge
		}
	}
	return distance, thing
}

// Touches reports whether a robot with its front at pose overlaps t, or overhangs it if it is a pit.
// Ground is never touched.
func (t Thing) Touches(pose depth.Pose, body Body) bool {
	t = t.SeenFrom(pose).Raised(-pose.Z)
	if t.Ground || !t.blocks(body) {
		return false
	}
	if body.length() == body.Width {
		return t.Distance(-body.Width/2, 0) < body.Width/2
	}
	near, far := t.across(body)
	return near.x < 0 && far > -body.length()
}

// blocks reports whether t is at a height where body can go neither under it nor over it.
func (t Thing) blocks(body Body) bool {
	return t.Bottom < body.Height && (t.Shape == Pit || t.Top > HighestStep)
}

// Distance returns how far a point on the map is from t, seen from above. It is zero inside.
func (t Thing) Distance(x, y float64) float64 {
	offset := vector{x: x - t.X, y: y - t.Y}
	if t.Shape == Cylinder {
		return max(math.Hypot(offset.x, offset.y)-t.Width/2, 0)
	}
	along, side := t.axes()
	return math.Hypot(max(math.Abs(offset.dot(along))-t.Length/2, 0), max(math.Abs(offset.dot(side))-t.Width/2, 0))
}

// Nearest returns the point of t that a body going straight on from the zero pose would meet first.
// For a thing outside its lane, x is infinite.
func (t Thing) Nearest(body Body) (x, y float64) {
	near, _ := t.across(body)
	return near.x, near.y
}

// across returns the first point and the last x at which t lies in the lane that body sweeps along
// the x axis. For a thing outside the lane, they are at +Inf and -Inf.
func (t Thing) across(body Body) (near vector, far float64) {
	near.x, far = math.Inf(1), math.Inf(-1)
	meet := func(x, y float64) {
		if x < near.x {
			near = vector{x: x, y: y}
		}
		far = max(far, x)
	}
	half := body.Width / 2
	switch {
	case !t.blocks(body):
	case t.Shape == Cylinder:
		y := max(-half, min(t.Y, half))
		if squared := t.Width*t.Width/4 - (t.Y-y)*(t.Y-y); squared > 0 {
			meet(t.X-math.Sqrt(squared), y)
			meet(t.X+math.Sqrt(squared), y)
		}
	default:
		corners := t.corners()
		for i, a := range corners {
			if math.Abs(a.y) <= half {
				meet(a.x, a.y)
			}
			b := corners[(i+1)%len(corners)]
			for _, edge := range [...]float64{-half, half} {
				if (a.y < edge) != (b.y < edge) {
					meet(a.x+(b.x-a.x)*(edge-a.y)/(b.y-a.y), edge)
				}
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
