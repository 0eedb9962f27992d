package summarize

import (
	"math"
	"time"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/objects"
)

// settled is the number of sightings after which a thing is no longer taken for noise.
const settled = 3

// What counts as coming into the way and leaving it, in metres and seconds.
const (
	noticeReach = 3.0
	laneEvery   = 0.3 // between the past ways that are kept
	laneLife    = 3.0
	// A place was free if it lay this far inside the sides of a past way, and before its end.
	// Both margins grow by a share of the distance.
	laneSide, laneSideShare = 0.05, 0.015
	laneEnd, laneEndShare   = 0.25, 0.08
	// What is smaller than this may have been there all along, too far off to be made out.
	plainWidth, plainHeight = 0.15, 0.22
	plainAngle              = 0.1 // radians of height, from which a low thing is sure to end a way
	// leaveTime is for how long a thing must be out of the way to have left it.
	leaveTime = 0.25
	// stayTime is for how long a thing whose coming was not seen must have ended the way, for its going to be told.
	stayTime = 1.0
)

// noticer tells what steps into the robot's way and what leaves it. Changes beside the way, and
// since an earlier lap, take longer to be sure of, and are package places's.
type noticer struct {
	lanes   [8]lane // a ring
	newest  int
	blocks  [4]block
	sayings [sayings]Saying // a ring
	said    int
}

// lane is the way as it was at one time.
type lane struct {
	edge       geom.Pose
	free, time float64
}

// holds reports whether a place in the world is well inside the lane.
func (l *lane) holds(p geom.Vec2, width float64) bool {
	p = l.edge.Local(p)
	return math.Abs(p.Y) < width/2-laneSide-laneSideShare*p.X && p.X > 0 && p.X < l.free-l.endMargin()
}

func (l *lane) endMargin() float64 { return laneEnd + laneEndShare*l.free }

// endsAt reports whether a place in the world is at the lane's end.
func (l *lane) endsAt(p geom.Vec2, width float64) bool {
	p = l.edge.Local(p)
	return math.Abs(p.Y) < width && math.Abs(p.X-l.free) < l.endMargin()
}

// block is something that has ended the way. The zero value is none.
type block struct {
	track    *objects.Track // whose slot may since have gone to another
	obstacle Obstacle       // as it last ended the way
	at       geom.Vec2      // where it was last seen to, in the world
	time     float64        // and when
	middle   geom.Vec2      // of the part of it that was in the way
	since    float64        // when it first did
	told     bool
	sizeable bool
}

// sayings is how many of the last events about the way are remembered.
const sayings = 16

// Saying is an event about the way, with its place in the grid's coordinates.
type Saying struct {
	Kind    EventKind
	ID      int // of the obstacle, which may have walked on since
	At      geom.Vec2
	Seconds float64
}

// noteEvents tells of what has come into the way, what has left it, and new drops.
func (s *Summarizer) noteEvents(blocker *objects.Track) {
	n := &s.noticer
	present := lane{s.robot.Edge(s.base), s.summary.Ahead.Free, s.clock.now}
	if blocker != nil && blocker.Shape != objects.Drop && present.free < noticeReach && !blocker.MayBeNoise() {
		s.noteBlocker(blocker, &present)
	}
	for i := range n.blocks {
		if b := &n.blocks[i]; b.track != nil && (present.time-b.time >= leaveTime || s.isOver(b, &present)) {
			s.noteLeaving(b, &present)
		}
	}
	if last := &n.lanes[n.newest]; present.time-last.time >= laneEvery {
		n.newest = (n.newest + 1) % len(n.lanes)
		n.lanes[n.newest] = present
	}
	s.noteDrops()
}

// noteBlocker follows what ends the way, and tells of it if it came there by itself.
func (s *Summarizer) noteBlocker(t *objects.Track, present *lane) {
	inLane := func(p geom.Vec2) float64 { return geom.Clamp(p.Y, -s.robot.Width/2, s.robot.Width/2) }
	n, at := &s.noticer, present.edge.Apply(geom.Vec2{X: present.free, Y: inLane(t.Nearest)})
	b := n.blockOf(t, at, present.time)
	if b.track, b.time = t, present.time; !t.Visible && b.obstacle.ID == t.ID {
		return
	}
	// What is wide may be several things, with nothing in the middle.
	if b.middle = at; t.Visible && t.Exists() && t.Width() < 2*s.robot.Width {
		b.middle = present.edge.Apply(geom.Vec2{X: present.free, Y: (inLane(t.Left) + inLane(t.Right)) / 2})
	}
	if b.at, b.obstacle, b.sizeable = at, obstacleOf(t), isSizeable(t) && t.Sightings > settled; b.told || !t.Visible {
		return
	}
	if b.told = (walks(t) || isSizeable(t)) && n.wasFree(t, at, present.time, s.robot.Width); b.told {
		s.say(Appeared, b, s.summary.Timestamp)
	}
}

