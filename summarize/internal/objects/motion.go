package objects

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

// motion watches a thing's place in the world over about a second, which is a walker's stride.
type motion struct {
	past     [7]sighting // oldest first
	count    int
	velocity geom.Vec2 // zero unless it moves
}

type sighting struct {
	time                float64
	middle, right, left geom.Vec2
}

// watch takes in a sighting, which may be out by slack.
//
// A thing that slides out of view or behind another seems to move, but only at one end. One that
// joins another or parts from it seems to leap. So it must have travelled at both ends, and steadily.
func (m *motion) watch(o *outline, slack, time float64, walks bool) {
	now := sighting{time, o.middle, o.right, o.left}
	needed := leastTravel + slack
	if m.velocity != (geom.Vec2{}) {
		needed /= 2
	}
	first := 0
	for first < m.count-2 && time-m.past[first].time > float64(len(m.past)+1)*sampleEvery {
		first++
	}
	if m.velocity = (geom.Vec2{}); m.count-first >= 2 && time-m.past[first].time > 2*sampleEvery {
		then, between := &m.past[first], &m.past[(first+m.count)/2]
		seconds, travel := time-then.time, now.middle.Sub(then.middle)
		direction, distance := travel.Unit(), travel.Len()
		right, left := direction.Dot(now.right.Sub(then.right)), direction.Dot(now.left.Sub(then.left))
		early, late := direction.Dot(between.middle.Sub(then.middle)), direction.Dot(now.middle.Sub(between.middle))
		// A walker's ends swing.
		rigid := walks || math.Abs(right-left) < distance/2
		if rigid && distance < topSpeed*seconds && min(distance, 1.5*min(right, left), 5*min(early, late)) > max(needed, leastSpeed*seconds) {
			m.velocity = travel.Scale(1 / seconds)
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

func (m *motion) shift(by geom.Pose) {
	for i, s := range m.past[:m.count] {
		m.past[i] = sighting{s.time, by.Apply(s.middle), by.Apply(s.right), by.Apply(s.left)}
	}
}
