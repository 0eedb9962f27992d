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
	const half = CellSize / geom.SectorAngle
	rays := [...]struct{ aside, from float64 }{{0, 0}, {0.5, 0.9 * half}, {0.25, 1.8 * half}, {-0.25, 1.8 * half}}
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
			g.paintRay(origin, heading.Add(heading.Left().Scale(ray.aside*geom.SectorAngle)), max(float64(span.From), ray.from), to,
				float64(span.Ground)/to, uint8(sensor))
		}
	}
}

// paintRay records floor between two distances along a ray, rising at a grade.
func (g *Grid) paintRay(origin, heading geom.Vec2, from, to, grade float64, sensor uint8) {
	const one = 1 << 24 // places are in fixed point, and wrap as the window does
	start := origin.Add(heading.Scale(from))
	x, y, z := uint32(int(start.X*(one/CellSize))), uint32(int(start.Y*(one/CellSize))), uint32(int(grade*from*100*one))
	dx, dy, dz := uint32(int(heading.X*one)), uint32(int(heading.Y*one)), uint32(int(grade*CellSize*100*one))
	floor, level := g.floor, newCell(g.ticks(), sensor, 0)
	for range int((to-from)/CellSize + 1) {
		floor[y>>24<<8|x>>24] = level | cell(z>>24)
		x, y, z = x+dx, y+dy, z+dz
	}
}

// paintUnderfoot records that there is floor where the robot stands.
func (g *Grid) paintUnderfoot() {
	f := &g.footprint
	for y := -f.Width / 2; y <= f.Width/2; y += CellSize * 0.7 {
		half := f.Length / 2
		if f.IsRound() {
			half = math.Sqrt(max(half*half-y*y, 0))
		}
		g.paintRay(g.edge.Apply(geom.Vec2{X: -f.Length / 2, Y: y}), g.edge.Heading, -half, half, 0, Underfoot)
	}
}
