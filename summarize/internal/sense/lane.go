package sense

import (
	"math"
	"slices"

	"github.com/depthwatch/depthwatch/summarize/internal/floor"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/kernel"
)

// walk follows the floor along straight lanes, from station to station.
type walk struct {
	stations []station
	lanes    []lane
	// No lane is on a ramp outside these distances.
	rampFrom, rampTo float64
}

// station is a place to look at, in metres along a lane. One that has shown no floor as far as stalled ends there.
type station struct{ distance, stalled float64 }

// lane is one line on the floor. The ground along it is a chain of straight slopes, each within the
// robot's limit: a reading that does not continue the last bends it, or else is no ground.
type lane struct {
	// The ground at distance d is level + grade × d.
	level, grade float64
	behind       float64 // how far along the lane the camera is behind its start
	from, seen   float64 // where it came into view, and how far floor has been seen; zero until then
	last         float64 // the last station that showed floor
	sank         float64 // likewise, when a far one first lay well behind its station; zero if none did
	unbroken     float64 // how far it had been seen when a reading first lay too deep or was missing

	start, heading geom.Vec2
	until          Limit   // Range unless something has ended it
	leftView       bool    // it ended as Unseen by leaving the view, and not for want of readings
	blocked        bool    // something stands where its floor ends, so no slope begins there
	slopes         bool    // it has knots
	rises          bool    // it has followed ground that goes up, and so may be on a ramp
	steep          bool    // it leads on to a slope that the robot cannot drive on
	towards        uint8   // uphill or downhill, and
	leaves         float64 // where its ground is first a step off the floor; zero if it never is
	edge           float64 // where a Drop or a Void begins
	placed         bool    // that is among the observation's edges, with floor seen before it
	knots          []knot
}

// knot is where a lane's ground was last measured to bend.
type knot struct {
	distance, height float64
	grade            float64 // that leads up to it
}

func (w *walk) init(lanes int, reach, base, share float64) {
	for distance := base; distance < reach-base; distance += base + share*distance {
		w.stations = append(w.stations, station{distance: distance})
	}
	w.stations = append(w.stations, station{distance: reach})
	w.lanes = make([]lane, lanes)
	for i := range w.lanes {
		w.lanes[i].knots = make([]knot, 0, 2*(len(w.stations)+int(sureReach/footLength)+1))
	}
}

func (l *lane) at(distance float64) geom.Vec2   { return l.start.Add(l.heading.Scale(distance)) }
func (l *lane) ground(distance float64) float64 { return l.level + l.grade*distance }

// pace returns a walk's stations up to a distance, ready for this frame.
func (c *Camera) pace(w *walk, reach float64) []station {
	// A low camera's pixel covers a long stretch of floor.
	perPixel := 2 / (c.Fy * c.Origin.Z)
	for i := range w.stations {
		s := &w.stations[i]
		if s.distance > reach {
			return w.stations[:i]
		}
		s.stalled = s.distance - missingBase - s.distance*(missingShare+s.distance*perPixel)
	}
	return w.stations
}

// follow takes a lane from a start along some stations, until something ends it.
func (c *Camera) follow(w *walk, l *lane, start, heading geom.Vec2, stations []station) {
	knots := l.knots[:0]
	*l = lane{} // in place: a literal would be built apart, and copied
	l.behind, l.start, l.heading, l.unbroken, l.knots = start.Sub(c.Base.At).Dot(heading), start, heading, checkReach, knots
	for ; l.until == Range; stations = stations[1:] {
		plain := c.plainOn(l)
		if !c.Distorts() {
			stations = c.skim(l, plain, stations)
		}
		if len(stations) == 0 || l.until != Range {
			return
		}
		c.visit(w, l, plain, l.last, stations[0].distance)
		l.endIfStalled(&stations[0])
	}
}

