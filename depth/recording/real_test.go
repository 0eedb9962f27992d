package recording_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/intrinsics"
	"github.com/depthwatch/depthwatch/depth/recording"
	"github.com/depthwatch/depthwatch/internal/testenv"
)

// realSet is a real recording, the flags that its files make necessary, and what it holds.
type realSet struct {
	path           string
	intrinsicsFlag string
	unitFlag       float64
	frames         int
	fx, unit       float64
}

const (
	labIntrinsics  = "383.83,383.83,321.74,236.84"
	spotIntrinsics = "215,215,212,120" // made up: the bags have none
)

var realSets = []realSet{
	{"aims-realsense-lab", labIntrinsics, 0, 64, 383.83, 0.001},
	{"azure-kinect-room", "", 0, 1, 251.83403, 0.001},
	{"converted-ros2/d435-mcap", "", 0, 2, 390.43146, 0.001},
	{"converted-ros2/d435-sqlite3", "", 0, 2, 390.43146, 0.001},
	{"converted-ros2/spot-compresseddepth-mcap", spotIntrinsics, 0, 1, 215, 0.001},
	{"d435-low-boxes", "", 0, 10, 617.25, 0.001},
	{"d435-low-boxes/test_img_depth.png", "", 0, 1, 617.25, 0.001},
	{"d435-person-floor", "", 0, 16, 617.25, 0.001},
	{"d435-two-people/depth", "", 0, 20, 617.25, 0.001},
	{"gmrp-d415", "920,920,640,360", 0, 1, 920, 0.001},
	{"nvblox-corridor-person", "", 0, 2, 393.02252, 0.001},
	{"pcl-tiff-floor", "525,525,319.5,239.5", 0, 3, 525, 0.001},
	{"realsense-bag-d435", "", 0, 2, 390.43146, 0.001},
	{"ros1-bags-spot", spotIntrinsics, 0, 3, 215, 0.001},
	{"rtabmap-robot-kinect", "", 0, 2, 525, 0.001},
	{"sdk-bag-lab/lab.bag", "", 0, 20, 383.83, 0.001},
	{"tum-fr1-rpy", "", 0, 13, 517.3, 0.0002},
	{"tum-open3d-office", "525,525,319.5,239.5", 0.0002, 1, 525, 0.0002},
	{"viewer-raw-848", "", 0, 2, 425.84924, 0.001},
}

func playReal(t *testing.T, path, intrinsicsFlag string, unitFlag float64) playback {
	t.Helper()
	in, err := intrinsics.Parse(intrinsicsFlag)
	if err != nil {
		t.Fatal(err)
	}
	return play(t, recording.Options{Calibration: depth.Calibration{Intrinsics: in, Unit: unitFlag}}, testenv.Data(t, "recordings", path))
}

func TestEveryRealSetOpensWithTheFewestFlags(t *testing.T) {
	entries, err := os.ReadDir(testenv.Data(t, "recordings"))
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if entry.IsDir() && !slices.ContainsFunc(realSets, func(set realSet) bool { return strings.HasPrefix(set.path, entry.Name()) }) {
			t.Logf("%s is not tested", entry.Name())
		}
	}
	for _, set := range realSets {
		t.Run(set.path, func(t *testing.T) {
			p := playReal(t, set.path, set.intrinsicsFlag, set.unitFlag)
			if p.err != nil || len(p.frames) != set.frames {
				t.Fatalf("got %d frames and %v, want %d", len(p.frames), p.err, set.frames)
			}
			if f := p.frames[0]; float32(f.Intrinsics.Fx) != float32(set.fx) || f.Unit != set.unit {
				t.Errorf("got fx %g and the unit %g", f.Intrinsics.Fx, f.Unit)
			}
			for i, frame := range p.frames {
				if err := new(depth.SceneCheck).Check(frame); err != nil {
					t.Errorf("frame %d on its own: %v", i, err)
				}
			}
			if set.intrinsicsFlag != "" && playReal(t, set.path, "", 0).err == nil {
				t.Error("it opens without intrinsics")
			}
		})
	}
}

func TestRealCopiesGiveTheSameFrames(t *testing.T) {
	for _, c := range []struct {
		intrinsicsFlag string
		paths          []string
	}{
		{labIntrinsics, []string{"sdk-bag-lab", "aims-realsense-lab"}},
		{"", []string{"realsense-bag-d435", "converted-ros2/d435-mcap", "converted-ros2/d435-sqlite3"}},
		{spotIntrinsics, []string{"ros1-bags-spot/raw.bag", "ros1-bags-spot/compressed.bag", "ros1-bags-spot/compressedDepth.bag", "converted-ros2/spot-compresseddepth-mcap"}},
	} {
		want := playReal(t, c.paths[0], c.intrinsicsFlag, 0).frames
		for _, path := range c.paths[1:] {
			got := playReal(t, path, c.intrinsicsFlag, 0).frames
			if len(want) == 0 || len(got) < len(want) || !slices.EqualFunc(want, got[:len(want)], func(a, b *depth.Frame) bool {
				return slices.Equal(a.Pix, b.Pix) && a.Width == b.Width && a.Unit == b.Unit && a.Intrinsics == b.Intrinsics
			}) {
				t.Errorf("%s differs from %s", path, c.paths[0])
			}
		}
	}
}
