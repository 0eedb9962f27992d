package sim

import (
	"iter"
	"math/rand/v2"

	"github.com/depthwatch/depthwatch/depth"
)

// Renderer casts rays through one camera. It is for one goroutine at a time.
type Renderer struct {
	canvas
	camera Camera
	random *rand.Rand
	frame  depth.Frame
	frames int // rendered so far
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
	r.camera, r.random, r.frames = camera, rand.New(rand.NewPCG(seed, 0)), 0
	r.aim(in.Width, in.Height, in.Ray)
}

// Render returns room as seen from pose, with new noise. The frame has no time, and is valid until
// the next call.
func (r *Renderer) Render(room Room, pose depth.Pose) *depth.Frame {
	r.cast(room, r.camera.Mount.at(pose))
	r.measure(room)
	r.frames++
	r.frame.Unit, r.frame.Intrinsics, r.frame.Origin = r.camera.Unit, r.camera.Intrinsics, depth.Simulator
	return &r.frame
}

// Shows returns what each pixel of the last frame was aimed at, whatever the camera made of it: an
// index into [Room.Things], [Floor] or [Nothing]. It is valid until the next frame.
func (r *Renderer) Shows() []int16 { return r.shows }

// Point returns the exact place that pixel i of the last frame was aimed at, on the robot's axes.
// It has no meaning for a pixel that shows [Nothing].
func (r *Renderer) Point(i int) (x, y, z float64) {
	p := r.point(r.camera.Mount.at(depth.Pose{}), i)
	return p.x, p.y, p.z
}

// Hits yields where the pixels of the last frame met things, whatever the camera made of them.
// It leaves out the empty border and the left band, where this camera never measures.
func (r *Renderer) Hits() iter.Seq[Hit] {
	return func(yield func(Hit) bool) {
		border, band := r.camera.Noise.Border, float32(0)
		if r.camera.Noise.LeftBand {
			band = float32(r.camera.Intrinsics.Fx * r.camera.Baseline)
		}
		for v := border; v < r.frame.Height-border; v++ {
			for u := border; u < r.width-border; u++ {
				if i := v*r.width + u; r.shows[i] > Floor && float32(u) >= band*r.inverse[i] && !yield(r.hit(i)) {
					return
				}
			}
		}
	}
}

// Eye returns where the camera was on the map for the last frame.
func (r *Renderer) Eye() (x, y, z float64) { return r.view.eye.x, r.view.eye.y, r.view.eye.z }
