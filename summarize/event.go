package summarize

import (
	"time"

	"github.com/depthwatch/depthwatch/summarize/route"
)

// Event is a change worth telling and storing.
type Event struct {
	Time time.Time `json:"time"`
	Kind EventKind `json:"kind"`
	// Place is where the thing is that appeared, cleared or was found, and otherwise where the robot was.
	Place Place `json:"place,omitzero"`
	// Waypoint is the id of the stop that was reached. In any other event it is the stop nearest to
	// Place, or the one last reached if the route has no coordinates.
	Waypoint string   `json:"waypoint,omitzero"`
	Name     string   `json:"name,omitzero"`     // of that stop
	Obstacle Obstacle `json:"obstacle,omitzero"` // what appeared, cleared, was found or ended the way
	// Duration is how many seconds a blockage, an outage or the lack of a pose lasted, in the event that ends it.
	Duration float64 `json:"duration,omitzero"`
	Text     string  `json:"text,omitzero"`   // the status or decision that the robot reported
	Sensor   string  `json:"sensor,omitzero"` // in a camera's event; empty for the main camera
	Jump     float64 `json:"jump,omitzero"`   // metres by which a relocalisation moved the robot
}

// Locate gives an event that has no place the robot's, and names its stop if it has none.
func (e *Event) Locate(robot Place, stops []route.Stop, position route.Position) {
	if e.Place == (Place{}) {
		e.Place = robot
	}
	if e.Waypoint != "" {
		return
	}
	e.Waypoint, e.Name = position.Waypoint, position.Name
	if stop, ok := route.Nearest(stops, e.Place.X, e.Place.Y); ok && (e.Place.Frame == InMap || e.Place.Frame == InOdom) {
		e.Waypoint, e.Name = stop.ID, stop.Name
	}
}

// Place returns where a pose is.
func (p Pose) Place() Place { return Place{p.X, p.Y, p.Frame} }

// Place is a point on the floor, in metres. The zero value is an unknown place.
type Place struct {
	X     float64   `json:"x"`
	Y     float64   `json:"y"`
	Frame PoseFrame `json:"frame"`
}

// EventKind is what changed.
type EventKind string

// The kinds of event.
const (
	Appeared  EventKind = "appeared"
	Cleared   EventKind = "cleared"
	DropFound EventKind = "drop found"

	Blocked   EventKind = "blocked"
	Unblocked EventKind = "unblocked"

	WaypointReached  EventKind = "waypoint reached"
	StatusReported   EventKind = "status"
	DecisionReported EventKind = "decision"

	PoseLost    EventKind = "pose lost"
	PoseBack    EventKind = "pose back"
	Relocalised EventKind = "relocalised"
	// OtherMap says that the surroundings are those of another storey or localisation map, which no report has named.
	OtherMap EventKind = "other map"

	CameraStale    EventKind = "camera stale"
	CameraFrozen   EventKind = "camera frozen"
	CameraBack     EventKind = "camera back"
	SidecarStarted EventKind = "sidecar started"
	SidecarStopped EventKind = "sidecar stopped"
)
