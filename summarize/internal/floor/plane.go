// Package floor finds the floor in depth frames and follows it from one to the next.
//
// It works in inverse depth, where a plane is linear in the ray and a stereo camera's noise is the
// same near and far. A search grows level regions on a coarse grid and asks which of them the robot
// stands on. After that, a few hundred probes a frame keep the answer up to date.
package floor

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

const degree = geom.Degree

// Vector is a point or direction in the camera's optical frame: x right, y down, z forward.
type Vector struct{ X, Y, Z float64 }

// Dot returns the scalar product.
func (v Vector) Dot(o Vector) float64 { return v.X*o.X + v.Y*o.Y + v.Z*o.Z }

func (v Vector) cross(o Vector) Vector {
	return Vector{v.Y*o.Z - v.Z*o.Y, v.Z*o.X - v.X*o.Z, v.X*o.Y - v.Y*o.X}
}

func (v Vector) plus(o Vector) Vector   { return Vector{v.X + o.X, v.Y + o.Y, v.Z + o.Z} }
func (v Vector) minus(o Vector) Vector  { return Vector{v.X - o.X, v.Y - o.Y, v.Z - o.Z} }
func (v Vector) times(k float64) Vector { return Vector{v.X * k, v.Y * k, v.Z * k} }
func (v Vector) length() float64        { return math.Sqrt(v.Dot(v)) }
func (v Vector) unit() Vector           { return v.times(1 / v.length()) }

// Plane is the floor as the camera sees it: the points p with Down·p = Height.
//
// Forward, Left and Down are perpendicular unit vectors, and so the rotation from the camera to the
// level. Forward is the optical axis laid flat. For a camera that faces almost straight up or down
// that says nothing, and the mount's roll gives the heading.
type Plane struct {
	Forward, Left, Down Vector
	Height              float64 // of the camera, in metres
}

// FromPose returns the floor under a camera that is height metres up, pitched down and then rolled
// about its optical axis, right side down, by angles in degrees.
func FromPose(height, pitch, roll float64) Plane {
	sinPitch, cosPitch := math.Sincos(pitch * degree)
	sinRoll, cosRoll := math.Sincos(roll * degree)
	return Plane{
		Forward: Vector{-sinRoll * sinPitch, -cosRoll * sinPitch, cosPitch},
		Left:    Vector{-cosRoll, sinRoll, 0},
		Down:    Vector{sinRoll * cosPitch, cosRoll * cosPitch, sinPitch},
		Height:  height,
	}
}

// Pose is the inverse of [FromPose].
func (p Plane) Pose() (height, pitch, roll float64) {
	return p.Height, math.Atan2(p.Down.Z, p.Forward.Z) / degree, math.Atan2(p.Left.Y, -p.Left.X) / degree
}

// Level returns a point's place in metres from the spot of floor under the camera.
func (p Plane) Level(point Vector) (forward, left, up float64) {
	return p.Forward.Dot(point), p.Left.Dot(point), p.Height - p.Down.Dot(point)
}

// slope returns the plane as the fits hold it: the ray (x, y, 1) meets it at an inverse depth of
// slope·(x, y, 1).
func (p Plane) slope() Vector { return p.Down.times(1 / p.Height) }

// withSlope returns the plane of that slope. It keeps p's heading if the camera has none of its own.
func (p Plane) withSlope(slope Vector) Plane {
	const steep = 0.985 // the sine of 80°
	height := 1 / slope.length()
	down := slope.times(height)
	heading := Vector{Z: 1}
	if math.Abs(p.Down.Z) > steep {
		heading = p.Forward
	}
	left := heading.cross(down).unit()
	return Plane{Forward: down.cross(left), Left: left, Down: down, Height: height}
}
