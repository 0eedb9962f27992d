package places

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/route"
)

// Change is something that has come or gone. Lengths are in metres, and are those of the sides that were seen.
type Change struct {
	Kind        summarize.EventKind `json:"kind"` // Appeared or Cleared
	Place       summarize.Place     `json:"place"`
	Width       float64             `json:"width"`
	Height      float64             `json:"height"` // no more than the robot's, and zero if only a lidar saw it
	PersonSized bool                `json:"person_sized,omitzero"`
	Waypoint    string              `json:"waypoint,omitzero"` // the nearest stop's id
	Name        string              `json:"name,omitzero"`     // and its name
	// It happened after the place was last seen as it was, and before it was first seen as it is.
	After  time.Time `json:"after"`
	Before time.Time `json:"before"`
	// Map is the name that the robot gave to its map.
	Map string `json:"map,omitzero"`
	// Elsewhere says that the robot is now on another storey or map, where the place means nothing.
	Elsewhere bool `json:"elsewhere,omitzero"`
}

// Entry is a change as the map keeps it.
type Entry struct {
	Change
	Number int    `json:"number"`
	Undoes int    `json:"undoes,omitzero"` // the number of the change that this takes back
	Sheet  uint32 `json:"sheet"`
	Box    box    `json:"box"`
}

// box is the least and the greatest x and y of some places.
type box [4]float64

func boxAt(p geom.Vec2) box { return box{p.X, p.Y, p.X, p.Y} }

func (b box) join(other box) box {
	return box{min(b[0], other[0]), min(b[1], other[1]), max(b[2], other[2]), max(b[3], other[3])}
}

func (b box) gap(other box) float64 {
	return math.Hypot(max(b[0]-other[2], other[0]-b[2], 0), max(b[1]-other[3], other[1]-b[3], 0))
}

func (b box) middle() geom.Vec2 { return geom.Vec2{X: b[0] + b[2], Y: b[1] + b[3]}.Scale(0.5) }

// Changes returns the net changes that were found from a time on, oldest first. What has come and gone since is none.
func (m *Map) Changes(since time.Time) []Change {
	m.mu.Lock()
	defer m.mu.Unlock()
	changes, current := []Change{}, m.current().Number
	for _, e := range m.net(since) {
		changes = append(changes, e.Change)
		changes[len(changes)-1].Elsewhere = e.Sheet != current
	}
	return changes
}

// lastChange returns the number of the last change, or zero.
func (m *Map) lastChange() int {
	if len(m.changes) == 0 {
		return 0
	}
	return m.changes[len(m.changes)-1].Number
}

// net returns the map's own entries.
func (m *Map) net(since time.Time) (net []*Entry) {
	for i := range m.changes {
		e := &m.changes[i]
		if at, found := slices.BinarySearchFunc(net, e.Undoes, func(earlier *Entry, number int) int { return earlier.Number - number }); found {
			net = slices.Delete(net, at, at+1)
		} else if !e.Before.Before(since) {
			net = append(net, e)
		}
	}
	return net
}

// findChanges looks among the cells that have lately flipped for things that have come or gone.
func (m *Map) findChanges(g *glimpse, local *summarize.LocalMap) {
	v := &m.visit
	var came, went []point
	for p, f := range v.flips {
		now := v.at(p)
		differs := !f.recorded && (now.kind == Solid && v.hasCome(p, &now, &f) || now.kind == Free && v.hasGone(g, p, &now, &f))
		if !differs {
			continue
		}
		f.promising = true
		if v.flips[p] = f; !f.isCredible(now) {
			continue
		} else if now.kind == Solid {
			came = append(came, p)
		} else {
			went = append(went, p)
		}
	}
	for i, cells := range [...][]point{went, came} {
		slices.SortFunc(cells, func(a, b point) int { return cmp.Or(cmp.Compare(a.x, b.x), cmp.Compare(a.y, b.y)) })
		for len(cells) > 0 {
			n := gather(cells)
			m.record(v.describe([...]summarize.EventKind{summarize.Cleared, summarize.Appeared}[i], cells[:n]), cells[:n], local)
			cells = cells[n:]
		}
	}
}

// isCredible reports whether both sides of a flip have been seen well enough. Within one visit it is more
// likely that something was missed a moment ago, or that someone has paused, so that takes more.
func (f *flip) isCredible(now cell) bool {
	if unix(f.first) > f.was.seen+visitGap {
		return f.was.support >= someSupport || f.was.blocks()
	}
	solid, needed := now, uint8(fullSupport)
	if f.was.blocks() { // which took some votes to become so
		solid, needed = f.was, fullSupport-leastVotes
	}
	return f.was.support >= needed && now.support > someSupport && (solid.isPlain() || solid.flags&byLidar != 0)
}

