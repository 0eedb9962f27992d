package tf

import (
	"math"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/ros"
)

// Vector is x, y and z in metres.
type Vector [3]float64

// Transform is where one frame is in another.
type Transform struct {
	origin     Vector
	x, y, z, w float64 // a unit quaternion
}

// Identity returns the transform of a frame in itself.
func Identity() Transform { return Transform{w: 1} }

// From takes a message's transform, whose quaternion need not be of unit length. It returns false
// for what is no place, such as the NaN of a lost tracker.
func From(m ros.Transform) (Transform, bool) {
	p, q := m.Translation, m.Rotation
	t := Transform{Vector{float64(p.X), float64(p.Y), float64(p.Z)}, float64(q.X), float64(q.Y), float64(q.Z), float64(q.W)}.normalised()
	sum := t.origin[0] + t.origin[1] + t.origin[2] + t.x + t.y + t.z + t.w
	return t, !math.IsNaN(sum) && !math.IsInf(sum, 0) && t.x*t.x+t.y*t.y+t.z*t.z+t.w*t.w > 0.5
}

func (t Transform) normalised() Transform {
	length := math.Sqrt(t.x*t.x + t.y*t.y + t.z*t.z + t.w*t.w)
	return Transform{t.origin, t.x / length, t.y / length, t.z / length, t.w / length}
}

// isNear allows for a calibration that is being refined: 3 cm, and 2 degrees.
func (t Transform) isNear(other Transform) bool {
	const distance, angle = 0.03, 2 * math.Pi / 180
	step := t.Inverse().Mul(other)
	return math.Hypot(math.Hypot(step.origin[0], step.origin[1]), step.origin[2]) < distance && math.Abs(step.w) > math.Cos(angle/2)
}

// Rotate turns a direction of t's frame into its parent's.
func (t Transform) Rotate(v Vector) Vector {
	a, b, c := 2*(t.y*v[2]-t.z*v[1]), 2*(t.z*v[0]-t.x*v[2]), 2*(t.x*v[1]-t.y*v[0])
	return Vector{v[0] + t.w*a + t.y*c - t.z*b, v[1] + t.w*b + t.z*a - t.x*c, v[2] + t.w*c + t.x*b - t.y*a}
}

// Mul returns where a child of t's frame is in t's parent.
func (t Transform) Mul(child Transform) Transform {
	o, c := t.Rotate(child.origin), child
	return Transform{
		origin: Vector{t.origin[0] + o[0], t.origin[1] + o[1], t.origin[2] + o[2]},
		x:      t.w*c.x + t.x*c.w + t.y*c.z - t.z*c.y,
		y:      t.w*c.y - t.x*c.z + t.y*c.w + t.z*c.x,
		z:      t.w*c.z + t.x*c.y - t.y*c.x + t.z*c.w,
		w:      t.w*c.w - t.x*c.x - t.y*c.y - t.z*c.z,
	}
}

// Inverse returns where t's parent is in t's frame.
func (t Transform) Inverse() Transform {
	inverse := Transform{x: -t.x, y: -t.y, z: -t.z, w: t.w}
	inverse.origin = inverse.Rotate(Vector{-t.origin[0], -t.origin[1], -t.origin[2]})
	return inverse
}

// towards returns the transform a fraction of the way to another that is near it.
func (t Transform) towards(u Transform, fraction float64) Transform {
	mix := func(a, b float64) float64 { return a + (b-a)*fraction }
	sign := math.Copysign(1, t.x*u.x+t.y*u.y+t.z*u.z+t.w*u.w)
	origin := Vector{mix(t.origin[0], u.origin[0]), mix(t.origin[1], u.origin[1]), mix(t.origin[2], u.origin[2])}
	return Transform{origin, mix(t.x, sign*u.x), mix(t.y, sign*u.y), mix(t.z, sign*u.z), mix(t.w, sign*u.w)}.normalised()
}

// FromOptical takes a camera's optical frame, with z forward and y down, and returns the frame at the
// same place with x forward and z up.
func (t Transform) FromOptical() Transform { return t.Mul(Transform{x: 0.5, y: -0.5, z: 0.5, w: 0.5}) }

// Pose returns t as a place and three angles. Straight up or down, where yaw and roll are one, the roll is zero.
func (t Transform) Pose() depth.Pose {
	const vertical = 1e-3 // radians; more than a URDF's 1.57 is off a right angle
	forward, left, up := t.Rotate(Vector{1, 0, 0}), t.Rotate(Vector{0, 1, 0}), t.Rotate(Vector{0, 0, 1})
	level := math.Hypot(forward[0], forward[1])
	pose := depth.Pose{X: t.origin[0], Y: t.origin[1], Z: t.origin[2], Pitch: math.Atan2(0-forward[2], level)}
	if level < vertical {
		pose.Theta = math.Atan2(0-left[0], left[1])
	} else {
		pose.Theta, pose.Roll = math.Atan2(forward[1], forward[0]), math.Atan2(left[2], up[2])
	}
	return pose
}
