package openclaw

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// The Gateway's events that the plugin forwards.
const (
	beforePrompt     = "before_prompt_build"
	beforeCompaction = "before_compaction"
	afterCompaction  = "after_compaction"
	sessionEnd       = "session_end"
	// afterPrompt is the plugin's own, for the work that a prompt need not wait for.
	afterPrompt = "after_prompt_build"
)

// event is what the plugin sends.
type event struct {
	Name      string `json:"name"`
	Session   string `json:"session"`   // its key, which stays the same through /new
	Workspace string `json:"workspace"` // absent at the end of a session
	Serves    string `json:"serves"`    // see [Launch.Workspace]
	Reason    string `json:"reason"`    // for the end of a session
	// The size of the context around a compaction.
	TokensBefore int `json:"tokensBefore"`
	TokensAfter  int `json:"tokensAfter"`
	// Working is set in the middle of a turn, where a compaction is not one that the user asked for.
	Working bool `json:"working"`
	// Messages were written since the plugin's last event, and History before its first.
	Messages []message `json:"messages"`
	History  []message `json:"history"`
}

// message is one of OpenClaw's, as it stores them.
type message struct {
	Role    string          `json:"role"`
	Content json.RawMessage `json:"content"`   // a string, or blocks of text
	Millis  int64           `json:"timestamp"` // since 1970
	// Admission is set on a message that came from outside, and not on OpenClaw's own copy for a retry.
	Admission  string `json:"idempotencyKey"`
	Display    *bool  `json:"display"`
	Provenance struct {
		Kind string `json:"kind"`
	} `json:"provenance"`
	Sender struct {
		IsOwner bool `json:"senderIsOwner"`
	} `json:"__openclaw"`
}

func (m message) text() string {
	content := gjson.ParseBytes(m.Content)
	if !content.IsArray() {
		return content.Str
	}
	var blocks []string
	for _, block := range content.Get("#.text").Array() {
		blocks = append(blocks, block.Str)
	}
	return strings.Join(blocks, "\n\n")
}

// time returns when the message was written, and never a time after now.
func (m message) time(now time.Time) time.Time {
	if written := time.UnixMilli(m.Millis); m.Millis > 0 && written.Before(now) {
		return written
	}
	return now
}

// isUsersOwn reports whether the robot's user wrote a message. Heartbeats, scheduled jobs, other
// agents and the other members of a group chat all write in the user's role too.
func (m message) isUsersOwn(session string) bool {
	switch {
	case m.Role != "user", m.Display != nil && !*m.Display, m.Provenance.Kind != "" && m.Provenance.Kind != "external_user":
		return false
	case isErrand(session):
		return false
	case isKind(session, "group", "channel"):
		return m.Sender.IsOwner
	}
	return m.Admission != "" || m.Sender.IsOwner
}

// isErrand reports whether a session is one that no person takes part in.
func isErrand(session string) bool { return isKind(session, "subagent", "cron", "hook") }

// isKind looks at a key such as agent:main:telegram:group:42, after the agent's name.
func isKind(session string, kinds ...string) bool {
	parts := strings.Split(session, ":")
	if parts[0] == "agent" {
		parts = parts[min(2, len(parts)):]
	}
	return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(kinds, part) })
}

// startsAfresh reports whether the end of a session has emptied its context. A session outlasts the
// Gateway's restart.
func (e event) startsAfresh() bool {
	switch e.Reason {
	case "new", "reset", "idle", "daily", "deleted":
		return e.Name == sessionEnd
	}
	return false
}