// hasCome reports whether a solid cell stands where the floor was seen to be free, well away from all that was there.
func (v *visit) hasCome(p point, now *cell, f *flip) bool {
	// What is hard to make out may have been missed from further off.
	if f.was.kind != Free || f.was.flags&byLidar > now.flags&byLidar || !now.isPlain() && now.flags&byLidar == 0 && f.was.nearest > f.away+2 {
		return false
	}
	if f.was.suspect > 0 || f.was.support < fullSupport && v.isFrame(p) {
		return false
	}
	// The inside of what was there all along has never been seen, wherever its surface seems to be.
	inside := p.middle().Add(p.middle().Sub(v.toSheet.Apply(v.base.At)).Unit().Scale(leastDepth))
	if c := v.before(cellAt(inside)); c.kind != Free || c.support < someSupport {
		return false
	}
	slack := v.slack(f.away, &f.was) + rimSlack
	return isOpen(p, slack, v.before) && (now.flags&lofty == 0 || !v.hadThingNear(p, loftySlack))
}

// isFrame reports whether a cell is a part of something that is largely open, as a chair is. The floor
// shows through that, so a short look at the floor does not rule it out.
func (v *visit) isFrame(p point) bool {
	var solid, open int
	for other := range p.disc(oneThing) {
		if c := v.at(other); c.kind == Solid {
			if solid++; c.flags&(lofty|faint) != 0 {
				open++
			}
		}
	}
	return 4*open >= solid
}

// hasGone is the counterpart of [visit.hasCome].
func (v *visit) hasGone(g *glimpse, p point, now *cell, f *flip) bool {
	if f.was.kind != Solid || f.underIt || !f.was.isPlain() && f.was.flags&byLidar == 0 && now.nearest > f.was.nearest+2 {
		return false
	}
	slack := v.slack(now.nearest, &f.was)
	if f.was.flags&changed != 0 { // it has been told from its neighbours once, and from a view like this
		slack -= CellSize
	}
	present := func(p point) cell {
		c := v.cell(p)
		if c.flags&visitor != 0 { // which may be the rest of it
			c.kind = Solid
		} else if c.blocks() && c.seen <= f.was.seen+visitGap { // what is left of it has only not been seen yet
			c.kind = Unknown
		}
		return c
	}
	return isOpen(p, slack, present) && !g.isMarkedNear(p, slack+CellSize) && (f.was.flags&lofty == 0 || !g.isMarkedNear(p, loftySlack))
}

// isOpen reports whether the cells within some metres of p hold nothing, and have mostly been seen.
func isOpen(p point, metres float64, cellAt func(point) cell) bool {
	var all, free float64
	for other := range p.disc(metres) {
		c := cellAt(other)
		if all++; c.blocks() || c.kind == Free && c.support == 0 {
			return false
		} else if c.kind == Free {
			free++
		}
	}
	return free >= freeShare*all
}

// gather moves the cells that are one thing with the first to the front, and returns how many they are.
func gather(cells []point) int {
	n := 1
	for i := 0; i < n; i++ {
		for j := n; j < len(cells); j++ {
			if cells[i].middle().To(cells[j].middle()) < oneThing+CellSize/4 {
				cells[n], cells[j] = cells[j], cells[n]
				n++
			}
		}
	}
	return n
}

// describe returns the change that some flipped cells show.
func (v *visit) describe(kind summarize.EventKind, cells []point) Entry {
	e := Entry{Change: Change{Kind: kind, Map: v.Map}, Sheet: v.Number}
	var places []geom.Vec2
	after, people := uint32(math.MaxUint32), 0
	for i, p := range cells {
		f, solid := v.flips[p], v.at(p)
		if kind == summarize.Cleared {
			solid = f.was
		}
		at := p.surface(solid.surface)
		if i == 0 {
			e.Box, e.Before = boxAt(at), f.first
		}
		for _, other := range places {
			e.Width = max(e.Width, at.To(other))
		}
		if places, e.Box, after = append(places, at), e.Box.join(boxAt(at)), min(after, f.was.seen); f.first.Before(e.Before) {
			e.Before = f.first
		}
		if solid.flags&byLidar == 0 {
			e.Height = max(e.Height, float64(solid.top)*topUnit)
		}
		if f.person {
			people++
		}
	}
	// The outermost surfaces lie half a cell inside its ends.
	e.Width, e.After, e.PersonSized = e.Width+CellSize/2, time.Unix(int64(after), 0).UTC(), 2*people > len(cells)
	return e
}

// record keeps a change and tells of it, unless it is too slight, or more of one that is known.
func (m *Map) record(e Entry, cells []point, local *summarize.LocalMap) {
	v := &m.visit
	known := m.related(&e)
	if known == nil || known.Kind != e.Kind {
		if e.Width < leastWidth || e.Height < leastHeight && e.Height != 0 {
			return
		}
		if e.Number = m.lastChange() + 1; known != nil {
			e.Undoes = known.Number
		}
		m.changes = append(slices.Delete(m.changes, 0, max(len(m.changes)+1-maxChanges, 0)), e)
		known = &m.changes[len(m.changes)-1]
		v.streak.note(known)
		defer m.tell(known, local)
	} else {
		known = m.extend(known, &e)
	}
	for i, metres := range known.Box {
		known.Box[i] = centimetres(metres)
	}
	known.Place, known.Width, known.Height = placeAt(known.Box.middle(), v.Frame), centimetres(known.Width), centimetres(known.Height)
	if stop, ok := route.Nearest(m.site.Stops, known.Place.X, known.Place.Y); ok && v.Frame != summarize.Estimated {
		known.Waypoint, known.Name = stop.ID, stop.Name
	}
	for _, p := range cells {
		v.accept(p)
	}
	m.indexChanged = true
}

