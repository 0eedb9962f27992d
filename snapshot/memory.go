package snapshot

import "time"

// Memory is what a conversation must not forget.
type Memory struct {
	Rules     []Rule     `json:"rules,omitempty"`
	Decisions []Decision `json:"decisions,omitempty"`
	Tasks     []Task     `json:"tasks,omitempty"`
	Plan      *Plan      `json:"plan,omitempty"`
	Themes    []string   `json:"themes,omitempty"`
	Messages  []Message  `json:"messages,omitempty"`
	Findings  []Finding  `json:"findings,omitempty"`
}

// Rule is a prohibition or standing order, in the user's own words.
type Rule struct {
	ID   string    `json:"id"` // what [Store.Unpin] takes: letters, digits, "-" and "_"
	Text string    `json:"text"`
	Time time.Time `json:"time"`
}

// Decision is a proposal of the assistant's that the user agreed to.
type Decision struct {
	Proposal string    `json:"proposal"`
	Answer   string    `json:"answer"`
	Time     time.Time `json:"time"`
}

// Task is a piece of open work.
type Task struct {
	Text   string `json:"text"`
	Status string `json:"status,omitzero"`
}

// Plan is the latest design or plan, whole.
type Plan struct {
	Title string    `json:"title"`
	Text  string    `json:"text"`
	Time  time.Time `json:"time"`
}

// Message is one of the last messages, condensed.
type Message struct {
	Role string `json:"role"`
	Text string `json:"text"`
}

// Finding is a robot event or a note of the agent's.
type Finding struct {
	Text       string    `json:"text"`
	Importance float64   `json:"importance"` // 0 to 1
	Time       time.Time `json:"time"`
}
