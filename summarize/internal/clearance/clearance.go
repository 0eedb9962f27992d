// Package clearance sweeps the robot's footprint over the grid: how far it could go straight on,
// sideways, backwards and along each heading, and whether it could turn. It writes nothing.
package clearance

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/grid"
	"github.com/depthwatch/depthwatch/summarize/internal/sense"
)

// Way is how far the robot could go in one direction.
type Way struct {
	Free  float64
	Until sense.Limit
	// Mark is the remembered mark that ends the way, or nil. It is valid until the grid is next written.
	Mark *grid.Mark
}

// The sides of the robot.
const (
	Left = iota
	Right
	Behind
	sides
)

// Survey is the room around the robot at one moment.
type Survey struct {
	robot *sense.Robot
	grid  *grid.Grid
	edge  geom.Pose
	lag   float64

	remembered Way     // straight on, by the marks that no sensor shows now
	room       float64 // likewise, if none of them is nearer than the map says
	sides      [sides]Way
	// Nearest holds each sector's nearest mark, about the base.
	Nearest [geom.Sectors]Point
}

// Point is a mark, from the base.
type Point struct {
	At    geom.Vec2
	Range float64 // infinite for none
	Mark  *grid.Mark
}

// NewSurvey returns the survey of a robot on a grid.
func NewSurvey(robot *sense.Robot, g *grid.Grid) *Survey {
	return &Survey{robot: robot, grid: g, room: math.Inf(1)}
}

// Take surveys the grid as it was last updated, with the robot's front edge at a pose
// that may lag by some metres.
func (s *Survey) Take(edge geom.Pose, lag float64) {
	none := Way{Free: math.Inf(1)}
	s.lag = lag
	s.edge, s.remembered, s.room, s.sides = edge, none, none.Free, [sides]Way{none, none, none}
	for i := range s.Nearest {
		s.Nearest[i].Range = none.Free
	}
	for layer := range s.grid.Layers() {
		marks := s.grid.Marks(layer)
		for i := range marks {
			s.add(&marks[i])
		}
		s.findNearest(marks)
	}
}

// findNearest takes each sector's nearest of some marks.
func (s *Survey) findNearest(marks []grid.Mark) {
	// A key holds a mark's index under its distance, so that the least is found without a branch. Its bits are flipped: zero is none.
	var keys [geom.Sectors]uint64
	base := s.robot.Base()
	for i := range marks {
		p := marks[i].Local.Sub(base)
		distance := p.Len()
		counts := uint64(geom.Bit(distance <= nearby) | geom.Bit(marks[i].Fresh))
		key := &keys[geom.SectorOf(geom.Bearing(p, distance))]
		*key = max(*key, counts*^(uint64(math.Float32bits(float32(distance)))<<32|uint64(i)))
	}
	for sector, key := range &keys {
		if key != 0 {
			m := &marks[uint32(^key)]
			s.Nearest[sector].approach(m.Local.Sub(base), float64(math.Float32frombits(uint32(^key>>32))), m)
		}
	}
}

func (s *Survey) add(m *grid.Mark) {
	p, halfWidth, length := m.Local, s.robot.Width/2, s.robot.Length
	aside, astray := math.Abs(p.Y)-halfWidth, 0.0
	if aside < markRadius+grid.MaxAstray && (!m.Fresh || m.Nearer > 0) {
		astray = m.Astray(s.edge.Heading)
	}
	if m.Nearer > markRadius {
		s.addTurnedFrom(m)
	}
	switch {
	case aside > markRadius+astray:
		if p.X > 0 || p.X < -length {
			break
		}
		side := &s.sides[Left]
		if p.Y < 0 {
			side = &s.sides[Right]
		}
		side.shorten(aside, m)
	case p.X < -length/2:
		s.sides[Behind].shorten(-length-p.X, m)
	// A sensor measures the way to what is solid by every pixel, but may step over the corner of a drop or a void.
	case (!m.Fresh || m.Nearer > 0 || m.Kind != sense.Solid) && aside < float64(m.Radius)+astray:
		s.room = min(s.room, p.X)
		s.remembered.shorten(p.X-max(float64(m.Nearer), astray)-s.lag-markRadius, m)
	}
}

// addTurnedFrom takes a mark that may lie nearer along an earlier heading, and so in the way though its place is beside it.
func (s *Survey) addTurnedFrom(m *grid.Mark) {
	p := m.Nearest(s.edge, &s.robot.Footprint)
	if math.Abs(p.Y) < s.robot.Width/2 && p.X > -s.robot.Length/2 && math.Abs(m.Local.Y) > s.robot.Width/2 {
		s.remembered.shorten(p.X, m)
	}
	if p = p.Sub(s.robot.Base()); p.Len() <= nearby {
		s.Nearest[geom.SectorOf(geom.Bearing(p, p.Len()))].approach(p, p.Len(), m)
	}
}

