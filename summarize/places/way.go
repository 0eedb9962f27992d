package places

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

// Limits of a way, in metres.
const (
	// FurthestGoal is the most that a goal may be from the robot.
	FurthestGoal = 300.0
	// Wide is the most that [Way.Narrowest] is.
	Wide = 3.0
	// slightlyUnseen is the unseen floor that an open way may cross, as at the foot of a thing.
	slightlyUnseen = 0.25
	// A way round through unseen floor that is this much longer than the direct one is not counted on.
	detourShare, detourBase = 0.5, 2.0
)

// WayState says whether the robot can get somewhere.
type WayState string

// The states. A way is open if all of it was free when it was last seen, which may be long ago.
const (
	Open     WayState = "open"
	Blocked  WayState = "blocked"
	NotKnown WayState = "unknown"
)

// Way is how the robot could get to a place. Lengths are in metres. A blocked way is described as it
// would be without what blocks it.
type Way struct {
	State  WayState `json:"state"`
	Length float64  `json:"length"`
	// Unseen is the part of it that has never been seen, and Remembered the part that has not in the last 10 s.
	Unseen     float64 `json:"unseen"`
	Remembered float64 `json:"remembered"`
	// Age is the seconds since the oldest part of it was seen.
	Age       float64           `json:"age"`
	Narrowest float64           `json:"narrowest"` // the least gap that it leads through
	Points    []summarize.Place `json:"points"`
	// BlockedBy is what stands in the direct way, unless the state is open.
	BlockedBy *Blocker `json:"blocked_by,omitzero"`
	// Passes is the first person or change that an open way leads round.
	Passes *Blocker `json:"passes,omitzero"`
	// Detour is the length of a way round that cannot be ruled out, as it leads over unseen floor.
	Detour float64 `json:"detour,omitzero"`
}

// Blocker is what stands in a way.
type Blocker struct {
	Type        summarize.Type  `json:"type"` // object, drop or unknown
	PersonSized bool            `json:"person_sized,omitzero"`
	Place       summarize.Place `json:"place"`
	Distance    float64         `json:"distance"` // along the way, from the robot's front
	Height      float64         `json:"height,omitzero"`
	Age         float64         `json:"age"` // seconds since it was seen
	// Appeared is when it was first seen, if it is a change.
	Appeared time.Time `json:"appeared,omitzero"`
}

