package camera

import (
	"math"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
)

func TestTablesFollowTheLensBothWays(t *testing.T) {
	for name, distortion := range map[string]depth.Distortion{
		"pinhole":    {},
		"pincushion": {Lens: depth.BrownConrady, Coefficients: [8]float64{0.15, 0.02, 0.002, -0.001}},
		"barrel":     {Lens: depth.BrownConrady, Coefficients: [8]float64{0.18, -0.05, 0, 0, 0, 0.52, -0.06, -0.007}},
		"fisheye":    {Lens: depth.Equidistant, Coefficients: [8]float64{-0.01, 0.04}},
	} {
		in := depth.Intrinsics{Fx: 252, Fy: 252, Cx: 258, Cy: 255, Distortion: distortion}
		lens := NewLens(in, 512, 512)
		for v := 0.0; v < 512; v += 7 {
			for u := 0.0; u < 512; u += 7 {
				if math.Hypot(u-in.Cx, v-in.Cy) > 250 {
					continue // such lenses have a round image
				}
				wantX, wantY := in.Ray(u, v)
				x, y := lens.Ray(u, v)
				backU, backV := lens.Pixel(x, y)
				if math.Hypot(x-wantX, y-wantY) > 0.002 || math.Hypot(backU-u, backV-v) > 0.5 {
					t.Fatalf("%s: pixel %g,%g has the ray %.4f,%.4f (want %.4f,%.4f), which leads to %.1f,%.1f",
						name, u, v, x, y, wantX, wantY, backU, backV)
				}
			}
		}
	}
}
