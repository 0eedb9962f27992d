package places

import "time"

// ballot counts the glimpses that have shown a cell as another kind than it is.
type ballot struct {
	kind          Kind
	firm, unsure  int       // votes; the second for what may be a person
	first         time.Time // of the votes
	opened, voted float64   // seconds
}

// flip is a cell's becoming another kind.
type flip struct {
	was     cell
	first   time.Time // when it was first seen as it is
	seconds float64
	away    uint8 // the range from which it was seen
	// person says that it may be one, and recorded that it is a part of a change.
	person, recorded bool
	// promising says that it would be a change, if there were more of it, or it were seen for longer.
	promising bool
	// underIt says that the view passed below its top. A rope or a shelf may have been taken to reach the floor.
	underIt bool
}

// write enters a glimpse into the sheet. Floor that is seen for the first time is believed at once.
// All else takes a few glimpses, which is what keeps those who walk by out of it.
func (m *Map) write(g *glimpse) {
	v, now := &m.visit, unix(g.time)
	for p, s := range g.seen {
		c, t := v.edit(p)
		if t.newest, t.touched = max(t.newest, now), true; c.kind != Unknown && c.seen < v.horizon {
			v.closeBallot(p)
			v.outdate(p)
			*c = cell{}
		}
		switch {
		case s.flags&byLidar > c.flags&byLidar && c.kind != Unknown && (s.kind == Free || c.kind != Free):
			// A scan passes over what is low, and says less than a camera has.
		case s.kind == c.kind:
			v.renew(p, c, s, now)
		case s.kind == Free && c.kind == Unknown:
			v.closeBallot(p)
			*c = cell{seen: now, kind: Free, flags: s.flags, nearest: s.away, support: 1}
			t.news, t.outline = t.news+1, nil
		case v.contradicts(g, p, c, s):
			v.vote(g, p, c, s)
		}
	}
	for p, b := range v.ballots {
		if idle := g.seconds - b.voted; idle > visitorTime || idle > ballotLife && v.at(p).flags&visitor == 0 {
			// Floor that was only glimpsed, and just before, may have had this on it all along.
			v.closeBallot(p)
			if c := v.at(p); c.kind == Free && c.support < fullSupport && c.seen+visitGap > unix(b.first) {
				floor, _ := v.edit(p)
				floor.support = 0
			}
		}
	}
	for p, f := range v.flips {
		if age := g.seconds - f.seconds; age > settleTime && (f.recorded || !f.promising) || age > promiseTime {
			v.settle(p)
		}
	}
}

// renew takes a sight that bears a cell out.
func (v *visit) renew(p point, c *cell, s *sight, now uint32) {
	if c.flags&visitor != 0 {
		v.outdate(p)
	}
	if v.closeBallot(p); c.seen+visitGap < now {
		c.flags, c.suspect = c.flags|revisited, max(c.suspect, 1)-1
	}
	if s.sheltered {
		c.suspect = suspectVisits
	} else {
		c.support = min(c.support+1, fullSupport)
	}
	if c.blocks() && !isWorse(s, c) {
		c.surface, c.top = p.surfaceCode(p.surface(c.surface).Add(p.surface(s.surface)).Scale(0.5)), max(c.top, s.top)
	}
	c.seen, c.nearest, c.flags = now, min(c.nearest, s.away), c.flags&^visitor&(s.flags|^looks)
}

func isWorse(s *sight, c *cell) bool { return float64(s.away) > float64(c.nearest)+worseView/rangeUnit }

// passesUnder reports whether a sight of free floor may have missed what a camera has seen above it.
func (s *sight) passesUnder(c *cell) bool {
	return c.flags&byLidar == 0 && s.top < c.top && float64(s.top)*topUnit < highestLofty
}

