package clearance

import (
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/sense"
)

// Sight returns how far from the base the floor is free along a sector, up to a limit, and whether a
// sensor looks that way now. Its last arguments are those of [Survey.Side].
func (s *Survey) Sight(sector int, limit float64, observations []*sense.Observation, current func(sensor int) bool) (free float64, inView bool) {
	base, heading := s.robot.Base(), geom.Headings()[sector]
	blind := blindEnd(observations, base, heading)
	free = min(max(blind, s.robot.Width/2)+footGap, limit)
	return free + s.seenAlong(base.Add(heading.Scale(free)), heading, limit-free, current), blind > 0
}

// blindEnd returns how far from a place the current views of the floor begin along a heading, or zero if there is none.
// As ahead, the stretch under a camera's view counts as free while the rays across it return.
func blindEnd(observations []*sense.Observation, from, heading geom.Vec2) (metres float64) {
	sector := geom.SectorOf(geom.Bearing(heading, 1))
	for _, o := range observations {
		if span := &o.Free[sector]; span.To > span.From {
			metres = max(metres, float64(span.From)+o.Origin.Sub(from).Dot(heading))
		}
	}
	return metres
}
