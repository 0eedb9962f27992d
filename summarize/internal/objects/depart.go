package objects

import (
	"github.com/depthwatch/depthwatch/summarize/internal/grid"
	"github.com/depthwatch/depthwatch/summarize/internal/sense"
)

// depart lists the tracks that have left their marks behind. Whoever walks is where they are seen and
// nowhere else. But one who is lost from sight in the robot's way is remembered there, and one who is lost
// close by may be waiting for it to pass.
func (t *Tracker) depart(sensor int) {
	clear(t.Departed[:])
	for slot := range t.Used() {
		track := &t.Tracks[slot]
		lost := t.now-track.seen > lostLife
		if lost && (track.hasMoved && track.wasUpright && (track.Upright || !track.large) || track.PersonSized) && track.sensor == sensor && t.isSeenThrough(track) {
			t.Departed[slot] = track.departure()
		}
		if !track.Moves() {
			continue
		}
		waits := track.InWay || track.Nearest.Len() < 2*stride && t.now-track.seen < hiddenLife
		if lost && !waits || track.Visible && !track.clipped && (track.Upright || !track.large) {
			t.Departed[slot] = track.departure()
		}
		if lost || !track.Upright {
			continue
		}
		// Feet and hands come and go on their own, and a body may have passed for something else.
		for other := range t.Used() {
			if part := &t.Tracks[other]; part != track && part.mayBePart() && track.motion.passed(part.place.nearest) {
				t.Departed[other] = part.departure()
			}
		}
	}
}

// isSeenThrough reports whether a track's sensor looks through its last place, at a height that it
// has been seen to reach. It cannot then have gone under the view.
func (t *Tracker) isSeenThrough(track *Track) bool {
	at := t.edge.Local(track.place.middle)
	low, _ := track.source.Heights(at)
	height := max(track.waist, low+touching/2)
	top := track.Height
	if track.Cut {
		top = track.tallest
	}
	return height < top-touching && track.source.Look(at.Up(height)) == sense.Empty
}

// mayBePart reports whether a track could be of someone who passes.
func (t *Track) mayBePart() bool {
	return t.ID != 0 && t.Shape != Drop && !t.hasStood()
}

// hasStood reports whether a track was watched for longer than a walker's foot rests, and never moved.
func (t *Track) hasStood() bool { return !t.hasMoved && t.seen-t.born > restTime }

// hasLeftOrigin reports whether a track is a stride from where it was first seen.
func (t *Track) hasLeftOrigin() bool { return t.place.middle.To(t.origin) > stride }

// hasRoamed reports whether a track is further from where it was first seen than another part of it could be.
func (t *Track) hasRoamed() bool { return !t.large && t.place.middle.To(t.origin) > 2*stride }

// departure spares the marks from when a thing stood, as it may only seem to move when its near part
// leaves the view.
func (t *Track) departure() grid.Departure {
	return grid.Departure{Owner: t.Owner, Since: t.stood}
}