// extend adds to a known change, and returns it. Two ends of a wide thing may have been found apart, and are
// one change once they meet.
func (m *Map) extend(known, more *Entry) *Entry {
	known.join(more)
	i := slices.IndexFunc(m.changes, func(e Entry) bool {
		return e.Number != known.Number && e.Sheet == known.Sheet && e.Kind == known.Kind && (e.Undoes == 0 || known.Undoes == 0) &&
			e.Box.gap(known.Box) < CellSize && e.After.Before(known.Before) && known.After.Before(e.Before)
	})
	if i < 0 {
		return known
	}
	whole := *known
	whole.join(&m.changes[i])
	whole.Undoes = max(whole.Undoes, m.changes[i].Undoes)
	m.changes = slices.Delete(m.changes, i, i+1)
	known = &m.changes[slices.IndexFunc(m.changes, func(e Entry) bool { return e.Number == whole.Number })]
	*known = whole
	return known
}

func (e *Entry) join(more *Entry) {
	e.Box = e.Box.join(more.Box)
	e.Width, e.Height = max(e.Width, more.Width, e.Box[2]-e.Box[0], e.Box[3]-e.Box[1]), max(e.Height, more.Height)
}

// related returns the latest change that e is more of, or takes back, or nil. It is more of one if
// its place has not been seen as it was since then, and can take one back only if it has.
func (m *Map) related(e *Entry) *Entry {
	for i := range slices.Backward(m.changes) {
		earlier := &m.changes[i]
		gap, seenSince := earlier.Box.gap(e.Box), e.After.Unix() >= earlier.Before.Unix()
		switch {
		case earlier.Sheet != e.Sheet || gap > samePlace:
		case earlier.Kind == e.Kind && (!seenSince || gap < oneThing && e.Before.Sub(earlier.Before).Seconds() < settleTime):
			return earlier
		case earlier.Kind != e.Kind && seenSince && gap < slackBase && earlier.Box.middle().To(e.Box.middle()) < oneThing+earlier.Width/3:
			return earlier
		}
	}
	return nil
}

// accept marks a cell of a change, and those that flipped with it. They stay flipped for their time,
// so that the rest of the thing is not taken for something that was there before.
func (v *visit) accept(p point) {
	kind := v.at(p).kind
	for beside := range p.disc(oneThing) {
		if c := v.at(beside); c.flags&flipped != 0 && c.kind == kind {
			c, t := v.edit(beside)
			c.flags, c.suspect, t.news = c.flags|changed, 0, max(t.news, newsWorthSaving)
			v.outdate(beside)
		}
	}
	f := v.flips[p]
	f.recorded = true
	v.flips[p] = f
}

// wasSaid reports whether a place, or an obstacle unless its id is zero, has lately had an event of a kind that
// was quicker than a change is.
func (m *Map) wasSaid(kind summarize.EventKind, id int, where box, local *summarize.LocalMap) bool {
	const earliest = 2 * visitorTime // seconds
	return slices.ContainsFunc(append(local.Sayings[:], m.newcomer.told), func(said summarize.Saying) bool {
		isSame := id != 0 && said.ID == id || where.gap(boxAt(m.visit.toSheet.Apply(said.At))) < oneThing+CellSize
		return isSame && said.Kind == kind && local.Seconds-said.Seconds < earliest
	})
}

// tell raises the event of a change, unless the Summarizer has: it is quicker with what is in the way.
func (m *Map) tell(e *Entry, local *summarize.LocalMap) {
	if m.wasSaid(e.Kind, 0, e.Box, local) {
		return
	}
	front := m.glimpse.robot.Then(geom.NewPose(m.site.Front, 0, 0))
	at := front.Local(e.Box.middle())
	thing := summarize.Obstacle{
		Direction: summarize.Right, Distance: centimetres(e.Box.gap(boxAt(front.At))), Bearing: rounded(at.Angle()/geom.Degree, 1),
		Width: e.Width, Height: e.Height, Type: summarize.Object, PersonSized: e.PersonSized,
	}
	if at.X > 0 && math.Abs(at.Y) < (m.site.Width+e.Width)/2 {
		thing.Direction = summarize.InTheWay
	} else if at.Y > 0 {
		thing.Direction = summarize.Left
	}
	m.events = append(m.events, summarize.Event{Time: local.Time, Kind: e.Kind, Place: e.Place, Waypoint: e.Waypoint, Name: e.Name, Obstacle: thing})
}
