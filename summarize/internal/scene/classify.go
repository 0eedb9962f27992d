package scene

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
	case z == 0:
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
