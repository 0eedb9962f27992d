package route

import "encoding/json"

// Position is where the robot is on its route. What is not known is left out.
type Position struct {
	Waypoint string `json:"waypoint,omitzero"`  // the id of the stop last reached
	Name     string `json:"name,omitzero"`      // and its name
	Between  bool   `json:"between,omitzero"`   // the robot has left that stop
	Next     string `json:"next,omitzero"`      // the id of the next stop
	NextName string `json:"next_name,omitzero"` // and its name, while the robot is between the two
	Distance Number `json:"distance,omitzero"`  // metres to the next stop
	Bearing  Number `json:"bearing,omitzero"`   // degrees to the next stop, positive to the left
	Progress Number `json:"progress,omitzero"`  // of the tour, 0 to 1
}

// Number is a figure that may be unknown, held without a pointer so that copies are independent.
type Number struct {
	Value float64
	Known bool
}

// MarshalJSON implements [json.Marshaler].
func (n Number) MarshalJSON() ([]byte, error) { return json.Marshal(n.Value) }

// UnmarshalJSON implements [json.Unmarshaler].
func (n *Number) UnmarshalJSON(data []byte) error {
	n.Known = string(data) != "null"
	return json.Unmarshal(data, &n.Value)
}
