package accuracy

import (
	"math"
	"math/rand/v2"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
)

// dice draws the parts of a scene.
type dice struct{ *rand.Rand }

func (d dice) between(low, high float64) float64 { return low + (high-low)*d.Float64() }
func (d dice) around(reach float64) float64      { return d.between(-reach, reach) }
func (d dice) chance(p float64) bool             { return d.Float64() < p }

// upTo draws a distance that is at its limit in one case of four.
func (d dice) upTo(low, limit float64) float64 {
	if d.chance(0.25) {
		return limit
	}
	return d.between(low, limit)
}

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// camera draws a stereo camera 0.08 to 1.8 m high, pitched -15° to 50° and rolled up to 25°.
func (d dice) camera() sim.Camera {
	size := pick(d, [2]int{424, 240}, [2]int{640, 360}, [2]int{640, 480}, [2]int{848, 480}, [2]int{1280, 720})
	camera := sim.NewCamera(size[0], size[1], sim.Mount{
		Height: d.between(0.08, 1.8), Pitch: d.between(-15, 50), Roll: d.around(pick(d, 3.0, 25)),
	})
	in := &camera.Intrinsics
	in.Fx *= pick(d, 1, d.between(1, 1.7)) // 87° down to 58° wide
	in.Fy = in.Fx * (1 + d.around(0.005))
	in.Cx += d.around(0.015) * float64(in.Width)
	in.Cy += d.around(0.015) * float64(in.Height)
	camera.MinRange = d.between(0.15, 0.28)
	camera.Unit = pick(d, depth.Millimetre, depth.Millimetre, 0.00025, 0.0002)

	noise := &camera.Noise
	noise.Disparity, noise.Ripple = d.between(0.04, 0.1), d.between(0, 0.05)
	noise.Holes, noise.Speckle = d.between(0, 0.015), d.between(0, 0.001)
	noise.LeftBand = d.chance(0.75)
	return camera
}

// furniture draws a box or a column whose near side is about at x.
func (d dice) furniture(x, y float64) sim.Thing {
	if d.chance(0.3) {
		return sim.Column(x, y, d.between(0.3, 0.55), d.between(1, 1.9))
	}
	return d.box(x, y)
}

func (d dice) box(x, y float64) sim.Thing {
	return sim.Box(x, y, d.between(0.2, 0.8), d.between(0.2, 0.8), d.between(0.2, 1.3)).Turned(pick(d, 0, d.around(45)))
}

// blank draws what a camera writes for no reading, other than zero: 65535 or a few millimetres.
func (d dice) blank(unit float64) uint16 {
	return pick(d, math.MaxUint16, uint16(d.between(0.001, 0.009)/unit))
}

// hazard draws anything that a robot must not drive into, with its near side about at x.
func (d dice) hazard(x, y float64) []sim.Thing {
	pit := sim.Box(x, y, d.between(0.8, 1.5), d.between(0.6, 1.2), 0).Above(-0.17)
	pit.Shape = sim.Pit
	return pick(d,
		[]sim.Thing{d.furniture(x, y)}, []sim.Thing{d.furniture(x, y)}, []sim.Thing{pit},
		[]sim.Thing{sim.Column(x, y, 0.03, 1)}, []sim.Thing{sim.Box(x, y, 0.25, 0.25, 0.12)},
		[]sim.Thing{d.box(x, y).Darkened()}, sim.Table(x, y, 0.7, 1.2, 0.75))
}