// contradicts reports whether a sight of another kind is good enough to count against a cell.
func (v *visit) contradicts(g *glimpse, p point, c *cell, s *sight) bool {
	switch {
	case c.kind == Unknown:
		return true
	case s.kind != Free && c.kind != Free:
		return !isWorse(s, c) && s.kind < c.kind
	case s.kind != Free:
		return !isWorse(s, c) || !v.hadThingNear(p, v.slack(s.away, c))
	case c.flags&lofty != 0 && s.passesUnder(c):
		return false
	}
	return !isWorse(s, c) || c.kind == Solid && c.isPlain() && !g.isMarkedNear(p, v.slack(s.away, c))
}

// hadThingNear reports whether anything stood within some metres of a cell before the late flips.
func (v *visit) hadThingNear(p point, metres float64) bool {
	for other := range p.disc(metres) {
		if c := v.before(other); c.blocks() {
			return true
		}
	}
	return false
}

// slack returns the metres by which a surface may lie elsewhere in a sight from some range than in a cell.
func (v *visit) slack(away uint8, c *cell) float64 {
	metres := float64(max(away, c.nearest)) * rangeUnit
	if c.kind == Unknown {
		return slackBase + slackRange*metres*metres
	}
	return slackBase + slackRange*metres*metres + v.drift(c.seen)
}

func (v *visit) vote(g *glimpse, p point, c *cell, s *sight) {
	b := v.ballots[p]
	if b == nil || b.kind != s.kind {
		b = &ballot{kind: s.kind, first: g.time, opened: g.seconds}
		if c.flags&visitor != 0 { // since an earlier visit
			b.opened -= visitorTime
		}
		v.ballots[p] = b
	}
	if c.flags, b.voted = c.flags|contested, g.seconds; s.flags&visitor != 0 {
		b.unsure++
	} else {
		b.firm++
	}
	// Nobody walks by as a wall, and floor that the robot drives on is soon behind it.
	if s.wall && c.kind == Unknown || s.kind == Free && s.away == 0 {
		b.firm = leastVotes
	}
	isFirm := b.firm >= leastVotes && b.firm >= b.unsure
	switch {
	case b.firm+b.unsure < leastVotes:
	case isFirm || g.seconds-b.opened >= visitorTime:
		v.flip(g, p, c, s, flip{first: b.first, seconds: g.seconds, away: s.away, person: !isFirm, underIt: s.passesUnder(c)})
	case c.flags&visitor == 0:
		c.flags |= visitor
		v.outdate(p)
	}
}

func (v *visit) flip(g *glimpse, p point, c *cell, s *sight, f flip) {
	v.closeBallot(p)
	if f.was = *c; c.flags&flipped != 0 && !v.flips[p].recorded {
		f.was = v.flips[p].was
	}
	if f.was.flags &^= contested | visitor | flipped; c.kind == Unknown {
		v.tile(p).news++
	}
	*c = cell{seen: unix(g.time), kind: s.kind, flags: s.flags & looks, nearest: s.away, support: 1}
	if c.blocks() {
		c.surface, c.top = s.surface, s.top
		if f.was.kind == Free && v.isBesideChange(p) {
			c.flags |= changed
		}
	} else {
		c.suspect = suspectVisits
	}
	if delete(v.flips, p); f.was.kind != c.kind {
		c.flags, v.flips[p] = c.flags|flipped, f
	}
	v.outdate(p)
}

// isBesideChange reports whether a cell may be one more side of something that has come.
func (v *visit) isBesideChange(p point) bool {
	for other := range p.disc(oneThing) {
		if c := v.at(other); c.blocks() && c.flags&changed != 0 {
			return true
		}
	}
	return false
}

func (v *visit) closeBallot(p point) {
	if t := v.tile(p); t == nil || t.cells[p.index()].flags&contested != 0 {
		if delete(v.ballots, p); t != nil {
			t.cells[p.index()].flags &^= contested
		}
	}
}

// settle makes a flipped cell's new kind the one that later sights are compared with.
func (v *visit) settle(p point) {
	if delete(v.flips, p); v.tile(p) != nil {
		c, _ := v.edit(p)
		c.flags &^= flipped
	}
}
