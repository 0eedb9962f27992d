package sense

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/camera"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/kernel"
)

// walk follows the floor along straight lanes, from station to station.
type walk struct {
	stations []float64 // metres along a lane
	lanes    []lane
	going    []*lane // those that nothing has ended
}

// lane is one line on the floor. The ground along it is a chain of straight slopes, each within the
// robot's limit: a reading that does not continue the last bends it, or else is no ground.
type lane struct {
	// These are on the camera's optical axes.
	origin, step geom.Vec3
	// The ground at distance d is level + grade × d.
	level, grade float64
	behind       float64 // how far along the lane the camera is behind its start
	from, seen   float64 // where it came into view, and how far floor has been seen; zero until then
	last         float64 // the last station that showed floor

	start, heading geom.Vec2
	until          Limit   // Range unless something has ended it
	leftView       bool    // it ended as Unseen by leaving the view, and not for want of readings
	slopes         bool    // it has knots
	edge           float64 // where a Drop or a Void begins
	knots          []knot
}

// knot is where a lane's ground was last measured to bend.
type knot struct {
	distance, height float64
	grade            float64 // that leads up to it
}

func (w *walk) init(lanes int, reach, base, share float64) {
	for distance := base; distance < reach-base; distance += base + share*distance {
		w.stations = append(w.stations, distance)
	}
	w.stations = append(w.stations, reach)
	w.lanes, w.going = make([]lane, lanes), make([]*lane, 0, lanes)
	for i := range w.lanes {
		w.lanes[i].knots = make([]knot, 0, 2*len(w.stations))
	}
}

func (l *lane) at(distance float64) geom.Vec2   { return l.start.Add(l.heading.Scale(distance)) }
func (l *lane) ground(distance float64) float64 { return l.level + l.grade*distance }

// begin sets a lane going.
func (c *Camera) begin(w *walk, l *lane, start, heading geom.Vec2) {
	offset := start.Up(0).Sub(c.Origin)
	*l = lane{
		origin: c.Optical(offset), step: c.Optical(heading.Up(0)), behind: offset.Flat().Dot(heading),
		start: start, heading: heading, knots: l.knots[:0],
	}
	w.going = append(w.going, l)
}

// follow takes the lanes that are going as far as a distance. They advance side by side, so that
// the processor can overlap them. Most stations are plain floor, which takes one pixel.
func (c *Camera) follow(w *walk, reach float64) {
	f, height := c.Frame, c.Origin.Z
	distorts, up := c.Distorts(), c.Optical(geom.Vec3{Z: 1})
	columns, rows := uint(max(f.Width-2*camera.Rim, 0)), uint(max(f.Height-2*camera.Rim, 0))
	plainBase, plainSlope := c.band.base/2, c.band.rough/2
	for _, distance := range w.stations {
		if distance > reach || len(w.going) == 0 {
			break
		}
		// A low camera's pixel covers a long stretch of floor.
		stalled := distance - missingBase - distance*(missingShare+2*distance/(c.Fy*height))
		going := w.going[:0]
		for _, l := range w.going {
			ground := l.ground(distance)
			z := l.origin.Z + distance*l.step.Z + ground*up.Z
			perZ := 1 / z
			x, y := (l.origin.X+distance*l.step.X+ground*up.X)*perZ, (l.origin.Y+distance*l.step.Y+ground*up.Y)*perZ
			pixelU, pixelV := x*c.Fx+c.Cx, y*c.Fy+c.Cy
			if distorts {
				pixelU, pixelV = c.Pixel(x, y)
			}
			u, v := int(pixelU+0.5), int(pixelV+0.5)
			if z <= 0 || uint(u-camera.Rim) >= columns || uint(v-camera.Rim) >= rows || c.Masked(u, v) {
				c.leave(l, distance)
			} else {
				// Along a ray, height falls in proportion to depth, so a reading's ratio to the floor's says all.
				excess := float64(f.Pix[v*f.Stride+u])*f.Unit*perZ - 1
				further := excess * (l.behind + distance)
				if math.Abs(excess*(height-ground)+further*l.grade) < plainBase+plainSlope*z && math.Abs(excess) < flatLook-1 {
					l.accept(distance, distance+further)
				} else {
					c.inspect(w, l, distance, u, v, z)
				}
			}
			if l.until == Range && l.from > 0 && l.seen < stalled && l.from < stalled {
				l.until = Unseen
			}
			if l.until == Range {
				going = append(going, l)
			}
		}
		w.going = going
	}
	w.going = w.going[:0]
}

// accept takes a station for floor, whose reading lay at another distance.
func (l *lane) accept(station, reading float64) {
	if l.from == 0 {
		l.from = station
	}
	// The bits of a positive float are in its order, and integers compare without a branch.
	nearer := min(int64(math.Float64bits(reading)), int64(math.Float64bits(station)))
	l.last, l.seen = station, math.Float64frombits(uint64(max(int64(math.Float64bits(l.seen)), nearer)))
}

// leave notes that a station is out of view, which ends a lane that has shown floor.
// Ground that falls away may dip under the view for a little.
func (c *Camera) leave(l *lane, station float64) {
	if l.seen > 0 && (!l.slopes || l.ground(station) > 0 || !c.InView(l.at(station).Up(0))) {
		l.until, l.leftView = Unseen, true
	}
}

