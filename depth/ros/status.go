package ros

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/depthwatch/depthwatch/depth"
)

// Status says which fields of a message make a robot report. A field is a dotted path, such as
// goal.name or status_list.0.text; an empty one is not reported.
type Status struct {
	// Topic is the status topic; empty for none.
	Topic string `yaml:"topic"`
	// Waypoint is the field with the stop's id or name.
	Waypoint string `yaml:"waypoint"`
	// Status is the field with the robot's state, as text or a code.
	Status string `yaml:"status"`
	// Progress is the field with the tour's progress, from 0 to 1.
	Progress string `yaml:"progress"`
	// Decision is the field with the robot's last decision.
	Decision string `yaml:"decision"`
	// Names gives words for the codes in the Status field.
	Names map[string]string `yaml:"names"`
	// Arrived is for a Waypoint field that holds the robot's goal, not its place: it lists the states,
	// as codes or words, in which the robot is there. In the others the goal is only told with the status.
	Arrived []string `yaml:"arrived"`
}

// Validate reports whether the fields fit together. The key is that of s in the settings.
func (s Status) Validate(key string) error {
	switch fields := cmp.Or(s.Waypoint, s.Status, s.Progress, s.Decision); {
	case (s.Topic == "") != (fields == ""):
		return fmt.Errorf("%s needs a topic, and a field for at least one of waypoint, status, progress and decision", key)
	case len(s.Arrived) > 0 && (s.Status == "" || s.Waypoint == ""):
		return fmt.Errorf("%s.arrived needs the fields waypoint and status", key)
	}
	return nil
}

// Report applies the field map to a message of the robot's own type, as a JSON or CBOR decoder gives it.
// It returns what it could read, beside an error for what it could not.
func (s Status) Report(tree any) (depth.Report, error) {
	var fault error
	text := func(path string) string {
		value, ok := field(tree, path)
		if !ok && path != "" {
			fault = fmt.Errorf("it has no text or number at %q: check the setting status", path)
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
			fault = fmt.Errorf("its %s is %.20q, not a fraction from 0 to 1: check the setting status.progress", s.Progress, digits)
		}
	}
	if err := report.Validate(); err != nil {
		return depth.Report{}, err
	}
	return report, fault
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
