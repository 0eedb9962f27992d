package grid

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/sense"
)

// Underfoot stands in for a sensor where the floor is known because the robot stood on it.
const Underfoot = 254

// cell is the floor at one place. The zero value has not been seen.
type cell uint32

// newCell returns floor that a sensor saw at a time in ticks, which wrap, and at a height in centimetres.
func newCell(seen uint16, sensor uint8, ground int8) cell {
	return cell(seen)<<16 | cell(sensor+1)<<8 | cell(uint8(ground))
}

func (c cell) seen() uint16 { return uint16(c >> 16) }
func (c cell) sensor() int  { return int(uint8(c>>8)) - 1 }
func (c cell) ground() int8 { return int8(c) }

// Floor is what is known of the floor at one place.
type Floor struct {
	Age    float64 // seconds since it was seen to be free; infinite if it never was
	Ground float64 // metres above the floor that the robot then stood on
	Sensor int
}

// Floor returns what is known of the floor at a place. It says nothing about marks.
func (g *Grid) Floor(p geom.Vec2) Floor {
	c := g.floor[indexOf(p)]
	if c == 0 || !g.holds(p) {
		return Floor{Age: math.Inf(1)}
	}
	return Floor{float64(g.ticks()-c.seen()) * tick, float64(c.ground()) / 100, c.sensor()}
}

// Unchecked returns at how many of some evenly spaced places in the window the floor has neither
// been driven on, nor been seen from so near that a pit would have shown.
func (g *Grid) Unchecked(first, step geom.Vec2, places int) (count int) {
	at := newCursor(first, step)
	for range places {
		count, at = count+geom.Bit(!g.checked[at.index()]), at.next()
	}
	return count
}

// one is a cell, or a centimetre of height, in fixed point.
const one = 1 << 24

// cursor steps along a line. Its places are in fixed point, and wrap as the window does.
type cursor struct{ x, y, dx, dy uint32 }

func newCursor(first, step geom.Vec2) cursor {
	fixed := func(metres float64) uint32 { return uint32(int(metres * (one / CellSize))) }
	return cursor{fixed(first.X), fixed(first.Y), fixed(step.X), fixed(step.Y)}
}

func (c cursor) index() uint32 { return c.y/one*Side | c.x/one }
func (c cursor) next() cursor  { return cursor{c.x + c.dx, c.y + c.dy, c.dx, c.dy} }

func (g *Grid) ticks() uint16 { return uint16(int64(g.now / tick)) }

// expire forgets old floor before its time wraps round. It goes through the rows in a fraction of the floor's life.
func (g *Grid) expire(seconds float64) {
	now, all := g.ticks(), seconds > floorLife
	for range int(min(seconds*4*Side/floorLife+1, Side)) {
		g.expired = (g.expired + 1) % Side
		row := g.floor[g.expired*Side:][:Side]
		for i := range row {
			if now-row[i].seen() > floorLife/tick || all {
				row[i] = 0
			}
		}
	}
}

// paint records the floor that a sensor sees. Floor changes slowly, so each reading renews only the
// share of the sectors that its time is of a period.
func (g *Grid) paint(sensor int, o *sense.Observation, seconds float64) {
	// A sector is filled by rays, each from where the last leave more than a cell between them.
	const apart, quarter = 0.9 * CellSize / geom.SectorAngle, geom.SectorAngle / 4
	rays := [...]struct{ aside, from float64 }{{0, 0}, {2 * quarter, apart}, {quarter, 2 * apart}, {-quarter, 2 * apart}}
	l, origin, headings := &g.layers[sensor], g.edge.Apply(o.Origin), geom.Headings()
	stride := int(geom.Clamp(paintPeriod/seconds, 1, geom.Sectors))
	if l.readings%stride == 0 {
		g.paintUnderfoot()
	}
	for sector := l.readings % stride; sector < geom.Sectors; sector += stride {
		span := &o.Free[sector]
		to := min(float64(span.To), Reach-o.Origin.Len())
		if to <= float64(span.From) {
			continue
		}
		heading := g.edge.Turn(headings[sector])
		for _, ray := range rays {
			g.paintRay(origin, heading.Add(heading.Left().Scale(ray.aside)), max(float64(span.From), ray.from),
				float64(span.Checked), to, float64(span.Ground)/to, uint8(sensor))
		}
	}
}

// paintRay records floor between two distances along a ray, checked up to a third, and rising at a grade.
func (g *Grid) paintRay(origin, heading geom.Vec2, from, checkedTo, to, grade float64, sensor uint8) {
	start := newCursor(origin.Add(heading.Scale(from)), heading.Scale(CellSize))
	z, dz := uint32(int(grade*from*100*one)), uint32(int(grade*CellSize*100*one))
	floor, checked, level := g.floor, g.checked, newCell(g.ticks(), sensor, 0)
	for at, left := start, int((to-from)*(1/CellSize)+1); left > 0; at, left, z = at.next(), left-1, z+dz {
		floor[at.index()] = level | cell(z/one)
	}
	for at, left := start, int((checkedTo-from)*(1/CellSize)+1); left > 0; at, left = at.next(), left-1 {
		checked[at.index()] = true
	}
}

// paintUnderfoot records that there is floor where the robot stands.
func (g *Grid) paintUnderfoot() {
	f := &g.footprint
	for y := -f.Width / 2; y <= f.Width/2; y += CellSize / math.Sqrt2 {
		half := f.Length / 2
		if f.IsRound() {
			half = math.Sqrt(max(half*half-y*y, 0))
		}
		g.paintRay(g.edge.Apply(geom.Vec2{X: -f.Length / 2, Y: y}), g.edge.Heading, -half, half, half, 0, Underfoot)
	}
}
