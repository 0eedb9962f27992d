package places

import (
	"slices"

	"github.com/depthwatch/depthwatch/summarize"
)

// A trial lasts for trialTravel metres. It fails once there are trialChanges, trialWall cells of wall stand on
// what was floor, and the conflicts are half as many again as the furniture that agrees.
const trialTravel, trialChanges, trialWall = 100.0, 2, 25

// trial follows a start or a leap of the pose, when the robot may be on a new localisation map. One that is only a
// little off fits the sheet's walls in places, and shows as one change after another.
type trial struct {
	until float64 // the travel at which it ends
	after int     // the number of the last change before it

	counted           map[point]bool
	agreed, conflicts surfaces
}

// surfaces counts cells.
type surfaces struct{ wall, other int }

func (s surfaces) all() int { return s.wall + s.other }

func (t *trial) count(g *glimpse, cells []point, into *surfaces) {
	for _, p := range cells {
		if t.counted[p] {
			continue
		} else if t.counted[p] = true; g.at(p).wall {
			into.wall++
		} else {
			into.other++
		}
	}
}

func (m *Map) newTrial() trial {
	return trial{until: m.visit.travel + trialTravel, after: m.lastChange(), counted: make(map[point]bool)}
}

// failsTrial enters how a glimpse matches the sheet.
func (m *Map) failsTrial(g *glimpse, agree, conflict []point) bool {
	t := &m.visit.trial
	if m.visit.travel >= t.until {
		*t = trial{}
		return false
	}
	t.count(g, agree, &t.agreed)
	t.count(g, conflict, &t.conflicts)
	return m.lastChange()-t.after >= trialChanges && t.conflicts.wall >= trialWall && 2*t.conflicts.all() > 3*t.agreed.other
}

func (m *Map) dropChangesOf(t *trial) {
	if t.until > 0 {
		m.changes = slices.DeleteFunc(m.changes, func(e Entry) bool { return e.Number > t.after })
	}
}

// moveTo goes on with the visit on another sheet, and says so.
func (m *Map) moveTo(s *sheet, local *summarize.LocalMap) {
	m.undoStreak()
	m.enter(s, local)
	m.events = append(m.events, summarize.Event{Time: local.Time, Kind: summarize.OtherMap})
}
