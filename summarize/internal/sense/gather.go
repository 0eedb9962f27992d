package sense

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/kernel"
)

// gather puts the tiles that are believed into the bins, and empties the others.
//
// Two tiles side by side are one patch if they show one surface and fit into a sector. Most tiles lie
// well inside a surface, and there two rows of them say no less together than each alone.
func (c *Camera) gather() {
	t, k := &c.tiles, &c.placing
	*k, t.patches = c.newPlacing(), t.patches[:0]
	stride, second := t.stride(), k.across-1
	for row := 1; row <= t.rows; row += 2 {
		upper, lower := t.all[row*stride:][:stride], t.all[(row+1)*stride:][:stride]
		for left := 1; left+second < len(upper); left += k.across {
			a, b, d, e := &upper[left], &upper[left+second], &lower[left], &lower[left+second]
			i := row*stride + left
			switch {
			case a.Blocks|b.Blocks|d.Blocks|e.Blocks == 0:
			case a.Blocks >= k.full && b.Blocks >= k.full && d.Blocks >= k.full && e.Blocks >= k.full &&
				k.agree(min(a.Near, b.Near, d.Near, e.Near), max(a.Near, b.Near, d.Near, e.Near)):
				group := surfaceOf(a).join(surfaceOf(d), 0, t.height/2)
				if second > 0 {
					group = group.join(surfaceOf(b).join(surfaceOf(e), 0, t.height/2), halfWidth, 0)
				}
				c.place(i, group, &k.group)
			default:
				if a.Blocks|b.Blocks != 0 {
					c.gatherRow(i, a, b)
				}
				if d.Blocks|e.Blocks != 0 {
					c.gatherRow(i+stride, d, e)
				}
			}
		}
	}
	c.bins.add(t.patches)
}

// gatherRow places tile i and the one beside it, which may be the same.
func (c *Camera) gatherRow(i int, a, b *kernel.Tile) {
	k := &c.placing
	if a != b && a.Blocks > 1 && b.Blocks > 1 && k.agree(min(a.Near, b.Near), max(a.Near, b.Near)) {
		if pair := surfaceOf(a).join(surfaceOf(b), halfWidth, 0); k.isEnough(pair.blocks, a.Near) {
			c.place(i, pair, &k.pair)
			return
		}
	}
	if a.Blocks > 0 {
		c.gatherTile(i, a)
	}
	if a != b && b.Blocks > 0 {
		c.gatherTile(i+1, b)
	}
}

// gatherTile places tile i if it is believed, by itself or with those around it.
func (c *Camera) gatherTile(i int, tile *kernel.Tile) {
	switch k := &c.placing; {
	case !k.isEnough(int(tile.Blocks), tile.Near) && (tile.Blocks < 2 || !c.isSupported(i)):
		tile.Blocks = 0
	case tile.Near == 0:
		centre := c.tiles.centres[i]
		k.tooNear = k.tooNear || c.Along(float64(centre.x), float64(centre.y)).X > 0
	default:
		c.place(i, surfaceOf(tile), &k.tile)
	}
}

// isSupported reports whether enough blocks in tile i and those around it agree with its depth.
func (c *Camera) isSupported(i int) bool {
	all, stride, k := c.tiles.all, c.tiles.stride(), &c.placing
	near, blocks := all[i].Near, 0
	window := int(c.noise.scatter(float64(near+c.Least)*k.unit) / k.unit)
	for _, row := range [...]int{i, i - stride, i + stride} {
		for j := range 3 {
			other := &all[row-1:][:3][j]
			blocks += int(other.Blocks) * (geom.Bit(other.Blocks > 1) & geom.Bit(uint(int(other.Near)-int(near)+window) <= uint(2*window)))
		}
	}
	return k.isEnough(blocks, near)
}

const halfWidth = kernel.TileWidth / 2 // blocks across a tile

// surface adds up blocks: their places, counted in blocks from a corner, and their depths less [camera.Camera.Least].
type surface struct{ blocks, columns, rows, depth int }

func surfaceOf(t *kernel.Tile) surface {
	return surface{int(t.Blocks), int(t.Columns), int(t.Rows), int(t.Near)*int(t.Blocks) + int(t.Excess)}
}

