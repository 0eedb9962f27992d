package recording

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/textfile"
)

// tumUnit is the depth unit of the TUM RGB-D benchmark, in metres.
const tumUnit = 1.0 / 5000

// tumLayout is a dataset whose depth.txt lists a time and a file for each frame.
type tumLayout struct {
	times      map[string]time.Time // by file name
	intrinsics depth.Intrinsics     // if it is one of the benchmark's own sequences
	poses      []timedPose          // from groundtruth.txt, those not yet passed
}

// readTUM returns nil unless a depth.txt above the folder lists frames in it.
func readTUM(folder string) *tumLayout {
	root := filepath.Join(folder, "..")
	list, err := textfile.Read(filepath.Join(root, "depth.txt"))
	if err != nil {
		return nil
	}
	layout := &tumLayout{times: map[string]time.Time{}}
	var listed string
	for line := range strings.Lines(string(list)) {
		if at, fields := tumRow(line); len(fields) == 1 {
			listed = strings.ReplaceAll(fields[0], `\`, "/")
			layout.times[filepath.Base(listed)] = at
		}
	}
	theirs, theirErr := os.Stat(filepath.Join(root, filepath.Dir(listed)))
	ours, ourErr := os.Stat(folder)
	if theirErr != nil || ourErr != nil || !os.SameFile(theirs, ours) {
		return nil
	}
	layout.intrinsics = tumIntrinsics(string(list))
	if truth, err := textfile.Read(filepath.Join(root, "groundtruth.txt")); err == nil { // it is optional
		layout.poses = tumPoses(string(truth))
	}
	return layout
}

// tumRow splits a line that begins with a time. It gives no fields for any other, such as a comment.
func tumRow(line string) (time.Time, []string) {
	if fields := strings.Fields(line); len(fields) > 0 {
		if at, ok := parseSeconds(fields[0]); ok {
			return at, fields[1:]
		}
	}
	return time.Time{}, nil
}

// tumIntrinsics returns the published calibration of the camera that a list's heading names.
func tumIntrinsics(list string) depth.Intrinsics {
	for i, k := range [][4]float64{{517.3, 516.5, 318.6, 255.3}, {520.9, 521.0, 325.1, 249.7}, {535.4, 539.2, 320.1, 247.6}} {
		if strings.Contains(list, fmt.Sprintf("rgbd_dataset_freiburg%d_", i+1)) {
			return depth.Intrinsics{Width: 640, Height: 480, Fx: k[0], Fy: k[1], Cx: k[2], Cy: k[3]}
		}
	}
	return depth.Intrinsics{}
}

// tumPoses reads the camera's poses. The heading is that of its optical axis, z.
func tumPoses(truth string) (poses []timedPose) {
	for line := range strings.Lines(truth) {
		var tx, ty, tz, x, y, z, w float64
		at, fields := tumRow(line)
		if _, err := fmt.Sscan(strings.Join(fields, " "), &tx, &ty, &tz, &x, &y, &z, &w); err == nil {
			poses = append(poses, timedPose{at, depth.Pose{X: tx, Y: ty, Theta: math.Atan2(y*z-w*x, x*z+w*y)}})
		}
	}
	return poses
}

// poseAt returns the last pose up to a frame's time, unless it was returned before.
func (t *tumLayout) poseAt(frame time.Time) (timedPose, bool) {
	later := slices.IndexFunc(t.poses, func(p timedPose) bool { return p.time.After(frame) })
	if later < 0 {
		later = len(t.poses)
	}
	if later == 0 {
		return timedPose{}, false
	}
	pose := t.poses[later-1]
	t.poses = t.poses[later:]
	return pose, true
}
