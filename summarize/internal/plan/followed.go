package plan

import "github.com/depthwatch/depthwatch/summarize/internal/geom"

// Path returns the path that is being followed at a time, in the world. It is valid until the next is planned.
func (p *Pilot) Path(now float64) []geom.Vec2 {
	const abandoned = 2 * replanEvery // one that is followed is planned anew before that
	if now-p.planned > abandoned {
		return nil
	}
	return p.planner.Path
}
