package summarize

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/summarize/route"
)

// Limits of a summary.
const (
	MaxObstacles = 8
	MaxSentence  = 200 // characters
)

// Summary is what one frame shows, with what is remembered from those before it.
//
// Lengths are in metres, rounded to centimetres, and angles in degrees. Distances are horizontal,
// from the robot's front. Bearings are positive to the left.
type Summary struct {
	Timestamp time.Time      `json:"timestamp"`
	Sentence  Sentence       `json:"summary"`
	Decision  Decision       `json:"decision"`
	Pose      Pose           `json:"pose,omitzero"`
	Ahead     Ahead          `json:"ahead"`
	Around    Around         `json:"around,omitzero"`
	Obstacles []Obstacle     `json:"obstacles"` // nearest first, always with the one that ends Ahead.Free
	Gaps      []Gap          `json:"gaps"`
	Doorways  []Doorway      `json:"doorways,omitempty"`
	Steer     Steer          `json:"steer,omitzero"`
	Floor     Floor          `json:"floor"`
	Route     route.Position `json:"route,omitzero"`
}

// Clone returns a copy that stays valid after the next frame.
func (s *Summary) Clone() *Summary {
	clone := *s
	clone.Sentence = slices.Clone(s.Sentence)
	clone.Obstacles = slices.Clone(s.Obstacles)
	clone.Gaps = slices.Clone(s.Gaps)
	clone.Doorways = slices.Clone(s.Doorways)
	return &clone
}

// Pose is where the robot's base was when the frame was taken. Theta is in radians.
type Pose struct {
	X     float64   `json:"x"`
	Y     float64   `json:"y"`
	Theta float64   `json:"theta"`
	Frame PoseFrame `json:"frame"`
}

// PoseFrame names the coordinates of a pose.
type PoseFrame string

// The frames of a pose.
const (
	InMap     PoseFrame = "map"
	InOdom    PoseFrame = "odom"
	Estimated PoseFrame = "estimated" // from the depth frames alone
)

// Sentence is a line of UTF-8 text. It is not a string so that writing one allocates nothing.
type Sentence []byte

// String returns a copy of the text.
func (s Sentence) String() string { return string(s) }

// MarshalText implements [encoding.TextMarshaler].
func (s Sentence) MarshalText() ([]byte, error) { return s, nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Sentence) UnmarshalText(text []byte) error {
	*s = slices.Clone(text)
	return nil
}

// Decision is advice to the robot, never a command.
type Decision string

// The decisions.
const (
	Proceed   Decision = "proceed forward"
	SlowDown  Decision = "slow down"
	TurnLeft  Decision = "turn left"
	TurnRight Decision = "turn right"
	Stop      Decision = "stop"
)

// Ahead is how far the whole robot, at its width and height, could go straight on.
type Ahead struct {
	Free  float64 `json:"free"`
	Until Limit   `json:"until"`
	Blind float64 `json:"blind,omitzero"` // where the view of the floor begins; zero with no floor in view
	Slope float64 `json:"slope,omitzero"` // degrees, positive uphill: the steepest stretch of the free way
	// ObstacleID is the ID of the listed obstacle that ends the way, or zero if none does.
	ObstacleID int `json:"obstacle_id,omitzero"`
}

// Around is the room on the robot's other sides.
type Around struct {
	Left    Clearance `json:"left"`
	Right   Clearance `json:"right"`
	Behind  Clearance `json:"behind"`
	CanTurn Answer    `json:"can_turn"` // on the spot
}

// Clearance is how far it is from the robot's outline to what ends the free floor.
type Clearance struct {
	Free  float64 `json:"free"`
	Until Limit   `json:"until"`
}

// Answer is the answer to a question that the sensors may leave open.
type Answer string

// The answers.
const (
	Yes      Answer = "yes"
	No       Answer = "no"
	NotKnown Answer = "unknown"
)

// Doorway is an opening in a wall. Bearing and Distance are those of its middle.
type Doorway struct {
	Bearing  float64 `json:"bearing"`
	Distance float64 `json:"distance"`
	Width    float64 `json:"width"`
	Fits     bool    `json:"fits"`
}

// Limit is what ends the free way.
type Limit string

// The limits.
const (
	UntilObstacle Limit = "obstacle"
	UntilDrop     Limit = "drop"
	UntilUnknown  Limit = "unknown"
	UntilRange    Limit = "range"
)

// Obstacle is something that the robot cannot drive through or over. Distance and Bearing are
// those of its nearest point.
type Obstacle struct {
	ID        int       `json:"id"` // stays the same from frame to frame
	Direction Direction `json:"direction"`
	Distance  float64   `json:"distance"`
	Bearing   float64   `json:"bearing"`
	Width     float64   `json:"width"`
	Height    float64   `json:"height"`
	Type      Type      `json:"type"`
	Motion    Motion    `json:"motion,omitzero"`
	Speed     float64   `json:"speed,omitzero"` // metres a second over the ground
	// PersonSized is geometry: upright, free-standing, and of a child's or an adult's height and girth.
	PersonSized bool `json:"person_sized,omitzero"`
	// Remembered marks an obstacle that this frame does not show, last seen Age seconds ago.
	Remembered bool    `json:"remembered,omitzero"`
	Age        float64 `json:"age,omitzero"`
}

// Direction places an obstacle against the robot's way.
type Direction string

// The directions.
const (
	InTheWay Direction = "ahead"
	Left     Direction = "left"
	Right    Direction = "right"
)

// Type is an obstacle's geometry, never a guess at what the thing is.
type Type string

// The types.
const (
	Object   Type = "object"
	Wall     Type = "wall"
	Low      Type = "low"
	Overhang Type = "overhang"
	Drop     Type = "drop"
	Unknown  Type = "unknown"
)

// Motion is how an obstacle moves. It is empty for one that is not seen to.
type Motion string

// The motions.
const (
	Approaching Motion = "approaching"
	Moving      Motion = "moving"
)

// Gap is an opening that the robot fits through, seen to be free as far as Distance.
type Gap struct {
	Bearing  float64 `json:"bearing"`
	Width    float64 `json:"width"`
	Distance float64 `json:"distance"`
}

// Steer is the suggested next local waypoint. The zero value is none.
type Steer struct {
	Bearing  float64 `json:"bearing"`
	Distance float64 `json:"distance"`
}

// Floor is the camera's pose above the floor. Pitch is positive down, and roll with the right side down.
type Floor struct {
	Source FloorSource `json:"source"`
	Height float64     `json:"height"`
	Pitch  float64     `json:"pitch"`
	Roll   float64     `json:"roll"`
	// Confirmed says that a mount is known, or that the robot has driven onto the surface that it saw.
	Confirmed bool `json:"confirmed"`
}

// MarshalJSON leaves out the pose of a floor that is not known.
func (f Floor) MarshalJSON() ([]byte, error) {
	if f.Source == FloorNone {
		return []byte(`{"source":"none"}`), nil
	}
	type plain Floor
	return json.Marshal(plain(f))
}

// FloorSource is where a floor pose came from.
type FloorSource string

// The floor's sources.
const (
	FloorFitted FloorSource = "fitted"
	FloorMount  FloorSource = "mount"
	FloorNone   FloorSource = "none"
)
