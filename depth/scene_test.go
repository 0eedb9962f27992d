package depth_test

import (
	"errors"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/fixture"
)

func scene(unit float64, change func(i int, value uint16) uint16) *depth.Frame {
	f := &depth.Frame{Pix: fixture.Pixels(0), Width: fixture.Width, Height: fixture.Height, Stride: fixture.Width, Unit: unit}
	for i, value := range f.Pix {
		f.Pix[i] = change(i, value)
	}
	return f
}

func unchanged(_ int, value uint16) uint16 { return value }

func TestSceneCheckRefusesAbsurdScenes(t *testing.T) {
	for _, unit := range []float64{1, 0.1, 0.02, 0.000015} {
		fixture.WantError(t, new(depth.SceneCheck).Check(scene(unit, unchanged)), "--depth-unit")
	}
	for _, factor := range []uint16{256, 257} {
		err := new(depth.SceneCheck).Check(scene(0.001, func(_ int, value uint16) uint16 { return value / 20 * factor }))
		if !errors.Is(err, depth.ErrNotDepth) {
			t.Errorf("bytes times %d: got %v", factor, err)
		}
	}
}

func TestSceneCheckPassesRealScenes(t *testing.T) {
	for name, f := range map[string]*depth.Frame{
		"a room":              scene(0.001, unchanged),
		"a gripper's view":    scene(0.0001, func(_ int, value uint16) uint16 { return 700 + value/10 }),
		"an atrium's ceiling": scene(0.001, func(_ int, value uint16) uint16 { return 15000 + value }),
		"a flat wall":         scene(0.001, func(int, uint16) uint16 { return 1024 }),
		"no readings":         scene(0.001, func(i int, _ uint16) uint16 { return uint16(i % 2 * 0xffff) }),
		"a covered lens":      scene(0.001, func(i int, _ uint16) uint16 { return uint16(i % 19 / 18 * 40000) }),
	} {
		if err := new(depth.SceneCheck).Check(f); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestSceneCheckTrustsAUnitOnceProven(t *testing.T) {
	var check depth.SceneCheck
	horizon := scene(0.001, func(_ int, value uint16) uint16 { return 40000 + value })
	if err := errors.Join(check.Check(scene(0.001, unchanged)), check.Check(horizon)); err != nil {
		t.Error(err)
	}
	fixture.WantError(t, check.Check(scene(1, unchanged)), "--depth-unit")
}

func TestContentOf(t *testing.T) {
	for name, want := range map[string]depth.Content{
		"/camera/image_raw":                         depth.Unnamed,
		"first_stairs.png":                          depth.Unnamed,
		"/camera/depth/image_rect_raw":              depth.NamedDepth,
		"/camera/aligned_depth_to_infra1/image_raw": depth.NamedDepth,
		"/ir_camera/DepthImage":                     depth.NamedDepth,
		"k4a_rgb_camera_info":                       depth.NamedColour,
		"/depth_camera/ir/image/compressedDepth":    depth.NamedInfrared,
		"/device_0/sensor_0/Infrared_1/image/data":  depth.NamedInfrared,
		"/zed/depth/confidence_map":                 depth.NamedByproduct,
	} {
		if got := depth.ContentOf(name); got != want {
			t.Errorf("ContentOf(%q) = %d, want %d", name, got, want)
		}
	}
}
