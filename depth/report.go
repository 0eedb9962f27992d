package depth

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"time"
)

// MaxReportText is the longest waypoint, status or decision of a report, in bytes.
const MaxReportText = 1000

// Pose is the place of the robot's base: metres, and radians counter-clockwise from the x axis, as in ROS.
type Pose struct {
	X     float64 `json:"x"`
	Y     float64 `json:"y"`
	Theta float64 `json:"theta"`
	// Z, Pitch and Roll are zero where the source is planar. Pitch is positive with the nose down,
	// and roll with the right side down.
	Z     float64 `json:"z,omitzero"`
	Pitch float64 `json:"pitch,omitzero"`
	Roll  float64 `json:"roll,omitzero"`
}

// Waypoint is the id or name of a stop. In JSON it may be a string or a number.
type Waypoint string

// UnmarshalJSON accepts a string or a number.
func (w *Waypoint) UnmarshalJSON(data []byte) error {
	var number json.Number
	if data[0] != '"' && json.Unmarshal(data, &number) == nil {
		*w = Waypoint(number)
		return nil
	}
	return json.Unmarshal(data, (*string)(w))
}

// Report is what the robot says about itself. Every field is optional, and one left out is unchanged.
type Report struct {
	// Pose is on the map. It may jump, and may be sent only on motion.
	Pose *Pose `json:"pose,omitempty"`
	// Odom is by odometry: smooth, and drifting. Either of the two will do alone.
	Odom *Pose `json:"odom,omitempty"`
	// OfCamera says that the poses are the main camera's and not the base's, as in a TUM recording.
	OfCamera bool `json:"of_camera,omitempty"`

	Waypoint Waypoint `json:"waypoint,omitempty"`
	Status   string   `json:"status,omitempty"`
	Progress *float64 `json:"progress,omitempty"` // of the tour, 0 to 1
	Decision string   `json:"decision,omitempty"`
	// ClearBlind is a person's word that nothing remains in the camera's blind stretch.
	ClearBlind bool `json:"clear_blind,omitempty"`
	// ByAgent marks the agent's own claim, which is shown as such and confirms nothing.
	ByAgent bool `json:"by_agent,omitempty"`
	// Origin is set for a report out of a recording or the simulator.
	Origin Origin `json:"origin,omitempty"`

	// Time is when the report was true, on the same clock as [Frame.Time].
	Time time.Time `json:"-"`
}

// ParseReport reads and validates one report in JSON. An unknown field is an error, as it is
// most likely a misspelt one.
func ParseReport(data []byte) (Report, error) {
	var report Report
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&report); err != nil {
		return Report{}, fmt.Errorf("not a robot report: %w", err)
	}
	if len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0 {
		return Report{}, errors.New("not a robot report: more follows the first object; send one at a time")
	}
	return report, report.Validate()
}

// Validate reports whether the values are possible.
func (r Report) Validate() error {
	const maxCoordinate = 1e8 // metres: above any UTM northing
	switch {
	case r.Progress != nil && !(*r.Progress >= 0 && *r.Progress <= 1):
		return fmt.Errorf("progress is %g: give a fraction from 0 to 1", *r.Progress)
	case r.Pose != nil && !(math.Abs(r.Pose.X)+math.Abs(r.Pose.Y)+math.Abs(r.Pose.Theta) < maxCoordinate):
		return errors.New("the pose is not a place on a map: give x and y in metres and theta in radians")
	case max(len(r.Waypoint), len(r.Status), len(r.Decision)) > MaxReportText:
		return fmt.Errorf("a waypoint, status or decision is limited to %d bytes", MaxReportText)
	case r.ClearBlind && r.ByAgent:
		return errors.New("only a person can clear the blind stretch")
	case r.Origin != "" && r.Origin != Camera && r.Origin != Recording && r.Origin != Simulator:
		return errors.New("the origin must be camera, recording or simulator")
	}
	return nil
}
