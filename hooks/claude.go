package hooks

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

// Claude is the [Protocol] of Claude Code's command hooks.
var Claude Protocol = claude{}

// ClaudeEvents returns the events to register with Claude Code. None needs a matcher.
func ClaudeEvents() []string {
	return []string{
		string(SessionStart), string(UserPromptSubmit), string(PostToolUse), string(Stop),
		string(PreCompact), string(PostCompact), string(SessionEnd),
	}
}

type claude struct{}

// Decode picks out the fields that it knows, in one pass: a payload may hold megabytes of image.
func (claude) Decode(input []byte) (Event, error) {
	var event Event
	var name, cwd string
	payload := gjson.ParseBytes(input)
	texts := map[string]*string{
		"hook_event_name": &name, "session_id": &event.Key.Conversation, "agent_id": &event.Key.Agent,
		"cwd": &cwd, "transcript_path": &event.Transcript, "source": &event.Source, "prompt": &event.Prompt,
		"last_assistant_message": &event.Reply, "trigger": &event.Trigger, "reason": &event.Reason,
		"tool_use_id": &event.Tool.ID, "tool_name": &event.Tool.Name,
	}
	payload.ForEach(func(key, value gjson.Result) bool {
		if text, known := texts[key.Str]; known {
			*text = value.Str
		} else if key.Str == "tool_input" {
			event.Tool.Input = value.Raw
		} else if key.Str == "tool_response" {
			event.Tool.Output = value.Raw
		}
		return true
	})
	if event.Name = EventName(name); name == "" {
		return event, errors.New("the input has no hook_event_name, so it is not a Claude Code event")
	}
	event.Project, event.Hosts = project(cwd, os.Getenv("CLAUDE_PROJECT_DIR")), Ancestors()
	if agent := event.Key.Agent; agent != "" && event.Transcript != "" { // the path is the parent's
		event.Transcript = filepath.Join(strings.TrimSuffix(event.Transcript, ".jsonl"), "subagents", filepath.Base("agent-"+agent+".jsonl"))
	}
	return event, nil
}

// project returns the project's root while the agent works in it or below it.
func project(cwd, root string) string {
	if below, err := filepath.Rel(root, cwd); root != "" && (cwd == "" || err == nil && filepath.IsLocal(below)) {
		return filepath.Clean(root)
	} else if cwd == "" {
		return ""
	}
	return filepath.Clean(cwd)
}

type claudeAnswer struct {
	SystemMessage string         `json:"systemMessage,omitzero"`
	Specific      claudeSpecific `json:"hookSpecificOutput,omitzero"`
}

type claudeSpecific struct {
	Event      EventName    `json:"hookEventName"`
	Context    string       `json:"additionalContext,omitzero"`
	ToolOutput []claudeText `json:"updatedToolOutput,omitzero"`
}

type claudeText struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// Encode gives each event only what the host takes from it. Whatever PreCompact prints goes to the
// summariser, and what PostCompact prints may go to the model, so neither gets JSON.
func (claude) Encode(event Event, answer Answer) []byte {
	switch event.Name {
	case PreCompact:
		if answer.Guidance == "" {
			return nil
		}
		return []byte(answer.Guidance + "\n")
	case PostCompact, SessionEnd:
		return nil
	}
	reply := claudeAnswer{SystemMessage: answer.Notice}
	for _, problem := range answer.Problems {
		reply.SystemMessage = strings.TrimSpace(reply.SystemMessage + "\ndepthwatch: " + problem)
	}
	if answer.Context != "" || answer.ToolOutput != "" {
		reply.Specific = claudeSpecific{Event: event.Name, Context: answer.Context}
	} else if reply.SystemMessage == "" {
		return nil
	}
	if answer.ToolOutput != "" {
		reply.Specific.ToolOutput = []claudeText{{Type: "text", Text: answer.ToolOutput}}
	}
	output, _ := json.Marshal(reply) // strings always encode
	return append(output, '\n')
}
