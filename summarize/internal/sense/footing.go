package sense

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/camera"
	"github.com/depthwatch/depthwatch/summarize/internal/floor"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

// footing is what the camera shows where a lane's ground should be.
type footing struct {
	kind             footingKind
	distance, height float64 // of the reading
}

type footingKind uint8

const (
	raised   footingKind = iota // something is in front
	level                       // ground that the robot could drive on to
	sunken                      // the reading lies too far below
	blank                       // no reading
	offImage                    // out of view, or without a reading where none is expected
)

// footingAt looks at a place on a lane.
func (c *Camera) footingAt(l *lane, distance float64) footing {
	u, v, z, inView := c.Project(l.at(distance).Up(l.ground(distance)))
	if !inView {
		return footing{kind: offImage}
	}
	return c.footing(l, distance, u, v, z)
}

// footing judges pixel (u, v), where the ground would have depth z. A reading is ground if a step
// and a slope within the robot's limits lead to it from the last floor that was seen.
func (c *Camera) footing(l *lane, distance float64, u, v int, z float64) footing {
	reading := c.median(u, v)
	if reading == 0 {
		if c.InMargin(u, v, z) {
			return footing{kind: offImage}
		}
		return footing{kind: blank}
	}
	ratio := reading / z
	f := footing{level, ratio*(l.behind+distance) - l.behind, c.Origin.Z - (c.Origin.Z-l.ground(distance))*ratio}
	run := geom.Clamp(f.distance-l.seen, 0, hiddenRun)
	rise := f.height - l.ground(f.distance-run)
	// A rise that has not lasted was something low, and the floor behind that is no drop.
	before := l.ground(l.seen - bendRun)
	if l.seen-bendRun < l.from {
		before = min(before, max(c.band.slope-c.band.rough, 0)*z) // as far as an assumed floor may be tilted
	}
	fall := min(l.ground(f.distance-run), before) - f.height
	uneven, descent := c.band.uneven(z), run
	if l.seen == 0 {
		uneven, descent = c.band.bottom(z), bendRun // a ramp's crest may be anywhere under the view
	}
	climb := run * c.band.grade
	if l.blocked {
		climb = 0
	}
	switch {
	case rise > uneven+climb, ratio < 1/flatLook:
		if f.kind = raised; c.robot.isBody(l.at(f.distance)) {
			f.kind = offImage
		}
	case fall > max(uneven, floor.MinStep+fittedTilt*z)+descent*c.steepestFall(f.distance)/2,
		// A low camera looks over an edge so flatly that what it sees is hardly lower, but is much too far away.
		ratio > flatLook && c.floor.Source == floor.Fitted && fall > c.band.base/2,
		fall > uneven/2 && c.isFarWall(l, distance, f.distance, z):
		f.kind = sunken
	}
	return f
}

// isRiser reports whether a reading, where the ground would have depth z, is of something that rises
// at once by more than the robot can climb.
func (c *Camera) isRiser(l *lane, f footing, z float64) bool {
	behind := f.distance + c.noise.scatter(z)
	u, v, z, inView := c.Project(l.at(behind).Up(l.ground(behind) + c.band.uneven(z)))
	if !inView {
		return false
	}
	reading := c.median(u, v)
	return reading > 0 && reading < z
}

// isFarWall reports whether a reading beyond a station, where the ground would have depth z, is of something
// upright. It is then the far wall of a gap in the floor, which may be of any depth. Lower ground would
// read further off when looked at further on.
func (c *Camera) isFarWall(l *lane, station, reading, z float64) bool {
	halfway := (reading - station) / 2
	if halfway < c.noise.scatter(z) {
		return false
	}
	u, v, z, inView := c.Project(l.at(station + halfway).Up(l.ground(station + halfway)))
	return inView && math.Abs(c.median(u, v)/z*(l.behind+station+halfway)-l.behind-reading) < halfway/3
}

// median returns the middle reading of the five pixels along the row at (u, v), so that speckle and
// small holes change nothing. It is zero unless a second reading agrees with it.
func (c *Camera) median(u, v int) float64 {
	row, least := c.Frame.Pix[v*c.Frame.Stride+u-2:][:5], c.Least
	// Subtracting least wraps "no reading" round to the far end.
	a, b, m, d, e := row[0]-least, row[1]-least, row[2]-least, row[3]-least, row[4]-least
	a, b = min(a, b), max(a, b)
	d, e = min(d, e), max(d, e)
	m, e = min(m, e), max(m, e)
	m, d = min(m, d), max(m, d)
	b = min(b, e)
	a, d = min(a, d), max(a, d)
	a, m = min(a, m), max(a, m)
	b, d = min(b, d), max(b, d)
	b, m = min(b, m), max(b, m)
	none := math.MaxUint16 - least
	if d >= none { // three readings at the most
		b, m, d = a, b, m
	}
	if tolerance := (uint32(m) + uint32(least)) / 4; m >= none || uint32(m-b) > tolerance && uint32(d-m) > tolerance {
		return 0
	}
	return float64(m+least) * c.Frame.Unit
}

// isHollow reports whether a patch of floor that starts at a sunken station is sunken too, as a drop is and
// a blotch of false depth is not. The patch ends well before the station's reading, where a gap may end.
func (c *Camera) isHollow(l *lane, distance, reading float64) bool {
	step := min(darkWidth, (reading-distance)/6)
	var count [offImage + 1]int
	beside := *l
	for _, aside := range [...]float64{0, -darkWidth, darkWidth} {
		beside.start = l.start.Add(l.heading.Left().Scale(aside))
		for along := range 3 {
			count[c.footingAt(&beside, distance+step*float64(along)).kind]++
		}
	}
	return count[sunken] >= 5 && count[level] <= 3
}

// isDark reports whether the void at p, in pixel (u, v) at depth z, is large enough to be a thing that
// returns nothing: at least a hand's width and height, or a tall thin post. Anything smaller is a
// hole in the image.
func (c *Camera) isDark(p geom.Vec3, heading geom.Vec2, u, v int, z float64) bool {
	height := max(darkHeight, holeAngle*z)
	return (c.isVoid(p, heading.Left().Scale(darkWidth/2), height) || c.isVoid(p, geom.Vec2{}, 4*height)) && !c.isShadow(u, v, z)
}

// isVoid reports whether nothing returns from an upright rectangle that stands at p and reaches aside both ways.
func (c *Camera) isVoid(p geom.Vec3, aside geom.Vec2, height float64) bool {
	returns, voids := 0, 0
	const levels = 6
	for level := levels; level > 0; level-- {
		share := float64(level*level) / (levels * levels) // closer together at the foot
		for _, side := range [...]float64{-1, 1} {
			u, v, _, inView := c.Project(p.Add(aside.Scale(side).Up(height * share)))
			if inView && c.Surface(u, v) == 0 {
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

// isShadow reports whether the void at pixel (u, v) is only the strip of a surface at depth z that a
// nearer thing on its right hides from a stereo camera's right imager.
func (c *Camera) isShadow(u, v int, z float64) bool {
	widest := int(c.Fx * camera.WidestBaseline / c.probes.minRange)
	left, right := u, u
	for left > 2 && u-left < widest && c.median(left, v) == 0 {
		left--
	}
	for right < c.Width-3 && right-left < widest && c.median(right, v) == 0 {
		right++
	}
	nearer := c.median(right, v)
	return nearer > 0 && float64(right-left) < c.Fx*camera.WidestBaseline*(1/nearer-1/z)
}
