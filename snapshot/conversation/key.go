package conversation

// Key names a conversation, or one sub-agent of it. Its parts may be any text: only their digest
// becomes part of a path or a Redis key.
type Key struct {
	Conversation string `json:"conversation,omitzero"`
	Agent        string `json:"agent,omitzero"`
}
