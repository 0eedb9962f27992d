package sim

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
)

func perfect(width, height int, mount Mount) Camera {
	camera := NewCamera(width, height, mount)
	camera.Noise = Noise{}
	return camera
}

// inside is the plainest statement of a thing's shape, grown by a margin.
func inside(t Thing, p vector, margin float64) bool {
	along, side := t.axes()
	d := p.minus(vector{t.X, t.Y, p.z})
	if p.z < t.Bottom-margin || p.z > t.Top+margin {
		return false
	}
	if t.Shape == Cylinder {
		return math.Sqrt(d.dot(d)) <= t.Width/2+margin
	}
	return math.Abs(d.dot(along)) <= t.Length/2+margin && math.Abs(d.dot(side)) <= t.Width/2+margin
}

func TestEveryPixelIsTheFirstSurfaceOnItsRay(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 12 {
		camera := perfect(96, 60, Mount{Height: 0.2 + random.Float64(), Pitch: 40 * random.Float64(), Roll: 50*random.Float64() - 25, Yaw: 10, X: -0.1})
		room := Room{Things: append(Table(1, 0.4, 0.7, 1.2, 0.7),
			Column(0.8, -0.5, 0.3, 0.5), Box(2, -1, 0.5, 0.8, 1).Turned(90*random.Float64()), Wall(-3, 1.5, 9, 2), StepDown(3, 0.17))}
		pose := depth.Pose{X: -random.Float64(), Y: random.Float64() - 0.5, Theta: random.Float64() - 0.5}
		renderer := NewRenderer(camera, 0)
		frame, eye := renderer.Render(room, pose), camera.Mount.at(depth.Pose{}).eye
		for i, shows := range renderer.Shows() {
			if frame.Pix[i] == 0 {
				continue
			}
			var p vector
			p.x, p.y, p.z = renderer.Point(i)
			if shows == Floor && math.Abs(p.z) > 1e-3 || shows >= 0 && !inside(room.Things[shows].SeenFrom(pose), p, 1e-3) {
				t.Fatalf("pixel %d shows %d, but %v is not on it", i, shows, p)
			}
			for share := 0.02; share < 1; share += 0.04 {
				on := eye.plus(p.minus(eye).times(share))
				for j, thing := range room.Things {
					if thing.Shape != Pit && inside(thing.SeenFrom(pose), on, -1e-3) {
						t.Fatalf("pixel %d shows %d through thing %d", i, shows, j)
					}
				}
			}
		}
	}
}

func TestFloorFollowsTheMountAndLens(t *testing.T) {
	camera := perfect(424, 240, Mount{Height: 0.7, Pitch: 35, Roll: 12})
	camera.Intrinsics.Distortion = depth.Distortion{Lens: depth.BrownConrady, Coefficients: [8]float64{0.1, 0.01}}
	camera.Unit = 0.00025
	frame := NewRenderer(camera, 0).Render(Room{}, depth.Pose{})
	if err := frame.Validate(); err != nil {
		t.Fatal(err)
	}
	for _, pixel := range [][2]int{{5, 235}, {420, 130}, {200, 100}} {
		x, y := camera.Intrinsics.Ray(float64(pixel[0]), float64(pixel[1]))
		want := 0.7 / (math.Sin(35*degree) + math.Cos(35*degree)*(x*math.Sin(12*degree)+y*math.Cos(12*degree)))
		if got := float64(frame.Row(pixel[1])[pixel[0]]) * frame.Unit; math.Abs(got-want) > 0.002 {
			t.Errorf("pixel %v: got %.4f m, want %.4f m", pixel, got, want)
		}
	}
}

func share(pix []uint16, test func(uint16) bool) float64 {
	count := 0
	for _, value := range pix {
		if test(value) {
			count++
		}
	}
	return float64(count) / float64(len(pix))
}

