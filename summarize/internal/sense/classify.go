package sense

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/floor"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

// Class is what one pixel shows.
type Class uint8

// The classes.
const (
	ClassUnknown Class = iota
	ClassFloor
	ClassObstacle
	ClassDrop
	ClassBeyond
	ClassMasked
)

// Classify returns what pixel (u, v) shows, by the thresholds that the frame was read with.
func (c *Camera) Classify(u, v int) Class {
	z, direction := c.Depth(u, v), c.Direction(u, v)
	offset := direction.Scale(z)
	p, distance := c.Origin.Add(offset), offset.Flat().Len()
	lane := &c.fan.lanes[geom.SectorOf(geom.Bearing(offset.Flat(), distance))]
	if lane.slopes {
		p.Z -= lane.groundAt(distance)
	}
	switch {
	case c.Masked(u, v):
		return ClassMasked
	case z == 0, c.isSpeck(u, v, z):
		return ClassUnknown
	case p.Z > c.band.bottom(z) && c.robot.isBody(p.Flat()):
		return ClassMasked
	case p.Z > c.band.top, p.X > c.robot.Range && p.Z > 0:
		return ClassBeyond
	case p.Z > c.band.bottom(z):
		return ClassObstacle
	case c.floor.Guessed:
		return ClassBeyond
	case -p.Z > max(c.band.bottom(z), floor.MinStep+fittedTilt*z):
		if direction.Flat().Len()*c.Origin.Z > -direction.Z*dropReach {
			return ClassUnknown
		}
		return ClassDrop
	case p.X > c.robot.Range:
		return ClassBeyond
	}
	return ClassFloor
}

// isSpeck reports whether no pixel beside (u, v) agrees with its depth z, so that the kernel drops it.
func (c *Camera) isSpeck(u, v int, z float64) bool {
	for _, other := range [...][2]int{{u - 1, v}, {u + 1, v}, {u, v - 1}, {u, v + 1}} {
		if uint(other[0]) < uint(c.Width) && uint(other[1]) < uint(c.Height) && math.Abs(c.Depth(other[0], other[1])-z) < z/10 {
			return false
		}
	}
	return true
}
