package objects

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/grid"
	"github.com/depthwatch/depthwatch/summarize/internal/sense"
)

// Recall completes the tracks from the marks that the grid has kept of them, and ends those that
// have none and are out of sight.
func (t *Tracker) Recall(g *grid.Grid) {
	var nearest [grid.Owners]struct {
		mark   *grid.Mark
		square float64
		inWay  bool
	}
	halfWidth := t.robot.Width / 2
	for layer := range g.Layers() {
		marks := g.Marks(layer)
		for i := range marks {
			m := &marks[i]
			if m.Fresh || t.Tracks[m.Owner.Slot()].Owner != m.Owner {
				continue
			}
			n, square := &nearest[m.Owner.Slot()], m.Local.Dot(m.Local)
			if n.mark == nil || square < n.square {
				n.mark, n.square = m, square
			}
			n.inWay = n.inWay || math.Abs(m.Local.Y) < halfWidth && m.Local.X > 0
		}
	}
	for slot := range t.Used() {
		track, n := &t.Tracks[slot], &nearest[slot]
		if track.ID == 0 {
			continue
		}
		track.Remembered, track.Age, track.endedWay = false, t.now-track.seen, 0
		track.Velocity = geom.Pose{Heading: t.edge.Heading}.Local(track.motion.velocity)
		switch track.marked = n.mark != nil; {
		case track.Visible:
			track.Nearest = t.edge.Local(track.place.nearest)
			// A part of it that has gone under the view matters, but one beside the view is passed.
			if n.inWay && track.InWay && math.Sqrt(n.square) < track.Nearest.Len()-touching-track.scatter && math.Abs(n.mark.Local.Y) < halfWidth {
				t.remember(track, n.mark)
			}
		case track.marked:
			t.remember(track, n.mark)
			track.InWay = n.inWay
		case track.Age > missedLife && !track.merged:
			*track = Track{}
		}
	}
	for t.slots > 0 && t.Tracks[t.slots-1].ID == 0 {
		t.slots--
	}
}

// Present reports whether anything of a track is seen or remembered. One that is not is kept for a
// moment, in case it was only missed.
func (t *Track) Present() bool { return t.ID != 0 && (t.Visible || t.marked && !t.merged) }

// MayBeNoise reports whether a solid track has been seen only once, and as no more than a stray.
func (t *Track) MayBeNoise() bool {
	return t.Sightings == 1 && t.Shape.Solid() && !t.flat && t.blocks < strayBlocks
}

// MayHaveGone reports whether a track has been out of sight for long enough to be anywhere.
func (t *Track) MayHaveGone() bool {
	return t.Age > hiddenLife || t.Age > missedLife && (t.hasMoved || t.wasUpright) || t.Sightings < convincing
}

func (t *Tracker) remember(track *Track, m *grid.Mark) {
	track.Nearest, track.Age = m.Local, t.now-m.Seen
	track.Remembered = track.Age > missedLife && !(m.Faint && track.Age < grid.FaintTimeout+missedLife) || m.Kind == sense.Unseen
}

// ForgetUnseen ends the tracks that are out of sight.
func (t *Tracker) ForgetUnseen() {
	t.Bystanders = t.Bystanders[:0]
	for slot := range t.Used() {
		if !t.Tracks[slot].Visible {
			t.Tracks[slot] = Track{}
		}
	}
}

// Blocker returns the track of what a sensor finds to end the way at a place. Something that has no
// hits, such as what is too near to measure, gets one for as long as it does.
func (t *Tracker) Blocker(kind sense.Limit, at geom.Vec2, sensor int) (blocker *Track) {
	place, least := t.edge.Apply(at), gateBase+gateShare*at.X
	spot := box{place, place}
	for slot := range t.Used() {
		track := &t.Tracks[slot]
		if track.ID == 0 || !track.Visible && track.Exists() || track.Shape.Solid() != (kind == sense.Solid) || kind != sense.Solid && track.Shape != shapeOf(kind) {
			continue
		}
		apart := track.place.box.gap(&spot) + min(track.Nearest.To(at), 1)/20
		if !track.InWay {
			apart += touching
		}
		if apart < least {
			blocker, least = track, apart
		}
	}
	if blocker == nil {
		blocker = t.begin()
		blocker.Shape = shapeOf(kind)
	}
	if !blocker.Exists() {
		blocker.Nearest, blocker.place, blocker.seen, blocker.sensor = at, outline{place, place, place, place, spot}, t.now, sensor
		blocker.Visible, blocker.Remembered = true, false
	} else if at.Len() < blocker.Nearest.Len() {
		blocker.Nearest = at
	}
	blocker.InWay, blocker.endedWay = true, at.X
	return blocker
}

func shapeOf(kind sense.Limit) Shape {
	return [...]Shape{sense.Solid: Object, sense.Drop: Drop, sense.Void: Unknown, sense.Unseen: Unknown}[kind]
}

// Adopt returns the track of a mark that ends the way, with the mark for its nearest part if it is.
// If the mark has outlived its track, it gets a new one.
func (t *Tracker) Adopt(m *grid.Mark) *Track {
	track := t.Of(m.Owner)
	if track == nil {
		track = t.begin()
		m.Owner, track.Height, track.seen, track.Sightings, track.marked = track.Owner, float64(m.Top), m.Seen, 1, true
		track.Shape, track.born = shapeOf(m.Kind), math.Inf(-1)
		track.place = outline{m.At, m.At, m.At, m.At, box{m.At, m.At}}
		t.remember(track, m)
	} else if !track.Present() || m.Local.Len() < track.Nearest.Len() {
		t.remember(track, m)
	}
	track.InWay = true
	return track
}
