package objects

import (
	"cmp"
	"math"
	"slices"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/grid"
	"github.com/depthwatch/depthwatch/summarize/internal/sense"
)

// maxFollowed is the most segments of one reading that get a track: the nearest.
const maxFollowed = 24

// Track is one thing over time. Places are from the robot's front edge at the latest reading.
type Track struct {
	ID    int // zero for an unused track
	Owner grid.Owner
	// Segment is what was last seen of it. Its Nearest and InWay take in its remembered marks.
	Segment
	// Visible says that its sensor's latest reading shows it. Remembered says that its nearest part
	// is not in that reading, and was last seen Age seconds ago.
	Visible, Remembered bool
	Age                 float64
	Sightings           int
	// Parted says that it began as a part of another.
	Parted   bool
	Velocity geom.Vec2 // metres a second, on the robot's axes; zero unless it is seen to move

	sensor                      int
	born, seen                  float64   // seconds
	stood                       float64   // until when it was known to stand; zero for a person, and once it is well away from there
	origin                      geom.Vec2 // where it was first seen
	place                       outline   // in the world
	endedWay                    float64   // the distance at which it did at the last reading, or zero
	misnamed                    int       // sightings in a row that gave it another shape
	marked                      bool      // it has marks
	merged                      bool      // it is not Visible only because it is seen as a part of another
	flat                        bool      // its sensor measures no heights
	tallest                     float64
	large, hasMoved, wasUpright bool // at any sighting
	furniture                   bool // likewise large, with a top too low for a row of people
	motion                      motion
}

// Moves reports whether the track was moving when it was last seen.
func (t *Track) Moves() bool { return t.motion.velocity != geom.Vec2{} }

// outline is where a segment was in the world.
type outline struct {
	nearest, right, left, middle geom.Vec2
	box                          box
}

func outlineOf(s *Segment, edge geom.Pose) outline {
	o := outline{nearest: edge.Apply(s.Nearest), right: edge.Apply(s.Right), left: edge.Apply(s.Left), middle: edge.Apply(s.middle)}
	o.box = box{o.nearest, o.nearest}
	o.box.add(o.right)
	o.box.add(o.left)
	o.box.add(o.middle)
	return o
}

// Tracker follows things through the readings of all sensors. It allocates nothing.
type Tracker struct {
	// Tracks are in their owners' slots.
	Tracks [grid.Owners]Track
	// Claims, Departed and Presumed are for the grid's update by the latest reading.
	Claims   [MaxSegments]grid.Claim
	Departed [grid.Owners]grid.Departure
	Presumed []grid.Presumed

	robot  *sense.Robot
	lastID int
	slots  int // those from here on are unused
	now    float64
	edge   geom.Pose
	moving bool // the robot is
}

// NewTracker returns a tracker that follows nothing.
func NewTracker(robot *sense.Robot) *Tracker {
	return &Tracker{robot: robot, Presumed: make([]grid.Presumed, 0, maxPresumed)}
}

// Reset forgets every track. Ids are not used again.
func (t *Tracker) Reset() { t.Tracks = [grid.Owners]Track{} }

// Used returns the first of the tracks, which hold all that are in use.
func (t *Tracker) Used() []Track { return t.Tracks[:t.slots] }

// Of returns the track that owns a mark, or nil.
func (t *Tracker) Of(owner grid.Owner) *Track {
	if track := &t.Tracks[owner.Slot()]; owner != 0 && track.Owner == owner {
		return track
	}
	return nil
}

// Habit is whether a thing stays where it is.
type Habit uint8

// The habits.
const (
	Stands Habit = iota
	MayWalk
	Walks
)

// HabitOf returns that of a segment of the next reading, by its shape and by what was seen at its place.
func (t *Tracker) HabitOf(s *Segment) Habit {
	if !s.Exists() || !s.mayWalk() {
		return Stands
	}
	for slot := range t.Used() {
		switch track := &t.Tracks[slot]; {
		case !track.Visible || track.middle.To(s.middle) > gateBase:
		case track.hasMoved:
			return Walks
		case track.motion.count == len(track.motion.past):
			return Stands
		}
	}
	if s.PersonSized {
		return Walks
	}
	return MayWalk
}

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
		t.moving = r.Edge.Apply(ahead).To(t.edge.Apply(ahead)) > leastSpeed/2*seconds+r.Slack/3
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

