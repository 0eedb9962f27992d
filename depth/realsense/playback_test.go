package realsense_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/livetest"
	"github.com/depthwatch/depthwatch/depth/realsense"
	"github.com/depthwatch/depthwatch/depth/recording"
	"github.com/depthwatch/depthwatch/internal/testenv"
)

// ownReading returns a bag's frames as depthwatch's own reader gives them.
func ownReading(t *testing.T, bag string) (frames []*depth.Frame) {
	t.Helper()
	source, err := recording.Open(bag, recording.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	for {
		reading, err := source.Next(t.Context())
		if errors.Is(err, io.EOF) {
			return frames
		} else if err != nil {
			t.Fatal(err)
		}
		frames = append(frames, reading.Frame.Clone())
	}
}

func TestLibraryPlaysABagExactly(t *testing.T) {
	options := realsense.Options{LibraryFile: testenv.Variable(t, "TEST_LIBREALSENSE"), Loop: true}
	for _, name := range []string{"sdk-bag-lab/lab.bag", "realsense-bag-d435/single_depth_color_640x480.bag"} {
		t.Run(name, func(t *testing.T) {
			bag := testenv.Data(t, "recordings", name)
			want := ownReading(t, bag)
			source := livetest.Opened(t)(realsense.Open(bag, options, depth.Calibration{}))
			for range len(want) + 2 { // past the end, to see it repeat
				livetest.Expect(t, source, want...)
			}
		})
	}
}

func TestBagEnds(t *testing.T) {
	options := realsense.Options{LibraryFile: testenv.Variable(t, "TEST_LIBREALSENSE")}
	source := livetest.Opened(t)(realsense.Open(testenv.Data(t, "recordings", "sdk-bag-lab", "lab.bag"), options, depth.Calibration{}))
	if err := livetest.End(t, source); !errors.Is(err, io.EOF) {
		t.Errorf("ended with %v, want the end of the file", err)
	}
}

func TestFileThatIsNoBag(t *testing.T) {
	options := realsense.Options{LibraryFile: testenv.Variable(t, "TEST_LIBREALSENSE")}
	bag := filepath.Join(t.TempDir(), "notes.bag")
	if err := os.WriteFile(bag, []byte("shopping list\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	livetest.Says(t, livetest.End(t, livetest.Opened(t)(realsense.Open(bag, options, depth.Calibration{}))), "cannot play", "notes.bag")
}

func TestMissingLibrary(t *testing.T) {
	_, err := realsense.Open("", realsense.Options{LibraryFile: filepath.Join(t.TempDir(), "librealsense2.so")}, depth.Calibration{})
	livetest.Says(t, err, "cannot be loaded", "conda-forge", "realsense.library_file")
}

func TestAbsentCameraIsAwaited(t *testing.T) {
	options := realsense.Options{LibraryFile: testenv.Variable(t, "TEST_LIBREALSENSE")}
	livetest.Problem(t, livetest.Opened(t)(realsense.Open("no-such-serial", options, depth.Calibration{})), "no RealSense camera")
}