// inspect judges a station that is not plain floor. Its pixel is (u, v), and its depth should be z.
func (c *Camera) inspect(w *walk, l *lane, distance float64, u, v int, z float64) {
	var f footing
	if tile := &c.tiles.all[c.tiles.index(u, v)]; w == &c.fan && c.isFilled(tile) && c.isWellAbove(l, distance, c.Depth(u, v), z) {
		l.until = Solid // and the footing is raised
	} else {
		f = c.footing(l, distance, u, v, z)
	}
	switch f.kind {
	case offImage:
		c.leave(l, distance)
		return
	case blank:
		if l.seen == 0 && z < c.probes.minRange {
			return
		}
		if !c.blinks && c.isDark(l.at(distance).Up(l.ground(distance)), l.heading, u, v, z) {
			c.endAtEdge(l, Void, distance)
		}
	case sunken:
		if !c.isHollow(l, distance) {
			break
		}
		// Far off, a step looks like the crest of a ramp that hides what is behind it.
		if c.endAtEdge(l, Drop, distance); distance > sureReach && l.ground(l.seen)-f.height < max(c.band.grade*(f.distance-l.seen), 2*dropDepth) {
			l.until = Unseen
		}
	case raised:
		l.unbend()
	case level:
		c.bend(l, f, z)
		l.accept(distance, f.distance)
	}
	if l.from == 0 {
		l.from = distance
	}
}

func (c *Camera) isFilled(tile *kernel.Tile) bool { return tile.Blocks >= leastBlocks }

// isWellAbove reports whether a reading, where the ground would have depth z, is too high to need a second look.
func (c *Camera) isWellAbove(l *lane, distance, reading, z float64) bool {
	return reading > 0 && (c.Origin.Z-l.ground(distance))*(1-reading/z) > c.band.bottom(z)+bendRun*c.band.grade
}

// bend turns a lane's ground towards a reading of it, as far as the robot could follow.
func (c *Camera) bend(l *lane, f footing, z float64) {
	plain := c.band.uneven(z) / 2
	if math.Abs(f.height-l.ground(f.distance)) < plain {
		return
	}
	begins := f.distance - bendRun
	if begins = min(begins, l.seen); len(l.knots) > 0 {
		begins = max(begins, l.knots[len(l.knots)-1].distance)
	}
	if f.distance-begins < footLength {
		return // readings that do not advance are climbing the foot of something
	}
	grade := l.grade
	base := l.ground(begins)
	l.grade = geom.Clamp((f.height-base)/(f.distance-begins), -c.steepestFall(f.distance), c.band.grade)
	l.level = base - l.grade*begins
	if math.Abs(f.height) < plain {
		// The floor is level again, so a single rise before it was no ramp.
		if l.level, l.grade, base = 0, 0, 0; len(l.knots) > 0 && f.distance-l.seen > hiddenRun {
			l.knots = l.knots[:0]
		}
	}
	l.slopes = true
	l.knots = append(l.knots, knot{begins, base, grade}, knot{f.distance, l.ground(f.distance), l.grade})
}

// unbend takes back the rises that have turned out to be the foot of something.
func (l *lane) unbend() {
	for n := len(l.knots); n > 0 && l.knots[n-1].distance > l.seen-hiddenRun && l.knots[n-1].grade > l.knots[n-2].grade; n -= 2 {
		before := l.knots[n-2]
		l.level, l.grade, l.knots = before.height-before.grade*before.distance, before.grade, l.knots[:n-2]
	}
}

// steepestFall returns the grade down which the floor may go, or seem to go, at a distance.
func (c *Camera) steepestFall(distance float64) float64 {
	if distance > trustedRange {
		return max(c.band.grade, sag*c.Origin.Z)
	}
	return c.band.grade
}

// groundAt returns the height of a lane's ground at a distance. Beyond the floor that was seen, the
// last slope goes on.
func (w *walk) groundAt(l *lane, distance float64) float64 {
	var before knot
	for _, k := range l.knots {
		if k.distance > distance {
			if k == l.knots[0] {
				return k.height
			}
			return before.height + (k.height-before.height)*(distance-before.distance)/(k.distance-before.distance)
		}
		before = k
	}
	return l.ground(distance)
}

// rampAt returns the height of a lane's ground at a distance, if that is over some metres or about to be. The foot
// of a low thing passes for a slope, but only a ramp goes on.
func (w *walk) rampAt(l *lane, distance, least float64) (height float64, ok bool) {
	if !l.slopes || len(l.knots) == 0 || l.seen < l.knots[1].distance+hiddenRun || l.seen < min(distance+hiddenRun, trustedRange) {
		return 0, false
	}
	height, further := max(w.groundAt(l, distance), 0), w.groundAt(l, distance+bendRun)
	return height, further > max(4*least, height-least) && (height > least || further > w.groundAt(l, distance+bendRun/2)+least)
}

// endAtEdge ends a lane at a drop or a void, which begins between a station and the last that showed floor.
func (c *Camera) endAtEdge(l *lane, kind Limit, distance float64) {
	const halvings = 3
	l.until, l.edge = kind, distance
	if l.seen == 0 {
		return
	}
	// Where something hides the floor before it, the edge may be anywhere there.
	floor := max(l.last, distance-fanStation-fanStationShare*distance)
	for range halvings {
		middle := (floor + l.edge) / 2
		if f := c.footingAt(l, middle, 0); f.kind == level {
			floor = middle
		} else {
			l.edge = middle
		}
	}
	if floor-l.last < missingBase+missingShare*floor {
		// A reading that is short by no more than noise has not stalled at the foot of something.
		l.seen = min(floor, l.seen+floor-l.last+c.noise.scatter(floor))
	}
}
