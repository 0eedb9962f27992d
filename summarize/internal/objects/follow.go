package objects

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

// maxFollowed is the most segments of one reading that get a track: the nearest.
const maxFollowed = 24

// Reading is the segments that one sensor has found at one time.
type Reading struct {
	Segments []Segment
	Sensor   int
	// Flat says that the sensor measures no heights, so that it only fills in for those that do.
	Flat  bool
	Slack float64 // metres by which still things may seem to move, as the robot's own motion is estimated
	Time  float64
	Edge  geom.Pose // of the robot's front edge, in the world
}

// Follow gives each segment to the track that it is most like, or to a new one.
func (t *Tracker) Follow(r *Reading) {
	if seconds := r.Time - t.now; seconds > 0 {
		ahead := geom.Vec2{X: 1}
		// An estimated pose trembles from one reading to the next, but gets nowhere.
		now := r.Edge.Apply(ahead)
		t.moving = now.To(t.edge.Apply(ahead)) > leastSpeed/2*seconds+r.Slack/3 && now.To(t.lately) > r.Slack*2/3
		if now.To(t.halt) > touching/2+r.Slack || seconds > lostLife {
			t.halt, t.halted = now, r.Time
		}
		t.lately = t.lately.Add(now.Sub(t.lately).Scale(min(seconds/lostLife, 1)))
	}
	t.now, t.edge = max(t.now, r.Time), r.Edge
	clear(t.Claims[:len(r.Segments)])
	var labels [maxFollowed]uint8
	var places [maxFollowed]outline
	count := t.choose(r.Segments, &labels)
	for i, label := range labels[:count] {
		places[i] = outlineOf(&r.Segments[label], r.Edge)
	}

	type pair struct {
		cost        float32
		slot, index uint8
	}
	var room [8 * maxFollowed]pair
	var parted [maxFollowed]bool
	var wasVisible uint64
	pairs := room[:0]
	for slot := range t.Used() {
		track := &t.Tracks[slot]
		if track.ID == 0 {
			continue
		}
		gate, merged := gateBase+gateShare*track.Nearest.Len(), false
		if track.Upright || track.Moves() {
			gate += briskWalk * min(t.now-track.seen, lostLife)
		}
		for i, label := range labels[:count] {
			gap := track.place.box.gap(&places[i].box)
			if s := &r.Segments[label]; gap < gate && len(pairs) < len(room) && track.couldBe(s) &&
				(track.Shape == Wall && s.Shape == Wall || track.place.nearest.To(places[i].nearest) < wallLength+gate) {
				if gap < touching && (track.Visible || track.merged) {
					parted[i], merged = true, true
				}
				pairs = append(pairs, pair{float32(2*gap + track.unlikeness(s, &places[i], r.Time)), uint8(slot), uint8(i)})
			}
		}
		if track.sensor == r.Sensor {
			track.merged = merged && !track.Moves()
		}
		if track.Visible {
			wasVisible |= 1 << slot
		}
		track.Visible = track.Visible && track.sensor != r.Sensor
	}
	for len(pairs) > 0 {
		best := pairs[0]
		for _, p := range pairs[1:] {
			if p.cost < best.cost {
				best = p
			}
		}
		t.see(&t.Tracks[best.slot], r, labels[best.index], &places[best.index])
		rest := pairs[:0]
		for _, p := range pairs {
			if p.slot != best.slot && p.index != best.index {
				rest = append(rest, p)
			}
		}
		pairs = rest
	}
	for i, label := range labels[:count] {
		if t.Claims[label].Owner == 0 {
			track := t.begin()
			track.Parted = parted[i]
			t.see(track, r, label, &places[i])
		}
	}
	t.depart(r.Sensor)
	t.presume(wasVisible)
	t.noteBystanders(r.Segments[0].source)
}

// choose lists the nearest segments within range, and returns how many.
func (t *Tracker) choose(segments []Segment, labels *[maxFollowed]uint8) (count int) {
	rank := func(s *Segment) float64 {
		if s.InWay {
			return s.nearness / 4
		}
		return s.nearness
	}
	for label := range segments {
		s := &segments[label]
		if !s.Exists() || s.Nearest.Len() > t.robot.Range {
			continue
		}
		at := min(count, maxFollowed-1)
		if count == maxFollowed && rank(s) >= rank(&segments[labels[at]]) {
			continue
		}
		for ; at > 0 && rank(&segments[labels[at-1]]) > rank(s); at-- {
			labels[at] = labels[at-1]
		}
		labels[at], count = uint8(label), min(count+1, maxFollowed)
	}
	return count
}

// couldBe reports whether a segment is of the track's kind. A visitor who walks past a remembered box
// must not take its place.
func (t *Track) couldBe(s *Segment) bool {
	if !t.Shape.Solid() || !s.Shape.Solid() {
		return t.Shape == s.Shape
	}
	return t.Visible || t.merged || t.Cut || s.Height < t.Height+lowHeight
}

// unlikeness is roughly in metres. It favours old tracks, which keep their id when things merge.
func (t *Track) unlikeness(s *Segment, place *outline, now float64) float64 {
	moved := t.motion.velocity.Scale(min(now-t.seen, lostLife))
	apart := func(old, next geom.Vec2) float64 { return min(old.Add(moved).To(next), 1) }
	cost := (apart(t.place.nearest, place.nearest)+apart(t.place.right, place.right)+apart(t.place.left, place.left))/2 +
		min(math.Abs(t.Height-s.Height), 1)/3 + gateBase/float64(t.Sightings)
	if t.endedWay > 0 && s.inWay != nil && math.Abs(s.inWay.At.X-t.endedWay) < gateBase {
		cost-- // whatever it merges with, the thing in the way keeps its id
	}
	if (t.Shape == Wall) != (s.Shape == Wall) {
		cost += gateBase
	}
	return cost
}
