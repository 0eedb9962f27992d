package sense

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/kernel"
)

// gather puts the tiles that are believed into the bins, and empties the others. It reports whether
// the camera itself says that something ahead is too near to measure.
//
// Most tiles lie inside a surface, and a few of those together say no less than each alone.
func (c *Camera) gather() (tooNear bool) {
	t := &c.tiles
	stride, across := t.stride(), 1
	if 2*kernel.TileWidth < groupAngle*c.Fx {
		across = 2
	}
	c.placing = c.newPlacing()
	// The tiles of a group are mostly full, and agree within a little more than the noise.
	full, noise := uint8(kernel.TileWidth*t.height/4*2/3), uint64(float64(c.noise)*c.Frame.Unit*(1<<32))
	for row := 1; row <= t.rows; row += 2 {
		upper, lower := t.all[row*stride:][:stride], t.all[(row+1)*stride:][:stride]
		for left := 1; left <= t.columns; left += across {
			right := left + across - 1
			a, b, d, e := &upper[left], &upper[right], &lower[left], &lower[right]
			if a.Blocks|b.Blocks|d.Blocks|e.Blocks == 0 {
				continue
			}
			i, near := row*stride+left, min(a.Near, b.Near, d.Near, e.Near)
			if min(a.Blocks, b.Blocks, d.Blocks, e.Blocks) >= full && near > 0 &&
				uint32(max(a.Near, b.Near, d.Near, e.Near)-near) < uint32(near)/32+uint32(uint64(near)*uint64(near)*noise>>32) {
				c.placeGroup(i, across, [...]*kernel.Tile{a, b, d, e})
				continue
			}
			for i := i; i <= row*stride+right; i++ {
				if t.all[i].Blocks > 0 {
					tooNear = c.placeTile(i) || tooNear
				}
				if t.all[i+stride].Blocks > 0 {
					tooNear = c.placeTile(i+stride) || tooNear
				}
			}
		}
	}
	return tooNear
}

// placing holds what is the same for every tile of a frame.
type placing struct {
	unit, least, perFx, perFy, halfHeight float64
	// These are how far one pixel to the right, or down, moves a point at a depth of 1.
	upU, upV, sideU, sideV float64
	// A tile with plenty of blocks needs no neighbours, and nor does one that covers enough for its depth.
	plenty, faint   int32
	perDepthSquared float64
}

func (c *Camera) newPlacing() placing {
	left, height := c.Base.Heading.Left(), c.tiles.height
	return placing{
		unit: c.Frame.Unit, least: float64(c.Least), perFx: 1 / c.Fx, perFy: 1 / c.Fy, halfHeight: float64(height) / 2,
		upU: math.Abs(c.Right.Z) / c.Fx, upV: math.Abs(c.Down.Z) / c.Fy,
		sideU: math.Abs(c.Right.Flat().Dot(left)) / c.Fx, sideV: math.Abs(c.Down.Flat().Dot(left)) / c.Fy,
		plenty: int32(leastBlocks + 3*height/2), faint: int32(faintArea * kernel.TileWidth * float64(height) / 4),
		perDepthSquared: leastArea * c.Fx * c.Fy / 4,
	}
}

const halfWidth = kernel.TileWidth / 2

// placeGroup places some tiles across and two down, from a first. With one across, each is listed twice.
func (c *Camera) placeGroup(first, across int, tiles [4]*kernel.Tile) {
	var blocks, near, excess, columns int
	for _, t := range &tiles {
		blocks, near, excess, columns = blocks+int(t.Blocks), near+int(t.Near), excess+int(t.Excess), columns+int(t.Columns)
	}
	k, a, b := &c.placing, c.tiles.centres[first], c.tiles.centres[first+c.tiles.stride()+across-1]
	share := 1 / float64(blocks)
	z, u := (float64(near)/4+k.least+float64(excess)*share)*k.unit, (2*float64(columns)*share-(halfWidth-1))*float64(across)
	c.place(float64(a.x+b.x)/2+u*k.perFx, float64(a.y+b.y)/2, z, float64(halfWidth*across)-math.Abs(u), 2*k.halfHeight, int32(blocks*across/2))
}

