package objects

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/grid"
	"github.com/depthwatch/depthwatch/summarize/internal/sense"
)

// maxPresumed is the most places that one reading presumes something at.
const maxPresumed = 2 * grid.Owners

// presume lists what the view does not show, but gives reason to expect. wasVisible has a bit for
// each track that the reading before showed.
func (t *Tracker) presume(wasVisible uint64) {
	t.Presumed = t.Presumed[:0]
	for slot := range t.Used() {
		track := &t.Tracks[slot]
		// What was at the foot of the view, and is gone, may only have come nearer.
		if !track.Visible && wasVisible>>slot&1 != 0 && track.InWay && track.clipped && !track.Cut && !track.merged && track.Sightings >= convincing {
			at := t.edge.Local(track.place.nearest)
			at.X = max(at.X-touching, at.X/2)
			t.expect(grid.Presumed{At: at, Column: sense.Between(sense.Solid, 0, min(track.Height, lowHeight), t.robot.Height), Owner: track.Owner})
		}
		// Legs carry a body that is as near as the nearer of them, and arms that swing as they cross.
		if track.seen == t.now && track.mayCarryBody() {
			arm := armReach * math.Abs(t.edge.Heading.Cross(track.motion.velocity.Unit()))
			right, left := min(track.box.low.Y, track.Right.Y), max(track.box.high.Y, track.Left.Y)
			at := geom.Vec2{X: track.box.low.X - arm, Y: geom.Clamp(0, right-arm, left+arm)}
			if math.Abs(at.Y) < t.robot.Width/2 {
				t.expect(grid.Presumed{At: at, Column: sense.Between(sense.Solid, track.Height, adultHeight, t.robot.Height), Owner: track.Owner, Tentative: true})
			}
		}
		if !track.mayBeLeg() {
			continue
		}
		// Legs that rise out of view may carry a top, until that height has been seen.
		for other := range t.Tracks[:slot] {
			from, to := track.middle, t.Tracks[other].middle
			if span := from.To(to); t.Tracks[other].mayBeLeg() && span > t.robot.Width && span < widestTable {
				top := sense.Between(sense.Unseen, tableHeight-touching, tableHeight, t.robot.Height)
				for along := touching; along < span; along += t.robot.Width / 3 {
					t.expect(grid.Presumed{At: from.Add(to.Sub(from).Scale(along / span)), Column: top})
				}
			}
		}
	}
}

func (t *Tracker) expect(p grid.Presumed) {
	if len(t.Presumed) < maxPresumed {
		t.Presumed = append(t.Presumed, p)
	}
}

// mayCarryBody reports whether a track may be someone of whom only the legs are in view. One who
// steps into view close by is in the way before that shows as motion.
func (t *Track) mayCarryBody() bool {
	return t.Cut && t.Height < tallestPerson/2 && t.mayWalk() && (t.Moves() || t.Sightings >= convincing && t.fixture == grid.Loose && t.nearness < closeBy)
}

func (t *Track) mayBeLeg() bool {
	return t.Visible && t.Cut && t.tallest < tableHeight-touching && t.Sightings >= convincing && !t.flat && !t.hasMoved && !t.large && t.Upright && !t.mayWalk()
}
