package places

import (
	"math/bits"
	"time"

	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/grid"
	"github.com/depthwatch/depthwatch/summarize/internal/sense"
)

// A glimpse is a square of cells about the robot, which reaches beyond the range by the widest slack.
const glimpseSide = 96

// glimpse is what the sensors show at one moment, in the cells of a sheet.
type glimpse struct {
	time    time.Time
	seconds float64
	robot   geom.Pose
	corner  point
	sights  [glimpseSide * glimpseSide]sight
}

// sight is what a glimpse shows of one cell.
type sight struct {
	kind    Kind // Unknown if it is not in view, or a walker is on it
	flags   flags
	surface uint8
	top     uint8 // of free floor, how high the view above it reaches
	away    uint8 // the range
	// marked says that the grid holds something there, in view or not. stands says that it was
	// seen on this visit, and is not passing.
	marked, stands bool
	wall           bool
	// sheltered says that something hard to make out is close by, of which a part may stand over this floor.
	sheltered bool
}

func (g *glimpse) at(p point) *sight {
	x, y := uint32(p.x-g.corner.x), uint32(p.y-g.corner.y)
	if x >= glimpseSide || y >= glimpseSide {
		return nil
	}
	return &g.sights[y*glimpseSide+x]
}

// seen yields the cells that are in view.
func (g *glimpse) seen(yield func(point, *sight) bool) {
	for i := range g.sights {
		if s := &g.sights[i]; s.kind != Unknown && !yield(g.corner.add(int32(i%glimpseSide), int32(i/glimpseSide)), s) {
			return
		}
	}
}

// isMarkedNear reports whether the grid holds anything that stands still within some metres of a cell.
func (g *glimpse) isMarkedNear(p point, metres float64) bool {
	for other := range p.disc(metres) {
		if s := g.at(other); s != nil && s.stands {
			return true
		}
	}
	return false
}

func inUnits(metres, unit float64) uint8 { return uint8(geom.Clamp(metres/unit+0.5, 0, 255)) }

// kindOf returns that of a mark, which is Unknown for one that is only presumed.
func kindOf(m *grid.Mark) Kind {
	return [...]Kind{sense.Solid: Solid, sense.Drop: Drop, sense.Void: Void, sense.Unseen: Unknown}[m.Kind]
}

// isGrounded reports whether a mark stands on the floor. A table's top and a speck under it are one mark too.
func isGrounded(m *grid.Mark) bool {
	return m.Bottom < loftyFrom && 2*bits.OnesCount16(m.Slices) > bits.Len16(m.Slices)
}

// thingOf returns what is known of a mark's owner.
func thingOf(local *summarize.LocalMap, m *grid.Mark) *summarize.Thing {
	if thing := &local.Things[m.Owner.Slot()]; thing.Owner == m.Owner {
		return thing
	}
	return new(summarize.Thing)
}