func TestNoise(t *testing.T) {
	empty := func(value uint16) bool { return value == 0 }
	wrong := func(value uint16) bool { return value != 0 && value != 2000 }
	wall := Box(2, 0, 1, 20, 9)
	disparityAt1m := NewCamera(424, 240, Mount{}).Intrinsics.Fx * 0.05
	beyondOneDeviation := func(value uint16) bool { return math.Abs(1000/float64(value)-0.5)*disparityAt1m > 0.1 }
	for _, c := range []struct {
		name   string
		noise  Noise
		things []Thing
		test   func(uint16) bool
		want   float64
	}{
		{"perfect", Noise{}, []Thing{wall}, wrong, 0},
		{"disparity", Noise{Disparity: 0.1}, []Thing{wall}, beyondOneDeviation, 0.32},
		{"ripple", Noise{Ripple: 0.1}, []Thing{wall}, beyondOneDeviation, 0.32},
		{"holes", Noise{Holes: 0.05}, []Thing{wall}, empty, 0.05},
		{"speckle", Noise{Speckle: 0.01, SpeckleSize: 3}, []Thing{wall}, wrong, 0.01},
		{"border", Noise{Border: 6}, []Thing{wall}, empty, 1 - 412.0*228/(424*240)},
		{"left band", Noise{LeftBand: true}, []Thing{wall}, empty, disparityAt1m / 2 / 424},
		{"shadow", Noise{Shadows: true}, []Thing{wall, Box(0.5, 0, 0.01, 0.1, 9)}, empty, disparityAt1m * 1.5 / 424},
		{"dark", Noise{}, []Thing{wall, Box(1, 5, 0.01, 10, 9).Darkened()}, empty, 0.5},
		{"flying", Noise{Flying: 0.8}, []Thing{wall, Box(1, 0, 0.01, 20, 4)}, func(v uint16) bool { return v > 1011 && v < 2000 }, 0.8 * 2 / 240},
		{"too near", Noise{Flicker: 0.03}, []Thing{Box(0.1, 0, 1, 20, 9)}, empty, 0.97},
	} {
		camera := NewCamera(424, 240, Mount{Height: 4})
		camera.Noise = c.noise
		frame := NewRenderer(camera, 1).Render(Room{Things: c.things}, depth.Pose{})
		if got := share(frame.Pix, c.test); math.Abs(got-c.want) > 0.1*c.want {
			t.Errorf("%s: got a share of %.4f, want %.4f", c.name, got, c.want)
		}
	}
}

func TestWaveMovesTheFloorByItsHeight(t *testing.T) {
	renderer := NewRenderer(perfect(212, 120, Mount{Height: 1, Pitch: 45}), 0)
	renderer.Render(Room{Wave: 0.02}, depth.Pose{})
	var low, high float64
	for i := range renderer.Shows() {
		_, _, z := renderer.Point(i)
		low, high = min(low, z), max(high, z)
	}
	if math.Abs(low+0.02) > 0.001 || math.Abs(high-0.02) > 0.001 {
		t.Errorf("the floor lies between %.3f and %.3f m, want ±0.020", low, high)
	}
}

func TestSeedDecidesTheFrame(t *testing.T) {
	camera, room := NewCamera(106, 60, Mount{Height: 0.6, Pitch: 15}), Room{Things: museum()}
	first := NewRenderer(camera, 7).Render(room, depth.Pose{}).Pix
	used := NewRenderer(NewCamera(212, 120, Mount{Height: 1}), 1)
	used.Render(room, depth.Pose{})
	used.Reset(camera, 7)
	if !slices.Equal(first, used.Render(room, depth.Pose{}).Pix) {
		t.Error("the same seed gave another frame")
	}
	if slices.Equal(first, used.Render(room, depth.Pose{}).Pix) {
		t.Error("the second frame has the noise of the first")
	}
}

func BenchmarkRender(b *testing.B) {
	for _, size := range [][2]int{{424, 240}, {848, 480}, {1280, 720}} {
		b.Run(fmt.Sprintf("%dx%d", size[0], size[1]), func(b *testing.B) {
			renderer, room := NewRenderer(NewCamera(size[0], size[1], Mount{Height: 0.6, Pitch: 15}), 1), Room{Things: museum()}
			for b.Loop() {
				renderer.Render(room, depth.Pose{})
			}
		})
	}
}

func TestSeesWhatIsRendered(t *testing.T) {
	camera := perfect(106, 60, Mount{Height: 0.7, Pitch: 45, Roll: 12, Yaw: 20})
	camera.Intrinsics.Distortion = depth.Distortion{Lens: depth.BrownConrady, Coefficients: [8]float64{-0.06}}
	renderer := NewRenderer(camera, 0)
	renderer.Render(Room{}, depth.Pose{})
	for i, shows := range renderer.Shows() {
		x, y, z := renderer.Point(i)
		want := min(i%106, i/106) >= 5 && i%106 <= 101 && i/106 <= 55
		if shows == Floor && x < 8 && camera.Sees(x, y, z, 4.5) != want {
			t.Fatalf("pixel %d,%d: got %t", i%106, i/106, !want)
		}
	}
}
