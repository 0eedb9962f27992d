package scene

// A stereo camera makes two kinds of ghost that are too large for speckle. They are kept out of the
// list of things, but neither doubt is allowed to clear the robot's way.

// isFalseMatch reports whether a measurement is one of the islands of wrong depth that lie in the
// image's empty margin.
func (s *Scene) isFalseMatch(m measurement) bool {
	const baseline = 0.045 // metres: less than any in common use
	cam := &s.Camera
	u, v, z, inView := cam.Project(m.Point)
	if inView && !cam.InMargin(u, v, z) {
		return false
	}
	u, v = min(max(u, 0), cam.Width-1), min(max(v, 0), cam.Height-1)
	if float64(u)*z < baseline*cam.Fx {
		return true // the right imager does not see it
	}
	// A real thing goes on, or has a background.
	reach, voids, returns := cam.Width/25, 0, 0
	for _, step := range [...][2]int{{0, 1}, {0, -1}, {1, 0}, {-1, 0}} {
		otherU, otherV := u+reach*step[0], v+reach*step[1]
		if uint(otherU) >= uint(cam.Width) || uint(otherV) >= uint(cam.Height) {
			continue
		}
		switch other := cam.Depth(otherU, otherV); {
		case other == 0:
			voids++
		case other > 0.75*z && other < 1.3*z:
			return false
		default:
			returns++
		}
	}
	return voids >= returns
}

// isSmear reports whether a measurement lies on the ramp of false depth between a near thing's edge
// and what is behind it.
func (s *Scene) isSmear(m measurement) bool {
	const jump = 0.05 // of the depth
	u, v, z, inView := s.Camera.Project(m.Point)
	least := jump*z + s.Scatter(z)
	return inView && s.stepBeside(u, v, -1, z, least)*s.stepBeside(u, v, 1, z, least) < 0
}

// stepBeside returns 1 if the surface close to one side of a pixel is further than depth z by at
// least some metres, -1 if it is that much nearer, and otherwise 0. It looks across shadows.
func (s *Scene) stepBeside(u, v, side int, z, least float64) int {
	step, readings := side*max(2, s.Camera.Width/200), 0
	for n := 1; n <= 12 && readings < 4 && uint(u+n*step) < uint(s.Camera.Width); n++ {
		switch beside := s.Camera.Depth(u+n*step, v); {
		case beside == 0:
			continue
		case beside > z+least:
			return 1
		case beside < z-least:
			return -1
		}
		readings++
	}
	return 0
}