// blockOf returns the block of a track at a place, or else an empty one in the stead of the least important.
func (n *noticer) blockOf(t *objects.Track, at geom.Vec2, now float64) *block {
	const same = 0.35 // metres within which another track is of the same thing
	least := &n.blocks[0]
	for i := range n.blocks {
		b := &n.blocks[i]
		if b.obstacle.ID == t.ID || b.track != nil && (b.told || now-b.time < leaveTime) && b.at.To(at) < same {
			return b
		}
		if least.told && !b.told || least.told == b.told && b.time < least.time {
			least = b
		}
	}
	*least = block{since: now}
	return least
}

func walks(t *objects.Track) bool { return t.Moves() && (t.Upright || isSizeable(t)) }

func isSizeable(t *objects.Track) bool {
	return t.Width() > plainWidth && (t.Height > plainHeight && t.Shape != objects.Overhang || t.Shape == objects.Unknown && t.Sightings > settled)
}

// wasFree reports whether the way has lately led over a place, and had not ended there before that: what is hard
// to make out comes and goes. That a thing seems to move is not enough, as a still one does so when the pose slips.
func (n *noticer) wasFree(t *objects.Track, at geom.Vec2, now, width float64) bool {
	for i := range n.lanes { // from the oldest
		switch l := &n.lanes[(n.newest+1+i)%len(n.lanes)]; {
		case *l == lane{}, now-l.time > laneLife, t.Shape == objects.Low && t.Height < plainAngle*l.edge.At.To(at):
		case l.holds(at, width):
			return true
		case l.endsAt(at, width):
			return false
		}
	}
	return false
}

// noteLeaving looks at something that no longer ends the way. That is no event if the robot has turned from it.
func (s *Summarizer) noteLeaving(b *block, present *lane) {
	t, local := b.track, present.edge.Local(b.at)
	tracked, passes := t.ID == b.obstacle.ID && t.Present(), present.holds(b.at, s.robot.Width)
	// Someone who steps aside close by was last seen at the way's very edge, and is then out of view.
	isAside := tracked && t.HasWalked() && !t.InWay && math.Abs(local.Y) < s.robot.Width/2+laneSide
	switch {
	case local.Len() > 2*noticeReach, !b.told && (present.time-b.time > laneLife || !b.sizeable || b.time-b.since < stayTime):
	case s.isOver(b, present):
		s.say(Cleared, b, s.summary.Timestamp)
	case tracked && t.InWay && t.Nearest.To(local) < laneEnd:
		return
	case tracked && walks(t) && (b.told || !s.isMarked(b.at)), b.told && (passes || isAside), !tracked && (b.told || passes) && !s.isMarked(b.at):
		s.say(Cleared, b, s.summary.Timestamp)
	default:
		return
	}
	*b = block{}
}

// isOver reports whether the robot stands where a thing was. What went from under the view is known to have gone only then.
func (s *Summarizer) isOver(b *block, present *lane) bool {
	return s.robot.Distance(present.edge.Local(b.middle)) < -2*laneSide
}

// isMarked reports whether the grid holds anything at a place in the world.
func (s *Summarizer) isMarked(p geom.Vec2) bool {
	for layer := range s.grid.Layers() {
		marks := s.grid.Marks(layer)
		for i := range marks {
			if offset := marks[i].At.Sub(p); offset.Dot(offset) < laneEnd*laneEnd {
				return true
			}
		}
	}
	return false
}

// noteCleared tells of what was in the way out of sight, once a person has said that it is gone.
func (s *Summarizer) noteCleared(when time.Time) {
	for i := range s.noticer.blocks {
		if b := &s.noticer.blocks[i]; b.track != nil && b.track.ID != b.obstacle.ID {
			if b.told || s.clock.now-b.time < leaveTime {
				s.say(Cleared, b, when)
			}
			*b = block{}
		}
	}
}

func (s *Summarizer) say(kind EventKind, b *block, when time.Time) {
	n := &s.noticer
	n.sayings[n.said%len(n.sayings)], n.said = Saying{kind, b.obstacle.ID, b.at, s.clock.now}, n.said+1
	s.events = append(s.events, Event{Time: when, Kind: kind, Place: s.placeOf(b.at), Obstacle: b.obstacle})
}

// placeOf returns a place in the world in the coordinates of the summary's pose.
func (s *Summarizer) placeOf(p geom.Vec2) Place {
	_, toWorld := s.poses.Outside()
	p = toWorld.Local(p)
	return Place{X: centimetres(p.X), Y: centimetres(p.Y), Frame: s.summary.Pose.Frame}
}
