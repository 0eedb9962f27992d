package depth

import (
	"fmt"
	"slices"
)

// absurd judges a scene by its nearest, median and farthest readings, in metres. No depth camera
// measures nearer than 5 cm or as far as 65 m, and one on a robot always has a floor, a wall or a
// ceiling within 20 m. The last rule is that of a unit ten times too large.
func absurd(near, median, far float64) bool {
	return median < 0.05 || near > 20 || near > 5 && far > 66
}

// SceneCheck catches what only the pixel values can show: a wrong depth unit, and an 8-bit picture
// stretched to 16 bits. Use one for each stream. Once a frame has shown a plausible scene it refuses
// nothing more, so a hand over the lens or a view of the sky is never taken for a wrong unit.
// The zero value is ready to use.
type SceneCheck struct {
	provenUnit float64
}

// Check returns a [*CalibrationError] for a valid frame that cannot be a real scene. A frame with
// few readings proves nothing either way, and passes.
func (s *SceneCheck) Check(f *Frame) error {
	const (
		side     = 32 // of the grid of samples
		enough   = side * side / 8
		outliers = 50 // one reading in this many is ignored at either end
	)
	if s.provenUnit == f.Unit {
		return nil
	}
	readings := make([]uint16, 0, side*side)
	for i := range side * side {
		u, v := (2*(i%side)+1)*f.Width/(2*side), (2*(i/side)+1)*f.Height/(2*side)
		if value := f.Row(v)[u]; value != 0 && value != 0xffff {
			readings = append(readings, value)
		}
	}
	if len(readings) < enough {
		return nil
	}
	slices.Sort(readings)
	skip := len(readings) / outliers
	metres := func(rank int) float64 { return float64(readings[rank]) * f.Unit }
	near, median, far := metres(skip), metres(len(readings)/2), metres(len(readings)-1-skip)
	switch {
	case stretched(slices.Compact(readings)):
		return &CalibrationError{fmt.Errorf("%w: the values are an 8-bit picture stretched to 16 bits; use the camera's own depth values", ErrNotDepth)}
	case absurd(near, median, far):
		return &CalibrationError{fmt.Errorf("at a depth unit of %g m the whole scene lies between %.4g and %.4g m: give --depth-unit in metres, such as 0.001 for millimetres", f.Unit, near, far)}
	}
	s.provenUnit = f.Unit
	return nil
}

// stretched reports whether many distinct values all came from bytes, multiplied by 256 or 257.
func stretched(distinct []uint16) bool {
	const many = 16
	multiplesOf := func(factor uint16) bool {
		return !slices.ContainsFunc(distinct, func(value uint16) bool { return value%factor != 0 })
	}
	return len(distinct) >= many && (multiplesOf(256) || multiplesOf(257))
}
