package depth_test

import (
	"math"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/fixture"
)

// project is OpenCV's documented model, the inverse of Ray.
func project(in depth.Intrinsics, x, y float64) (u, v float64) {
	k, r := in.Distortion.Coefficients, math.Hypot(x, y)
	if in.Distortion.Lens == depth.Equidistant {
		a := math.Atan(r)
		scale := (a + k[0]*a*a*a + k[1]*math.Pow(a, 5) + k[2]*math.Pow(a, 7) + k[3]*math.Pow(a, 9)) / r
		return in.Fx*x*scale + in.Cx, in.Fy*y*scale + in.Cy
	}
	r2, r4, r6 := r*r, math.Pow(r, 4), math.Pow(r, 6)
	scale := (1 + k[0]*r2 + k[1]*r4 + k[4]*r6) / (1 + k[5]*r2 + k[6]*r4 + k[7]*r6)
	return in.Fx*(x*scale+2*k[2]*x*y+k[3]*(r2+2*x*x)) + in.Cx, in.Fy*(y*scale+k[2]*(r2+2*y*y)+2*k[3]*x*y) + in.Cy
}

func TestRayUndoesTheLens(t *testing.T) {
	for model, coefficients := range map[string][]float64{
		"None":                {},
		"plumb_bob":           {-0.055, 0.066, 0.0005, -0.0007, -0.004},
		"rational_polynomial": {0.18, -0.053, 0.00005, -0.00002, 0.00003, 0.52, -0.059, -0.0075},
		"equidistant":         {-0.007, 0.043, -0.04, 0.007},
	} {
		distortion, err := depth.NewDistortion(model, coefficients)
		if err != nil {
			t.Fatal(err)
		}
		in := depth.Intrinsics{Fx: 252, Fy: 251, Cx: 258.5, Cy: 255.5, Distortion: distortion}
		for i := range 64 * 64 {
			u, v := float64(i%64*8), float64(i/64*8)
			x, y := in.Ray(u, v)
			if !(x*(u-in.Cx)+y*(v-in.Cy) > 0 && math.Hypot(x, y) < 20) {
				t.Fatalf("%s: pixel %g,%g looks along %g,%g", model, u, v, x, y)
			}
			if gotU, gotV := project(in, x, y); math.Hypot(u-in.Cx, v-in.Cy) < 256 && math.Hypot(gotU-u, gotV-v) > 0.01 {
				t.Fatalf("%s: pixel %g,%g comes back as %g,%g", model, u, v, gotU, gotV)
			}
		}
	}
}

func TestAnUnknownLensIsRefusedOnlyIfItDistorts(t *testing.T) {
	if d, err := depth.NewDistortion("Ftheta", make([]float64, 5)); err != nil || d != (depth.Distortion{}) {
		t.Errorf("without coefficients: got %v, %v", d, err)
	}
	_, err := depth.NewDistortion("Ftheta", []float64{0.9})
	fixture.WantError(t, err, "Ftheta", "--intrinsics")
	_, err = depth.NewDistortion("plumb_bob", []float64{0: 0.1, 11: 0.2})
	fixture.WantError(t, err, "12 coefficients")
}
