package snapshot

// Conversation is the working record of one conversation or sub-agent. It stays on the machine
// where the hooks run; what other machines see of it is its snapshots.
type Conversation struct {
	Version int `json:"version"`
	Key
	Project     string `json:"project,omitzero"`
	Offset      int64  `json:"offset,omitzero"` // bytes of the transcript that were read
	Host        Host   `json:"host,omitzero"`
	Compactions int    `json:"compactions,omitzero"`
	Memory      Memory `json:"memory,omitzero"`
}

// Host is the process that holds a conversation. Its start time tells it from a later one with the same id.
type Host struct {
	PID   int   `json:"pid"`
	Start int64 `json:"start"`
}
