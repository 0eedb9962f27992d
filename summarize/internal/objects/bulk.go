package objects

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/grid"
)

// bulk is the room that a wall or a piece of furniture takes up in the world. From close by, so little
// of such a thing is in view that it passes for a leg or a child, and seems to walk off as the view moves on.
type bulk struct {
	axes    geom.Pose // from its right end towards its left; zero for none
	box     box
	height  float64
	fixture grid.Fixture
}

// bulkOf returns that of a segment with an outline in the world.
func bulkOf(s *Segment, o *outline) bulk {
	b := bulk{axes: geom.Pose{At: o.right, Heading: o.left.Sub(o.right).Unit()}, height: s.Height, fixture: grid.Furniture}
	for _, p := range [...]geom.Vec2{o.left, o.nearest, o.middle} {
		b.box.add(b.axes.Local(p))
	}
	if s.Shape == Wall {
		b.fixture = grid.Wall
	}
	if s.Cut {
		b.height = math.Inf(1)
	}
	return b
}

// holds reports whether something of a height, with its middle at a place in the world, may be a part of b.
func (b *bulk) holds(middle geom.Vec2, height float64) bool {
	p := b.axes.Local(middle)
	return b.height > 0 && height < b.height+touching && b.box.gap(&box{p, p}) < 2*touching
}

// noteFixture notes whether a track's latest sighting is of a wall or of furniture, and so of nobody. That goes by
// its place and not by its past, as a walker may take over the track of a table, and a part of a table begin one.
func (t *Tracker) noteFixture(track *Track) {
	if track.fixture = grid.Loose; track.isFurniture() {
		track.bulk = bulkOf(&track.Segment, &track.place)
		track.fixture = track.bulk.fixture
		return
	}
	for slot := range t.Used() {
		if b := &t.Tracks[slot].bulk; b.holds(track.place.middle, track.Height) {
			track.fixture = max(track.fixture, b.fixture)
		}
	}
}

// isFurniture reports whether a track is seen as a wall, or as a large thing that is no row of people.
func (t *Track) isFurniture() bool {
	low := !t.Cut && t.Height < tallestPerson/2
	return t.Sightings >= convincing && (t.Shape == Wall || t.isLarge() && (low || !t.wasUpright && !t.Moves()))
}

func (s *Segment) isLarge() bool { return max(s.box.size(), s.Width()) > wallLength }
