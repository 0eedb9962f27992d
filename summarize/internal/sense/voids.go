package sense

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

// sightWithoutFloor returns how far the way is seen when no floor speaks for it: as far as the view
// holds any of the space that the robot needs, if the rays that run along the way return.
func (c *Camera) sightWithoutFloor() float64 {
	const (
		nothing = 0.9 // the share of void probes that leaves no view at all
		upwards = 0.1 // the rise of a ray that may well meet nothing
	)
	way, voids := &c.seen.Way, &c.probes.voids
	if c.Base.Heading.X <= 0 || way.Until != Solid && voids.share() > nothing || c.riddled > 1-voids.share() {
		return 0
	}
	sky, patches := voids.sky(), voids.inner()
	for row, column := range patches.all {
		direction, dark := c.darkRay(row, column)
		// Open space returns nothing, so beside an obstacle that is seen it is no sign of anything.
		open := way.Until == Solid && sky[row]>>column&1 != 0 && (direction.Z > upwards || sky.share() > 0.5)
		p := c.Origin.Add(direction.Scale((geom.Clamp(way.Free, longestMinRange, sureReach) - c.Origin.X) / direction.X))
		if dark && !open && direction.X > 0 && math.Abs(p.Y) < c.robot.Width/2 && p.Z > c.band.base && p.Z < c.band.top {
			return 0
		}
	}
	sight := way.Free
	for way.Until != Solid && sight > longestMinRange {
		if low, high := c.Heights(geom.Vec2{X: sight}); low < min(high, c.band.top) && high > c.band.base {
			break
		}
		sight -= fanStation + fanStationShare*sight
	}
	// A camera above the robot's top may see only the part of a wall that the robot would pass under.
	if end := (geom.Vec3{X: sight, Z: c.band.top}); c.Origin.Z > c.band.top && c.Look(end) == Hidden {
		u, v, _, _ := c.Project(end)
		sight = c.Origin.X + c.Direction(u, v).X*c.Surface(u, v)
	}
	// A surface that may be level says that the camera is not, so its depths are longer than the distances.
	if doubt := c.Origin.X + c.floor.Doubt; c.floor.Doubt > 0 && doubt < sight-darkWidth {
		sight = doubt
	}
	return max(sight, 0)
}

// darkRay returns the direction of a void probe, and whether it should have returned: floor inside
// the minimum range does not, and nor does the robot's own body.
func (c *Camera) darkRay(row, column int) (direction geom.Vec3, dark bool) {
	u, v, way := c.probes.u[column], c.probes.v[row], &c.seen.Way
	direction = c.Direction(u, v)
	nearFloor := !c.floor.Guessed && c.Origin.Z+c.probes.minRange*direction.Z < 0
	// The nearer part of what is only just measured may lie there instead.
	atMinRange := way.Blind == 0 && way.Until == Solid && way.Free < c.probes.minRange
	return direction, !c.Masked(u, v) && (!nearFloor || atMinRange)
}

// flickers reports whether something ahead is inside the minimum range. A stereo camera strews
// stray far readings over such a thing, well beyond its usual speckle.
func (c *Camera) flickers() bool {
	const (
		least    = 6  // strays that it takes, besides
		contrast = 3  // times as many as speckle would make, which is
		prior    = 10 // at least one in this many rows
	)
	if c.Base.Heading.X <= 0 || !c.probes.fits {
		return false
	}
	var dark flicker
	patches := c.probes.voids.inner()
	for row, column := range patches.all {
		if _, isDark := c.darkRay(row, column); isDark {
			c.tally(&dark, row, column)
		}
	}
	if dark.strays < least+contrast*dark.probes/prior {
		return false
	}
	lit, returns := flicker{probes: prior, strays: 1}, c.probes.voids.others()
	returns = returns.inner()
	for row, column := range returns.all {
		if returns[row]>>(column-1)&7 == 7 {
			c.tally(&lit, row, column)
		}
	}
	return (dark.strays-least)*lit.probes > contrast*lit.strays*dark.probes
}

// flicker tallies the stray far readings around some probes.
type flicker struct{ probes, strays int }

// tally adds the row through a probe to f.
func (c *Camera) tally(f *flicker, probeRow, column int) {
	const reach = 32 // pixels
	u, unit := c.probes.u[column], c.Frame.Unit
	row := c.Frame.Row(c.probes.v[probeRow])[max(u-reach, 0):min(u+reach, c.Width)]
	least := uint16(min(flickerDepth/unit, math.MaxUint16-1))
	apart := func(z, other uint16) bool { return max(z, other)-min(z, other) > z/5 }
	// Noise brings a surface just beyond the camera's range inside it here and there, but only just.
	limit := c.probes.furthest / unit
	for i := 1; i < len(row)-1; i++ {
		if z := row[i]; z-least < math.MaxUint16-least && apart(z, row[i-1]) && apart(z, row[i+1]) && math.Abs(float64(z)-limit) > limit/4 {
			f.strays++
		}
	}
	f.probes++
}