// visit takes a lane on to a station, from an earlier one.
func (c *Camera) visit(w *walk, l *lane, plain plain, before, distance float64) {
	if u, v, z, inView := c.Project(l.at(distance).Up(l.ground(distance))); !inView {
		c.leave(l, distance)
	} else if excess := c.Depth(u, v)/z - 1; plain.holds(excess, z) {
		l.acceptPlain(distance, excess)
	} else {
		c.inspect(w, l, before, distance, u, v, z)
	}
}

// plain is the share by which a reading of a lane's ground may be deeper or nearer than its depth z,
// and need no second look: base + slope × z. Along a ray, height falls in proportion to depth.
type plain struct{ base, slope float64 }

func (c *Camera) plainOn(l *lane) plain {
	perHeight := 1 / (c.Origin.Z - l.level + l.behind*l.grade)
	return plain{c.band.base / 2 * perHeight, c.band.rough / 2 * perHeight}
}

func (p plain) holds(excess, z float64) bool {
	share := p.base + p.slope*z
	return excess*excess < share*share && excess*excess < (flatLook-1)*(flatLook-1)
}

// skim passes over the stations that are plain floor, or before the view, and returns the rest.
// Most are, and a pinhole shows them on a straight line.
func (c *Camera) skim(l *lane, plain plain, stations []station) []station {
	origin, step := c.Homogeneous(l.start.Up(l.level).Sub(c.Origin)), c.Homogeneous(l.heading.Up(l.grade))
	pix, stride, unit, bottom := c.Frame.Pix, c.Frame.Stride, c.Frame.Unit, float64(c.Height)
	first := 0
	for under, rise := origin.Y-bottom*origin.Z, bottom*step.Z-step.Y; l.from == 0 && first < len(stations) && stations[first].distance*rise < under; {
		first++
	}
	stations = stations[first:]
	passed, last := 0, 0.0
	for ; passed < len(stations); passed++ {
		p := origin.Add(step.Scale(stations[passed].distance))
		perZ := 1 / p.Z
		u, v := int(p.X*perZ), int(p.Y*perZ)
		if !c.Shows(u, v) {
			break
		}
		excess := float64(pix[v*stride+u])*unit*perZ - 1
		if !plain.holds(excess, p.Z) {
			break
		}
		last = excess
	}
	if passed > 0 {
		if l.from == 0 {
			l.from = stations[0].distance
		}
		l.acceptPlain(stations[passed-1].distance, last)
		l.endIfStalled(&stations[passed-1])
	}
	return stations[passed:]
}

// acceptPlain takes a station for floor, whose reading was deeper by a share.
func (l *lane) acceptPlain(station, excess float64) {
	l.accept(station, station+excess*(l.behind+station))
}

func (l *lane) endIfStalled(at *station) {
	if l.until == Range && l.from > 0 && l.seen < at.stalled && l.from < at.stalled {
		l.until = Unseen
	}
}

// accept takes a station for floor, whose reading lay at another distance.
func (l *lane) accept(station, reading float64) {
	if l.from == 0 {
		l.from = station
	}
	// The bits of a positive float are in its order, and integers compare without a branch.
	nearer := min(int64(math.Float64bits(reading)), int64(math.Float64bits(station)))
	l.blocked, l.last, l.seen = false, station, math.Float64frombits(uint64(max(int64(math.Float64bits(l.seen)), nearer)))
}

// leave notes that a station is out of view, which ends a lane that has shown floor.
// Ground that falls away may dip under the view for a little.
func (c *Camera) leave(l *lane, station float64) {
	if l.seen > 0 && (!l.slopes || l.ground(station) > 0 || !c.InView(l.at(station).Up(0))) {
		l.until, l.leftView = Unseen, true
	}
}

