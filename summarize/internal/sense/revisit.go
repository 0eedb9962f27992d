package sense

import (
	"github.com/depthwatch/depthwatch/summarize/internal/floor"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/kernel"
)

// Tolerance returns the metres by which a remembered place at a distance may differ from an exact reading of it.
func Tolerance(distance float64) float64 { return misplacement + distance/32 }

// margin returns by how much a reading may differ from the depth z of a remembered place, and still be of it.
func (c *Camera) margin(z float64) float64 { return Tolerance(z) + c.noise.scatter(z) }

// compare says what a reading means for a place at depth z.
func compare(reading, z, margin float64) Sight {
	switch {
	case reading == 0:
		return NoReturn
	case reading < z-margin:
		return Hidden
	case reading < z+margin:
		return Occupied
	}
	return Empty
}

// Look implements [Sensor].
func (c *Camera) Look(p geom.Vec3) Sight {
	u, v, z, inView := c.Project(p)
	if !inView {
		return OutOfView
	}
	return compare(c.Surface(u, v), z, 2*c.margin(z))
}

// Revisit implements [Sensor]. Each unbroken run of slices is one thing, so that it goes whole when
// the part of it in view does: a head is not left behind by its legs.
func (c *Camera) Revisit(p geom.Vec2, column *Column, nearer float64) (empty, shown uint16) {
	low, high := c.Heights(p)
	ground := float64(column.Ground)
	if column.Steep {
		return c.revisitFoot(p, column)
	}
	if column.Kind == Solid && column.Slices&Standing == 0 && c.placesBetter(p, column, nearer) {
		return 0, column.Slices
	}
	if low > high {
		return 0, 0
	}
	// What would be out of view where it may really be has not been seen to go.
	if column.Kind == Drop || column.Kind == Void {
		if empty, shown = c.revisitEdge(p, column); nearer > 0 && !c.InView(p.Sub(c.Base.Heading.Scale(nearer)).Up(ground)) {
			empty = 0
		}
		return empty, shown
	}
	further := p.Sub(c.Base.At).Dot(c.Base.Heading) - float64(column.Ahead) - nearer
	lowest, highest := low, high
	if nearer > 0 {
		lowest, highest = c.Heights(p.Sub(c.Base.Heading.Scale(min(misplacement+nearer, jut))))
	}
	for rest := column.Slices; rest != 0; {
		run := lowestRun(rest)
		rest &^= run
		bottom, top := column.span(run, c.robot.Height/sliceCount)
		from, to := max(ground+bottom, low), min(ground+top, high)
		if from > to {
			continue
		}
		for _, height := range Thirds(from, to) {
			sight, behind := c.probe(p.Up(height), column.Faint, top, further)
			if sight == Empty && column.Whole && ground+top > high {
				behind = c.toNearestRiser(p)
			}
			// Where a surface lies a little behind, the part that is out of view may jut out over it, unless
			// the face was sheer. That of an upright thing is left whole, so that it goes when the surface does.
			if scatter := c.noise.scatter(float64(column.Ahead)); sight >= Occupied && !column.Sheer && (ground+bottom < low || ground+top > high) &&
				scatter < PreciseScatter && behind+nearer > misplacement+scatter/2 && max(behind, nearer) < jut {
				if column.Whole {
					break
				}
				run &= within(low-ground, high-ground, c.robot.Height/sliceCount)
			}
			if sight == Empty && ground+top >= lowest && ground+bottom <= highest {
				empty |= run
			}
			if sight == Occupied {
				shown |= run
			}
			if sight >= Occupied || to-from <= darkHeight {
				break
			}
		}
	}
	return empty, shown
}

// toNearestRiser returns how far a place is from the nearest hit that rises out of view, and so may carry something over it.
func (c *Camera) toNearestRiser(p geom.Vec2) float64 {
	least := jut
	for i := range c.seen.Hits {
		h := &c.seen.Hits[i]
		if offset := h.At.Sub(p); offset.Dot(offset) < least*least {
			if _, high := c.Heights(h.At); float64(h.Ground+h.Top) > high-darkHeight {
				least = offset.Len()
			}
		}
	}
	return least
}

