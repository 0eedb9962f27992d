package intrinsics

import (
	"fmt"
	"math"
	"strings"

	"github.com/depthwatch/depthwatch/depth"
)

// Presets lists the camera models that [Preset] knows, for help texts.
const Presets = "d405, d415, d435, d435i, d455, l515, astra, kinect, kinect2"

// sensor is a camera model's full image, and its typical focal length there in pixels.
type sensor struct {
	width, height, focal float64
	crops                bool // other shapes of image are cut from the middle of the full one
}

// Preset returns the nominal intrinsics of a camera model at any of its image sizes, for
// [depth.Calibration.Nominal]. One camera differs from them by a few per cent, and RealSense depth
// that was aligned to the colour image by far more.
func Preset(name string) (func(width, height int) (depth.Intrinsics, error), error) {
	var s sensor
	switch strings.ToLower(strings.TrimSpace(name)) {
	case "d405", "d435", "d435i", "d455":
		s = sensor{width: 1280, height: 800, focal: 640, crops: true}
	case "d415":
		s = sensor{width: 1280, height: 720, focal: 920, crops: true}
	case "l515":
		s = sensor{width: 1024, height: 768, focal: 732}
	case "astra":
		s = sensor{width: 640, height: 480, focal: 570}
	case "kinect":
		s = sensor{width: 640, height: 480, focal: 525}
	case "kinect2":
		s = sensor{width: 512, height: 424, focal: 365}
	default:
		return nil, fmt.Errorf("--camera %.40q is unknown: give one of %s, or --intrinsics", name, Presets)
	}
	return func(width, height int) (depth.Intrinsics, error) {
		w, h := float64(width), float64(height)
		if !s.crops && math.Abs(w/s.width*s.height-h) > 1 {
			return depth.Intrinsics{}, fmt.Errorf("--camera %s has no image of %dx%d: give --intrinsics for this size", name, width, height)
		}
		focal := max(s.focal*w/s.width, s.focal*h/s.height)
		return depth.Intrinsics{Width: width, Height: height, Fx: focal, Fy: focal, Cx: (w - 1) / 2, Cy: (h - 1) / 2}, nil
	}, nil
}
