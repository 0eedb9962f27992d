// Package hooks answers an agent host's events. It captures what a conversation must not forget,
// saves it before a compaction, and gives it back afterwards with the robot's state checked against
// the camera.
//
// A [Handler] knows no host: it turns an [Event] into an [Answer]. A [Protocol] translates for one
// host, and [Serve] runs the two as a process that never fails and never outstays its deadline.
package hooks

import (
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/inert"
	"github.com/depthwatch/depthwatch/snapshot/redact"
)

// EventName is a kind of event, as Claude Code names it.
type EventName string

// The events that a [Handler] acts on. Any other is a problem.
const (
	SessionStart       EventName = "SessionStart"
	UserPromptSubmit   EventName = "UserPromptSubmit"
	PreToolUse         EventName = "PreToolUse"
	PostToolUse        EventName = "PostToolUse"
	PostToolUseFailure EventName = "PostToolUseFailure"
	SubagentStart      EventName = "SubagentStart"
	PostToolBatch      EventName = "PostToolBatch"
	Stop               EventName = "Stop"
	PreCompact         EventName = "PreCompact"
	PostCompact        EventName = "PostCompact"
	SessionEnd         EventName = "SessionEnd"
)

// The sources of a [SessionStart]. Clear is also the reason of the [SessionEnd] before it.
const (
	Startup = "startup"
	Resume  = "resume"
	Fork    = "fork"
	Clear   = conversation.ClearReason
	Compact = "compact"
)

// The triggers of a compaction.
const (
	Auto   = "auto"
	Manual = "manual"
)

// Event is one thing that happened in a conversation. Only its Name and Key are required.
type Event struct {
	Name EventName
	Key  conversation.Key
	// Project is the folder that the conversation works in.
	Project string
	// Transcript is the path of the conversation's or sub-agent's own Claude Code transcript.
	Transcript string
	// Hosts are the processes that may hold the conversation, as [process.Ancestors] returns them.
	Hosts []conversation.Host
	// UserWide is set if the hooks run only because they are installed for all of the user's projects.
	UserWide bool

	Source  string   // of SessionStart
	Prompt  string   // of UserPromptSubmit
	Tool    ToolCall // of PostToolUse
	Reply   string   // of Stop: the assistant's last message
	Trigger string   // of PreCompact and PostCompact
	Summary string   // of PostCompact
	Reason  string   // of SessionEnd

	TokensBefore, TokensAfter int // of a compaction, from a host with no transcript
}

// ToolCall is a tool's use. Its input and output are JSON.
type ToolCall struct {
	ID, Name, Input, Output string
}

// Answer is what to tell whom. Each part may be empty.
type Answer struct {
	// Context is for the model.
	Context string
	// Guidance is for the summariser, at PreCompact.
	Guidance string
	// ToolOutput replaces the tool's result, at PostToolUse.
	ToolOutput string
	// Notice is for the user.
	Notice string
	// Problems are for the user too: one line for each thing that failed.
	Problems []error
}

// A problem is an error whose text is fit to be shown: one inert line with no secret.
type problem struct{ cause error }

func (p problem) Error() string { return inert.Text(redact.String(p.cause.Error()), 500) }

func (p problem) Unwrap() error { return p.cause }

func failure(err error) Answer { return Answer{Problems: []error{problem{err}}} }

// injects reports whether the answer to an event reaches the model.
func (n EventName) injects() bool {
	return n == SessionStart || n == SubagentStart || n == UserPromptSubmit || n.isTool()
}

func (n EventName) isTool() bool {
	return n == PreToolUse || n == PostToolUse || n == PostToolUseFailure || n == PostToolBatch
}

// IsKnown reports whether a [Handler] acts on the event.
func (n EventName) IsKnown() bool {
	return n.injects() || n == Stop || n == PreCompact || n == PostCompact || n == SessionEnd
}