// join adds a surface whose corner lies some blocks to the right and down.
func (s surface) join(t surface, right, down int) surface {
	return surface{s.blocks + t.blocks, s.columns + t.columns + right*t.blocks, s.rows + t.rows + down*t.blocks, s.depth + t.depth}
}

// placing holds what is the same for every tile of a frame.
type placing struct {
	unit, least, perFx, perFy float64
	// These are how far one pixel to the right, or down, moves a point at a depth of 1.
	upU, upV, sideU, sideV float64
	across                 int // tiles in a pair
	tile, pair, group      window
	full                   uint8  // blocks
	noise                  uint64 // in 2⁻³² for each unit of depth
	// Plenty of blocks are enough at any depth, and fewer if they cover this area, in squared units.
	plenty, area, leastDepth int
	// tooNear says that the camera itself finds something ahead too near to measure.
	tooNear bool
}

// window is a rectangle of tiles, in pixels.
type window struct {
	across, down float64 // half its size
	u, v         float64 // its middle, from that of its first tile
	faint        int     // blocks
}

func (c *Camera) newPlacing() placing {
	left, height, unit, across := c.Base.Heading.Left(), c.tiles.height, c.Frame.Unit, 1
	if 2*kernel.TileWidth < groupAngle*c.Fx {
		across = 2
	}
	blocks := halfWidth * height / 2
	of := func(columns, rows int) window {
		return window{
			across: float64(halfWidth * columns), down: float64(height / 2 * rows),
			u: float64(halfWidth * (columns - 1)), v: float64(height / 2 * (rows - 1)), faint: int(faintArea*float64(blocks)) * columns * rows,
		}
	}
	return placing{
		unit: unit, least: float64(c.Least), perFx: 1 / c.Fx, perFy: 1 / c.Fy,
		upU: math.Abs(c.Right.Z) / c.Fx, upV: math.Abs(c.Down.Z) / c.Fy,
		sideU: math.Abs(c.Right.Flat().Dot(left)) / c.Fx, sideV: math.Abs(c.Down.Flat().Dot(left)) / c.Fy,
		across: across, tile: of(1, 1), pair: of(across, 1), group: of(across, 2),
		full: uint8(blocks * 2 / 3), noise: uint64(float64(c.noise) * unit * (1 << 32)),
		plenty: leastBlocks + 3*height/2, area: int(min(leastArea*c.Fx*c.Fy/4/(unit*unit), 1<<53)), leastDepth: int(c.Least),
	}
}

// agree reports whether two depths differ by little more than the noise.
func (k *placing) agree(near, far uint16) bool {
	return near > 0 && uint64(far-near) < uint64(near/32)+uint64(near)*uint64(near)*k.noise>>32
}

// isEnough reports whether some blocks at a tile's depth are more than speckle.
func (k *placing) isEnough(blocks int, near uint16) bool {
	depth := int(near) + k.leastDepth
	return blocks >= k.plenty || blocks >= leastBlocks && blocks*depth*depth >= k.area
}

// place makes a patch of the surface in a window that begins at tile i. One that fills a part of it is taken to
// reach in from one side, as far as its middle says.
func (c *Camera) place(i int, s surface, w *window) {
	k, centre, share := &c.placing, &c.tiles.centres[i], 1/float64(s.blocks)
	z := (float64(s.depth)*share + k.least) * k.unit
	u, v := float64(2*s.columns+s.blocks)*share-w.across, float64(2*s.rows+s.blocks)*share-w.down
	x, y := float64(centre.x)+(w.u+u)*k.perFx, float64(centre.y)+(w.v+v)*k.perFy
	across, down := (w.across-math.Abs(u))*z, (w.down-math.Abs(v))*z
	height, tall := (c.Axis.Z+x*c.Right.Z+y*c.Down.Z)*z+c.Origin.Z, across*k.upU+down*k.upV
	if n := len(c.tiles.patches); height-tall < c.band.top {
		c.tiles.patches = c.tiles.patches[:n+1]
		p := &c.tiles.patches[n]
		p.offset = geom.Vec2{X: (c.Axis.X + x*c.Right.X + y*c.Down.X) * z, Y: (c.Axis.Y + x*c.Right.Y + y*c.Down.Y) * z}
		p.radius, p.bottom, p.top, p.blocks, p.faint = across*k.sideU+down*k.sideV, height-tall, height+tall, int32(s.blocks), s.blocks <= w.faint
	}
}
