package grid

import (
	"math"
	"slices"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/sense"
)

// maxMarks is the most that a layer holds: an eighth of the window.
const maxMarks = Side * Side / 8

// Owner tells which object a mark is part of. Zero is none.
type Owner uint32

// Owners is how many objects may own marks at a time. Those that do differ in their [Owner.Slot].
const Owners = 64

// Slot returns a number below [Owners].
func (o Owner) Slot() int { return int(o % Owners) }

// Mark is what one sensor has found in one cell.
type Mark struct {
	At    geom.Vec2 // in the world, where in the cell it was last seen
	Local geom.Vec2 // from the robot's front edge, at the latest update
	Seen  float64
	sense.Column
	Radius float32 // half its width, in metres
	// Doubt is the metres that the robot may have come unnoticed since. Nearer is the part of that
	// which it came towards the mark, and so by how much that may be nearer than the map says.
	Doubt, Nearer float32
	Owner         Owner
	// Fresh says that the latest reading of its sensor shows it.
	Fresh bool

	heading   [2]float32 // of the robot, when it was seen
	tentative bool       // see [Claim]
	fixture   Fixture
	missing   float32 // seconds for which it has been seen through
	index     uint16
}

// Berth returns how many metres beyond its place the robot must keep from a mark, and how many it
// had better. The far sides of a drop or a void are not seen, nor are a person's toes and elbows.
// A mark that is in doubt may have drifted, but lies across the way only after a turn: see [Mark.Astray].
func (m *Mark) Berth() (must, better float64) {
	switch {
	case m.Kind == sense.Drop:
		return dropBerth, dropBerth
	case m.Kind == sense.Void:
		return edgeBerth, edgeBerth
	case m.Whole && m.fixture != Wall:
		must, better = edgeBerth/2, edgeBerth
	}
	return must, max(better, min(float64(m.Doubt), edgeBerth))
}

// seenAlong returns the robot's heading when a mark was seen.
func (m *Mark) seenAlong() geom.Vec2 {
	return geom.Vec2{X: float64(m.heading[0]), Y: float64(m.heading[1])}
}

// Astray returns the metres, up to [MaxAstray], by which a mark ahead of a robot that has turned to a heading may be
// to one side. The turn may be misjudged, and what was in doubt along the way is now so across it.
func (m *Mark) Astray(heading geom.Vec2) float64 {
	turned := heading.To(m.seenAlong())
	return min(geom.Clamp(turnError*m.Local.X*turned, 0, CellSize)+float64(m.Doubt)*min(turned, 1), MaxAstray)
}

// Nearest returns where a mark is, from the front edge, if the robot came all of Nearer towards it along the
// heading that it had then. The robot has not run into it.
func (m *Mark) Nearest(edge geom.Pose, footprint *geom.Footprint) geom.Vec2 {
	along := geom.Pose{Heading: edge.Heading}.Local(m.seenAlong())
	room := m.Local.Sub(footprint.Base()).Dot(along) - footprint.Front
	return m.Local.Sub(along.Scale(geom.Clamp(room, 0, float64(m.Nearer))))
}

// outlasts reports whether a mark keeps its cell against a hit that would take it along when it goes. Someone may
// stand at a drop's edge or at a slope's foot. And what is really nearer than the map says is not what is seen at its place.
func (m *Mark) outlasts(h *sense.Hit) bool {
	walker, under := h.Whole && !m.Whole, m.Slices&sense.Standing == 0 && h.Slices&sense.Standing != 0
	return m.Steep && !h.Steep || walker && m.Kind == sense.Drop || (walker || under) && m.Nearer > CellSize
}

// wouldShow reports whether a sensor looks at the foot of a solid mark, and so would find it, if it were nearer by its doubt.
// The foot of an upright thing may only be presumed, so its top must be in view too.
func (m *Mark) wouldShow(sensor sense.Sensor) bool {
	top := m.Bottom
	if m.Whole {
		top = max(top, m.Top-CellSize)
	}
	return m.Kind == sense.Solid && isInView(sensor, m.Local.Sub(geom.Vec2{X: float64(m.Doubt)}), m.Ground+m.Bottom, m.Ground+top)
}

// isInView reports whether a sensor looks below and above two heights at a place, so that what is between
// them could not come nearer unnoticed.
func isInView(sensor sense.Sensor, at geom.Vec2, bottom, top float32) bool {
	low, high := sensor.Heights(at)
	return low < float64(bottom)-CellSize && high > float64(top)+CellSize
}

