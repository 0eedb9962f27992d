package sim

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/depthwatch/depthwatch/depth"
)

// Drawing a normal number for each pixel would take most of a frame's time, so noise is read from
// tables with a deviation of 1, starting at random places.
const (
	whiteStarts = 1 << 15
	rippleSide  = 256 // pixels, after which the blotches repeat
)

var whiteNoise = sync.OnceValue(func() []float32 {
	random := rand.New(rand.NewPCG(1, 0))
	table := make([]float32, whiteStarts+depth.MaxSide)
	for i := range table {
		table[i] = float32(random.NormFloat64())
	}
	return table
})

var rippleNoise = sync.OnceValue(func() *[rippleSide][rippleSide]float32 {
	const blotch = 8 // pixels
	const knots = rippleSide / blotch
	table, white := new([rippleSide][rippleSide]float32), whiteNoise()
	knot := func(u, v int) float32 { return white[v%knots*knots+u%knots] }
	for v := range rippleSide {
		for u := range rippleSide {
			i, j, s, t := u/blotch, v/blotch, float32(u%blotch)/blotch, float32(v%blotch)/blotch
			blend := (1-t)*((1-s)*knot(i, j)+s*knot(i+1, j)) + t*((1-s)*knot(i, j+1)+s*knot(i+1, j+1))
			table[v][u] = 1.5 * blend // blending leaves two thirds of the deviation
		}
	}
	return table
})

// measure turns the exact image into what the camera reports.
func (r *Renderer) measure(room Room) {
	rippleU, rippleV := r.random.IntN(rippleSide), r.random.IntN(rippleSide)
	dark := make([]bool, len(room.Things)-Nothing)
	for i, thing := range room.Things {
		dark[i-Nothing] = thing.Dark
	}
	for v := range r.frame.Height {
		r.measureRow(v, dark, &rippleNoise()[(v+rippleV)%rippleSide], uint8(rippleU))
	}
	r.addFlying()
	r.addSpeckle()
	r.addHoles(r.camera.Noise.Holes, r.frame.Width/120)
	if r.frames%2 == 1 {
		r.addHoles(-math.Log(1-min(r.camera.Noise.Blink, 0.99)), r.frame.Width/10) // they overlap
	}
	r.clearBorder()
	if blank := r.camera.Noise.Blank; blank != 0 {
		for i, value := range r.frame.Pix {
			r.frame.Pix[i] = cmp.Or(value, blank)
		}
	}
}

func (r *Renderer) measureRow(v int, dark []bool, ripple *[rippleSide]float32, rippleU uint8) {
	camera, noise, row := &r.camera, &r.camera.Noise, r.frame.Row(v)
	inverse, shows := r.inverse[v*len(row):][:len(row)], r.shows[v*len(row):][:len(row)]
	white := whiteNoise()[r.random.IntN(whiteStarts):][:len(row)]
	disparity := float32(camera.Intrinsics.Fx * camera.Baseline) // pixels at a depth of 1 m
	whiteScale, rippleScale := float32(noise.Disparity)/disparity, float32(noise.Ripple)/disparity
	nearest, perMetre := float32(1/camera.MinRange), float32(1/camera.Unit)
	farthest := max(float32(1/camera.MaxRange), perMetre/(math.MaxUint16-1))
	const trueFloor = 3 // metres
	farFloor := float32(noise.FarFloor)

	// Going leftwards, a point is hidden from the right imager once a nearer one has taken its place there.
	taken := float32(len(row))
	for u, exact := range slices.Backward(inverse) {
		place := float32(u) - exact*disparity
		shadowed := place > taken
		if !shadowed {
			taken = place
		}
		if farFloor != 0 && shows[u] == Floor && exact < 1.0/trueFloor {
			exact /= 1 + farFloor*(1/exact-trueFloor)
		}
		w := exact + white[u]*whiteScale + ripple[uint8(u)+rippleU]*rippleScale
		switch {
		case exact > nearest && r.random.Float64() < noise.Flicker:
			row[u] = r.anyDepth(1, 10)
		case exact > nearest, exact == 0, w < farthest, dark[shows[u]-Nothing],
			shadowed && noise.Shadows, place < 0 && noise.LeftBand:
			row[u] = 0
		default:
			row[u] = uint16(perMetre/w + 0.5)
		}
	}
}

// anyDepth returns a random reading between two depths.
func (r *Renderer) anyDepth(near, far float64) uint16 {
	return uint16(min((near+(far-near)*r.random.Float64())/r.camera.Unit, math.MaxUint16))
}

// scatter calls blot at random pixels until the areas that it returns add up to a share of the image.
func (r *Renderer) scatter(share float64, blot func(u, v int) (area int)) {
	for left := int(share * float64(len(r.frame.Pix))); left > 0; {
		left -= blot(r.random.IntN(r.frame.Width), r.random.IntN(r.frame.Height))
	}
}

// fill sets the pixels of row v from left up to right, as far as they are in the image.
func (r *Renderer) fill(v, left, right int, value uint16) {
	if v < 0 || v >= r.frame.Height {
		return
	}
	row := r.frame.Row(v)
	for u := max(left, 0); u < min(right, len(row)); u++ {
		row[u] = value
	}
}

func (r *Renderer) addSpeckle() {
	const farthest = 8 // metres
	r.scatter(r.camera.Noise.Speckle, func(u, v int) int {
		side, value := 1+r.random.IntN(max(r.camera.Noise.SpeckleSize, 1)), r.anyDepth(r.camera.MinRange, farthest)
		for dv := range side {
			r.fill(v+dv, u, u+side, value)
		}
		return side * side
	})
}

// addFlying moves pixels on either side of a jump in depth to somewhere between the two surfaces.
func (r *Renderer) addFlying() {
	const jump = 1.1 // the ratio of the depths
	share, pix := r.camera.Noise.Flying, r.frame.Pix
	if share == 0 {
		return
	}
	for _, step := range [...]int{1, r.width} {
		for i, shows := range r.shows[:len(pix)-step] {
			if shows == r.shows[i+step] || step == 1 && (i+1)%r.width == 0 {
				continue
			}
			near, far := 1/float64(max(r.inverse[i], r.inverse[i+step])), 1/float64(min(r.inverse[i], r.inverse[i+step]))
			for _, j := range [...]int{i, i + step} {
				if far > jump*near && far < r.camera.MaxRange && pix[j] != 0 && r.random.Float64() < share {
					pix[j] = r.anyDepth(near, far)
				}
			}
		}
	}
}

// addHoles empties discs, of up to a radius in pixels, whose areas add up to a share of the image.
func (r *Renderer) addHoles(share float64, largest int) {
	r.scatter(share, func(u, v int) (area int) {
		radius := r.random.IntN(largest + 1)
		for dv := -radius; dv <= radius; dv++ {
			du := int(math.Sqrt(float64(radius*(radius+1) - dv*dv)))
			r.fill(v+dv, u-du, u+du+1, 0)
			area += 2*du + 1
		}
		return area
	})
}

func (r *Renderer) clearBorder() {
	border, width, height := r.camera.Noise.Border, r.frame.Width, r.frame.Height
	for v := range height {
		if v < border || v >= height-border {
			clear(r.frame.Row(v))
		}
		r.fill(v, 0, border, 0)
		r.fill(v, width-border, width, 0)
	}
}