// placeTile places a tile if it is believed, and reports whether it is too near to measure.
func (c *Camera) placeTile(i int) (tooNear bool) {
	k, tile, centre := &c.placing, &c.tiles.all[i], c.tiles.centres[i]
	blocks := int32(tile.Blocks)
	share := 1 / float64(blocks)
	z := (float64(tile.Near) + k.least + float64(tile.Excess)*share) * k.unit
	if blocks < leastBlocks || blocks < k.plenty && float64(blocks)*z*z < k.perDepthSquared {
		if blocks < 2 || c.support(i, z) < max(leastBlocks, int32(geom.Min(k.perDepthSquared/(z*z), float64(k.plenty)))) {
			tile.Blocks = 0
			return false
		}
	}
	if tile.Near == 0 {
		return c.Along(float64(centre.x), float64(centre.y)).X > 0
	}
	// A surface that fills part of a tile is taken to reach in from one side, as far as its middle says.
	u, v := 2*float64(tile.Columns)*share-(halfWidth-1), 2*float64(tile.Rows)*share-(k.halfHeight-1)
	c.place(float64(centre.x)+u*k.perFx, float64(centre.y)+v*k.perFy, z, halfWidth-math.Abs(u), k.halfHeight-math.Abs(v), blocks)
	return false
}

// place bins a patch at depth z on ray (x, y), which reaches some pixels to each side, and up and down.
func (c *Camera) place(x, y, z, across, down float64, blocks int32) {
	k := &c.placing
	height := (c.Axis.Z+x*c.Right.Z+y*c.Down.Z)*z + c.Origin.Z
	if tall := (across*k.upU + down*k.upV) * z; height-tall < c.band.top {
		offset := geom.Vec2{X: (c.Axis.X + x*c.Right.X + y*c.Down.X) * z, Y: (c.Axis.Y + x*c.Right.Y + y*c.Down.Y) * z}
		c.bins.add(offset, (across*k.sideU+down*k.sideV)*z, height-tall, height+tall, z, blocks, blocks <= k.faint)
	}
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
	ground, slopes := c.rampUnder(h)
	if slopes {
		h.Ground, h.Bottom, h.Top = float32(ground), h.Bottom-float32(ground), h.Top-float32(ground)
	}
	// Far off, the slow errors of a stereo floor may rise above the band, and more so on a slope.
	if lane := &c.fan.lanes[h.Sector]; h.Range > trustedRange && (slopes || lane.slopes && lane.seen > h.Range) {
		return float64(h.Top) > 2*c.band.bottom(z)
	} else if h.Faint && !c.floor.Guessed && float64(h.Top) < swell*h.Range*(h.Range-1) {
		return false
	}
	return !slopes || float64(h.Top) > c.band.bottom(z)+c.band.base
}

// rampUnder returns the height of the ground under a hit, if that is on a ramp. A ramp is wider than
// the low things that one lane may take for one, and one lane may lag behind it.
func (c *Camera) rampUnder(h *Hit) (height float64, ok bool) {
	rampAt := func(aside int) (float64, bool) {
		if lane := &c.fan.lanes[geom.Wrap(int(h.Sector)+aside)]; lane.slopes {
			return lane.rampAt(h.Range, c.band.base/4)
		}
		return 0, false
	}
	wide := int(geom.Clamp(hiddenRun/(h.Range*geom.SectorAngle)+1, 2, geom.Ahead/4))
	for _, aside := range [...]int{-wide, wide, -wide - 1, wide + 1} {
		if height, ok = rampAt(aside); ok {
			break
		}
	}
	if !ok {
		return 0, false
	}
	for _, aside := range [...]int{0, -1, 1} {
		if own, isRamp := rampAt(aside); isRamp {
			return own, true
		}
	}
	// Beside a ramp, the floor is seen to be level.
	own := &c.fan.lanes[h.Sector]
	return height, own.slopes || own.seen < h.Range
}