// Way plans from where the robot is to a place, which counts as reached within some metres. What is
// nearby outranks what is remembered. It fails for a goal that is too far off.
func (m *Map) Way(n *Nearby, x, y, within float64) (Way, error) {
	from, to := n.head.Robot.At, geom.Vec2{X: x, Y: y}
	if !(from.To(to) <= FurthestGoal) {
		return Way{}, fmt.Errorf("that place is %.0f m from the robot, and a way is limited to %.0f m", from.To(to), FurthestGoal)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.sheet(n.head.Sheet)
	if s == nil || !s.Lasts() {
		s = newSheet(SheetInfo{})
	}
	f := newField(s, n, m.site.Width, cellAt(from), cellAt(to))
	f.queue = &m.queue
	corners, result := f.find(from, to, within, anyFloor)
	way := f.measure(n, corners)
	if result == noWay || result == found && way.Unseen > slightlyUnseen {
		// Unseen floor may lead right round the building, so where the seen floor ends says more.
		var known outcome
		if corners, known = f.find(from, to, within, seenFloor); known == found {
			way = f.measure(n, corners)
		}
	}
	switch {
	case result == gaveUp:
		return Way{State: NotKnown, Points: []summarize.Place{}}, nil
	case result == found && way.Unseen <= slightlyUnseen:
		way.State, way.Passes = Open, m.firstPassed(f, n, corners)
		return way, nil
	}
	direct, blocker := m.whatBlocks(f, n, to, within)
	if blocker == nil {
		direct, blocker = corners, m.firstBlocker(f, n, corners)
	}
	if straight := []geom.Vec2{from, to}; blocker == nil && result == noWay {
		direct, blocker = straight, m.firstBlocker(f, n, straight)
	}
	if way.State = NotKnown; blocker != nil && (result == noWay || way.Length > detourBase+(1+detourShare)*length(direct)) {
		detour := way.Length
		if way = f.measure(n, direct); result == found {
			way.Detour = detour
		}
		way.State = Blocked
	}
	way.BlockedBy = blocker
	return way, nil
}

// whatBlocks returns the way as it would be had nothing come, if a change or a person stands in that.
func (m *Map) whatBlocks(f *field, n *Nearby, to geom.Vec2, within float64) ([]geom.Vec2, *Blocker) {
	if direct, result := f.find(n.head.Robot.At, to, within, emptyRooms); result == found {
		if b := m.firstBlocker(f, n, direct); b != nil && (b.PersonSized || !b.Appeared.IsZero() || length(direct) < detourBase+(1+detourShare)*direct[0].To(to)) {
			return direct, b
		}
	}
	return nil, nil
}

func length(corners []geom.Vec2) (metres float64) {
	for i := 1; i < len(corners); i++ {
		metres += corners[i-1].To(corners[i])
	}
	return metres
}

// walk yields the places along a line, each with the metres that it stands for.
func walk(corners []geom.Vec2) func(func(geom.Vec2, float64) bool) {
	return func(yield func(geom.Vec2, float64) bool) {
		for i := 1; i < len(corners); i++ {
			for p, metres := range along(corners[i-1], corners[i]) {
				if !yield(p, metres) {
					return
				}
			}
		}
	}
}

// measure describes the way along a line.
func (f *field) measure(n *Nearby, corners []geom.Vec2) Way {
	const gapEvery = 0.2 // metres
	way, sinceGap := Way{Narrowest: Wide, Points: []summarize.Place{}}, 0.0
	var near []*obstacle
	for p, metres := range walk(corners) {
		cell := cellAt(p)
		age := n.floorAge(cell)
		if seen := f.sheet.floorSeen(cell); seen != 0 {
			age = min(age, max(float64(n.head.Time-int64(seen)), presentFor))
		}
		switch way.Length += metres; {
		case !f.isSeen(cell):
			way.Unseen += metres
		case !math.IsInf(age, 1):
			if way.Age = max(way.Age, age); age >= presentFor {
				way.Remembered += metres
			}
		}
		if sinceGap += metres; sinceGap >= gapEvery {
			near = f.near(near[:0], p, way.Narrowest)
			way.Narrowest, sinceGap = min(way.Narrowest, gapAt(p, near)), 0
		}
	}
	for _, p := range corners {
		way.Points = append(way.Points, placeAt(p, n.Frame()))
	}
	way.Length, way.Unseen, way.Remembered = centimetres(way.Length), centimetres(way.Unseen), centimetres(way.Remembered)
	way.Narrowest, way.Age = centimetres(way.Narrowest), rounded(way.Age+n.Age.Seconds(), 10)
	return way
}

// near appends the obstacles within some metres of a place, the present's first.
func (f *field) near(list []*obstacle, p geom.Vec2, metres float64) []*obstacle {
	low, high := cellAt(p.Sub(geom.Vec2{X: metres, Y: metres})).tile(), cellAt(p.Add(geom.Vec2{X: metres, Y: metres})).tile()
	for y := low.y; y <= high.y; y++ {
		for x := low.x; x <= high.x; x++ {
			for _, things := range [...][]obstacle{f.obstacles[point{x, y}], f.sheet.obstacles(point{x, y})} {
				for i := range things {
					if off := things[i].at().Sub(p); off.Dot(off) < metres*metres {
						list = append(list, &things[i])
					}
				}
			}
		}
	}
	return list
}

// nearest returns the obstacle that is nearest to a place, of which there must be one.
func nearest(things []*obstacle, p geom.Vec2) *obstacle {
	best, least := things[0], math.Inf(1)
	for _, o := range things {
		if off := o.at().Sub(p); off.Dot(off) < least {
			best, least = o, off.Dot(off)
		}
	}
	return best
}

// gapAt returns the width of the gap that a place is in: from the nearest obstacle to the nearest beyond the place.
func gapAt(p geom.Vec2, things []*obstacle) float64 {
	const opposite = -0.7 // the cosine between their directions
	if len(things) == 0 {
		return Wide
	}
	first, gap := nearest(things, p).at(), Wide
	side := first.Sub(p).Unit()
	for _, o := range things {
		if off := o.at().Sub(p); side.Dot(off) < 0 && side.Dot(off) < opposite*off.Len() {
			gap = min(gap, o.at().To(first))
		}
	}
	return gap
}

// firstBlocker returns the first obstacle that bars a line, or nil.
func (m *Map) firstBlocker(f *field, n *Nearby, corners []geom.Vec2) *Blocker {
	// A line that was laid along a wall grazes what the grid has of that wall.
	const graze = 0.12 // metres
	distance, grazed := 0.0, (*Blocker)(nil)
	for p, metres := range walk(corners) {
		if distance += metres; f.isOpen(cellAt(p), anyFloor) {
			continue
		}
		things := f.near(nil, p, m.site.Width/2+2*CellSize)
		if len(things) == 0 {
			continue
		}
		if o := nearest(things, p); o.at().To(p) < m.site.Width/2-graze {
			return m.describeBlocker(f, n, o, distance+o.at().To(p))
		} else if grazed == nil {
			grazed = m.describeBlocker(f, n, o, distance+o.at().To(p))
		}
	}
	return grazed
}

// firstPassed returns the first person or change that a line bends round, or nil.
func (m *Map) firstPassed(f *field, n *Nearby, corners []geom.Vec2) *Blocker {
	for i := 2; i < len(corners); i++ {
		cut := []geom.Vec2{corners[i-2], corners[i]}
		if b := m.firstBlocker(f, n, cut); b != nil && (b.PersonSized || !b.Appeared.IsZero()) {
			b.Distance = centimetres(b.Distance + length(corners[:i-1]))
			return b
		}
	}
	return nil
}

func (m *Map) describeBlocker(f *field, n *Nearby, o *obstacle, distance float64) *Blocker {
	b := &Blocker{
		Type:  [...]summarize.Type{Solid: summarize.Object, Drop: summarize.Drop, Void: summarize.Unknown}[o.kind],
		Place: placeAt(o.at(), n.Frame()), Distance: centimetres(max(distance-m.site.Front, 0)), Age: math.Inf(1),
	}
	for _, part := range f.near(nil, o.at(), 2*CellSize) {
		b.PersonSized, b.Height = b.PersonSized || part.flags&visitor != 0, max(b.Height, centimetres(float64(part.top)*topUnit))
		b.Age = min(b.Age, rounded(max(float64(n.head.Time-int64(part.seen)), 0)+n.Age.Seconds(), 10))
	}
	for _, e := range slices.Backward(m.net(time.Time{})) {
		if e.Sheet == n.head.Sheet && e.Kind == summarize.Appeared && e.Box.gap(boxAt(o.at())) < oneThing {
			b.Appeared = e.Before
			break
		}
	}
	return b
}

// Drops returns the number of the sheet that the robot is on, and unless that is the one given, the places of its drops.
func (m *Map) Drops(known uint32) (sheet uint32, drops []summarize.Place) {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.visit.sheet
	if s == nil || s.Number == known {
		return known, nil
	}
	for at := range s.tiles {
		for _, o := range s.obstacles(at) {
			if o.kind == Drop {
				drops = append(drops, placeAt(o.at(), s.Frame))
			}
		}
	}
	return s.Number, drops
}
