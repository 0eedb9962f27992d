package depth_test

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/fixture"
)

func raw(encoding depth.Encoding, order binary.ByteOrder, values any) depth.Raw {
	return depth.Raw{
		Data: fixture.Binary(order, values), Width: fixture.Width, Height: fixture.Height,
		Encoding: encoding, BigEndian: order == binary.BigEndian, Intrinsics: fixture.Intrinsics(),
	}
}

func TestEveryEncodingGivesTheSamePixels(t *testing.T) {
	pix := fixture.Pixels(0)
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		for _, packed := range []depth.Raw{
			raw(depth.Uint16, order, pix),
			raw(depth.Float32, order, fixture.Scaled[float32](pix, 1000)),
			raw(depth.Float64, order, fixture.Scaled[float64](pix, 1000)),
		} {
			padded := packed
			padded.Data, padded.Step = nil, len(packed.Data)/packed.Height+3
			for row := range slices.Chunk(packed.Data, padded.Step-3) {
				padded.Data = slices.Concat(padded.Data, row, []byte{1, 2, 3})
			}
			for _, in := range []depth.Raw{packed, padded} {
				var f depth.Frame
				if err := (depth.Calibration{}).Decode(&f, in); err != nil || !slices.Equal(f.Pix, pix) || f.Unit != depth.Millimetre {
					t.Errorf("encoding %d, %v, step %d: other pixels, a unit of %g, or %v", in.Encoding, order, in.Step, f.Unit, err)
				}
				if allocs := testing.AllocsPerRun(5, func() { _ = depth.Calibration{}.Decode(&f, in) }); allocs != 0 {
					t.Errorf("encoding %d allocates %g times", in.Encoding, allocs)
				}
			}
		}
	}
}

func TestFloatsThatAreNoDistanceAreNoReading(t *testing.T) {
	values := fixture.Scaled[float32](fixture.Pixels(0), 1000)
	none := []float32{float32(math.NaN()), float32(math.Inf(1)), -1, 0, 65.535, 1e30}
	copy(values, none)
	var f depth.Frame
	if err := (depth.Calibration{}).Decode(&f, raw(depth.Float32, binary.LittleEndian, values)); err != nil || slices.Max(f.Pix[:len(none)]) != 0 {
		t.Errorf("%v became %v, %v", none, f.Pix[:len(none)], err)
	}
}

func TestMinusInfinityIsTooNear(t *testing.T) {
	values := fixture.Scaled[float32](fixture.Pixels(0), 1000)
	values[0] = float32(math.Inf(-1))
	var f depth.Frame
	if err := (depth.Calibration{}).Decode(&f, raw(depth.Float32, binary.LittleEndian, values)); err != nil || float64(f.Pix[0])*f.Unit != depth.TooNear {
		t.Errorf("-Inf became %d counts of %g m, %v", f.Pix[0], f.Unit, err)
	}
}

func TestFloatsInMillimetresNeedTheirUnit(t *testing.T) {
	var f depth.Frame
	in := raw(depth.Float32, binary.LittleEndian, fixture.Scaled[float32](fixture.Pixels(0), 1))
	fixture.WantError(t, depth.Calibration{}.Decode(&f, in), "--depth-unit")
	if err := (depth.Calibration{Unit: 0.001}).Decode(&f, in); err != nil || !slices.Equal(f.Pix, fixture.Pixels(0)) {
		t.Errorf("with the unit given: other pixels, or %v", err)
	}
	sky := raw(depth.Float32, binary.LittleEndian, slices.Repeat([]float32{1000}, len(f.Pix)))
	if err := (depth.Calibration{}).Decode(&f, sky); err != nil {
		t.Errorf("a simulator's sky: %v", err)
	}
}

func TestDecodeRefusesImpossibleSizes(t *testing.T) {
	for _, in := range []depth.Raw{
		{Width: 0, Height: 1},
		{Width: -1, Height: -1},
		{Width: depth.MaxSide + 1, Height: 1},
		{Width: depth.MaxSide, Height: depth.MaxSide},
		{Width: 4, Height: 4, Data: make([]byte, 31)},
		{Width: 4, Height: 4, Step: 7, Data: make([]byte, 32)},
		{Width: 4, Height: 4, Step: math.MaxInt / 2, Data: make([]byte, 32)},
	} {
		var f depth.Frame
		if err := (depth.Calibration{}).Decode(&f, in); err == nil || f.Pix != nil {
			t.Errorf("%dx%d at a step of %d: got %v and %d pixels", in.Width, in.Height, in.Step, err, len(f.Pix))
		}
	}
}

func TestTheUserComesBeforeTheSourceAndThatBeforeNominalValues(t *testing.T) {
	focal := func(f float64) depth.Intrinsics { return depth.Intrinsics{Fx: f, Fy: f, Cx: 2, Cy: 2} }
	nominal := func(int, int) (depth.Intrinsics, error) { return focal(3), nil }
	for _, c := range []struct {
		user        depth.Calibration
		stated      depth.Frame
		focal, unit float64
	}{
		{depth.Calibration{Intrinsics: focal(5), Unit: 0.01, Nominal: nominal}, depth.Frame{Intrinsics: focal(4), Unit: 0.002}, 5, 0.01},
		{depth.Calibration{Nominal: nominal}, depth.Frame{Intrinsics: focal(4), Unit: 0.002}, 4, 0.002},
		{depth.Calibration{Nominal: nominal}, depth.Frame{}, 3, 0.001},
	} {
		f := c.stated
		if err := errors.Join(f.Resize(4, 4), c.user.Complete(&f)); err != nil || f.Intrinsics.Fx != c.focal || f.Unit != c.unit {
			t.Errorf("got fx %g, unit %g, %v; want %g and %g", f.Intrinsics.Fx, f.Unit, err, c.focal, c.unit)
		}
	}
}

func TestCalibrationErrorsNameTheFlag(t *testing.T) {
	good := depth.Intrinsics{Fx: 385, Fy: 385, Cx: 320, Cy: 240}
	lens := good
	lens.Distortion = depth.Distortion{Lens: depth.BrownConrady, Coefficients: [8]float64{math.NaN()}}
	for cause, c := range map[string]depth.Calibration{
		"no camera intrinsics": {},
		"are for 848x480":      {Intrinsics: depth.Intrinsics{Width: 848, Height: 480, Fx: 424, Fy: 424, Cx: 424, Cy: 240}},
		"another image size":   {Intrinsics: depth.Intrinsics{Fx: 424, Fy: 424, Cx: 424, Cy: 240}},
		"focal lengths":        {Intrinsics: depth.Intrinsics{Fx: 1.93, Fy: 1.93, Cx: 320, Cy: 240}},
		"lens distortion":      {Intrinsics: lens},
		"depth unit of 1000":   {Intrinsics: good, Unit: 1000},
	} {
		var f depth.Frame
		err := errors.Join(f.Resize(640, 480), c.Complete(&f))
		fixture.WantError(t, err, cause, " --")
		if _, ok := errors.AsType[*depth.CalibrationError](err); !ok {
			t.Errorf("%v is no CalibrationError", err)
		}
	}
}

func TestCloneIsIndependent(t *testing.T) {
	f := depth.Frame{Pix: []uint16{1, 2, 9, 3, 4}, Width: 2, Height: 2, Stride: 3}
	clone := f.Clone()
	clear(f.Pix)
	if got := clone.Row(1); !slices.Equal(got, []uint16{3, 4}) {
		t.Errorf("the clone's second row is %v", got)
	}
}
