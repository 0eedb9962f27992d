package places

import (
	"slices"

	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

// tellVisitor tells of what may be a person, and ends the way where the floor was seen to be free.
// The Summarizer has not seen them come, and they are no change until they have stood there for long.
func (m *Map) tellVisitor(local *summarize.LocalMap) {
	i := slices.IndexFunc(local.Things[:], func(t summarize.Thing) bool { return t.Visible && t.Obstacle.ID == local.Ahead.ObstacleID })
	if i < 0 || !local.Things[i].MayBePerson || local.Ahead.Free > summarize.Vicinity {
		return
	}
	v, thing := &m.visit, local.Things[i].Obstacle
	at := local.Base.Apply(geom.Heading(thing.Bearing * geom.Degree).Scale(thing.Distance).Add(geom.Vec2{X: m.site.Front}))
	place := v.toSheet.Apply(at)
	if thing.ID == m.visitorID || m.wasSaid(summarize.Appeared, boxAt(place), local) {
		return
	}
	for p := range cellAt(place).disc(company) {
		b, c := v.ballots[p], v.cell(p)
		if b == nil || b.kind != Solid || b.firm+b.unsure < leastVotes || c.kind != Free {
			continue
		}
		if f := (flip{was: c, first: b.first}); f.isCredible(cell{kind: Solid, support: fullSupport, top: inUnits(thing.Height, topUnit)}) &&
			isOpen(p, v.slack(inUnits(local.Ahead.Free, rangeUnit), &c)+CellSize, v.before) {
			m.visitorID, m.visitor = thing.ID, summarize.Saying{Kind: summarize.Appeared, At: at, Seconds: local.Seconds}
			m.events = append(m.events, summarize.Event{Time: local.Time, Kind: summarize.Appeared, Place: placeAt(place, v.Frame), Obstacle: thing})
			return
		}
	}
}