// begin returns a new track. With no slot left, it takes that of the one furthest out of sight.
func (t *Tracker) begin() *Track {
	slot, furthest := 0, -1.0
	for i := range t.Tracks {
		track := &t.Tracks[i]
		if track.ID == 0 {
			slot = i
			break
		}
		if distance := track.Nearest.Len(); !track.Visible && distance > furthest {
			slot, furthest = i, distance
		}
	}
	t.lastID, t.slots = t.lastID+1, max(t.slots, slot+1)
	t.Tracks[slot] = Track{ID: t.lastID, Owner: grid.Owner(t.lastID*grid.Owners + slot), born: t.now}
	return &t.Tracks[slot]
}

// see continues a track with a segment.
func (t *Tracker) see(track *Track, r *Reading, label uint8, place *outline) {
	s := &r.Segments[label]
	if !r.Flat || !track.Visible {
		shape, person := track.Shape, track.PersonSized
		// A person stays one while the view shows too little of them to tell.
		seems := s.PersonSized || person && s.Upright && (s.Cut || s.isPartial())
		if track.misnamed++; s.Shape == shape && seems == person || track.misnamed >= min(convincing, track.Sightings+1) {
			shape, person, track.misnamed = s.Shape, seems, 0
		}
		if track.sensor != r.Sensor || s.Shape == Wall || !s.Shape.Solid() {
			track.motion = motion{}
		}
		// What the robot's own motion brings into view, or takes out of it, seems to move.
		// One free end is enough to tell a walker's motion by, but not that something at rest has set off.
		told := !s.isPartial() || s.Upright && !track.motion.rests && slices.Contains(s.ends[:], sense.Empty)
		large := max(s.box.size(), s.Width()) > wallLength
		track.large, track.furniture = track.large || large, track.furniture || large && !s.Cut && s.Height < tallestPerson/2
		if t.moving && !told && !track.Moves() {
			track.motion.count = 0
		} else {
			track.motion.watch(place, s, r)
		}
		track.hasMoved, track.wasUpright, track.flat = track.hasMoved || track.Moves(), track.wasUpright || s.Upright, r.Flat
		track.Segment, track.place, track.sensor, track.seen = *s, *place, r.Sensor, r.Time
		track.Shape, track.PersonSized, track.Visible = shape, (person || track.hasMoved && s.hasPersonsSize()) && shape == Object && s.Upright, true
		track.origin = cmp.Or(track.origin, place.middle)
		if track.PersonSized || track.Moves() && track.hasRoamed() {
			track.stood = 0
		} else if track.hasStood() {
			track.stood = r.Time
		}
		track.Sightings, track.tallest = track.Sightings+1, max(track.tallest, s.Height)
	}
	t.Claims[label] = grid.Claim{Owner: track.Owner, Tentative: track.Sightings < settledSightings && s.blocks < sureBlocks}
	if track.PersonSized && (track.hasMoved || 4*s.lofty < s.hits) && !r.Flat {
		t.Claims[label].Extent = sense.Between(sense.Solid, 0, min(track.tallest, t.robot.Height), t.robot.Height)
	}
}

// Shift moves what is in sight within the world, along with the robot.
func (t *Tracker) Shift(by geom.Pose) {
	for slot := range t.Used() {
		if track := &t.Tracks[slot]; track.Visible {
			track.place = outlineOf(&track.Segment, by.Then(t.edge))
			track.motion.shift(by)
		}
	}
}

// Outdate says that a sensor no longer speaks for the present.
func (t *Tracker) Outdate(sensor int) {
	for slot := range t.Used() {
		track := &t.Tracks[slot]
		track.Visible = track.Visible && track.sensor != sensor
	}
}
