package summarize

import (
	"math"
	"slices"

	"github.com/depthwatch/depthwatch/summarize/internal/clearance"
	"github.com/depthwatch/depthwatch/summarize/internal/floor"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/objects"
	"github.com/depthwatch/depthwatch/summarize/internal/sense"
)

// The public names of what the internal packages number.
var (
	limits = [...]Limit{
		sense.Range: UntilRange, sense.Solid: UntilObstacle, sense.Drop: UntilDrop, sense.Void: UntilUnknown, sense.Unseen: UntilUnknown,
	}
	floorSources = [...]FloorSource{floor.None: FloorNone, floor.Mount: FloorMount, floor.Fitted: FloorFitted}
)

// describe reads the summary off the map and the sensors that are current.
func (s *Summarizer) describe() {
	var (
		current      [1 + MaxSensors]*sensor
		observations [1 + MaxSensors]*sense.Observation
		measured     [1 + MaxSensors]sense.Way
		count        int
	)
	summary, edge := &s.summary, s.robot.Edge(s.base)
	summary.Route, summary.Pose = s.Position(), s.describePose()
	for _, from := range s.sensors {
		if !from.isCurrent(s.clock.now) {
			s.grid.Outdate(from.layer)
			s.tracker.Outdate(from.layer)
			continue
		}
		current[count], observations[count], measured[count] = from, from.Observation(), from.Observation().Way
		measured[count].Advance(from.edge.Local(edge.At).X)
		count++
	}
	if count == 0 {
		s.withhold()
		return
	}
	s.survey.Take(edge, s.poses.Lag())
	s.tracker.Recall(s.grid)
	way, by := s.survey.Ahead(measured[:count])
	var blocker *objects.Track
	if way.Mark != nil {
		blocker = s.tracker.Adopt(way.Mark)
	} else if by >= 0 {
		blocker = s.tracker.Blocker(way.Until, geom.Vec2{X: way.Free, Y: measured[by].Side}, current[by].layer)
	}
	summary.Ahead = Ahead{Free: centimetres(way.Free), Until: limits[way.Until]}
	s.describeFloor(current[:count])
	s.describeAround(observations[:count])
	s.listDoorways(current[:count])
	ending := s.listObstacles(blocker)
	summary.Ahead.ObstacleID = ending.ID
	if way.Mark != nil && ending.Type == Unknown {
		summary.Ahead.Until = UntilUnknown
	}
	s.noteEvents(blocker)
	s.advise(way, observations[:count])
	s.narrator.narrate(summary, ending, s)
}

// withhold gives the summary of a robot whose sensors say nothing about the present.
func (s *Summarizer) withhold() {
	summary := &s.summary
	summary.Ahead, summary.Around, summary.Decision, summary.Steer = Ahead{Until: UntilUnknown}, Around{}, Stop, Steer{}
	summary.Obstacles, summary.Gaps, summary.Doorways = summary.Obstacles[:0], summary.Gaps[:0], summary.Doorways[:0]
	summary.Sentence = append(appendPosition(summary.Sentence[:0], summary.Route), "Camera frozen, the way ahead is unknown."...)
}

// describeFloor tells of the first camera that sees the floor ahead, or else of the main one.
func (s *Summarizer) describeFloor(current []*sensor) {
	summary, from := &s.summary, s.sensors[0]
	if i := slices.IndexFunc(current, func(from *sensor) bool { return from.Observation().Way.Blind > 0 }); i >= 0 {
		from = current[i]
		way := &from.Observation().Way
		summary.Ahead.Blind, summary.Ahead.Slope = centimetres(way.Blind), from.camera.ground.slope(way.Grade)
	}
	summary.Floor = Floor{Source: FloorNone}
	if from.camera == nil || from.camera.ground.estimate.Source == floor.None {
		return
	}
	ground := &from.camera.ground
	height, pitch, roll := ground.estimate.Pose()
	summary.Floor = Floor{floorSources[ground.estimate.Source], centimetres(height), tenths(pitch), tenths(roll), ground.confirmed}
}

func (s *Summarizer) describeAround(observations []*sense.Observation) {
	current := func(layer int) bool { return s.sensors[layer].isCurrent(s.clock.now) }
	around := &s.summary.Around
	for side, into := range [...]*Clearance{clearance.Left: &around.Left, clearance.Right: &around.Right, clearance.Behind: &around.Behind} {
		way := s.survey.Side(side, observations, current)
		*into = Clearance{centimetres(way.Free), limits[way.Until]}
	}
	switch can, known := s.survey.CanTurn(current); {
	case !known:
		around.CanTurn = NotKnown
	case can:
		around.CanTurn = Yes
	default:
		around.CanTurn = No
	}
}

// listDoorways lists the nearest doorways in front and beside, each once.
func (s *Summarizer) listDoorways(current []*sensor) {
	const spare, same = 0.06, 10 // metres that the robot needs besides its width; degrees
	list, edge := s.summary.Doorways[:0], s.robot.Edge(s.base)
	for _, from := range current {
		for _, d := range from.doorways {
			middle, width := edge.Local(from.edge.Apply(d.Right.Halfway(d.Left))), d.Right.To(d.Left)
			next := Doorway{degrees(middle), centimetres(middle.Len()), centimetres(width), width > s.robot.Width+spare}
			if len(list) < cap(list) && middle.X > -s.robot.Length && next.Distance <= s.robot.Range &&
				!slices.ContainsFunc(list, func(other Doorway) bool { return math.Abs(other.Bearing-next.Bearing) < same }) {
				list = append(list, next)
			}
		}
	}
	slices.SortFunc(list, func(a, b Doorway) int { return int(100 * (a.Distance - b.Distance)) })
	s.summary.Doorways = list
}

// degrees returns the bearing of a place.
func degrees(p geom.Vec2) float64 {
	return rounded(geom.Bearing(p, p.Len())*geom.SectorAngle/geom.Degree, 1)
}

func centimetres(metres float64) float64 { return rounded(metres, 100) }

func tenths(x float64) float64 { return rounded(x, 10) }

// rounded goes through an integer, so that it never gives a negative zero.
func rounded(x, steps float64) float64 { return float64(int(x*steps+math.Copysign(0.5, x))) / steps }
