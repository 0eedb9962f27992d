package rosbridge

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/depthwatch/depthwatch/depth"
)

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
