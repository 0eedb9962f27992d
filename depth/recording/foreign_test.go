package recording_test

import (
	"errors"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/recording"
	"github.com/depthwatch/depthwatch/internal/testenv"
)

// runPython runs a script of testdata with the interpreter that a variable names.
func runPython(tb testing.TB, variable, script string, arguments ...string) {
	tb.Helper()
	command := exec.CommandContext(tb.Context(), testenv.Variable(tb, variable), append([]string{"-B", filepath.Join("testdata", script)}, arguments...)...)
	if output, err := command.CombinedOutput(); err != nil {
		tb.Fatalf("%s: %v\n%s", script, err, output)
	}
}

func glob(t *testing.T, pattern string, want int) []string {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	if len(paths) != want {
		t.Fatalf("%s matches %v, want %d paths", pattern, paths, want)
	}
	return paths
}

// checkForeignBag plays every encoding and every type of pose that testdata's scripts write.
func checkForeignBag(t *testing.T, path string) {
	t.Helper()
	poseTopics := []string{"planar", "stamped", "covariance", "odometry"}
	for i, name := range []string{"plain", "big", "padded", "float", "bigfloat", "png/compressedDepth"} {
		t.Run(filepath.Base(path)+"/"+name, func(t *testing.T) {
			p := play(t, recording.Options{Topic: "/depth/" + name, PoseTopic: "/pose/" + poseTopics[i%len(poseTopics)]}, path)
			p.want(t, 0, 1, 2, 3)
			onMap := i%len(poseTopics) < 3 // and then the odometry comes beside it
			if (len(p.poses) == 8) != onMap || !slices.Equal(slices.Compact(p.story)[6:], []string{"x=3 at 4s", "frame at 4s"}) ||
				slices.ContainsFunc(p.poses, func(pose depth.Pose) bool { return pose.Y != 2 || math.Abs(pose.Theta-0.5) > 1e-9 }) {
				t.Errorf("got %q with the poses %v", p.story, p.poses)
			}
		})
	}
}

func TestBagsWrittenByRosbag(t *testing.T) {
	folder := t.TempDir()
	runPython(t, "TEST_ROSBAG_PYTHON", "with_rosbag.py", folder)
	for _, path := range glob(t, filepath.Join(folder, "*.bag"), 3) {
		checkForeignBag(t, path)
		want := []int{0, 1, 2, 3}
		p := play(t, recording.Options{Topic: "/depth/plain"}, path+".active")
		if filepath.Base(path) != "none.bag" && len(p.frames) == 3 { // the compressor still held the open chunk
			want = want[:3]
		}
		if !errors.Is(p.err, recording.ErrIncomplete) || !slices.Equal(p.numbers(), want) {
			t.Errorf("%s, never closed: got the frames %v and %v", path, p.numbers(), p.err)
		}
	}
}

func TestBagsWrittenByRosbagsAndArraysByNumPy(t *testing.T) {
	bags, arrays := t.TempDir(), t.TempDir()
	runPython(t, "TEST_ROSBAGS_PYTHON", "with_rosbags.py", bags, arrays)
	for _, path := range glob(t, filepath.Join(bags, "*"), 10) {
		checkForeignBag(t, path)
	}
	play(t, calibrated(), arrays).want(t, 0, 1, 2, 3)
}
