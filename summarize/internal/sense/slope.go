package sense

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/floor"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

// slope is ground that meets the robot's floor at an angle. A lane's readings are too few to tell one that is
// a few degrees too steep, so a plane is fitted on either side of its foot. The angle between the two
// owes nothing to the mount, or to a floor that has been fitted partly to the slope.
type slope struct {
	floor, face geom.Plane
	grade       float64   // of the face against the floor, positive uphill
	away        geom.Vec2 // the heading that leads straight on to it
	foot        float64   // how far along that the two meet
	// A slope that is found is neither steep nor gentle if it is too near the robot's limit to tell, or no floor shows before it.
	found, steep, gentle bool
}

// The directions in which ground may leave the floor.
const (
	uphill = iota
	downhill
	directions
)

// beyond returns how far a place is past the foot.
func (s *slope) beyond(p geom.Vec2) float64 { return p.Dot(s.away) - s.foot }

func (s *slope) kind() Limit {
	if s.grade < 0 {
		return Drop
	}
	return Solid
}

// leavesFloor notes where a lane's ground is first a step off the floor, and reports whether it is.
func (l *lane) leavesFloor() bool {
	if len(l.knots) == 0 {
		return false
	}
	for distance := l.knots[0].distance + hiddenRun; distance < min(l.seen, trustedRange); distance += footLength {
		if height := l.groundAt(distance); math.Abs(height) > floor.MinStep {
			l.leaves, l.towards = distance, uint8(geom.Bit(height < 0))
			return true
		}
	}
	return false
}

// findSlopes measures the ground that goes up from the floor, and that which goes down, in some sectors.
// The foot of a steep slope is an edge.
func (c *Camera) findSlopes(right, count int) {
	var sectors [directions][geom.Sectors]uint8
	var leaving [directions]int
	for i := range count {
		if l := &c.fan.lanes[geom.Wrap(right+i)]; l.leavesFloor() {
			sectors[l.towards][leaving[l.towards]] = uint8(geom.Wrap(right + i))
			leaving[l.towards]++
		}
	}
	for direction := range c.slopes {
		s := &c.slopes[direction]
		if s.found, s.steep, s.gentle = false, false, false; leaving[direction] >= slopeLanes/4 {
			c.measure(s, sectors[direction][:leaving[direction]], float64(1-2*direction))
		}
		for i := 0; i < count && s.steep; i++ {
			l, span := &c.fan.lanes[geom.Wrap(right+i)], &c.seen.Free[geom.Wrap(right+i)]
			if foot, meets := c.footOn(l, s); meets {
				c.addEdge(l, foot, Column{Kind: s.kind(), Steep: true, Slices: 1, Top: float32(floor.MinStep * float64(1-direction))})
				l.steep, span.To, span.Checked, span.Ground = true, float32(foot), min(span.Checked, float32(foot)), 0
			}
		}
	}
}

// measure fits a slope to the ground in some sectors, which rises for a sign of 1 and falls for -1.
// Each round parts the samples at the foot that the last has found.
func (c *Camera) measure(s *slope, sectors []uint8, sign float64) {
	const rounds = 3
	far := c.sampleLanes(sectors, sign)
	s.floor = geom.Plane{}
	for round := 0; far.Count() >= slopeLanes; round++ {
		s.face = far.Fit()
		gradient := s.face.Gradient.Sub(s.floor.Gradient)
		s.grade = sign * (gradient.Len() + geom.Tiny)
		s.away, s.foot = gradient.Scale(1/s.grade), (s.floor.At(geom.Vec2{})-s.face.At(geom.Vec2{}))/s.grade
		if round == rounds {
			c.judgeSlope(s)
			return
		}
		var near geom.PlaneFit
		far = near
		for _, p := range c.samples {
			switch past := s.beyond(p.Flat()); {
			case past < 0 && p.liesOn(&s.floor):
				near.Add(p.Vec3)
			case past > 0 && past < slopeRun && p.liesOn(&s.face):
				far.Add(p.Vec3)
			}
		}
		if s.floor = (geom.Plane{}); near.Count() >= slopeLanes {
			s.floor = near.Fit()
		}
	}
}

// isEven reports whether the ground keeps to a slope's face from its foot on. A plane that is laid over
// a step does not.
func (c *Camera) isEven(s *slope) bool {
	var stretches [int(slopeRun / 2 / footLength)]struct{ offset, tolerance, count float64 }
	for _, p := range c.samples {
		if i := math.Floor(s.beyond(p.Flat()) / footLength); i >= 0 && int(i) < len(stretches) {
			at := &stretches[int(i)]
			at.offset, at.tolerance, at.count = at.offset+p.Z-s.face.At(p.Flat()), at.tolerance+p.tolerance, at.count+1
		}
	}
	for _, at := range stretches {
		if at.count >= slopeLanes/2 && math.Abs(at.offset) > at.tolerance/3 {
			return false
		}
	}
	return true
}

