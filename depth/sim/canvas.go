package sim

import (
	"math"
	"slices"
)

// What a ray shows, where it is not one of [Room.Things].
const (
	Floor   = -1
	Nothing = -2
)

// Hit is the exact place on the map where a ray met something.
type Hit struct {
	Thing   int // an index into [Room.Things], [Floor] or [Nothing]
	X, Y, Z float64
	Depth   float64 // along the sensor's axis
}

// canvas casts an image of rays into a room.
//
// It works in inverse depth, in which planes are linear across the image, so that a ray meets a
// cuboid without a division and whole tiles of the image can be passed over.
type canvas struct {
	width   int
	rays    []ray
	strips  []strip
	view    view      // of the last cast
	inverse []float32 // 1/depth; zero where a ray meets nothing
	shows   []int16

	solid, part solid // kept for their memory
}

// strip is a column of tiles, which is itself a tile.
type strip struct {
	tile
	tiles []tile
}

// tile is a square of pixels, with the box that holds their rays.
type tile struct {
	left, right, top, bottom int
	centre, reach            ray
}

// highest returns a bound on f over the tile's rays.
func (t *tile) highest(f linear) float32 {
	return f.at(t.centre) + abs(f.x)*t.reach.x + abs(f.y)*t.reach.y
}

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// enclose sets the tile's box to hold its rays.
func (c *canvas) enclose(t *tile) {
	low := c.rays[t.top*c.width+t.left]
	high := low
	for v := t.top; v < t.bottom; v++ {
		for _, r := range c.rays[v*c.width+t.left : v*c.width+t.right] {
			low, high = ray{min(low.x, r.x), min(low.y, r.y)}, ray{max(high.x, r.x), max(high.y, r.y)}
		}
	}
	const rounding = 1e-5
	t.centre, t.reach = ray{(low.x + high.x) / 2, (low.y + high.y) / 2}, ray{(high.x-low.x)/2 + rounding, (high.y-low.y)/2 + rounding}
}

// aim tabulates the rays and tiles. A lens bends rays smoothly, so they are worked out at the
// corners of each tile and blended in between.
func (c *canvas) aim(width, height int, lens func(u, v float64) (x, y float64)) {
	side := min(16, height)
	pixels := width * height
	c.width, c.strips = width, c.strips[:0]
	c.rays = slices.Grow(c.rays[:0], pixels)[:pixels]
	c.inverse = slices.Grow(c.inverse[:0], pixels)[:pixels]
	c.shows = slices.Grow(c.shows[:0], pixels)[:pixels]
	exact := func(u, v int) vector {
		x, y := lens(float64(u), float64(v))
		return vector{x: x, y: y}
	}
	blend := func(a, b vector, steps int) vector { return a.plus(b.minus(a).times(float64(steps) / float64(side))) }
	for left := 0; left < width; left += side {
		s := strip{tile: tile{left: left, right: min(left+side, width), bottom: height}}
		for top := 0; top < height; top += side {
			t := tile{left: left, right: s.right, top: top, bottom: min(top+side, height)}
			topLeft, topRight, bottomLeft, bottomRight := exact(left, top), exact(left+side, top), exact(left, top+side), exact(left+side, top+side)
			for v := top; v < t.bottom; v++ {
				from, to := blend(topLeft, bottomLeft, v-top), blend(topRight, bottomRight, v-top)
				for u := left; u < t.right; u++ {
					p := blend(from, to, u-left)
					c.rays[v*width+u] = ray{float32(p.x), float32(p.y)}
				}
			}
			c.enclose(&t)
			s.tiles = append(s.tiles, t)
		}
		c.enclose(&s.tile)
		c.strips = append(c.strips, s)
	}
}

// cast finds the first surface on each ray.
func (c *canvas) cast(room Room, v view) {
	c.view = v
	c.drawFloor(room.Wave)
	for _, pits := range [...]bool{true, false} {
		for i, thing := range room.Things {
			if (thing.Shape == Pit) == pits {
				c.draw(thing, int16(i))
			}
		}
	}
}

func (c *canvas) drawFloor(wave float64) {
	v := c.view
	floor := v.along(vector{z: -1 / v.eye.z})
	alongX, alongY := v.along(vector{x: 1}), v.along(vector{y: 1})
	eyeX, eyeY, lift := float32(v.eye.x), float32(v.eye.y), float32(wave/v.eye.z)
	inverse, shows := c.inverse[:len(c.rays)], c.shows[:len(c.rays)]
	for i, ray := range c.rays {
		const horizon = 1e-3 // 1/metres
		w := floor.at(ray)
		if w < horizon {
			inverse[i], shows[i] = 0, Nothing
			continue
		}
		if lift != 0 {
			z := 1 / w
			w /= 1 - lift*swell(0.9*(eyeX+z*alongX.at(ray)))*swell(0.3+0.7*(eyeY+z*alongY.at(ray)))
		}
		inverse[i], shows[i] = w, Floor
	}
}

// swell is a smooth wave between -1 and 1 with a period of 1, cheaper than a sine.
func swell(x float32) float32 {
	x = 2*(x-float32(math.Floor(float64(x)))) - 1
	return 4 * x * (1 - abs(x))
}

func (c *canvas) draw(thing Thing, index int16) {
	c.solid.set(thing, c.view)
	for i := range c.strips {
		if !c.solid.meets(&c.strips[i].tile) {
			continue
		}
		for j := range c.strips[i].tiles {
			t := &c.strips[i].tiles[j]
			if !c.solid.meets(t) {
				continue
			}
			c.solid.within(t, &c.part)
			for v := t.top; v < t.bottom; v++ {
				from, to := v*c.width+t.left, v*c.width+t.right
				c.part.draw(c.rays[from:to], c.inverse[from:to], c.shows[from:to], index)
			}
		}
	}
}

// point returns where ray i ended, for a sensor at v.
func (c *canvas) point(v view, i int) vector {
	direction := v.forward.plus(v.right.times(float64(c.rays[i].x))).plus(v.down.times(float64(c.rays[i].y)))
	return v.eye.plus(direction.times(1 / float64(c.inverse[i])))
}

func (c *canvas) hit(i int) Hit {
	p := c.point(c.view, i)
	return Hit{int(c.shows[i]), p.x, p.y, p.z, 1 / float64(c.inverse[i])}
}