// inspect judges a station that is not plain floor, coming from an earlier one. Its pixel is (u, v), and its depth should be z.
func (c *Camera) inspect(w *walk, l *lane, before, distance float64, u, v int, z float64) {
	var f footing
	if tile := &c.tiles.all[c.tiles.index(u, v)]; w == &c.fan && c.isFilled(tile) && c.isWellAbove(l, distance, c.Depth(u, v), z) {
		l.until = Solid // and the footing is raised
	} else {
		f = c.footing(l, distance, u, v, z)
	}
	// A step may hide between two stations, so ground that rises is looked at more closely.
	if middle := (before + distance) / 2; f.kind == level && f.distance < distance && l.seen > 0 && f.distance < sureReach {
		if middle-before > wayStation {
			if c.visit(w, l, c.plainOn(l), before, middle); l.until == Range {
				c.visit(w, l, c.plainOn(l), middle, distance)
			}
			return
		}
		if c.isRiser(l, f, z) {
			f.kind = raised
		}
	}
	if f.kind == sunken || f.kind == blank && l.seen > 0 {
		l.unbroken = min(l.unbroken, l.seen)
	}
	// Far off, a pit's corner is too small to prove itself, and its far side passes for floor that falls.
	if l.sank == 0 && distance > sureReach && f.distance-distance > hiddenRun && f.height < l.ground(l.seen)-floor.MinStep {
		l.sank = l.seen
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
		if !c.isHollow(l, distance, f.distance) {
			break
		}
		// Far off, a step looks like the crest of a ramp that hides what is behind it.
		if c.endAtEdge(l, Drop, distance); distance > sureReach && l.ground(l.seen)-f.height < max(c.band.grade*(f.distance-l.seen+hiddenRun), 2*floor.MinStep) {
			l.until = Unseen
		}
	case raised:
		l.blocked = true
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

// steepestFall returns the grade down which the floor may go, or seem to go, at a distance.
func (c *Camera) steepestFall(distance float64) float64 {
	if distance > trustedRange {
		return max(c.band.grade, sag*c.Origin.Z)
	}
	return c.band.grade
}

// groundAt returns the height of a lane's ground at a distance. Beyond the floor that was seen, the
// last slope goes on.
func (l *lane) groundAt(distance float64) float64 {
	var before knot
	for i, k := range l.knots {
		if k.distance > distance {
			if i == 0 {
				return k.height
			}
			return before.height + (k.height-before.height)*(distance-before.distance)/(k.distance-before.distance)
		}
		before = k
	}
	return l.ground(distance)
}

// climbs reports whether a lane's ground goes up by some metres, or is about to. The foot of a low
// thing passes for a slope, but only a ramp goes on.
func (l *lane) climbs(metres float64) bool {
	return len(l.knots) > 0 && l.seen >= l.knots[1].distance+hiddenRun &&
		(l.grade > 0 && l.ground(l.seen+bendRun) > 0 || slices.ContainsFunc(l.knots, func(k knot) bool { return k.height > metres }))
}

// foot returns a distance before which a rising lane's ground is no higher than some metres.
func (l *lane) foot(metres float64) (distance float64) {
	for _, k := range l.knots {
		if k.height > metres {
			break
		}
		distance = k.distance
	}
	return distance
}

// rampAt returns the height of a rising lane's ground at a distance, if that is over some metres or about to be.
func (l *lane) rampAt(distance, least float64) (height float64, ok bool) {
	height, further := max(l.groundAt(distance), 0), l.groundAt(distance+bendRun)
	return height, further > max(4*least, height-least) && (height > least || further > l.groundAt(distance+bendRun/2)+least)
}

// endAtEdge ends a lane at a drop or a void, which begins between a station and the last that showed floor.
func (c *Camera) endAtEdge(l *lane, kind Limit, distance float64) {
	const halvings = 3
	l.until, l.edge = kind, distance
	if l.seen == 0 {
		return
	}
	// Where something hides the floor before it, the edge may be anywhere there.
	lastFloor := max(l.last, distance-fanStation-fanStationShare*distance)
	for range halvings {
		middle := (lastFloor + l.edge) / 2
		if f := c.footingAt(l, middle); f.kind == level {
			lastFloor = middle
		} else {
			l.edge = middle
		}
	}
	if lastFloor-l.last < missingBase+missingShare*lastFloor {
		// A reading that is short by no more than noise has not stalled at the foot of something.
		l.seen = min(lastFloor, l.seen+lastFloor-l.last+c.noise.scatter(lastFloor))
	}
}
