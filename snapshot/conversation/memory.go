package conversation

import (
	"encoding/json"
	"time"
)

// Memory is what a conversation must not forget. Each list is oldest first.
type Memory struct {
	Rules []Rule `json:"rules,omitempty"`
	// RulesDropped counts the rules that were let go when there were too many to keep.
	RulesDropped int `json:"rules_dropped,omitzero"`
	// History is the part of the user's messages that a block may show. The project's log has them all.
	History []Entry `json:"history,omitempty"`
	// HistoryDropped counts the messages that only the log has.
	HistoryDropped int `json:"history_dropped,omitzero"`
	// Files are the last that the agent changed, relative to the project if they are in it.
	Files     []string   `json:"files,omitempty"`
	Decisions []Decision `json:"decisions,omitempty"`
	Tasks     []Task     `json:"tasks,omitempty"`
	Plan      *Plan      `json:"plan,omitempty"`
	Themes    []string   `json:"themes,omitempty"`
	Messages  []Message  `json:"messages,omitempty"`
	Findings  []Finding  `json:"findings,omitempty"`
}

// Rule is a standing rule, in the user's own words.
type Rule struct {
	ID   string    `json:"id"` // what `unpin` takes: letters, digits, "-" and "_"
	Text string    `json:"text"`
	Time time.Time `json:"time"` // when it was last said
	// Later is what the user went on to say that may lift or change it.
	Later []Remark `json:"later,omitempty"`
	// By is why it is taken to last. It is empty in a rule of the first release that is not yet sorted.
	By Basis `json:"by,omitzero"`
	// Renewed marks a rule that was said again after something that may have lifted it.
	Renewed bool `json:"renewed,omitzero"`
	// Earlier marks a rule of a conversation that ended before this one began.
	Earlier bool `json:"earlier,omitzero"`
}

// Basis is what made a sentence a standing rule.
type Basis string

// The bases.
const (
	ByMarker  Basis = "marker"  // it says that it lasts
	ByAgent   Basis = "agent"   // the agent quoted it
	BySummary Basis = "summary" // the summary of a compaction did
)

// Entry is a message of the user's: word for word, but for secrets, pasted bulk and marked gaps.
type Entry struct {
	Text string    `json:"text"`
	Time time.Time `json:"time"`
	// Asked is the assistant's question, if the message is a short reply to one.
	Asked   string `json:"asked,omitzero"`
	Resumed int    `json:"resumed,omitzero"` // how many later conversations have taken it up
	// Earlier marks a message from before a restart, which only the opening block shows.
	Earlier bool `json:"earlier,omitzero"`
	// WasRule marks a sentence that the first release kept as a rule.
	WasRule bool `json:"was_rule,omitzero"`
}

// Remark is a sentence of the user's, word for word.
type Remark struct {
	Text string    `json:"text"`
	Time time.Time `json:"time"`
}

// Decision is a proposal of the assistant's that the user agreed to.
type Decision struct {
	Proposal string    `json:"proposal"`
	Answer   string    `json:"answer"`
	Chosen   bool      `json:"chosen,omitzero"` // the proposal is a question in the host's dialog, and the answer may be no
	Time     time.Time `json:"time"`
	Resumed  int       `json:"resumed,omitzero"` // how many later conversations have taken it up
}

// Task is a piece of open work.
type Task struct {
	Text    string     `json:"text"`
	Status  string     `json:"status,omitzero"` // "in progress", or empty if it is not begun
	Source  TaskSource `json:"source,omitzero"`
	ID      string     `json:"id,omitzero"`   // the host's, once it has given one
	Call    string     `json:"call,omitzero"` // the tool call that created it
	Time    time.Time  `json:"time,omitzero"` // of its last change
	Resumed int        `json:"resumed,omitzero"`
}

// InProgress is the status of a task that is begun.
const InProgress = "in progress"

// TaskSource is the list that a task is on.
type TaskSource string

// The lists.
const (
	TodoList  TaskSource = "TodoWrite"
	TaskList  TaskSource = "TaskCreate"
	Checklist TaskSource = "checklist" // the assistant's last
	StateFile TaskSource = "SESSION_STATE.md"
)

// Plan is the latest design or plan, whole.
type Plan struct {
	Title    string    `json:"title"`
	Text     string    `json:"text"`
	Time     time.Time `json:"time"`
	Approved bool      `json:"approved,omitzero"` // by the user, in the host's plan mode
	Resumed  int       `json:"resumed,omitzero"`
}

// The roles of a message.
const (
	User      = "user"
	Assistant = "assistant"
)

// Message is one of the last messages, condensed.
type Message struct {
	Role string    `json:"role"`
	Text string    `json:"text"`
	Time time.Time `json:"time,omitzero"`
	Offer
}

// Offer is what a reply to an assistant's message may answer.
type Offer struct {
	Proposal string   `json:"proposal,omitzero"` // what a "yes" agrees to
	Question string   `json:"question,omitzero"`
	Options  []string `json:"options,omitempty"`
}

// Finding is a robot event or a note of the agent's.
type Finding struct {
	Text       string    `json:"text"`
	Importance float64   `json:"importance"` // 0 to 1
	Time       time.Time `json:"time"`
	Note       string    `json:"note,omitzero"` // the id of the agent's note; empty for a robot event
	Resumed    int       `json:"resumed,omitzero"`
	// Hazard marks the event of a drop that appeared. It is stored even when false, to tell the first release's findings apart.
	Hazard bool `json:"hazard"`
}

// UnmarshalJSON also reads a finding of the first release, in which only its importance marks a hazard.
func (f *Finding) UnmarshalJSON(data []byte) error {
	const ofADrop = 0.9
	type plain Finding
	stored := struct {
		*plain
		Hazard *bool `json:"hazard"`
	}{plain: (*plain)(f)}
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	if f.Hazard = f.Note == "" && f.Importance == ofADrop; stored.Hazard != nil {
		f.Hazard = *stored.Hazard
	}
	return nil
}
