package plan

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/grid"
)

// unchecked returns the risk, from 0 to 1, in the floor within a stop distance along a heading. It is the share that
// has not been checked, as things hide the floor behind them. A drop or a void may reach further than it was
// seen to, so the flank on its side counts for as much again.
func (p *Pilot) unchecked(g *grid.Grid, base geom.Pose, heading int) (risk float64) {
	const lines, places = 5, 6 // on each
	local, halfWidth := geom.Headings()[heading], p.robot.Width/2
	way := base.Turn(local)
	along := way.Scale((p.robot.Front + p.stop) / places)
	share := func(aside float64) float64 {
		return float64(g.Unchecked(base.At.Add(along).Add(way.Left().Scale(aside)), along, places)) / places
	}
	// The floor at a door's posts and behind them is never checked.
	wide := geom.Clamp(p.margin[heading]-2*grid.CellSize, halfWidth-grid.CellSize, halfWidth+verge)
	for line := range lines {
		risk += share(wide*float64(line-lines/2)/(lines/2)) / lines
	}
	for _, edge := range p.edges {
		if edge != nil {
			side := math.Copysign(1, local.Cross(edge.At))
			risk += share(side*(halfWidth+2*spare)) + share(side*(halfWidth+comfort))/3
		}
	}
	return min(risk, 1)
}
