package depth

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"time"
)

// Limits of a report, in bytes.
const (
	MaxReportText = 1000     // a waypoint, status or decision
	MaxReportSize = 64 << 10 // the whole, in JSON
)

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

// UnmarshalJSON demands x and y, and refuses null for any number. That is how JavaScript writes NaN, and
// it must not read as the map's origin.
func (p *Pose) UnmarshalJSON(data []byte) error {
	var fields struct{ X, Y, Theta, Z, Pitch, Roll coordinate }
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&fields); err != nil {
		return err
	}
	if !fields.X.given || !fields.Y.given {
		return errors.New("a pose needs x and y, in metres")
	}
	*p = Pose{fields.X.value, fields.Y.value, fields.Theta.value, fields.Z.value, fields.Pitch.value, fields.Roll.value}
	return nil
}

type coordinate struct {
	value float64
	given bool
}

func (c *coordinate) UnmarshalJSON(data []byte) error {
	if c.given = string(data) != "null"; !c.given {
		return errors.New("a pose holds null where a number belongs: leave out a pose that is not known")
	}
	return json.Unmarshal(data, &c.value)
}

// possible reports whether p, which may be nil, is a place on Earth with its tilt in radians.
func (p *Pose) possible() bool {
	const maxCoordinate = 1e8 // metres: above any UTM northing
	return p == nil || math.Abs(p.X)+math.Abs(p.Y)+math.Abs(p.Z)+math.Abs(p.Theta) < maxCoordinate &&
		math.Abs(p.Pitch) <= 2*math.Pi && math.Abs(p.Roll) <= 2*math.Pi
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
	// Map names the map that Pose is on, for a robot that has several, such as one for each storey.
	Map string `json:"map,omitempty"`
	// OfCamera says that the poses are the main camera's and not the base's, as in a TUM recording.
	OfCamera bool `json:"of_camera,omitempty"`

	Waypoint Waypoint `json:"waypoint,omitempty"`
	Status   string   `json:"status,omitempty"`
	Progress *float64 `json:"progress,omitempty"` // of the tour, 0 to 1
	Decision string   `json:"decision,omitempty"`
	// ClearBlind is a person's word that nothing remains in the camera's blind stretch.
	ClearBlind bool `json:"clear_blind,omitempty"`
	// Rewound says that a recording starts again, so that what it showed is no longer around the robot.
	Rewound bool `json:"rewound,omitempty"`
	// ByAgent marks the agent's own claim, which is shown as such and confirms nothing.
	ByAgent bool `json:"by_agent,omitempty"`
	// Origin is set for a report out of a recording or the simulator.
	Origin Origin `json:"origin,omitempty"`

	// Stamp is when the report was true, on its sender's clock. A receiver makes Time of it.
	Stamp UnixTime `json:"time,omitzero"`
	// Time is when the report was true, on the same clock as [Frame.Time].
	Time time.Time `json:"-"`
}

// ParseReport reads and validates one report in JSON. An unknown field is an error, as it is
// most likely a misspelt one.
func ParseReport(data []byte) (Report, error) {
	if len(data) > MaxReportSize {
		return Report{}, fmt.Errorf("a robot report of %d bytes is refused: the limit is %d", len(data), MaxReportSize)
	}
	var report Report
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&report); err != nil {
		return Report{}, fmt.Errorf("not a robot report: %.200s", err.Error()) // which may quote any of it
	}
	if len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0 {
		return Report{}, errors.New("not a robot report: more follows the first object; send one at a time")
	}
	return report, report.Validate()
}

// Validate reports whether the values are possible.
func (r Report) Validate() error {
	switch {
	case r.Progress != nil && !(*r.Progress >= 0 && *r.Progress <= 1):
		return fmt.Errorf("progress is %g: give a fraction from 0 to 1", *r.Progress)
	case !r.Pose.possible():
		return errors.New("the pose is not a place on a map: give x, y and z in metres, and theta, pitch and roll in radians")
	case !r.Odom.possible():
		return errors.New("odom is not a place: give x, y and z in metres, and theta, pitch and roll in radians")
	case r.Stamp.Validate() != nil:
		return fmt.Errorf("time is %w", r.Stamp.Validate())
	case max(len(r.Waypoint), len(r.Status), len(r.Decision)) > MaxReportText:
		return fmt.Errorf("a waypoint, status or decision is limited to %d bytes", MaxReportText)
	case len(r.Map) > MaxReportText:
		return fmt.Errorf("the name of a map is limited to %d bytes", MaxReportText)
	case r.ClearBlind && r.ByAgent:
		return errors.New("only a person can clear the blind stretch")
	case r.Rewound && r.Origin != Recording:
		return errors.New("only a recording can be rewound")
	case r.Origin != "" && r.Origin != Camera && r.Origin != Recording && r.Origin != Simulator:
		return errors.New("the origin must be camera, recording or simulator")
	}
	return nil
}

// Dated returns the report with the Time that its sender's clock gives for its Stamp. Poses, odometry
// and words often come from different programs, so each kind is a topic of its own.
func (r Report) Dated(clock *Clock, arrived time.Time) Report {
	topic := "report"
	if r.Odom != nil {
		topic = "report of odom"
	} else if r.Pose != nil {
		topic = "report of pose"
	}
	r.Time, r.Stamp = clock.date(topic, r.Stamp.Time(), arrived, true).Time, 0
	return r
}
