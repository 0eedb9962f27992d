package baseline

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/depthwatch/depthwatch/bench/speed"
	"github.com/depthwatch/depthwatch/summarize"
)

var (
	//go:embed opencv.cpp
	opencvSource string
	//go:embed octomap.cpp
	octomapSource string
)

// Peer is a program to race against.
type Peer struct {
	Name string

	source         string
	module, debian string // its library's names for pkg-config and for apt
	libraries      []string
	turns          int
	// arguments returns those that follow the file of frames. It may write more files into dir.
	arguments func(dir string, clip *speed.Clip, floors []summarize.Floor, loops int) ([]string, error)
}

// OpenCV returns a pipeline for single frames, which is given the floor of the first.
func OpenCV() Peer {
	return Peer{
		Name: "OpenCV", source: opencvSource, module: "opencv4", debian: "libopencv-dev",
		libraries: []string{"-lopencv_core", "-lopencv_imgproc"}, turns: 10,
		arguments: func(_ string, clip *speed.Clip, floors []summarize.Floor, loops int) ([]string, error) {
			frame, floor := clip.Frames[0], floors[0]
			return words(frame.Width, frame.Height, frame.Intrinsics.Fx, floor.Height, floor.Pitch, floor.Roll, loops), nil
		},
	}
}

// OctoMap returns a mapper that is given each frame's pose and floor, and takes every fourth row and column.
func OctoMap() Peer {
	return Peer{
		Name: "OctoMap", source: octomapSource, module: "octomap", debian: "liboctomap-dev",
		libraries: []string{"-loctomap", "-loctomath"}, turns: 3,
		arguments: func(dir string, clip *speed.Clip, floors []summarize.Floor, _ int) ([]string, error) {
			var poses []byte
			for i, floor := range floors {
				pose := clip.Pose(i)
				poses = fmt.Appendln(poses, pose.X, pose.Y, pose.Theta, floor.Height, floor.Pitch, floor.Roll)
			}
			frame, path := clip.Frames[0], filepath.Join(dir, "poses.txt")
			in := frame.Intrinsics
			return append([]string{path}, words(frame.Width, frame.Height, in.Fx, in.Fy, in.Cx, in.Cy, 1, "discrete/4")...), os.WriteFile(path, poses, 0o600)
		},
	}
}

func words(values ...any) []string { return strings.Fields(fmt.Sprintln(values...)) }
