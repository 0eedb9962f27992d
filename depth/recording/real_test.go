package recording_test

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/intrinsics"
	"github.com/depthwatch/depthwatch/depth/recording"
	"github.com/depthwatch/depthwatch/internal/testenv"
	"github.com/depthwatch/depthwatch/summarize"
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

// summaries returns each frame's summary as JSON, without its time.
func summaries(t *testing.T, frames []*depth.Frame) (lines []string) {
	t.Helper()
	summarizer, err := summarize.New(summarize.DefaultOptions())
	if err != nil {
		t.Fatal(err)
	}
	for _, frame := range frames {
		frame.Time = time.Time{}
		summary, err := summarizer.Frame(frame)
		line, jsonErr := json.Marshal(summary)
		if err := errors.Join(err, jsonErr); err != nil {
			t.Fatal(err)
		}
		lines = append(lines, string(line))
	}
	return lines
}

func TestRealCopiesGiveTheSameFramesAndSummaries(t *testing.T) {
	const spot = "ros1-bags-spot/"
	for _, c := range []struct {
		original, originalFlag string
		copies                 []string
		copyFlag               string
	}{
		{"sdk-bag-lab", "", []string{"aims-realsense-lab"}, labIntrinsics},
		{"realsense-bag-d435", "", []string{"converted-ros2/d435-mcap", "converted-ros2/d435-sqlite3"}, ""},
		{spot + "raw.bag", spotIntrinsics, []string{spot + "compressed.bag", spot + "compressedDepth.bag", "converted-ros2/spot-compresseddepth-mcap"}, spotIntrinsics},
	} {
		want := playReal(t, c.original, c.originalFlag, 0).frames
		for _, path := range c.copies {
			got := playReal(t, path, c.copyFlag, 0).frames
			got = got[:min(len(got), len(want))]
			if len(want) == 0 || !slices.EqualFunc(want, got, func(a, b *depth.Frame) bool { return slices.Equal(a.Pix, b.Pix) && a.Unit == b.Unit }) {
				t.Fatalf("the frames of %s differ from those of %s", path, c.original)
			}
			if diff := cmp.Diff(summaries(t, want), summaries(t, got)); diff != "" {
				t.Errorf("%s against %s:\n%s", path, c.original, diff)
			}
		}
	}
}
