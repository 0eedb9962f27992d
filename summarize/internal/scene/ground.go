package scene

import "math"

// ground is what the camera shows at a place where the floor should be.
type ground uint8

const (
	unseen ground = iota // out of view, or without a reading where none is expected
	level
	void   // no reading
	sunken // the reading lies below the floor
	raised // something is in front
)

const (
	// dropReach is how far a drop is believed, in metres. Further off, stereo floors read too deep.
	dropReach = 2.6
	// Beyond sureReach, only a wide one is.
	sureReach = 2.0
	// flatLook is how many times too deep a reading must be to lie beyond an edge, however little lower.
	flatLook = 1.4
	// sunkenBase is how far below the floor, in metres, a near reading may lie and still be floor.
	sunkenBase = 0.06
)

// footing is a look at the floor.
type footing struct {
	ground ground
	at     Point   // where the reading lies
	depth  float64 // that the floor would have
}

// groundAt looks at the floor at p. The commonest answer takes one pixel; any other is put to the
// vote of its neighbours, so that speckle and small holes change nothing.
func (s *Scene) groundAt(p Point) footing {
	cam := &s.Camera
	u, v, expected, inView := cam.Project(p)
	if !inView {
		return footing{}
	}
	own := s.judge(u, v, expected)
	if own.ground == level {
		return own
	}
	var votes [raised + 1]int
	votes[own.ground]++
	for _, du := range [...]int{-2, 2, -1, 1} {
		other := s.judge(u+du, v, expected)
		votes[other.ground]++
		if other.ground == level && votes[level] == 2 || other.ground != void && votes[other.ground] == 3 {
			return other
		}
	}
	if cam.InMargin(u, v, expected) {
		return footing{}
	}
	return footing{ground: void, depth: expected}
}

// judge classes one pixel, where the floor would have the expected depth.
func (s *Scene) judge(u, v int, expected float64) footing {
	z := s.Camera.Depth(u, v)
	if z == 0 {
		return footing{ground: void}
	}
	f := footing{ground: level, at: s.Camera.Origin.Plus(s.Camera.Direction(u, v), z), depth: expected}
	switch {
	case f.at.Z > s.tolerance.at(z):
		f.ground = raised
	case s.isSunken(f.at.Z, z, expected):
		f.ground = sunken
	}
	if f.ground == raised && s.isBody(f.at) {
		f.ground = unseen
	}
	return f
}

// isSunken reports whether a reading at that height and depth lies below the floor. A low camera
// looks over an edge so flatly that what it sees is hardly lower, but is much too far away.
func (s *Scene) isSunken(height, depth, expected float64) bool {
	return -height > sunkenBase+0.012*depth ||
		s.fitted() && depth > flatLook*expected && expected > 1 && -height > 0.02+0.004*depth
}

// sinking says what a sunken reading at p means for a robot that goes along heading. It is given
// the heights of that reading and of one a little before it.
//
// A step down is abrupt. A floor that sinks gradually is a ramp if it is near; further off it is
// the camera's error, which is put up with for as long as it is small for its distance.
func (s *Scene) sinking(p, heading Point, height, heightBefore float64) (limit Limit, tolerable bool) {
	const abrupt, near = 0.08, 2.0 // metres
	distance := p.Range()
	lowest, tooDeep := max(-sunkenBase-0.02*distance*distance, 0.99*deepest), (1-flatLook)*s.Camera.Origin.Z
	if heightBefore-height < abrupt*2/3 && height > lowest && height > tooDeep {
		return AtRange, true
	}
	beyond := s.patch(p, heading)
	if beyond.levels > 2 || beyond.sunk < 5 {
		return AtRange, false
	}
	before := s.patch(p.Plus(heading, -0.25), heading)
	switch deep := beyond.height < lowest; {
	case before.height-beyond.height > abrupt, beyond.height < tooDeep, deep && distance < near:
		return AtDrop, false
	case deep:
		return AtSight, false
	}
	return AtRange, true
}

// deepest is the height at which a patch's readings are clipped, so that a speck cannot sway its mean.
const deepest = -0.6

// survey sums up a patch of floor.
type survey struct {
	levels, sunk int
	height       float64 // the mean of its readings
}

// patch looks at nine places on a square of floor that starts at p.
func (s *Scene) patch(p, heading Point) (sum survey) {
	const spacing = 0.05 // metres
	across := Point{X: -heading.Y, Y: heading.X}
	for along := range 3 {
		for _, aside := range [...]float64{0, -spacing, spacing} {
			u, v, expected, inView := s.Camera.Project(p.Plus(heading, spacing*float64(along)).Plus(across, aside))
			if !inView {
				continue
			}
			switch f := s.judge(u, v, expected); f.ground {
			case sunken:
				sum.sunk, sum.height = sum.sunk+1, sum.height+max(f.at.Z, deepest)
			case level:
				sum.levels, sum.height = sum.levels+1, sum.height+f.at.Z
			}
		}
	}
	sum.height /= float64(max(sum.levels+sum.sunk, 1))
	return sum
}

// isDark reports whether a void at p is large enough to be a thing that returns nothing: at least a
// hand's width and height, or a tall thin post. Anything smaller is a hole in the image.
func (s *Scene) isDark(p, heading Point) bool {
	const leastAngle = 0.055 // radians
	height := greater(0.15, leastAngle*p.Plus(s.Camera.Origin, -1).Range())
	return s.isVoid(p, Point{X: -heading.Y, Y: heading.X}, 0.025, height) || s.isVoid(p, Point{}, 0, 4*height)
}

// isVoid reports whether nothing returns from an upright rectangle that stands at p.
func (s *Scene) isVoid(p, across Point, halfWidth, height float64) bool {
	levels := [...]float64{1, 0.25, 0.7, 0.45, 0.12, 0.05}
	returns, voids := 0, 0
	for _, share := range levels {
		for _, side := range [...]float64{-halfWidth, halfWidth} {
			q := p.Plus(across, side)
			q.Z = height * share
			u, v, _, inView := s.Camera.Project(q)
			if inView && s.Camera.Surface(u, v) == 0 {
				voids++
			} else if inView {
				if returns++; returns > 1 {
					return false
				}
			}
		}
	}
	return voids >= 4+2*returns
}

// headingOf returns the unit vector at a bearing in degrees.
func headingOf(bearing float64) Point {
	sin, cos := math.Sincos(bearing * math.Pi / 180)
	return Point{X: cos, Y: sin}
}
