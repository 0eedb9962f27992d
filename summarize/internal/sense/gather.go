package sense

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/kernel"
)

// gather puts the tiles that are believed into the bins, and empties the others. It reports whether
// the camera itself says that something ahead is too near to measure.
func (c *Camera) gather() (tooNear bool) {
	const halfWidth = kernel.TileWidth / 2
	t, unit, least := &c.tiles, c.Frame.Unit, float64(c.Least)
	perFx, perFy, halfHeight := 1/c.Fx, 1/c.Fy, float64(t.height)/2
	// How far one pixel to the right, or down, moves a point at a depth of 1.
	upU, upV := math.Abs(c.Right.Z)*perFx, math.Abs(c.Down.Z)*perFy
	left := c.Base.Heading.Left()
	sideU, sideV := math.Abs(c.Right.Flat().Dot(left))*perFx, math.Abs(c.Down.Flat().Dot(left))*perFy
	// A tile with this many blocks needs no neighbours, and nor does one with fewer if it is far enough.
	plenty, perDepthSquared := int32(leastBlocks+3*t.height/2), leastArea*c.Fx*c.Fy/4
	faint := int32(faintArea * halfWidth * halfHeight)
	centres := t.centres[:len(t.all)]
	for i := range t.all {
		tile := &t.all[i]
		blocks := int32(tile.Blocks)
		if blocks == 0 {
			continue
		}
		share := 1 / float64(blocks)
		z := (float64(tile.Near) + least + float64(tile.Excess)*share) * unit
		if blocks < leastBlocks || blocks < plenty && float64(blocks)*z*z < perDepthSquared {
			if blocks < 2 || c.support(i, z) < max(leastBlocks, int32(min(perDepthSquared/(z*z), float64(plenty)))) {
				tile.Blocks = 0
				continue
			}
		}
		// A surface that fills part of a tile is taken to reach in from one side, as far as its middle says.
		u, v := 2*float64(tile.Columns)*share-(halfWidth-1), 2*float64(tile.Rows)*share-(halfHeight-1)
		reachU, reachV := (halfWidth-math.Abs(u))*z, (halfHeight-math.Abs(v))*z
		p := c.Along(float64(centres[i].x)+u*perFx, float64(centres[i].y)+v*perFy).Scale(z)
		height, tall := p.Z+c.Origin.Z, reachU*upU+reachV*upV
		if tile.Near == 0 {
			tooNear = tooNear || p.X > 0
		} else if height-tall < c.band.top {
			c.bins.add(&patch{
				offset: p.Flat(), at: p.Flat().Add(c.Base.At), radius: reachU*sideU + reachV*sideV,
				bottom: height - tall, top: height + tall, depth: z, blocks: blocks, faint: blocks <= faint,
			})
		}
	}
	return tooNear
}

// support returns the number of blocks in tile i and those around it that agree with its depth z.
func (c *Camera) support(i int, z float64) (blocks int32) {
	all, stride := c.tiles.all, c.tiles.stride()
	near, window := int32(all[i].Near), int32(c.noise.scatter(z)/c.Frame.Unit)
	for _, row := range [...]int{i - stride, i, i + stride} {
		for _, other := range all[row-1 : row+2] {
			if uint32(int32(other.Near)-near+window) <= uint32(2*window) && other.Blocks > 1 {
				blocks += int32(other.Blocks)
			}
		}
	}
	return blocks
}

// settle implements [judge]. The kernel knows one plane, so on a slope a hit is measured again from
// the ground under it.
func (c *Camera) settle(h *Hit) bool {
	z := h.Depth
	h.Scatter = c.noise.scatter(z)
	// What a stereo camera reads where its right imager does not look is a false match, but that
	// doubt must not clear the way.
	if seen := c.Optical(h.At.Up(float64(h.Bottom+h.Top) / 2).Sub(c.Origin)); seen.X-c.frustum.left*seen.Z < narrowestBaseline && math.Abs(h.At.Y) > c.robot.Width {
		return false
	}
	ground, slopes := c.fan.rampAt(&c.fan.lanes[h.Sector], h.Range, c.band.base/4)
	if slopes {
		h.Ground, h.Bottom, h.Top = float32(ground), h.Bottom-float32(ground), h.Top-float32(ground)
	}
	// Far off, the slow errors of a stereo floor may rise above the band, and more so on a slope.
	if h.Range > trustedRange && slopes {
		return float64(h.Top) > 2*c.band.bottom(z)
	} else if h.Faint && !c.floor.Guessed && float64(h.Top) < swell*h.Range*(h.Range-1) {
		return false
	}
	return !slopes || float64(h.Top) > c.band.bottom(z)+c.band.base
}