// placesBetter reports whether a column that was placed from afar, or has drifted by some metres, is a part
// of something that this frame shows from much nearer. The top of a tall thing leaves the view first.
func (c *Camera) placesBetter(p geom.Vec2, column *Column, drift float64) bool {
	spread := c.noise.scatter(float64(column.Ahead))
	if spread < PreciseScatter || 4*c.noise.scatter(p.To(c.Base.At)) > 3*spread {
		return false
	}
	spread += drift
	for i := range c.seen.Hits {
		h := &c.seen.Hits[i]
		if offset := h.At.Sub(p); offset.Dot(offset) < spread*spread && h.Bottom < column.Bottom {
			if _, high := c.Heights(h.At); float64(h.Top) > min(float64(column.Bottom), high)-darkHeight {
				return true
			}
		}
	}
	return false
}

// within returns the slices that lie wholly between two heights.
func within(bottom, top, slice float64) uint16 {
	low, high := int(geom.Clamp(bottom/slice+1, 0, sliceCount)), int(geom.Clamp(top/slice, 0, sliceCount))
	return uint16(1<<high-1) &^ uint16(1<<low-1)
}

// probe says what has become of a remembered point of a column that is top metres high, and some
// metres further off than when it was seen. It says Empty only if this frame would have shown it,
// and Occupied only if a hit now stands for it. It also returns how far behind it a hit lies, if one does.
func (c *Camera) probe(p geom.Vec3, faint bool, top, further float64) (_ Sight, behind float64) {
	u, v, z, inView := c.Project(p)
	if !inView {
		return OutOfView, 0
	}
	margin, sight, reading := c.margin(z), Empty, 0.0
	if further > margin && c.isTooLow(top, z) {
		return NoReturn, 0 // it was seen from nearer
	}
	if tile := &c.tiles.all[c.tiles.index(u, v)]; tile.Blocks > 0 {
		reading = float64(tile.Near+c.Least) * c.Frame.Unit
		sight = compare(reading, z, margin)
	}
	if sight == Empty {
		switch seen := compare(c.Surface(u, v), z, margin); {
		case seen < Occupied:
			return seen, 0
		case faint && further > margin:
			return NoReturn, 0 // too thin to be sure to show from here
		case further > -standstill:
			return Empty, reading - z // the view that showed it would again
		}
	}
	if sight != Hidden && !c.isSurrounded(u, v, z) {
		return OutOfView, 0
	}
	return sight, reading - z
}

// isTooLow reports whether something that is top metres high may fail to show at depth z.
func (c *Camera) isTooLow(top, z float64) bool {
	return z > sureReach && top < c.band.bottom(z)+c.band.slope*z
}

// isSurrounded reports whether there are readings all round pixel (u, v), as far as a remembered
// place at depth z may be out. Otherwise what stood there may only have slipped out of view.
func (c *Camera) isSurrounded(u, v int, z float64) bool {
	reach := int(misplacement * c.Fx / z)
	across, down := max(reach, kernel.TileWidth), max(reach, c.tiles.height)
	if u < 2*across || v < down || u+across >= c.Width || v+down >= c.Height {
		return false
	}
	pix, at, none := c.Frame.Pix, v*c.Frame.Stride+u, 0xffff-c.Least
	worst := max(pix[at-across]-c.Least, pix[at+across]-c.Least, pix[at+down*c.Frame.Stride]-c.Least)
	return worst < none && !c.Masked(u, v+down) && !c.Masked(u-across, v) && !c.Masked(u+across, v)
}

// revisitEdge looks at the floor just beyond a remembered drop or void.
func (c *Camera) revisitEdge(p geom.Vec2, column *Column) (empty, shown uint16) {
	if c.floor.Source == floor.None {
		return 0, 0
	}
	offset := p.Sub(c.Base.At)
	distance := offset.Len()
	l := lane{start: c.Base.At, heading: offset.Unit(), level: float64(column.Ground), seen: distance}
	fan := &c.fan.lanes[geom.SectorOf(geom.Bearing(offset, distance))]
	if fan.slopes {
		l.level = fan.groundAt(distance)
	}
	near := c.footingAt(&l, distance+darkWidth)
	switch {
	case near.kind == level && !c.lacksFloor(&l, distance) && !c.lacksFloor(&l, distance+2*darkWidth):
		return column.Slices, 0
	case c.blinks || distance > dropReach-missingBase || column.Kind == Drop != (near.kind == sunken) || column.Kind == Void != (near.kind == blank):
		return 0, 0
	}
	// It is still there, and gives way if this frame has found where it begins.
	if fan.placed && fan.edge < distance+misplacement {
		return 0, column.Slices
	}
	return 0, 0
}
