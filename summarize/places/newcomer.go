package places

import (
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

// newcomer is what ends the way where the floor was seen to be free.
type newcomer struct {
	id       int // of its obstacle
	glimpses int // in which it has done so
	told     summarize.Saying
}

// tellNewcomer tells of one that the Summarizer has not seen come, as round a corner. It may be a person,
// who is no change until they have stood there for long. What is on the move is left to the Summarizer.
func (m *Map) tellNewcomer(local *summarize.LocalMap) {
	i := slices.IndexFunc(local.Things[:], func(t summarize.Thing) bool { return t.Visible && t.Obstacle.ID == local.Ahead.ObstacleID })
	if i < 0 || local.Ahead.Free > sightRange {
		return
	}
	v, n, thing := &m.visit, &m.newcomer, local.Things[i].Obstacle
	at := local.Base.Apply(geom.Heading(thing.Bearing * geom.Degree).Scale(thing.Distance).Add(geom.Vec2{X: m.site.Front}))
	if thing.ID != n.id || thing.Motion != "" {
		n.id, n.glimpses = thing.ID, 0
	}
	where := boxAt(v.toSheet.Apply(at))
	if !v.standsOnFloor(local, &local.Things[i]) || m.hasAppeared(where) {
		return
	}
	if n.glimpses++; n.glimpses == leastVotes && !m.wasSaid(summarize.Appeared, thing.ID, where, local) {
		n.told = summarize.Saying{Kind: summarize.Appeared, ID: thing.ID, At: at, Seconds: local.Seconds}
		m.events = append(m.events, summarize.Event{Time: local.Time, Kind: summarize.Appeared, Place: placeAt(v.toSheet.Apply(at), v.Frame), Obstacle: thing})
	}
}

// hasAppeared reports whether something stands at a place that has been told as a change.
func (m *Map) hasAppeared(where box) bool {
	return slices.ContainsFunc(m.net(time.Time{}), func(e *Entry) bool {
		return e.Kind == summarize.Appeared && e.Sheet == m.visit.Number && e.Box.gap(where) < oneThing
	})
}

// standsOnFloor reports whether most of what is in view of a thing is where the robot has driven, or is
// plain to see and on floor that was well seen to be free.
func (v *visit) standsOnFloor(local *summarize.LocalMap, thing *summarize.Thing) bool {
	driven := func(p point) cell {
		if c := v.before(p); c.nearest == 0 {
			return c
		}
		return cell{}
	}
	var all, onFloor int
	for layer := range local.Grid.Layers() {
		marks, flat := local.Grid.Marks(layer), local.Sights[layer].Flat
		for i := range marks {
			m := &marks[i]
			if m.Owner != thing.Owner || !m.Fresh || kindOf(m) != Solid {
				continue
			}
			p := cellAt(v.toSheet.Apply(m.At))
			c := v.before(p)
			isPlain := flat || c.flags&byLidar == 0 && (thing.MayBePerson || !m.Faint && m.Top > leastHeight && isGrounded(m))
			if all++; isOpen(p, CellSize+v.drift(c.seen), driven) ||
				isPlain && c.support == fullSupport && isOpen(p, v.slack(inUnits(local.Ahead.Free, rangeUnit), &c), v.before) {
				onFloor++
			}
		}
	}
	return 2*onFloor > all && (thing.Obstacle.Width > leastWidth || thing.MayBePerson)
}