// judgeSlope compares a slope with the robot's limit.
func (c *Camera) judgeSlope(s *slope) {
	grade, spare := math.Abs(s.grade), slopeSigmas*math.Sqrt(s.floor.Variance(s.away)+s.face.Variance(s.away))
	if s.found = grade > max(spare, 3*fittedTilt) && c.isEven(s); s.found && s.floor.Count > 0 {
		excess := grade - c.robot.Grade - fittedTilt
		s.steep, s.gentle = excess > spare && s.beyond(c.Base.At) < 0, excess < -spare
	}
}

// sampleLanes samples the ground in some of the sectors, and returns the points that are plainly on the slope.
func (c *Camera) sampleLanes(sectors []uint8, sign float64) (face geom.PlaneFit) {
	c.samples = c.samples[:0]
	lanes := min(len(sectors), slopeLanes)
	for i := range lanes {
		l := &c.fan.lanes[sectors[(2*i+1)*len(sectors)/(2*lanes)]]
		for d := l.from; d < min(l.seen, trustedRange, l.leaves+slopeRun); d += fanStation {
			if p := c.sample(l.at(d).Up(l.groundAt(d))); math.Abs(p.Z-l.groundAt(p.Flat().To(l.start))) < 2*p.tolerance {
				if c.samples = append(c.samples, p); sign*p.Z > p.tolerance && d < l.leaves+slopeRun/2 {
					face.Add(p.Vec3)
				}
			}
		}
	}
	return face
}

// sample is a point that the camera shows, with the metres by which its height may be out. The zero value lies on nothing.
type sample struct {
	geom.Vec3
	tolerance float64
}

func (p sample) liesOn(plane *geom.Plane) bool { return math.Abs(p.Z-plane.At(p.Flat())) < p.tolerance }

// sample returns what the camera shows in the direction of a point.
func (c *Camera) sample(towards geom.Vec3) sample {
	if u, v, z, inView := c.Project(towards); inView {
		if reading := c.median(u, v); reading > 0 {
			return sample{c.Origin.Add(c.Direction(u, v).Scale(reading)), c.band.uneven(z) / 2}
		}
	}
	return sample{}
}

// footOn returns how far along a lane a slope begins, if the lane leads on to it and not past its side.
func (c *Camera) footOn(l *lane, s *slope) (distance float64, meets bool) {
	approach := l.heading.Dot(s.away)
	if distance = -s.beyond(l.start) / approach; approach <= 0 || l.seen < distance-missingBase || distance > dropReach {
		return 0, false
	}
	votes := 0
	for _, past := range Thirds(slopeRun/4, slopeRun) {
		at := l.at(distance + past/approach)
		if p := c.sample(at.Up(s.face.At(at))); p.liesOn(&s.face) {
			votes++
		} else if p.liesOn(&s.floor) {
			votes--
		}
	}
	return distance, votes > 0
}

// endWayAtSlopes ends the way at the foot of a steep slope.
func (c *Camera) endWayAtSlopes() {
	way := &c.seen.Way
	for direction := range c.slopes {
		s := &c.slopes[direction]
		for i := 0; i < len(c.way.lanes) && s.steep; i++ {
			l := &c.way.lanes[i]
			if foot, meets := c.footOn(l, s); meets && foot < way.Free {
				way.Free, way.Until, way.Side, way.Unplaced, way.Grade = max(foot, 0), s.kind(), l.start.Y, false, s.face.Gradient.X
			}
		}
	}
	way.Sight = min(way.Sight, way.Free)
}

// revisitFoot compares the remembered foot of a steep slope with the frame. Only the ground on both sides of it says anything.
func (c *Camera) revisitFoot(p geom.Vec2, column *Column) (empty, shown uint16) {
	distance := p.To(c.Base.At)
	switch l := &c.fan.lanes[geom.SectorOf(geom.Bearing(p.Sub(c.Base.At), distance))]; {
	case distance < l.from+slopeRun/2:
	case l.steep:
		return 0, column.Slices
	case l.leaves > 0 && c.slopes[l.towards].gentle && l.seen > distance+slopeRun/2:
		return column.Slices, 0
	case l.seen > distance+hiddenRun && distance+slopeRun < trustedRange: // further off, no slope would be found
		if p := c.sample(l.at(distance + hiddenRun).Up(0)); p.tolerance > 0 && math.Abs(p.Z) < c.robot.Grade*hiddenRun/3 {
			return column.Slices, 0
		}
	}
	return 0, 0
}
