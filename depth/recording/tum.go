package recording

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/tf"
	"github.com/depthwatch/depthwatch/depth/ros"
	"github.com/depthwatch/depthwatch/depth/textfile"
)

// tumUnit is the depth unit of the TUM RGB-D benchmark, in metres.
const tumUnit = 1.0 / 5000

// tumLayout is a dataset whose depth.txt lists a time and a file for each frame.
type tumLayout struct {
	times      map[string]time.Time // by file name
	intrinsics depth.Intrinsics     // if it is one of the benchmark's own sequences
	poses      []depth.Report       // from groundtruth.txt, those not yet passed
	cursor     poseCursor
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

// tumPoses reads the poses of the camera's optical frame.
func tumPoses(truth string) (poses []depth.Report) {
	for line := range strings.Lines(truth) {
		var m ros.Transform
		p, q := &m.Translation, &m.Rotation
		at, fields := tumRow(line)
		_, err := fmt.Sscan(strings.Join(fields, " "), &p.X, &p.Y, &p.Z, &q.X, &q.Y, &q.Z, &q.W)
		if optical, valid := tf.From(m); err == nil && valid {
			poses = append(poses, depth.Report{Pose: new(optical.FromOptical().Pose()), OfCamera: true, Time: at})
		}
	}
	return poses
}

// posesFor returns the poses that a frame needs and that were not returned before. Of those before the
// first frame it returns only the last.
func (t *tumLayout) posesFor(frame time.Time) []depth.Report {
	if t.cursor.last.IsZero() {
		for len(t.poses) > 1 && !t.poses[1].Time.After(frame) {
			t.poses = t.poses[1:]
		}
	}
	due := t.poses[:t.cursor.due(t.poses, frame)]
	t.poses = t.poses[len(due):]
	return due
}