func (p *Point) approach(at geom.Vec2, distance float64, m *grid.Mark) {
	if distance < p.Range {
		p.At, p.Range, p.Mark = at, distance, m
	}
}

func (w *Way) shorten(free float64, m *grid.Mark) {
	if free < w.Free {
		*w = Way{max(free, 0), m.Kind, m}
	}
}

// Room returns how far the robot can go straight on before it is at a remembered mark.
func (s *Survey) Room() float64 { return s.room }

// Ahead is the one definition of the free distance: the least of what each current sensor finds in
// the way, of the footprint's sweep over what is remembered, and of how far the best of those
// sensors can see. With the way it returns the index of the measurement that ends it, or -1.
func (s *Survey) Ahead(measured []sense.Way) (way Way, by int) {
	way, by = Way{Free: s.robot.Range}, -1
	sight := 0.0
	for i, m := range measured {
		free := m.Free
		if m.Unplaced && s.remembered.Free > free {
			free = 0 // it begins before the view does, and nothing says where
		}
		if sight = max(sight, m.Sight); m.Until != sense.Range && free < way.Free {
			way, by = Way{Free: free, Until: m.Until}, i
		}
	}
	// What is in view is measured better than it is remembered, unless it may begin before the view does.
	if s.remembered.Free < way.Free-sense.Tolerance(way.Free) || by < 0 && s.remembered.Free < way.Free {
		way, by = s.remembered, -1
	} else if by >= 0 && (measured[by].Unplaced || s.remembered.Free < measured[by].Blind) {
		way.Free = min(way.Free, s.remembered.Free)
	}
	if sight < way.Free {
		return Way{Free: sight, Until: sense.Unseen}, -1
	}
	return way, by
}

// Side returns how far the robot could be moved to one side, given the current observations.
// current reports whether a sensor is among those.
func (s *Survey) Side(side int, observations []*sense.Observation, current func(sensor int) bool) Way {
	way, middle := s.sides[side], geom.Vec2{X: -s.robot.Length / 2}
	heading, begins, halfWidth := geom.Vec2{Y: 1}, s.robot.Width/2, s.robot.Length/2
	switch side {
	case Right:
		heading.Y = -1
	case Behind:
		heading, begins, halfWidth = geom.Vec2{X: -1}, halfWidth, begins
	}
	if limit := min(s.robot.Range, grid.Reach-s.robot.Length-begins); way.Free > limit {
		way = Way{Free: limit}
	}
	blind := max(blindEnd(observations, middle, heading)-begins+footGap, 0)
	for _, aside := range sense.Thirds(-halfWidth, halfWidth) {
		start := middle.Add(heading.Scale(begins)).Add(heading.Left().Scale(aside))
		if seen := blind + s.seenAlong(start.Add(heading.Scale(blind)), heading, way.Free-blind, current); seen < way.Free-footGap {
			way = Way{Free: seen, Until: sense.Unseen}
		}
	}
	return way
}

// seenAlong returns how far from a place, up to a limit, the floor has lately been seen to be free.
func (s *Survey) seenAlong(start, heading geom.Vec2, limit float64, current func(int) bool) (seen float64) {
	const stride = math.Sqrt2 * grid.CellSize
	p, step := s.edge.Apply(start), s.edge.Turn(heading).Scale(stride)
	// One cell may have been missed between the rays that paint the floor.
	for distance, missed := stride, 0; distance < limit && missed < 2; distance += stride {
		if p, missed = p.Add(step), missed+1; s.isFree(p, current) {
			seen, missed = distance, 0
		}
	}
	return seen
}

func (s *Survey) isFree(p geom.Vec2, current func(int) bool) bool {
	floor := s.grid.Floor(p)
	return floor.Age < StaleAge && (floor.Sensor == grid.Underfoot || current(floor.Sensor))
}

// CanTurn says whether the robot can turn on the spot, and whether that is known.
func (s *Survey) CanTurn(current func(sensor int) bool) (can, known bool) {
	const stride = 5 // sectors
	radius, headings := s.robot.TurningRadius(), geom.Headings()
	for i := range s.Nearest {
		if p := &s.Nearest[i]; p.Range < radius && s.robot.Distance(p.At.Add(s.robot.Base())) > 0 {
			return false, true
		}
	}
	unseen := 0
	for sector := 0; sector < geom.Sectors; sector += stride {
		p := s.robot.Base().Add(headings[sector].Scale(radius))
		if s.robot.Distance(p) < markRadius || s.isFree(s.edge.Apply(p), current) {
			unseen = 0
		} else if unseen++; unseen > 1 {
			return false, false
		}
	}
	return true, true
}
