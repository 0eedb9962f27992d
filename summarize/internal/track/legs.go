package track

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/scene"
)

// A low camera that looks down sees a table's legs and never its top. So the space between two thin
// uprights that rise out of view below table height is unknown, however empty it looks.

const (
	tableHeight = 0.85 // metres
	longestSpan = 1.5  // metres between two legs
	maxSpanned  = 128  // sites
)

// leg is the evidence that a track is a thin upright whose top has never been seen.
type leg struct {
	votes int // frames for, less frames against
	foot  scene.Point
}

// weighLeg takes in the frame's view of a track that is in sight.
func (t *Tracker) weighLeg(track *Track) {
	const thickest, above, surest = 0.16, 0.12, 10 // metres, metres, votes
	cam := &t.scene.Camera
	foot := track.Right.Plus(track.Left.Plus(track.Right, -1), 0.5)
	right, left := track.Right.Plus(cam.Origin, -1), track.Left.Plus(cam.Origin, -1)
	thin := math.Abs(right.X*left.Y-right.Y*left.X) < thickest*foot.To(cam.Origin)
	switch {
	case !thin || !track.Shape.Solid() || cam.InView(foot.Plus(scene.Point{Z: 1}, track.Height+above)):
		track.leg.votes = max(track.leg.votes-1, 0)
	case !cam.IsBlindTo(foot.Plus(scene.Point{Z: 1}, track.Height/2), true): // at the view's side, all is thin
		track.leg = leg{votes: min(track.leg.votes+1, surest), foot: foot}
	}
}

func (t *Track) isLeg() bool {
	const convincing = 3 // votes
	return t.leg.votes >= convincing && t.tallest < tableHeight && t.Present()
}

// spanLegs lays sites between neighbouring legs, and ends the way at them. It takes poses, as the
// legs are out of view by the time that the robot is between them.
func (t *Tracker) spanLegs() {
	t.spanned = t.spanned[:0]
	if !t.odometer.live {
		return
	}
	for i := range t.Tracks {
		track := &t.Tracks[i]
		if track.Missed == 0 && track.tallest < tableHeight {
			t.weighLeg(track)
		}
		if !track.isLeg() {
			continue
		}
		for j := range i {
			if other := &t.Tracks[j]; other.isLeg() {
				t.span(track.leg.foot, other.leg.foot)
			}
		}
	}
}

func (t *Tracker) span(from, to scene.Point) {
	const spacing = 0.2 // metres
	length := from.To(to)
	if length < t.scene.Width || length > longestSpan {
		return
	}
	for along := spacing; along < length && len(t.spanned) < maxSpanned; along += spacing {
		p := from.Plus(to.Plus(from, -1), along/length)
		site := scene.Site{X: p.X, Right: p.Y - spacing/4, Left: p.Y + spacing/4, Bottom: tableHeight, Top: tableHeight}
		t.spanned = append(t.spanned, site)
		if p.X > 0 && p.X < t.Way.Free-margin && site.Within(t.scene.Width/2) {
			t.Way.Free, t.Way.Until, t.Remembered = p.X, scene.AtSight, true
			for i := range t.Tracks {
				t.Tracks[i].EndsWay = false
			}
		}
	}
}
