package objects

import (
	"cmp"
	"slices"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/grid"
	"github.com/depthwatch/depthwatch/summarize/internal/sense"
)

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
	born, seen                  float64      // seconds
	stood                       float64      // until when it was known to stand; zero for a person, and once it has roamed
	bulk                        bulk         // when it last was a wall or furniture
	fixture                     grid.Fixture // at its last sighting
	origin                      geom.Vec2    // where it was first seen
	place                       outline      // in the world
	endedWay                    float64      // the distance at which it did at the last reading, or zero
	misnamed                    int          // sightings in a row that gave it another shape
	marked                      bool         // it has marks
	merged                      bool         // it is not Visible only because it is seen as a part of another
	flat                        bool         // its sensor measures no heights
	tallest                     float64
	large, hasMoved, wasUpright bool // at any sighting
	motion                      motion
}

// Moves reports whether the track was moving when it was last seen.
func (t *Track) Moves() bool { return t.motion.velocity != geom.Vec2{} }

// hasSetOff reports whether a track has moved for sure. What has come to rest where it began may only have seemed to.
func (t *Track) hasSetOff() bool { return t.hasMoved && (!t.motion.rests || t.hasLeftOrigin()) }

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
	// Bystanders are for steering alone: no distance rests on a guess.
	Bystanders []Bystander

	robot  *sense.Robot
	lastID int
	slots  int // those from here on are unused
	now    float64
	edge   geom.Pose
	moving bool      // the robot is
	lately geom.Vec2 // where a point ahead of it has been, on average
	halt   geom.Vec2 // where that point has stayed,
	halted float64   // and since when
}

// NewTracker returns a tracker that follows nothing.
func NewTracker(robot *sense.Robot) *Tracker {
	return &Tracker{robot: robot, Presumed: make([]grid.Presumed, 0, maxPresumed), Bystanders: make([]Bystander, 0, maxBystanders)}
}

// Reset forgets every track. Ids are not used again.
func (t *Tracker) Reset() { t.Tracks, t.Bystanders = [grid.Owners]Track{}, t.Bystanders[:0] }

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
		shape, person := track.name(s)
		track.watch(s, r, place, t.moving)
		track.Segment, track.place, track.sensor, track.seen, track.flat = *s, *place, r.Sensor, r.Time, r.Flat
		track.Shape, track.PersonSized, track.Visible = shape, (person || track.hasSetOff() && s.hasPersonsSize()) && shape == Object && s.Upright, true
		track.recordSighting()
		t.noteFixture(track)
	}
	t.Claims[label] = grid.Claim{Owner: track.Owner, Fixture: track.fixture, Tentative: track.Sightings < settledSightings && s.blocks < sureBlocks}
	// Too little may show of someone close by to tell their size, but a chair that only seems to move gets nowhere.
	walks := track.hasSetOff() && (track.PersonSized || track.Upright && track.hasLeftOrigin())
	if (walks || t.hasJustCome(track) || track.PersonSized && 4*s.lofty < s.hits) && !r.Flat && track.fixture == grid.Loose {
		t.Claims[label].Extent = sense.Between(sense.Solid, 0, min(track.tallest, t.robot.Height), t.robot.Height)
	}
}

// hasJustCome reports whether a track is new before a robot that has long been at rest. It has then come by itself,
// though it may be gone again before that shows as motion.
func (t *Tracker) hasJustCome(track *Track) bool {
	return track.born > t.halted+restTime && t.now-track.born < 2*restTime && !track.Parted && track.Shape.Solid()
}

// name returns the track's shape, and whether it is a person, given another sighting. A settled name is slow to change.
func (t *Track) name(s *Segment) (shape Shape, person bool) {
	// A person stays one while the view shows too little of them to tell.
	person = s.PersonSized || t.PersonSized && s.Upright && (s.Cut || s.isPartial())
	if t.misnamed++; (s.Shape != t.Shape || person != t.PersonSized) && t.misnamed < min(convincing, t.Sightings+1) {
		return t.Shape, t.PersonSized
	}
	t.misnamed = 0
	return s.Shape, person
}

// watch takes a sighting into the track's motion, if that can be told from it.
func (t *Track) watch(s *Segment, r *Reading, place *outline, robotMoves bool) {
	if t.sensor != r.Sensor || s.Shape == Wall || !s.Shape.Solid() {
		t.motion = motion{}
	}
	// What the robot's own motion brings into view, or takes out of it, seems to move.
	// One free end is enough to tell a walker's motion by, but not that something at rest has set off.
	told := !s.isPartial() || s.Upright && !t.motion.rests && slices.Contains(s.ends[:], sense.Empty)
	if robotMoves && !told && !t.Moves() {
		t.motion.count = 0
	} else {
		t.motion.watch(place, s, r)
	}
	t.hasMoved = t.hasMoved || t.Moves()
}

// recordSighting adds the latest to what is known of the track from all of them.
func (t *Track) recordSighting() {
	t.large = t.large || t.isLarge()
	t.Sightings, t.tallest, t.wasUpright = t.Sightings+1, max(t.tallest, t.Height), t.wasUpright || t.Upright
	if t.origin = cmp.Or(t.origin, t.place.middle); t.PersonSized || t.Moves() && t.hasRoamed() {
		t.stood = 0
	} else if t.hasStood() {
		t.stood = t.seen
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
