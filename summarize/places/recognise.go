package places

import (
	"slices"

	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

// Telling one place from another, in cells of surface that agree with a sheet or conflict with it.
const (
	// A glimpse raises doubt from this many conflicts, if fewer agree. The first holds while the sheet is not yet sure.
	fewConflicts, manyConflicts = 4, 22
	agreements                  = 15  // that make it sure, if they are twice the conflicts
	otherPlace                  = 70  // distinct conflicts that make it another place, if they outnumber the rest by half
	otherPlaceTravel            = 2.5 // metres over which they must have been seen, and twice that after a leap
	mostHeld                    = 60  // glimpses
	calmGlimpses                = 3   // in a row without doubt, that end it
)

// recognition is whether the robot is where its sheet says. Glimpses that conflict widely with the
// sheet are held back, until they turn out to show a few changes, or another storey or map.
type recognition struct {
	sure  bool
	leapt bool // and has not been sure since

	held                []*glimpse
	calm                int
	walls               int // of the conflicting cells
	agreed, conflicting map[point]bool
	// stood is where the robot was when the sheet last matched.
	stood geom.Vec2
}

// isSure reports whether the sheet may be relied on.
func (v *visit) isSure() bool {
	return len(v.held) == 0 && (v.sure || !v.leapt) && v.streak.weight() < streakDoubt
}

// match lists the surfaces in view that agree with the sheet, and the places where one has a surface and the other none.
func (v *visit) match(g *glimpse) (agree, conflict []point) {
	now := unix(g.time)
	for p, s := range g.seen {
		c := v.cell(p)
		switch {
		case s.kind == Free && c.kind == Solid && c.isPlain() && s.flags&byLidar <= c.flags&byLidar:
			if !g.isMarkedNear(p, v.slack(s.away, &c)) {
				conflict = append(conflict, p)
			}
		case s.kind == Solid && s.flags&(visitor|lofty|faint) == 0:
			var solid, old bool
			for other := range p.disc(v.slack(s.away, &c)) {
				if near := v.cell(other); near.kind == Solid {
					solid, old = true, old || v.isOld(&near, now) && !v.streak.wrote(other)
				}
			}
			if old {
				agree = append(agree, p)
			} else if !solid && c.kind == Free {
				conflict = append(conflict, p)
			}
		}
	}
	return agree, conflict
}

func confirms(agree, conflict []point) bool {
	return len(agree) >= agreements && len(agree) >= 2*len(conflict)
}

// outnumber reports whether some distinct conflicts make it another place.
func outnumber(conflicts, agreed int) bool { return conflicts >= otherPlace && 2*conflicts > 3*agreed }

// recognise returns the glimpses that may now be written, oldest first. It may move the visit to another sheet.
func (m *Map) recognise(local *summarize.LocalMap, g *glimpse) []*glimpse {
	const stride = 0.5 // metres that the robot must have gone to be anywhere else
	v := &m.visit
	agree, conflict := v.match(g)
	if other := m.furnishedSheet(g, conflict); other != nil {
		m.moveTo(other, local)
		return nil
	}
	if m.followStreak(g, agree, conflict); m.failsTrial(g, agree, conflict) {
		m.dropChangesOf(&v.trial)
		m.moveTo(m.begin(v.SheetInfo), local)
		return nil
	}
	doubtful := len(conflict) > len(agree) && (len(conflict) >= manyConflicts && g.robot.At.To(v.stood) > stride || len(conflict) >= fewConflicts && !v.sure)
	if confirms(agree, conflict) || len(conflict) < fewConflicts {
		v.stood = g.robot.At
	}
	if v.sure = v.sure || confirms(agree, conflict); !doubtful && len(v.held) == 0 {
		return []*glimpse{g}
	}
	if other := m.betterSheet(g); doubtful && other != nil {
		m.moveTo(other, local)
		return nil
	}
	v.hold(g, agree, conflict, doubtful)
	held := v.held
	travel, needed := held[0].robot.At.To(g.robot.At), otherPlaceTravel
	if v.leapt && !v.sure {
		needed *= 2
	}
	// A robot that drove here from a place it knew is elsewhere only if there are other walls. Furniture is left to the streak.
	elsewhere := outnumber(len(v.conflicting), len(v.agreed)) && (!v.sure || v.walls >= trialWall)
	switch ended := v.calm >= calmGlimpses; {
	case elsewhere && (travel > needed || ended && travel > stride && needed == otherPlaceTravel):
		m.moveTo(m.begin(v.SheetInfo), local)
		return held
	case !ended && len(held) < mostHeld:
		return nil
	case !ended && (elsewhere || v.leapt && !v.sure):
		v.held = slices.Delete(held, 1, 2) // the first says where it began
		return nil
	}
	if v.held = nil; elsewhere || v.leapt && !v.sure {
		return held[len(held)-calmGlimpses:]
	}
	v.sure = true
	return held
}

func (r *recognition) hold(g *glimpse, agree, conflict []point, doubtful bool) {
	if len(r.held) == 0 {
		r.agreed, r.conflicting, r.walls = make(map[point]bool), make(map[point]bool), 0
	}
	if r.held, r.calm = append(r.held, new(*g)), r.calm+1; doubtful {
		r.calm = 0
	}
	for _, p := range agree {
		r.agreed[p] = true
	}
	for _, p := range conflict {
		if !r.conflicting[p] && g.at(p).wall {
			r.walls++
		}
		r.conflicting[p] = true
	}
}

// betterSheet returns another sheet that a glimpse agrees with, or nil.
func (m *Map) betterSheet(g *glimpse) *sheet {
	for _, s := range slices.Backward(m.sheets) {
		if s != m.visit.sheet && s.isLike(m.visit.SheetInfo) && confirms((&visit{sheet: s}).match(g)) {
			return s
		}
	}
	return nil
}
