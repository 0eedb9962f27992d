package scene

import "math"

// Class is what one pixel shows.
type Class uint8

// The classes.
const (
	ClassUnknown Class = iota
	ClassFloor
	ClassObstacle
	ClassDrop
	ClassBeyond
	ClassMasked
)

// Classify returns what pixel (u, v) shows and where, by the tests that the scene was read with.
// A drop is placed where the floor should have been.
func (s *Scene) Classify(u, v int) (Class, Point) {
	cam := &s.Camera
	z, direction := cam.Depth(u, v), cam.Direction(u, v)
	p := cam.Origin.Plus(direction, z)
	switch {
	case cam.Masked(u, v):
		return ClassMasked, p
	case z == 0, s.isSpeck(u, v, z):
		return ClassUnknown, p
	case p.Z > s.tolerance.at(z) && s.isBody(p):
		return ClassMasked, p
	case p.Z > s.tolerance.top, p.X > s.Range && p.Z > 0:
		return ClassBeyond, p
	case p.Z > s.tolerance.at(z):
		return ClassObstacle, p
	case !s.FloorKnown():
		return ClassBeyond, p
	}
	if expected := -cam.Origin.Z / direction.Z; expected > 0 && s.isSunken(p.Z, z, expected) {
		if p = cam.Origin.Plus(direction, expected); p.Range() > dropReach {
			return ClassUnknown, p
		}
		return ClassDrop, p
	}
	if p.X > s.Range {
		return ClassBeyond, p
	}
	return ClassFloor, p
}

// isSpeck reports whether no pixel beside (u, v) agrees with its depth z, so that the kernel drops it.
func (s *Scene) isSpeck(u, v int, z float64) bool {
	cam := &s.Camera
	for _, other := range [...][2]int{{u - 1, v}, {u + 1, v}, {u, v - 1}, {u, v + 1}} {
		if uint(other[0]) < uint(cam.Width) && uint(other[1]) < uint(cam.Height) &&
			math.Abs(cam.Depth(other[0], other[1])-z) < 0.1*z {
			return false
		}
	}
	return true
}
