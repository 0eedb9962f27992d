package track

import (
	"math"
	"time"

	"github.com/depthwatch/depthwatch/summarize/internal/scene"
)

// margin is how much nearer than what is seen a trace must be to stand for it, in metres.
const margin = 0.08

// recall adds the traces that are held to their tracks and to the way.
func (t *Tracker) recall() {
	s := t.scene
	t.Way, t.Remembered = s.Way, false
	for i := range t.Tracks {
		track := &t.Tracks[i]
		track.wasRemembered = track.Remembered
		track.held, track.Remembered, track.Age = false, false, 0
		if track.Missed > 0 {
			track.InTheWay, track.EndsWay, track.Motion = false, false, Still
		}
	}
	var track, blocker *Track
	kept := t.traces[:0]
	for i := range t.traces {
		trace := &t.traces[i]
		if track == nil || track.ID != trace.track {
			track = t.ByID(trace.track)
		}
		if track.hasLeft(trace, s.Width/2) {
			continue
		}
		kept = append(kept, *trace)
		p, age := trace.Nearest(), t.now-trace.seen
		p.X = max(p.X, 0)
		inWay := trace.Within(s.Width/2+t.vagueness(track)) && trace.X > -margin
		if track.isBestToldBy(p, inWay) {
			track.Nearest, track.Remembered, track.Age = p, true, age
		}
		track.held = true
		if !inWay {
			continue
		}
		track.InTheWay = true
		if p.X < s.Way.Free-margin && p.X < t.Way.Free {
			t.Way.Free, t.Way.Until, blocker = p.X, limitOf(track.Shape, age), track
		}
	}
	t.traces = kept
	if blocker == nil && s.Way.Free == 0 && s.Way.Until == scene.AtDrop {
		blocker = t.recallEdge()
	}
	if t.Remembered = blocker != nil; t.Remembered {
		for i := range t.Tracks {
			t.Tracks[i].EndsWay = &t.Tracks[i] == blocker
		}
	}
}

// isBestToldBy reports whether a remembered point says more of a track than its nearest so far.
func (t *Track) isBestToldBy(p scene.Point, inWay bool) bool {
	switch {
	case t.Missed > 0 && !t.held:
		return true
	case p.X == 0 && !inWay: // the robot has passed it
		return false
	case t.Remembered:
		return p.Range() < t.Nearest.Range() || t.Nearest.X == 0 && !t.InTheWay
	}
	// Of a thing in sight, a part that has only slid out at the side is not worth a word, unless it
	// has had one: a sliver at the edge of the view comes and goes.
	return p.Range() < t.Nearest.Range()-margin && (inWay || t.wasRemembered)
}

func limitOf(shape scene.Shape, age time.Duration) scene.Limit {
	switch {
	case age >= Stale || shape == scene.Unknown:
		return scene.AtVoid
	case shape == scene.Drop:
		return scene.AtDrop
	}
	return scene.AtObstacle
}

// hasLeft reports whether what this frame saw empty shows that a thing has gone as a whole, and so
// from a trace too.
func (t *Track) hasLeft(trace *trace, halfWidth float64) bool {
	const higher = 0.25 // metres above the trace
	if t.Missed != 1 {
		return math.IsInf(t.emptiedAt, 1)
	}
	return t.emptiedAt > trace.Top+higher || t.emptiedAt >= 0 && !trace.blind && !trace.Within(halfWidth)
}

// recallEdge places a drop that fills the view at the edge that was seen before it passed into the
// blind stretch. It returns the drop's track, or nil if no edge was seen.
func (t *Tracker) recallEdge() (drop *Track) {
	for i := range t.traces {
		trace := &t.traces[i]
		track := t.ByID(trace.track)
		if track.EndsWay && track.edgeSeen && trace.Within(t.scene.Width/2) && (drop == nil || trace.X < t.Way.Free) {
			drop, t.Way.Free = track, max(trace.X, 0)
			drop.Nearest, drop.Remembered, drop.Age = scene.Point{X: t.Way.Free, Y: trace.Nearest().Y}, true, t.now-trace.seen
			t.Way.Until = limitOf(drop.Shape, drop.Age)
		}
	}
	return drop
}

// vagueness returns how far beside the robot a track's traces count as in its way, in metres.
// The corners of pits, black things and table tops are seldom seen.
func (t *Tracker) vagueness(track *Track) float64 {
	switch {
	case t.odometer.live && !track.Shape.Solid():
		return 0.14
	case t.odometer.live && track.Shape == scene.Overhang:
		return 0.06
	}
	return 0.02
}

// Held calls visit with each site that is remembered but out of sight, and the direction in which
// it was seen.
func (t *Tracker) Held(visit func(site *scene.Site, away scene.Point)) {
	for i := 0; i < len(t.traces) && t.traces[i].held; i++ {
		visit(&t.traces[i].Site, t.traces[i].away)
	}
	for i := range t.spanned {
		visit(&t.spanned[i], scene.Point{})
	}
}