// layer is one sensor's marks.
type layer struct {
	marks    []Mark
	index    *[Side * Side]uint16 // of each cell's mark, plus one
	updated  float64
	readings int
}

// Fixture says what a hit is a part of.
type Fixture uint8

// A [Departure] takes only loose marks. A wall's end, as a door's post is, has no hidden side to keep off.
const (
	Loose Fixture = iota
	Furniture
	Wall
)

// Claim says whose a hit is.
type Claim struct {
	Owner Owner
	// Tentative hits may be noise, and are marked only until the sensor's next reading.
	Tentative bool
	Fixture   Fixture
	// Extent is what is known to stand wherever the owner is seen, as a walker does from head to foot.
	// It has no slices for most things.
	Extent sense.Column
}

// Update is one reading.
type Update struct {
	Layer  int
	Sensor sense.Sensor
	Time   float64
	Edge   geom.Pose // of the robot's front edge
	Doubt  float64   // metres that the robot may have come unnoticed since the last update
	Lag    float64   // metres by which Edge may lie behind the truth
	// Claims has an element for each label of the hits.
	Claims []Claim
	// Departed holds, each in its slot, the objects that have moved away from their marks.
	Departed *[Owners]Departure
	Presumed []Presumed
}

// Departure is an object that takes along the marks that it has left since a time.
type Departure struct {
	Owner Owner
	Since float64
}

func (d *Departure) takes(m *Mark) bool {
	return d.Owner == m.Owner && m.Owner != 0 && !m.Fresh && !m.Steep && m.fixture == Loose && m.Seen > d.Since
}

// Presumed is something that is taken to stand out of view.
type Presumed struct {
	At geom.Vec2 // from the robot's front edge
	sense.Column
	Owner     Owner
	Tentative bool // as for a [Claim]
}

// Update writes a reading into the grid.
func (g *Grid) Update(u *Update) {
	own := &g.layers[u.Layer]
	seconds := u.Time - own.updated
	if own.updated == 0 {
		seconds = paintPeriod
	}
	passed := max(u.Time-g.now, 0)
	g.now, own.updated, own.readings = g.now+passed, u.Time, own.readings+1
	g.roll(u.Edge)
	g.expire(passed)
	for i := range g.layers {
		g.revisit(&g.layers[i], u, float32(seconds))
	}
	o := u.Sensor.Observation()
	g.paint(u.Layer, o, seconds)
	for _, hits := range [...][]sense.Hit{o.Hits, o.Edges} {
		for i := range hits {
			g.mark(own, &hits[i], &u.Claims[hits[i].Label], u)
		}
	}
	for _, p := range u.Presumed {
		if p.Tentative && own.index[indexOf(g.edge.Apply(p.At))] != 0 {
			continue // as a part of that mark, it would last
		}
		if m := g.mark(own, &sense.Hit{At: p.At, Column: p.Column}, &Claim{Owner: p.Owner, Tentative: p.Tentative}, u); m != nil {
			m.Fresh = false
		}
	}
}

// revisit clears those of a layer's marks that a reading sees through. The sensor's own marks also
// give way to its new hits, so that noise does not thicken what stays in view. Another sensor's
// are left alone for as long as that sensor shows them.
func (g *Grid) revisit(l *layer, u *Update, seconds float32) {
	own := l == &g.layers[u.Layer]
	// What the last reading did not show is mostly out of sight, so such marks take turns.
	stride := 1 + int(geom.Clamp(revisitPeriod/float64(seconds), 0, 7))
	due := g.layers[u.Layer].readings % stride
	for i := 0; i < len(l.marks); {
		m := &l.marks[i]
		wasFresh := m.Fresh
		if m.Local, m.Fresh = u.Edge.Local(m.At), m.Fresh && !own; u.Doubt > 0 {
			if m.Doubt += float32(u.Doubt); m.Local.X > 0 && math.Abs(m.Local.Y) < g.footprint.Width && !m.wouldShow(u.Sensor) {
				m.Nearer += float32(u.Doubt)
			}
		}
		switch {
		case own && m.tentative, !g.holds(m.At), u.Departed[m.Owner.Slot()].takes(m),
			m.Local.X < 0 && m.Local.X > -g.footprint.Length && g.footprint.Distance(m.Local) < -sunkDepth:
			m.Slices = 0
		case !m.Fresh && (wasFresh || i == due):
			empty, shown := u.Sensor.Revisit(m.Local, &m.Column, float64(m.Nearer)+u.Lag)
			if own {
				m.Slices &^= shown
			}
			if empty != 0 {
				m.missing += seconds * float32(stride)
			}
			if !m.Faint || m.missing >= FaintTimeout {
				m.Slices &^= empty
			}
		}
		if m.Slices == 0 {
			l.remove(i)
		} else if i++; i > due {
			due += stride
		}
	}
}

