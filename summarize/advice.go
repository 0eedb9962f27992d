package summarize

import (
	"math"
	"slices"

	"github.com/depthwatch/depthwatch/summarize/internal/clearance"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/objects"
	"github.com/depthwatch/depthwatch/summarize/internal/plan"
	"github.com/depthwatch/depthwatch/summarize/internal/pose"
	"github.com/depthwatch/depthwatch/summarize/internal/sense"
)

// adviser works out the decision, which leans to the last.
type adviser struct {
	stop, slow float64 // metres
	urgency    urgency
	turn       Decision // the way that it has been turning, if it has
}

// sharpTurn is the degrees beyond which a robot turns to a bearing on the spot.
const sharpTurn = 45

// urgency grades the free distance.
type urgency uint8

const (
	ample    urgency = iota
	short            // inside the slow distance
	blocked          // inside the stop distance
	imminent         // inside half of it, where even turning may touch
)

// advise fills in the gaps, the steer point and the decision of a summary that has all else.
func (s *Summarizer) advise(way clearance.Way, observations []*sense.Observation) {
	summary := &s.summary
	summary.Gaps, summary.Steer = summary.Gaps[:0], Steer{}
	// What is too near to measure is no surprise where the map has something.
	remembered := way.Mark != nil || way.Free == 0 && way.Until == sense.Void && s.survey.Room() < s.options.StopDistance
	if way.Free == 0 && !remembered && (way.Until == sense.Void || way.Until == sense.Unseen) {
		// Something may be right against the robot, on either side.
		s.adviser.urgency, summary.Decision = imminent, Stop
		return
	}
	s.pilot.Sweep(&s.survey.Nearest, observations, way, s.base.Heading)
	var room [plan.MaxGaps]plan.Gap
	gaps := s.pilot.Gaps(room[:0])
	for _, gap := range gaps {
		summary.Gaps = append(summary.Gaps, Gap{
			Bearing: rounded(float64(gap.Heading()-geom.Ahead)*geom.SectorAngle/geom.Degree, 1),
			Width:   centimetres(gap.Width), Distance: centimetres(gap.Distance),
		})
	}
	s.avoidBystanders()
	var steer plan.Steer
	var found bool
	if frame, toWorld := s.poses.Outside(); frame != pose.World && summary.Route.Distance.Known {
		x, y := s.route.Goal()
		goal := toWorld.Apply(geom.Vec2{X: x, Y: y})
		steer, found = s.pilot.Towards(s.grid, s.base, goal, s.options.Route.ArrivalRadius, s.clock.now)
	} else {
		steer, found = s.pilot.Wander(s.grid, s.base, gaps, s.clock.now)
	}
	if found {
		summary.Steer = Steer{Bearing: rounded(steer.Bearing/geom.Degree, 1), Distance: max(centimetres(steer.Distance), 0.01)}
	}
	side := summary.Steer.Bearing
	if side == 0 {
		side = s.pilot.OpenSide(way.Free, remembered)
	}
	summary.Decision = s.adviser.decide(summary, side, remembered)
}

// avoidBystanders keeps the headings off those who may be waiting where no other sensor looks.
func (s *Summarizer) avoidBystanders() {
	for _, b := range s.tracker.Bystanders {
		if !slices.ContainsFunc(s.sensors, func(other *sensor) bool {
			return other.layer != b.Sensor && other.isCurrent(s.clock.now) && b.IsWatched(other.Sensor, other.edge)
		}) {
			s.pilot.Avoid(s.base.Local(b.At), objects.BystanderRadius)
		}
	}
}

// decide returns the decision. side is positive if the way round is to the left, and zero if there is none.
func (a *adviser) decide(summary *Summary, side float64, remembered bool) Decision {
	// Caution rises at once, but falls only with room to spare, so that noise changes nothing.
	free := summary.Ahead.Free
	a.urgency = max(a.grade(free), min(a.urgency, a.grade(0.95*free-0.04)))
	switch {
	case a.urgency < blocked:
		// A robot that turns to such a bearing must not stop for good at what it faces on the way round.
		if a.turn = ""; math.Abs(summary.Steer.Bearing) > sharpTurn {
			a.turn = turnTo(side)
		}
		if a.urgency == short || math.Abs(summary.Steer.Bearing) > 90 || summary.Ahead.Blind == 0 || !summary.Floor.Confirmed {
			return SlowDown
		}
		return Proceed
	case summary.Around.CanTurn == No, a.turn == "" && (side == 0 || a.urgency == imminent && !remembered):
		return Stop
	case a.turn == "" || summary.Steer.Bearing != 0:
		a.turn = turnTo(side)
	}
	return a.turn
}

func turnTo(side float64) Decision {
	if side < 0 {
		return TurnRight
	}
	return TurnLeft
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
