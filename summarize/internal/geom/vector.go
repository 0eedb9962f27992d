// Package geom holds the vectors, poses, bearings and the robot's footprint that the summary is
// worked out in. Lengths are in metres, and axes follow REP 103: x forward, y left, z up.
package geom

import "math"

// Degree is one degree in radians.
const Degree = math.Pi / 180

// Tiny keeps a divisor from zero.
const Tiny = 1e-12

// Vec2 is a place or a direction on the floor.
type Vec2 struct{ X, Y float64 }

// Heading returns the unit vector at an angle in radians.
func Heading(angle float64) Vec2 {
	sin, cos := math.Sincos(angle)
	return Vec2{cos, sin}
}

// Add returns p + q.
func (p Vec2) Add(q Vec2) Vec2 { return Vec2{p.X + q.X, p.Y + q.Y} }

// Sub returns p - q.
func (p Vec2) Sub(q Vec2) Vec2 { return Vec2{p.X - q.X, p.Y - q.Y} }

// Scale returns k × p.
func (p Vec2) Scale(k float64) Vec2 { return Vec2{k * p.X, k * p.Y} }

// Halfway returns the middle between p and q.
func (p Vec2) Halfway(q Vec2) Vec2 { return Vec2{(p.X + q.X) / 2, (p.Y + q.Y) / 2} }

// Dot returns the scalar product.
func (p Vec2) Dot(q Vec2) float64 { return p.X*q.X + p.Y*q.Y }

// Cross is positive if q points to the left of p.
func (p Vec2) Cross(q Vec2) float64 { return p.X*q.Y - p.Y*q.X }

// Left returns p turned left by a right angle.
func (p Vec2) Left() Vec2 { return Vec2{-p.Y, p.X} }

// Len returns the length.
func (p Vec2) Len() float64 { return math.Sqrt(p.Dot(p)) }

// To returns the distance to q.
func (p Vec2) To(q Vec2) float64 { return p.Sub(q).Len() }

// Unit returns p at a length of 1, or zero for zero.
func (p Vec2) Unit() Vec2 { return p.Scale(1 / (p.Len() + Tiny)) }

// Angle returns the direction in radians.
func (p Vec2) Angle() float64 { return math.Atan2(p.Y, p.X) }

// Up returns the point at height z above p.
func (p Vec2) Up(z float64) Vec3 { return Vec3{p.X, p.Y, z} }

// Vec3 is a place or a direction in space.
type Vec3 struct{ X, Y, Z float64 }

// Add returns p + q.
func (p Vec3) Add(q Vec3) Vec3 { return Vec3{p.X + q.X, p.Y + q.Y, p.Z + q.Z} }

// Sub returns p - q.
func (p Vec3) Sub(q Vec3) Vec3 { return Vec3{p.X - q.X, p.Y - q.Y, p.Z - q.Z} }

// Scale returns k × p.
func (p Vec3) Scale(k float64) Vec3 { return Vec3{k * p.X, k * p.Y, k * p.Z} }

// Dot returns the scalar product.
func (p Vec3) Dot(q Vec3) float64 { return p.X*q.X + p.Y*q.Y + p.Z*q.Z }

// Flat returns the place on the floor under p.
func (p Vec3) Flat() Vec2 { return Vec2{p.X, p.Y} }

// Bit returns 1 for true and 0 for false. It costs no branch, so it suits what the processor cannot foresee.
func Bit(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// Clamp limits x to an interval.
func Clamp(x, low, high float64) float64 { return min(max(x, low), high) }
