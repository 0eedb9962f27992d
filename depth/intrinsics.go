package depth

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// ErrNoIntrinsics is returned for a frame whose calibration nobody gave.
var ErrNoIntrinsics = errors.New("no camera intrinsics: give --intrinsics fx,fy,cx,cy or a calibration file, or --camera for nominal ones")

// Intrinsics is a camera's calibration in pixels. The centre of the top left pixel is (0, 0).
type Intrinsics struct {
	Width, Height  int // the image size that was calibrated; zero when not stated
	Fx, Fy, Cx, Cy float64
	Distortion     Distortion
}

// Lens names a model of lens distortion.
type Lens uint8

// The lens models, with the order of their coefficients.
const (
	Pinhole      Lens = iota
	BrownConrady      // k1 k2 p1 p2 k3 k4 k5 k6: ROS plumb_bob and rational_polynomial
	Equidistant       // k1 k2 k3 k4: fisheye
)

// Distortion is how a lens departs from a pinhole. The zero value is none.
type Distortion struct {
	Lens         Lens
	Coefficients [8]float64
}

// NewDistortion takes a lens model as ROS, OpenCV or the RealSense SDK names it. Coefficients that are
// all zero give the zero Distortion, whatever the name.
func NewDistortion(model string, coefficients []float64) (Distortion, error) {
	var d Distortion
	rest := coefficients[copy(d.Coefficients[:], coefficients):]
	if d == (Distortion{}) {
		return Distortion{}, nil
	}
	switch strings.ToLower(strings.ReplaceAll(model, " ", "_")) {
	case "none":
		return Distortion{}, nil
	// Whatever their names say, the SDK undoes its three variants by iteration and realsense-ros
	// publishes them as plumb_bob. They differ only in terms of the second order.
	case "", "plumb_bob", "rational_polynomial", "radtan", "brown_conrady", "modified_brown_conrady", "inverse_brown_conrady":
		d.Lens = BrownConrady
	case "equidistant", "fisheye", "kannala_brandt4":
		d.Lens = Equidistant
	}
	if d.Lens == Pinhole || slices.ContainsFunc(rest, func(k float64) bool { return k != 0 }) {
		return Distortion{}, fmt.Errorf("the lens model %.40q with %d coefficients is not supported: rectify the images, or give --intrinsics fx,fy,cx,cy", model, len(coefficients))
	}
	return d, nil
}

// IsZero reports whether no calibration is held.
func (in Intrinsics) IsZero() bool { return in == Intrinsics{} }

// Rounded returns the calibration at the precision of a float32, which is all that a camera stores.
// One that was typed and one that came out of a bag are then equal, and so is all that follows from them.
func (in Intrinsics) Rounded() Intrinsics {
	round := func(value float64) float64 { return float64(float32(value)) }
	in.Fx, in.Fy, in.Cx, in.Cy = round(in.Fx), round(in.Fy), round(in.Cx), round(in.Cy)
	for i, k := range in.Distortion.Coefficients {
		in.Distortion.Coefficients[i] = round(k)
	}
	return in
}

// Ray returns the direction of pixel (u, v) at a depth of 1, with x to the right and y down.
// It undoes lens distortion by iteration, so callers tabulate it. In the corners of a very wide image,
// where a lens model no longer holds and the camera measures nothing, it still points outwards.
func (in Intrinsics) Ray(u, v float64) (x, y float64) {
	const (
		iterations = 30
		maxAngle   = 1.5 // radians from the axis
	)
	seenX, seenY := (u-in.Cx)/in.Fx, (v-in.Cy)/in.Fy
	k := &in.Distortion.Coefficients
	x, y = seenX, seenY
	switch in.Distortion.Lens {
	case Pinhole:
	case BrownConrady:
		for range iterations {
			radial, dx, dy := brownConrady(k, x, y)
			x, y = (seenX-dx)/radial, (seenY-dy)/radial
		}
	case Equidistant:
		seen := math.Hypot(x, y)
		if seen == 0 {
			break
		}
		angle := seen
		for range iterations {
			a2 := angle * angle
			angle = min(seen/bounded(1+a2*(k[0]+a2*(k[1]+a2*(k[2]+a2*k[3])))), maxAngle)
		}
		scale := math.Tan(angle) / seen
		x, y = x*scale, y*scale
	}
	return x, y
}

// brownConrady returns the radial factor and the tangential shift at (x, y).
func brownConrady(k *[8]float64, x, y float64) (radial, dx, dy float64) {
	r2 := x*x + y*y
	radial = (1 + r2*(k[0]+r2*(k[1]+r2*k[4]))) / (1 + r2*(k[5]+r2*(k[6]+r2*k[7])))
	return bounded(radial), 2*k[2]*x*y + k[3]*(r2+2*x*x), k[2]*(r2+2*y*y) + 2*k[3]*x*y
}

// bounded keeps a radial factor within what lenses do.
func bounded(radial float64) float64 { return min(max(radial, 0.4), 2.5) }

// check reports whether the calibration can belong to an image of this size.
func (in Intrinsics) check(width, height int) error {
	// A principal point lies near the middle; one far from it was measured on another image size.
	const maxOffCentre = 0.11
	w, h := float64(width), float64(height)
	switch {
	case in.IsZero():
		return ErrNoIntrinsics
	case !(in.Fx >= w/10 && in.Fx <= w*100 && in.Fy >= h/10 && in.Fy <= h*100):
		return fmt.Errorf("focal lengths of %g and %g pixels are impossible at %dx%d: check --intrinsics", in.Fx, in.Fy, width, height)
	case slices.ContainsFunc(in.Distortion.Coefficients[:], func(k float64) bool { return !(math.Abs(k) < 1e6) }):
		return errors.New("the lens distortion is impossible: give --intrinsics fx,fy,cx,cy")
	case in.Width != 0 && (in.Width != width || in.Height != height):
		return fmt.Errorf("the intrinsics are for %dx%d but the frame is %dx%d: give --intrinsics for this size", in.Width, in.Height, width, height)
	case !(math.Abs(in.Cx-w/2) <= w/2+in.Fx && math.Abs(in.Cy-h/2) <= h/2+in.Fy), // a crop may leave it out, by up to 45 degrees
		in.Width == 0 && (math.Abs(in.Cx/w-0.5) > maxOffCentre || math.Abs(in.Cy/h-0.5) > maxOffCentre):
		return fmt.Errorf("a principal point at %g,%g belongs to another image size than %dx%d: give --intrinsics for this size", in.Cx, in.Cy, width, height)
	}
	return nil
}
