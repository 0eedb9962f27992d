package rosbridge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/tf"
	"github.com/depthwatch/depthwatch/depth/ros"
)

// anyPose fits each of the pose messages, which nest a Pose to different depths. Its numbers are
// pointers because rosbridge sends NaN as null, which must not read as the map's origin.
type anyPose struct {
	X           *float64        `json:"x"`
	Y           *float64        `json:"y"`
	Theta       *float64        `json:"theta"`
	Position    *anyPose        `json:"position"`
	Orientation *ros.Quaternion `json:"orientation"`
	Pose        *anyPose        `json:"pose"`
}

func poseReport(m message) (depth.Report, error) {
	p := new(anyPose)
	if err := m.unmarshal(p); err != nil {
		return depth.Report{}, err
	}
	for p.Pose != nil {
		p = p.Pose
	}
	var pose depth.Pose
	switch at := p.Position; {
	case p.X != nil && p.Y != nil && p.Theta != nil:
		pose = depth.Pose{X: *p.X, Y: *p.Y, Theta: *p.Theta}
	case at != nil && at.X != nil && at.Y != nil && p.Orientation != nil && *p.Orientation != ros.Quaternion{}:
		t, _ := tf.From(ros.Transform{Translation: ros.Point{X: ros.Number(*at.X), Y: ros.Number(*at.Y)}, Rotation: *p.Orientation})
		pose = t.Pose()
	default:
		return depth.Report{}, errors.New("it holds no pose: rosbridge.pose takes Pose2D, Pose, PoseStamped, PoseWithCovarianceStamped or Odometry")
	}
	return valid(depth.Report{Pose: &pose}, nil)
}

// valid passes a report and its fault on, unless the report is impossible.
func valid(report depth.Report, fault error) (depth.Report, error) {
	if err := report.Validate(); err != nil {
		return depth.Report{}, err
	}
	return report, fault
}

// report applies the field map. It returns what it could read, beside an error for what it could not.
func (s Status) report(m message) (depth.Report, error) {
	var tree any // the message's type is the robot's own
	if err := m.unmarshal(&tree); err != nil {
		return depth.Report{}, err
	}
	var fault error
	text := func(path string) string {
		value, ok := field(tree, path)
		if !ok && path != "" {
			fault = fmt.Errorf("it has no text or number at %q: check rosbridge.status", path)
		}
		return value
	}
	code := text(s.Status)
	report := depth.Report{Waypoint: depth.Waypoint(text(s.Waypoint)), Status: cmp.Or(s.Names[code], code), Decision: text(s.Decision)}
	arrived := len(s.Arrived) == 0 || slices.Contains(s.Arrived, code) || slices.Contains(s.Arrived, report.Status)
	if !arrived && report.Waypoint != "" {
		report.Status, report.Waypoint = fmt.Sprintf("%s (goal: %s)", report.Status, report.Waypoint), ""
	}
	if digits := text(s.Progress); digits != "" {
		if progress, err := strconv.ParseFloat(digits, 64); err == nil && progress >= 0 && progress <= 1 {
			report.Progress = &progress
		} else {
			fault = fmt.Errorf("its %s is %.20q, not a fraction from 0 to 1: check rosbridge.status.progress", s.Progress, digits)
		}
	}
	return valid(report, fault)
}

// field returns the text, number or truth value at a dotted path, as text.
func field(tree any, path string) (string, bool) {
	for name := range strings.SplitSeq(path, ".") {
		switch branch := tree.(type) {
		case map[string]any: // JSON
			tree = branch[name]
		case map[any]any: // CBOR
			tree = branch[name]
		case []any:
			i, err := strconv.Atoi(name)
			if err != nil || i < 0 || i >= len(branch) {
				return "", false
			}
			tree = branch[i]
		default:
			return "", false
		}
	}
	switch leaf := tree.(type) {
	case float64:
		return strconv.FormatFloat(leaf, 'f', -1, 64), true
	case string, bool, int64, uint64:
		return fmt.Sprint(leaf), true
	}
	return "", false
}
