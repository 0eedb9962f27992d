package sim

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/depthwatch/depthwatch/depth"
)

// What a pixel shows, where it is not one of [Room.Things].
const (
	Floor   = -1
	Nothing = -2
)

// Renderer casts rays through one camera. It is for one goroutine at a time.
//
// It works in inverse depth, in which planes are linear across the image, so that a ray meets a
// cuboid without a division and whole tiles of the image can be passed over.
type Renderer struct {
	camera  Camera
	random  *rand.Rand
	rays    []ray
	tiles   []tile
	inverse []float32 // 1/depth; zero where a ray meets nothing
	shows   []int16
	frame   depth.Frame
}

// NewRenderer returns a renderer whose noise follows from seed. It panics on a size that
// [depth.CheckSize] refuses.
func NewRenderer(camera Camera, seed uint64) *Renderer {
	r := new(Renderer)
	r.Reset(camera, seed)
	return r
}

// Reset makes r, which may be the zero Renderer, what [NewRenderer] would return, reusing its memory.
func (r *Renderer) Reset(camera Camera, seed uint64) {
	in := camera.Intrinsics
	if err := r.frame.Resize(in.Width, in.Height); err != nil {
		panic(err)
	}
	r.camera, r.random = camera, rand.New(rand.NewPCG(seed, 0))
	pixels := in.Width * in.Height
	r.rays = slices.Grow(r.rays[:0], pixels)[:pixels]
	r.inverse = slices.Grow(r.inverse[:0], pixels)[:pixels]
	r.shows = slices.Grow(r.shows[:0], pixels)[:pixels]
	r.aim()
}

// Render returns room as seen from pose, with new noise. The frame has no time, and is valid until
// the next call.
func (r *Renderer) Render(room Room, pose depth.Pose) *depth.Frame {
	v := r.camera.Mount.at(pose)
	r.drawFloor(v, room.Wave)
	for _, pits := range [...]bool{true, false} {
		for i, thing := range room.Things {
			if (thing.Shape == Pit) == pits {
				r.draw(newSolid(thing, v), int16(i))
			}
		}
	}
	r.measure(room)
	r.frame.Unit, r.frame.Intrinsics, r.frame.Origin = r.camera.Unit, r.camera.Intrinsics, depth.Simulator
	return &r.frame
}

// Shows returns what each pixel of the last frame was aimed at, whatever the camera made of it: an
// index into [Room.Things], [Floor] or [Nothing]. It is valid until the next frame.
func (r *Renderer) Shows() []int16 { return r.shows }

// Point returns the exact place that pixel i of the last frame was aimed at, on the robot's axes.
// It has no meaning for a pixel that shows [Nothing].
func (r *Renderer) Point(i int) (x, y, z float64) {
	v := r.camera.Mount.at(depth.Pose{})
	direction := v.forward.plus(v.right.times(float64(r.rays[i].x))).plus(v.down.times(float64(r.rays[i].y)))
	p := v.eye.plus(direction.times(1 / float64(r.inverse[i])))
	return p.x, p.y, p.z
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

// aim tabulates the rays and tiles. A lens bends rays smoothly, so they are worked out at the
// corners of each tile and blended in between.
func (r *Renderer) aim() {
	const side = 16
	in := r.camera.Intrinsics
	exact := func(u, v int) vector {
		x, y := in.Ray(float64(u), float64(v))
		return vector{x: x, y: y}
	}
	blend := func(a, b vector, steps int) vector { return a.plus(b.minus(a).times(float64(steps) / side)) }
	r.tiles = r.tiles[:0]
	for top := 0; top < in.Height; top += side {
		for left := 0; left < in.Width; left += side {
			a, b, c, d := exact(left, top), exact(left+side, top), exact(left, top+side), exact(left+side, top+side)
			low := vector{x: min(a.x, b.x, c.x, d.x), y: min(a.y, b.y, c.y, d.y)}
			reach := vector{x: max(a.x, b.x, c.x, d.x), y: max(a.y, b.y, c.y, d.y)}.minus(low).times(0.5)
			t := tile{
				left: left, right: min(left+side, in.Width), top: top, bottom: min(top+side, in.Height),
				centre: ray{float32(low.x + reach.x), float32(low.y + reach.y)},
				reach:  ray{float32(reach.x), float32(reach.y)},
			}
			for v := top; v < t.bottom; v++ {
				from, to := blend(a, c, v-top), blend(b, d, v-top)
				for u := left; u < t.right; u++ {
					p := blend(from, to, u-left)
					r.rays[v*in.Width+u] = ray{float32(p.x), float32(p.y)}
				}
			}
			r.tiles = append(r.tiles, t)
		}
	}
}

func (r *Renderer) drawFloor(v view, wave float64) {
	floor := v.along(vector{z: -1 / v.eye.z})
	alongX, alongY := v.along(vector{x: 1}), v.along(vector{y: 1})
	eyeX, eyeY, lift := float32(v.eye.x), float32(v.eye.y), float32(wave/v.eye.z)
	inverse, shows := r.inverse[:len(r.rays)], r.shows[:len(r.rays)]
	for i, ray := range r.rays {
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

func (r *Renderer) draw(s solid, index int16) {
	var part solid
	for i := range r.tiles {
		t := &r.tiles[i]
		if !s.within(t, &part) {
			continue
		}
		for v := t.top; v < t.bottom; v++ {
			from, to := v*r.frame.Width+t.left, v*r.frame.Width+t.right
			part.draw(r.rays[from:to], r.inverse[from:to], r.shows[from:to], index)
		}
	}
}
