package sense

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/floor"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

const maxEdges = geom.Sectors*(hollowHits+directions) + maxWayLanes

// walkFan follows the floor along the middle of each sector in view.
func (c *Camera) walkFan() {
	clear(c.seen.Free[:])
	c.fan.rampFrom, c.fan.rampTo = math.Inf(1), 0
	for i := range c.fan.lanes {
		l := &c.fan.lanes[i]
		l.slopes, l.rises, l.placed, l.steep, l.leaves, l.seen = false, false, false, false, 0, 0
	}
	right, count := c.frustum.sectors(&c.Camera)
	headings := geom.Headings()
	reach := c.robot.Range
	if c.floor.Source == floor.None {
		reach = 0
	}
	stations := c.pace(&c.fan, reach)
	for i := range count {
		sector := geom.Wrap(right + i)
		l := &c.fan.lanes[sector]
		c.follow(&c.fan, l, c.Base.At, headings[sector], stations)
		if l.rises = l.climbs(c.band.base); l.rises {
			c.fan.rampFrom, c.fan.rampTo = min(c.fan.rampFrom, l.foot(c.band.base)-bendRun), max(c.fan.rampTo, l.seen)
		}
	}

	for i := range count {
		sector := geom.Wrap(right + i)
		l := &c.fan.lanes[sector]
		span := &c.seen.Free[sector]
		span.From, span.To, span.Checked = float32(l.from), float32(c.vouched(l)), float32(min(l.seen, l.unbroken))
		if l.sank > 0 {
			span.To = min(span.To, float32(l.sank))
		}
		span.Ground, span.InView = float32(l.ground(l.seen)), true
	}
	run := 0 // of neighbouring lanes that end alike
	for i := range count {
		sector := geom.Wrap(right + i)
		l := &c.fan.lanes[sector]
		if run++; i+1 < count && c.fan.lanes[geom.Wrap(sector+1)].until == l.until {
			continue
		}
		if (l.until == Drop || l.until == Void) && run > 1 && float64(run)*geom.SectorAngle*l.edge > edgeWidth {
			c.addRun(sector-run+1, run)
		}
		run = 0
	}
	c.findSlopes(right, count)
}

// addRun records the edges of neighbouring lanes. Lanes that only graze a dark thing's outline, or
// its stereo shadow, lose the floor well behind it.
func (c *Camera) addRun(first, count int) {
	nearest := math.Inf(1)
	for i := range count {
		nearest = min(nearest, c.fan.lanes[geom.Wrap(first+i)].edge)
	}
	for i := range count {
		if l := &c.fan.lanes[geom.Wrap(first+i)]; l.until == Drop || l.edge < nearest+hiddenRun {
			c.addEdges(l, hollowHits)
		}
	}
	c.addCorner(geom.Wrap(first), -1)
	c.addCorner(geom.Wrap(first+count-1), 1)
}

// addCorner follows a drop one way round from the last lane that it ends. The lanes beyond cross too little of
// its corner to prove a drop, but beside one a single sunken reading is enough.
func (c *Camera) addCorner(sector, turn int) {
	last := &c.fan.lanes[sector]
	if last.until != Drop || !last.placed {
		return
	}
	l := lane{start: last.start, level: last.ground(last.seen), edge: last.edge}
	for range cornerLanes {
		sector = geom.Wrap(sector + turn)
		span := &c.seen.Free[sector]
		l.heading = geom.Headings()[sector]
		end := min(l.edge+hiddenRun, float64(span.To), dropReach)
		for l.edge -= darkWidth; l.edge < end; l.edge += darkWidth {
			if l.seen = l.edge; c.footingAt(&l, l.edge).kind == sunken {
				break
			}
		}
		if l.edge >= end {
			return
		}
		span.Checked = min(span.Checked, float32(l.edge))
		c.addEdge(&l, l.edge, Column{Kind: Drop, Slices: 1, Ground: float32(l.level)})
	}
}

// lacksFloor reports whether a place beyond a lane's edge shows more of the drop or the void. The far
// side of a pit is a part of it, though its top may be near enough to the floor to pass for ground.
func (c *Camera) lacksFloor(l *lane, distance float64) bool {
	f := c.footingAt(l, distance)
	return f.kind == blank || f.kind == sunken || f.kind == level && f.height < l.ground(l.seen)-c.band.uneven(distance)/2
}

// vouched returns how far a lane has shown floor. Far floor that seems to sink may only read too
// deep, so it counts at the distance that it would have if it were level. Beyond a ramp down, a low
// thing stays under the plane that the kernel tests against, and far off nothing else would show it.
func (c *Camera) vouched(l *lane) float64 {
	if l.seen <= trustedRange || !l.slopes {
		return l.seen
	}
	for i, k := range l.knots {
		if k.grade <= -c.band.grade && k.distance < trustedRange+bendRun && i > 0 {
			return l.knots[i-1].distance // it may fall faster than the robot could follow, as a step does
		}
		if k.height < -c.band.base && k.distance < trustedRange+bendRun {
			return max(trustedRange, k.distance)
		}
	}
	return max(trustedRange, l.seen*c.Origin.Z/(c.Origin.Z-min(l.ground(l.seen), 0)))
}

// addEdges records up to some places of the drop or the void that ends a lane, as far as it is believed.
func (c *Camera) addEdges(l *lane, most int) {
	if l.until == Void && l.seen == 0 {
		return // where the hidden floor lies says nothing about where the thing is
	}
	for i := range most {
		distance := l.edge + hollowSpacing*float64(i)
		if distance > dropReach || i > 0 && !c.lacksFloor(l, distance) || l.until == Void && distance > l.edge+hiddenRun+footLength {
			return
		}
		l.placed = l.seen > 0
		c.addEdge(l, distance, Column{Kind: l.until, Slices: 1, Ground: float32(l.ground(l.seen))})
	}
}

func (c *Camera) addEdge(l *lane, distance float64, column Column) {
	at := l.at(distance)
	offset := at.Sub(c.Base.At)
	length := offset.Len()
	c.seen.Edges = append(c.seen.Edges, Hit{
		At: at, Column: column, Range: length, Radius: math.Min(length*geom.SectorAngle, laneSpacing) / 2, Scatter: LeastScatter,
		Sector: int16(geom.SectorOf(geom.Bearing(offset, length))),
	})
}
