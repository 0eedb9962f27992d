package places

import (
	"slices"

	"github.com/depthwatch/depthwatch/summarize"
)

// By its [streak.weight], a streak puts the sheet in doubt from streakDoubt, and is another storey from streakProof.
// It ends after streakTravel metres without a conflict, or after the range of sight if it has led to no change
// and its conflicts are few or outnumbered.
const streakDoubt, streakProof, streakTravel = 8, 20, 50.0

// streak is a stretch on which more of the furniture has conflicted with the sheet than agreed. Another storey
// with the same walls shows in no other way, and a lift need not make the pose leap. The zero value is none.
type streak struct {
	trial
	began      uint32  // the Unix second of its start, or of a later leap
	from       float64 // and the travel then
	came, went int     // changes found
	// tiles holds those that were in view, as they were before it. One that did not exist is nil.
	tiles map[point]*[cellCount]cell
}

// weight is greatest when as much has come as gone: a delivery or a clearance is no other storey.
func (s *streak) weight() int { return s.came + s.went + 2*min(s.came, s.went) }

// leap takes a jump of the pose. A wide one, while the last is on trial, shows what an open streak was: the pose was wrong.
func (m *Map) leap(local *summarize.LocalMap) {
	v := &m.visit
	if v.abandon(); v.leapt && v.trial.until > 0 && v.hasMoved(local, mostShift, mostTurn) {
		m.undoStreak()
		v.streak = streak{}
	}
	v.toSheet, v.recognition, v.trial = local.Outward, recognition{leapt: true}, m.newTrial()
	v.streak.began, v.streak.from = unix(local.Time), v.travel
}

// isElsewhere reports whether the streak shows another storey or map: by its changes, or by all that has
// conflicted since a leap that nothing has borne out. Where the sheet is blank, that may take a long way.
func (v *visit) isElsewhere() bool {
	s := &v.streak
	return s.weight() >= streakProof || v.leapt && !v.sure && v.travel-s.from > 2*otherPlaceTravel && outnumber(s.conflicts.all(), s.agreed.all())
}

// wrote reports whether a cell's surface came onto the sheet during the streak. It cannot speak for the sheet.
func (s *streak) wrote(p point) bool {
	cells, kept := s.tiles[p.tile()]
	return kept && (cells == nil || cells[p.index()].kind != Solid)
}

// followStreak enters how a glimpse matches the sheet, before that is written to.
func (m *Map) followStreak(g *glimpse, agree, conflict []point) {
	v, s := &m.visit, &m.visit.streak
	if s.tiles == nil {
		if len(conflict) < fewConflicts && v.sure || !v.Lasts() {
			return
		}
		*s = streak{trial: m.newTrial(), began: unix(g.time), from: v.travel, tiles: make(map[point]*[cellCount]cell)}
		s.until = v.travel + streakTravel
	}
	s.count(g, agree, &s.agreed)
	if s.count(g, conflict, &s.conflicts); len(conflict) >= fewConflicts {
		s.until = v.travel + streakTravel
	}
	isIdle := s.weight() == 0 && s.conflicts.all() < max(manyConflicts, s.agreed.all()) && v.travel >= s.until-streakTravel+sightRange
	if isIdle || v.travel >= s.until || s.agreed.other > s.conflicts.all() {
		*s = streak{}
		return
	}
	for p := range g.seen {
		if _, kept := s.tiles[p.tile()]; !kept {
			s.tiles[p.tile()] = v.settledCells(p)
		}
	}
}

// note counts a change.
func (s *streak) note(e *Entry) {
	switch {
	case s.tiles == nil || e.Undoes > s.after: // what came and went again is no sign
	case e.Kind == summarize.Appeared:
		s.came++
	default:
		s.went++
	}
}

// settledCells returns a copy of the cells of a cell's tile without their late flips, or nil if there is no such tile.
func (v *visit) settledCells(p point) *[cellCount]cell {
	if v.tile(p) == nil {
		return nil
	}
	cells := new(*v.tile(p).cells)
	for i := range cells {
		if f, ok := v.flips[p.tile().cellOf(i)]; ok && !f.recorded {
			cells[i] = f.was
		}
		cells[i].flags &= stored
	}
	return cells
}

// sheetOfStreak returns a new sheet that holds what has been seen during the streak.
func (m *Map) sheetOfStreak() *sheet {
	v := &m.visit
	s := m.begin(v.SheetInfo)
	for at := range v.streak.tiles {
		for i := range cellCount {
			if c := v.at(at.cellOf(i)); c.seen > v.streak.began { // its first second may have seen both
				into, t := s.edit(at.cellOf(i))
				c.flags, c.suspect = c.flags&(looks|visitor), 0
				*into, t.newest, t.news, t.touched = c, max(t.newest, c.seen), t.news+1, true
			}
		}
	}
	return s
}

// undoStreak gives the sheet back what it held before, as it is another storey's.
func (m *Map) undoStreak() {
	v := &m.visit
	v.abandon()
	for at, cells := range v.streak.tiles {
		if v.tiles[at] == nil {
			continue
		}
		if v.outdate(at.cellOf(0)); cells == nil {
			m.removeTile(v.sheet, at)
		} else {
			_, t := v.edit(at.cellOf(0))
			t.cells, t.news, t.touched = cells, newsWorthSaving, true
		}
	}
	m.dropChangesOf(&v.streak.trial)
}

// furnishedSheet returns another sheet that has the very things which conflict with this one, and fits all else in view, or nil.
func (m *Map) furnishedSheet(g *glimpse, conflict []point) *sheet {
	for _, s := range slices.Backward(m.sheets) {
		if s == m.visit.sheet || !s.isLike(m.visit.SheetInfo) || len(conflict) < fewConflicts {
			continue
		}
		agree, others := (&visit{sheet: s}).match(g)
		explained := slices.DeleteFunc(slices.Clone(conflict), func(p point) bool { return !slices.Contains(agree, p) })
		if len(explained) >= fewConflicts && len(others) < fewConflicts && confirms(agree, others) {
			return s
		}
	}
	return nil
}
