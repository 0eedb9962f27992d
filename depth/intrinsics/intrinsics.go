// Package intrinsics reads camera calibrations: from a flag's value, from the files that ROS, OpenCV,
// Open3D and the RealSense Viewer write, and from a list of nominal ones.
package intrinsics

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/textfile"
)

// maxFileSize is far above any calibration file's length, in bytes.
const maxFileSize = 256 << 10

var errSyntax = errors.New("not valid YAML or JSON")

// errAbsent marks a file that is about something else, as against a calibration with a fault.
var errAbsent = errors.New("no camera matrix found: give ROS or OpenCV YAML, Open3D JSON, a 3x3 matrix or the Viewer's CSV")

// File is what a calibration file states.
type File struct {
	Path       string
	Intrinsics depth.Intrinsics
	// Rectified holds once the images are: it has no distortion, and the projection matrix if the file has one.
	// It is zero for a format that knows no distortion.
	Rectified depth.Intrinsics
	Unit      float64 // of depth, in metres; zero in most formats
}

// Parse reads the value of --intrinsics: "fx,fy,cx,cy" in pixels, or the path of a calibration file.
// An empty value gives zero intrinsics.
func Parse(value string) (depth.Intrinsics, error) {
	file, err := ParseFile(value)
	return file.Intrinsics, err
}

// ParseFile is [Parse], with all else that a file states.
func ParseFile(value string) (File, error) {
	if value == "" {
		return File{}, nil
	}
	if numbers, ok := parseRow(value); ok {
		in, err := fromNumbers(numbers)
		if err != nil {
			return File{}, fmt.Errorf("--intrinsics %.80q: give four positive numbers, fx,fy,cx,cy in pixels, or a calibration file", value)
		}
		return File{Intrinsics: in}, nil
	}
	file, err := Read(value)
	if errors.Is(err, fs.ErrNotExist) {
		return File{}, fmt.Errorf("--intrinsics %q is neither fx,fy,cx,cy nor a file that exists", value)
	}
	if err != nil {
		return File{}, fmt.Errorf("--intrinsics: %w", err)
	}
	return file, nil
}

// Read reads a calibration file. The content tells the format, whatever the file is called.
func Read(path string) (File, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return File{}, err
	}
	file, err := parseText(string(text))
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", path, err)
	}
	file.Path = filepath.Clean(path)
	return file, nil
}

func parseText(text string) (File, error) {
	if len(text) > maxFileSize {
		return File{}, errAbsent
	}
	if table := ParseTable(text); table["fx"] != "" && table["ppx"]+table["cx"] != "" {
		in, err := table.Intrinsics()
		return File{Intrinsics: in}, err
	}
	file, err := parseDocument(text)
	if err == nil {
		return file, nil
	}
	// The rows in a document with a fault must not pass for a bare matrix: its size and lens would be lost.
	if in, matrixErr := parseMatrix(text); matrixErr == nil {
		if strings.Contains(text, "{") || strings.Contains(text, "data:") {
			return File{}, err
		}
		return File{Intrinsics: in}, nil
	}
	if lower := strings.ToLower(text); errors.Is(err, errSyntax) && !strings.Contains(lower, "matrix") && !strings.Contains(lower, "fx") {
		return File{}, errAbsent
	}
	return File{}, err
}
