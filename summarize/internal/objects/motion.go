package objects

import (
	"math"
	"slices"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/sense"
)

const sightings = 7

// motion watches a thing's place in the world over about a second, which is a walker's stride.
type motion struct {
	past     [sightings]sighting // oldest first
	count    int
	velocity geom.Vec2 // zero unless it moves
	rests    bool      // it has stayed put for longer than a foot does, and has not moved since
}

type sighting struct {
	time                float64
	middle, right, left geom.Vec2
	surface             geom.Vec3 // a point on it
	whole               bool      // both its ends were seen against what is behind
	clipped             bool
}

// isVacated reports whether a sensor looks at the place of a sighting, and finds no surface there.
func (s *sighting) isVacated(sensor sense.Sensor, edge geom.Pose) bool {
	sight := sensor.Look(edge.Local(s.surface.Flat()).Up(s.surface.Z))
	return sight != sense.Occupied && sight != sense.OutOfView
}

// watch takes in a segment of a reading, with its outline in the world.
//
// A thing that slides out of view or behind another seems to move, but only at one end. One that
// joins another or parts from it seems to leap. So it must have travelled at both ends, and steadily,
// and it sets off only once nothing is left where it was.
func (m *motion) watch(o *outline, s *Segment, r *Reading) {
	time, moving := r.Time, m.velocity != geom.Vec2{}
	now := sighting{time, o.middle, o.right, o.left, r.Edge.Apply(s.nearest.At).Up(s.waist), s.ends == [2]sense.Sight{sense.Empty, sense.Empty}, s.clipped}
	if s.Upright {
		now.middle = o.right.Halfway(o.left) // most of a walker's pixels may be of the leg that stands
	}
	first := 0
	for first < m.count-2 && time-m.past[first].time > float64(len(m.past)+1)*sampleEvery {
		first++
	}
	if m.velocity = (geom.Vec2{}); m.count-first >= 2 && time-m.past[first].time > 2*sampleEvery {
		then, between := &m.past[first], &m.past[(first+m.count)/2]
		seconds, travel := time-then.time, now.middle.Sub(then.middle)
		direction, distance := travel.Unit(), travel.Len()
		// It is mostly how far the robot has come that is in doubt.
		needed := touching + s.scatter/2 + r.Slack*max(math.Abs(direction.Dot(r.Edge.Heading)), 1.0/3)
		if moving {
			needed /= 2
		}
		right, left := direction.Dot(now.right.Sub(then.right)), direction.Dot(now.left.Sub(then.left))
		early, late := direction.Dot(between.middle.Sub(then.middle)), direction.Dot(now.middle.Sub(between.middle))
		// A walker's ends swing.
		rigid := s.Upright || math.Abs(right-left) < distance/2
		// Depths are too coarse to show that a slow thing has left its place, so one that is seen whole needs no proof.
		// Nor does one that has gone a stride, as the floor may pass for the foot that stood on it.
		setsOff := moving || now.whole && then.whole || s.Upright && min(right, left) > stride || then.isVacated(s.source, r.Edge)
		// What runs out of view comes along with a robot that creeps, but does not cross before it.
		clipped := now.clipped || slices.ContainsFunc(m.past[first:m.count], func(s sighting) bool { return s.clipped })
		comesAlong := clipped && math.Abs(direction.Dot(r.Edge.Heading)) > math.Abs(direction.Cross(r.Edge.Heading))/2
		if rigid && setsOff && !comesAlong && distance < topSpeed*seconds && min(distance, 1.5*min(right, left), 5*min(early, late)) > max(needed, leastSpeed*seconds) {
			m.velocity, m.rests = travel.Scale(1/seconds), false
		} else if seconds > restTime-sampleEvery && distance < needed {
			m.rests = true
		}
	}
	if m.count == 0 || time-m.past[m.count-1].time >= sampleEvery {
		if m.count == len(m.past) {
			m.count = copy(m.past[:], m.past[1:])
		}
		m.past[m.count] = now
		m.count++
	}
}

// passed reports whether a place in the world is within a stride of where the thing has lately been.
func (m *motion) passed(p geom.Vec2) bool {
	return slices.ContainsFunc(m.past[:m.count], func(s sighting) bool { return s.middle.To(p) < stride })
}

func (m *motion) shift(by geom.Pose) {
	for i, s := range m.past[:m.count] {
		m.past[i] = sighting{s.time, by.Apply(s.middle), by.Apply(s.right), by.Apply(s.left), by.Apply(s.surface.Flat()).Up(s.surface.Z), s.whole, s.clipped}
	}
}
