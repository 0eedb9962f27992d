package kernel

import (
	"math/rand/v2"
	"testing"
)

func TestVectorLocateAgreesWithPortable(t *testing.T) {
	locate, random := SelectLocate(false), rand.New(rand.NewPCG(3, 4))
	around := func(size float32) float32 { return size * (2*random.Float32() - 1) }
	cells := &Cells{Near: new([Batch]Cell), X: new([Batch]float32), Y: new([Batch]float32)}
	for trial := range 5000 {
		perRaw := [...]float32{0.1, 0.2, 1, 10}[trial%4]
		axis := func() Axis { return Axis{around(2000), around(perRaw), around(perRaw), around(perRaw)} }
		placing := &Placing{
			X: axis(), Y: axis(), Z: axis(), Least: float32(random.IntN(500)), Deepest: float32(random.IntN(1 << 16)),
			Reach: 20000 * random.Float32(), HalfWidth: 1000 * random.Float32(), Body: 20, Blur: perRaw / 50,
		}
		for i := range Batch {
			cells.Near[i], cells.X[i], cells.Y[i] = Cell(random.Uint32())>>random.IntN(8), around(3), around(3)
		}
		var got, want Spots
		locate(&got, cells, placing)
		PortableLocate(&want, cells, placing)
		for i := range Batch {
			if got.Solid>>i&1 == 0 {
				got.X[i], got.Y[i], got.Z[i], got.Square[i] = 0, 0, 0, 0
			} else if square := got.Square[i]; square < 0 || square >= ChartRows*ChartColumns {
				t.Fatalf("trial %d: square %d is off the chart", trial, square)
			}
		}
		if got != want {
			t.Fatalf("trial %d with %+v:\ngot  %v\nwant %v", trial, *placing, got, want)
		}
	}
}