// remove puts the last mark in the place of mark i.
func (l *layer) remove(i int) {
	last := len(l.marks) - 1
	l.index[l.marks[last].index] = uint16(i + 1)
	l.index[l.marks[i].index] = 0
	l.marks[i] = l.marks[last]
	l.marks = l.marks[:last]
}

// mark returns the mark that it has made of a hit, if any.
func (g *Grid) mark(l *layer, h *sense.Hit, claim *Claim, u *Update) *Mark {
	at := g.edge.Apply(h.At)
	if !g.holds(at) {
		return nil
	}
	index := indexOf(at)
	g.floor[index], g.checked[index] = 0, false
	var kept sense.Column // of the old mark, if it is of the same kind
	tentative, nearer := claim.Tentative, float32(0)
	if n := l.index[index]; n == 0 {
		if len(l.marks) == maxMarks {
			return nil
		}
		l.marks = l.marks[:len(l.marks)+1]
		l.index[index] = uint16(len(l.marks))
	} else if old := &l.marks[n-1]; old.outlasts(h) {
		return nil
	} else if old.Kind == h.Kind {
		kept = old.Column
		// An old mark at the rim of the view may be of a part that has since slid out of it.
		if tentative = tentative && old.tentative; old.Top < h.Top+edgeBerth && h.Top-h.Bottom < edgeBerth && !isInView(u.Sensor, h.At, h.Ground+h.Bottom, h.Ground+h.Top) {
			nearer = max(old.Nearer+float32(h.At.X-old.Local.X), 0)
		}
	} else if tentative && !old.tentative {
		return nil
	}
	m := &l.marks[l.index[index]-1]
	m.At, m.Local, m.Seen, m.Column, m.Radius = at, h.At, u.Time, h.Column, float32(h.Radius)
	if claim.Extent.Slices != 0 {
		m.Merge(&claim.Extent)
		m.Whole = true
	}
	if kept.Slices != 0 {
		m.Merge(&kept)
	}
	m.Doubt, m.Nearer, m.Owner, m.Fresh, m.tentative, m.missing, m.index = nearer, nearer, claim.Owner, true, tentative, 0, index
	m.fixture, m.heading = claim.Fixture, [2]float32{float32(g.edge.Heading.X), float32(g.edge.Heading.Y)}
	return m
}

// Layers returns the number of layers.
func (g *Grid) Layers() int { return len(g.layers) }

// Marks returns a layer's marks, valid until the grid is next written.
func (g *Grid) Marks(layer int) []Mark { return g.layers[layer].marks }

// Outdate says that a layer's sensor no longer speaks for the present. Its marks are then only remembered.
func (g *Grid) Outdate(layer int) {
	marks := g.layers[layer].marks
	for i := range marks {
		marks[i].Fresh = false
	}
}

// Remove clears the marks that a test picks.
func (g *Grid) Remove(picks func(*Mark) bool) {
	for n := range g.layers {
		l := &g.layers[n]
		for i := range slices.Backward(l.marks) {
			if picks(&l.marks[i]) {
				l.remove(i)
			}
		}
	}
}

// Correction says where a place belongs that was marked at a time, and some metres of doubt ago.
type Correction interface {
	Apply(p geom.Vec2, seen, doubt float64) geom.Vec2
}

// Correct moves the marks, which are then in no more than some metres of doubt.
func (g *Grid) Correct(c Correction, remaining float64) {
	for n := range g.layers {
		l := &g.layers[n]
		marks := l.marks
		for i := range marks {
			l.index[marks[i].index] = 0
		}
		l.marks = marks[:0]
		for _, m := range marks {
			m.At, m.Doubt = c.Apply(m.At, m.Seen, float64(m.Doubt)), min(m.Doubt, float32(remaining))
			m.index, m.Nearer = indexOf(m.At), min(m.Nearer, m.Doubt)
			if other := l.index[m.index]; other != 0 {
				l.marks[other-1].Merge(&m.Column)
				continue
			}
			l.marks = append(l.marks, m)
			l.index[m.index] = uint16(len(l.marks))
		}
	}
}
