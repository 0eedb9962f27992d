package summarize

import (
	"cmp"

	"github.com/depthwatch/depthwatch/summarize/internal/scene"
	"github.com/depthwatch/depthwatch/summarize/internal/steer"
	"github.com/depthwatch/depthwatch/summarize/internal/track"
)

const maxGaps = steer.MaxGaps

// adviser works out the gaps, the steer point and the decision.
type adviser struct {
	stop, slow float64 // metres
	compass    *steer.Compass
	gaps       []steer.Gap
	course
}

// course is the advice so far, which the next leans to.
type course struct {
	heading int // the steer bearing, in degrees
	urgency urgency
	turn    Decision // the way that it has been turning, if it has
}

// urgency grades the free distance.
type urgency uint8

const (
	ample    urgency = iota
	short            // inside the slow distance
	blocked          // inside the stop distance
	imminent         // inside half of it, where even turning may touch
)

func newAdviser(options Options) adviser {
	return adviser{
		stop: options.StopDistance, slow: options.SlowDistance,
		compass: steer.New(options.Width), gaps: make([]steer.Gap, 0, maxGaps),
	}
}

// advise fills in a summary whose Ahead and Route are set.
func (a *adviser) advise(summary *Summary, s *scene.Scene, tracker *track.Tracker) {
	way := tracker.Way
	a.survey(s, tracker)

	// A gap leads well past the stop distance, unless the next stop is nearer than that.
	goal, goalDistance := 0, s.Range
	if next := summary.Route; next.Bearing.Known && next.Distance.Known {
		goal, goalDistance = int(next.Bearing.Value), next.Distance.Value
	}
	a.gaps = a.gaps[:0]
	if way.Free > 0 || way.Until != scene.AtVoid {
		a.gaps = a.compass.Gaps(a.gaps, min(a.stop+min(goalDistance, 0.8), 0.9*s.Range))
	}
	summary.Gaps, summary.Steer = summary.Gaps[:0], Steer{}
	for _, gap := range a.gaps {
		summary.Gaps = append(summary.Gaps, Gap{
			Bearing: float64(gap.Middle()), Width: centimetres(gap.Width), Distance: centimetres(gap.Distance),
		})
	}
	if len(a.gaps) > 0 {
		a.heading = a.compass.Choose(a.gaps, goal, a.heading)
		reach := a.compass.Reach(a.heading)
		distance := min(max(reach-a.stop, reach/2), goalDistance)
		summary.Steer = Steer{Bearing: float64(a.heading), Distance: max(centimetres(distance), 0.01)}
	}
	summary.Decision = a.decide(way, tracker.Remembered && (way.Free < a.slow || !tracker.Located()), s)
}

// survey puts all that is seen or remembered on the compass.
func (a *adviser) survey(s *scene.Scene, tracker *track.Tracker) {
	a.compass.Reset(&s.Fan)
	for i := range s.Things {
		for _, site := range s.Things[i].Sites {
			a.compass.Block(&s.Sites[site])
		}
	}
	s.Unlisted(a.compass.Block)
	tracker.Held(a.compass.Avoid)
	a.compass.Sweep(tracker.Way.Free)
}

func (a *adviser) decide(way scene.Way, remembered bool, s *scene.Scene) Decision {
	// Caution rises at once, but falls only with room to spare, so that noise changes nothing.
	a.urgency = max(a.grade(way.Free), min(a.urgency, a.grade(0.95*way.Free-0.04)))
	if !remembered && a.urgency < blocked {
		a.turn = ""
		if a.urgency == short || way.Blind == 0 {
			return SlowDown
		}
		return Proceed
	}

	side, room := a.compass.OpenSide(&s.Fan)
	if len(a.gaps) > 0 {
		side = cmp.Or(a.heading, side)
	}
	const wayOut = 0.8 // metres beyond the obstacle that make a turn worth while
	if seen := s.Way; seen.Free == 0 && seen.Until == scene.AtVoid ||
		!remembered && (a.urgency == imminent || a.turn == "" && room < way.Free+wayOut) {
		return Stop
	}
	if a.turn == "" {
		if a.turn = TurnLeft; side < 0 {
			a.turn = TurnRight
		}
	}
	return a.turn
}

func (a *adviser) grade(free float64) urgency {
	switch {
	case free <= a.stop/2:
		return imminent
	case free < a.stop:
		return blocked
	case free < a.slow:
		return short
	}
	return ample
}
