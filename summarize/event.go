package summarize

import "time"

// Event is a change worth telling and storing.
type Event struct {
	Time     time.Time `json:"time"`
	Kind     EventKind `json:"kind"`
	Obstacle Obstacle  `json:"obstacle,omitzero"` // for Appeared and Cleared
	Waypoint string    `json:"waypoint,omitzero"` // for WaypointReached: the stop's id
	Name     string    `json:"name,omitzero"`     // and its name
}

// EventKind is what changed.
type EventKind string

// The kinds of event.
const (
	Appeared        EventKind = "appeared"
	Cleared         EventKind = "cleared"
	WaypointReached EventKind = "waypoint reached"
	CameraStale     EventKind = "camera stale"
	CameraFrozen    EventKind = "camera frozen"
	CameraBack      EventKind = "camera back"
)
