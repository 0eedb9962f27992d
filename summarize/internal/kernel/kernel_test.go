package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"
)

func randomRays(random *rand.Rand, width int) Rays {
	rays := Rays{X: make([]int16, width), Y: make([]int16, width)}
	for u := range width {
		rays.X[u], rays.Y[u] = int16(random.Uint32()), int16(random.Uint32())
	}
	return rays
}

func randomBand(random *rand.Rand) *Band {
	band := &Band{Width: 1 + random.IntN(100), Shift: random.UintN(4)}
	band.Rows, band.Stride = 1+random.IntN(StepRows<<band.Shift), band.Width+random.IntN(9)
	if random.IntN(4) > 0 {
		band.Rows = StepRows * (1 + random.IntN(1<<band.Shift))
	}
	band.Upper, band.Lower = randomRays(random, band.Width+band.Width&1), randomRays(random, band.Width+band.Width&1)
	band.Pix = make([]uint16, 1+(band.Rows-1)*band.Stride+band.Width)[1:]
	reach := 1 << (4 + random.IntN(13)) // as depth units differ
	for i := range band.Pix {
		band.Pix[i] = [...]uint16{0, 0xffff, uint16(random.IntN(reach))}[min(random.IntN(12), 2)]
	}
	return band
}

func TestVectorAgreesWithPortable(t *testing.T) {
	t.Log("kernels:", vectors())
	random := rand.New(rand.NewPCG(1, 2))
	word := func() int16 { return max(int16(random.Uint32()), -32767) >> random.IntN(8) }
	for trial := range 20000 {
		band := randomBand(random)
		limits := &Limits{
			DownX: word(), DownY: word(), DownZ: word(), Top: word(), Floor: word(),
			Least: uint16(random.Uint32()) >> random.IntN(16),
		}
		limits.Least = min(limits.Least, 60000)
		limits.Far = MaxFar(limits.Least) >> random.IntN(3)
		want := make([]Tile, (band.Width+TileWidth-1)/TileWidth+1) // one more, to catch an overrun
		Portable(want, band, limits)
		for _, v := range vectors() {
			got := make([]Tile, len(want))
			if v.reduce(got, band, limits); !slices.Equal(got, want) {
				t.Fatalf("trial %d, %dx%d with %+v:\n%s gives %v\nwant %v", trial, band.Width, band.Rows, *limits, v.name, got, want)
			}
		}
	}
}

// downwards returns a band of a camera that looks straight down at a floor 1000 units away.
func downwards(width, rows int) (*Band, *Limits) {
	rays := Rays{X: make([]int16, width), Y: make([]int16, width)}
	band := &Band{Pix: slices.Repeat([]uint16{1000}, width*rows), Stride: width, Width: width, Rows: rows, Upper: rays, Lower: rays, Shift: 2}
	return band, &Limits{DownZ: 1 << 14, Top: 100 / 4, Floor: 950 / 4, Least: 50, Far: MaxFar(50)}
}

func TestWhatATileHolds(t *testing.T) {
	const width = 16
	for _, test := range []struct {
		name   string
		pixels []int
		depth  uint16
		want   Tile
	}{
		{"floor", nil, 0, Tile{}},
		{"a lone speck", []int{width + 2}, 500, Tile{}},
		{"two in a row", []int{2, 3}, 500, Tile{Blocks: 1, Columns: 1, Near: 450}},
		{"two in a column", []int{2, width + 2}, 500, Tile{Blocks: 1, Columns: 1, Near: 450}},
		{"two blocks", []int{2, 3, 6*width + 6, 6*width + 7}, 500, Tile{Blocks: 2, Columns: 4, Rows: 3, Near: 450}},
		{"above the robot", []int{2, 3}, 80, Tile{}},
		{"below the floor", []int{2, 3, width + 2}, 1200, Tile{}},
		{"zero", []int{2, 3, width + 2}, 0, Tile{}},
		{"a few millimetres", []int{2, 3, width + 2}, 4, Tile{}},
		{"saturated", []int{2, 3, width + 2}, 0xffff, Tile{}},
	} {
		band, limits := downwards(width, 8)
		for _, i := range test.pixels {
			band.Pix[i] = test.depth
		}
		tiles := make([]Tile, 2)
		if Portable(tiles, band, limits); tiles[0] != test.want {
			t.Errorf("%s: got %+v, want %+v", test.name, tiles[0], test.want)
		}
	}
}

func TestLayoutIsWhatTheAssemblyExpects(t *testing.T) {
	var b Band
	var l Limits
	const word = unsafe.Sizeof(0)
	got := []uintptr{
		unsafe.Offsetof(b.Stride), unsafe.Offsetof(b.Rows), unsafe.Offsetof(b.Upper), unsafe.Offsetof(b.Lower),
		unsafe.Offsetof(b.Shift), unsafe.Offsetof(l.DownZ), unsafe.Offsetof(l.Top), unsafe.Offsetof(l.Floor),
		unsafe.Offsetof(l.Least), unsafe.Offsetof(l.Far), unsafe.Sizeof(Tile{}),
	}
	if want := []uintptr{3 * word, 5 * word, 6 * word, 12 * word, 18 * word, 4, 6, 8, 10, 12, 8}; !slices.Equal(got, want) {
		t.Errorf("offsets are %v, want %v", got, want)
	}
}

// BenchmarkKernel reduces as many pixels as a frame of 848x480 has.
func BenchmarkKernel(b *testing.B) {
	run := func(name string, reduce Func) {
		b.Run(name, func(b *testing.B) {
			band, limits := downwards(848, 16)
			tiles := make([]Tile, band.Width/TileWidth)
			for b.Loop() {
				for range 480 / band.Rows {
					reduce(tiles, band, limits)
				}
			}
		})
	}
	for _, v := range vectors() {
		run(v.name, v.reduce)
	}
	run("portable", Portable)
}