// take fills the glimpse from a local map, whose places toSheet takes onto the sheet.
func (g *glimpse) take(local *summarize.LocalMap, toSheet geom.Pose) {
	g.time, g.seconds, g.robot = local.Time, local.Seconds, toSheet.Then(local.Base)
	g.corner = cellAt(g.robot.At).add(-glimpseSide/2, -glimpseSide/2)
	clear(g.sights[:])
	var people, frames []point
	shadows := make([]shadow, local.Grid.Layers())
	for layer := range shadows {
		from, marks := &local.Sights[layer], local.Grid.Marks(layer)
		shadows[layer].origin = toSheet.Apply(from.Edge.Apply(from.Origin))
		for i := range marks {
			m, at := &marks[i], toSheet.Apply(marks[i].At)
			if local.Seconds-m.Seen < freshFloor && isGrounded(m) {
				shadows[layer].cast(at)
			}
			if (m.Faint || !isGrounded(m)) && kindOf(m) == Solid && !thingOf(local, m).Walks {
				frames = append(frames, cellAt(at))
			}
			// Far off, one mark is wider than a cell.
			across := at.Sub(shadows[layer].origin).Unit().Left().Scale(min(float64(m.Radius), CellSize) * 0.7)
			for _, part := range [...]geom.Vec2{at.Sub(across), at.Add(across), at} {
				if p, isPerson := g.takeMark(local, layer, m, part); isPerson && part == at {
					people = append(people, p)
				}
			}
		}
	}
	for _, p := range people {
		for beside := range p.disc(company) {
			if s := g.at(beside); s != nil && s.kind == Solid {
				s.flags |= visitor
			}
		}
	}
	for i := range g.sights {
		s, middle := &g.sights[i], g.corner.add(int32(i%glimpseSide), int32(i/glimpseSide)).middle()
		away := middle.To(g.robot.At)
		if s.marked || away > sightRange {
			continue
		}
		switch floor := local.Grid.Floor(toSheet.Local(middle)); {
		case floor.Age >= freshFloor:
		case floor.Sensor == grid.Underfoot:
			*s = sight{kind: Free, top: 255}
		case !shadows[floor.Sensor].covers(middle):
			from := &local.Sights[floor.Sensor]
			if *s = (sight{kind: Free, top: inUnits(from.Top(toSheet.Local(middle)), topUnit), away: inUnits(away, rangeUnit)}); from.Flat {
				s.flags = byLidar
			}
		}
	}
	for _, p := range frames {
		for beside := range p.disc(company) {
			if s := g.at(beside); s != nil && s.kind == Free {
				s.sheltered = true
			}
		}
	}
}

// shadow is where a sensor's view of the floor does not count: at the foot of a thing, and behind it.
// The lowest part of a far wall passes for floor, and that would be floor inside the wall.
type shadow struct {
	origin geom.Vec2
	begins [geom.Sectors]float64 // metres from the origin; zero for none
}

func (s *shadow) cast(thing geom.Vec2) {
	offset := thing.Sub(s.origin)
	away := offset.Len()
	sector, begins := geom.SectorOf(geom.Bearing(offset, away)), max(away-footBase-footRange*away*away, CellSize)
	for beside := sector - 1; beside <= sector+1; beside++ {
		if old := &s.begins[geom.Wrap(beside)]; *old == 0 || begins < *old {
			*old = begins
		}
	}
}

func (s *shadow) covers(p geom.Vec2) bool {
	offset := p.Sub(s.origin)
	away := offset.Len()
	begins := s.begins[geom.SectorOf(geom.Bearing(offset, away))]
	return begins != 0 && away > begins
}

// takeMark enters a mark at its place on the sheet, and reports whether it is in view and may be a person's.
func (g *glimpse) takeMark(local *summarize.LocalMap, layer int, m *grid.Mark, at geom.Vec2) (p point, isPerson bool) {
	p = cellAt(at)
	s, thing := g.at(p), thingOf(local, m)
	if s == nil {
		return p, false
	}
	s.marked, s.stands = true, s.stands || !thing.Walks && local.Seconds-m.Seen < visitGap
	away, kind := at.To(g.robot.At), kindOf(m)
	if local.Seconds-m.Seen > freshMark || away > sightRange || kind == Unknown {
		return p, false
	} else if thing.Walks {
		return p, true
	}
	next := sight{kind: kind, surface: p.surfaceCode(at), top: inUnits(float64(m.Top), topUnit), away: inUnits(away, rangeUnit), marked: true, stands: true}
	if next.wall = thing.Obstacle.Type == summarize.Wall; local.Sights[layer].Flat {
		next.flags = byLidar
	} else if !isGrounded(m) {
		next.flags = lofty
	}
	if m.Faint || m.Steep {
		next.flags |= faint
	}
	if s.kind == kind {
		next.flags, next.top = next.flags&s.flags, max(next.top, s.top)
	} else if s.kind != Unknown && s.kind < kind {
		return p, false
	}
	*s = next
	return p, thing.MayBePerson
}
