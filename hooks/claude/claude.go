// Package claude speaks the protocol of Claude Code's command hooks.
package claude

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/depthwatch/depthwatch/hooks"
	"github.com/depthwatch/depthwatch/hooks/process"
)

// Protocol is that of Claude Code's command hooks.
var Protocol hooks.Protocol = protocol{}

// Events returns the events to register with Claude Code. None needs a matcher.
func Events() []string {
	return []string{
		string(hooks.SessionStart), string(hooks.UserPromptSubmit), string(hooks.PostToolUse), string(hooks.PostToolUseFailure),
		string(hooks.SubagentStart), string(hooks.Stop),
		string(hooks.PreCompact), string(hooks.PostCompact), string(hooks.SessionEnd),
	}
}

type protocol struct{}

// Decode picks out the fields that it knows, in one pass: a payload may hold megabytes of image.
func (protocol) Decode(input []byte) (hooks.Event, error) {
	var event hooks.Event
	var name, cwd string
	payload := gjson.ParseBytes(input)
	texts := map[string]*string{
		"hook_event_name": &name, "session_id": &event.Key.Conversation, "agent_id": &event.Key.Agent,
		"cwd": &cwd, "transcript_path": &event.Transcript, "source": &event.Source, "prompt": &event.Prompt,
		"last_assistant_message": &event.Reply, "trigger": &event.Trigger, "reason": &event.Reason,
		"compact_summary": &event.Summary, "tool_use_id": &event.Tool.ID, "tool_name": &event.Tool.Name,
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
	if event.Name = hooks.EventName(name); name == "" {
		return event, errors.New("the input has no hook_event_name, so it is not a Claude Code event")
	}
	event.Project, event.Hosts = project(cwd, os.Getenv("CLAUDE_PROJECT_DIR")), process.Ancestors()
	event.UserWide = isUserWide(event.Project)
	if agent := event.Key.Agent; agent != "" && event.Transcript != "" { // the path is the parent's
		event.Transcript = filepath.Join(strings.TrimSuffix(event.Transcript, ".jsonl"), "subagents", filepath.Base("agent-"+agent+".jsonl"))
	}
	return event, nil
}

// isUserWide reports whether the user's settings name depthwatch, as a hook or a plugin, and the project's do not.
func isUserWide(project string) bool {
	names := func(path ...string) bool {
		settings, _ := os.ReadFile(filepath.Join(path...)) // there may be none
		return bytes.Contains(settings, []byte(`"depthwatch`))
	}
	home, _ := os.UserHomeDir() // then there are none
	user, own := cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude")), filepath.Join(project, ".claude")
	return names(user, "settings.json") && (own == user || !names(own, "settings.json")) && !names(own, "settings.local.json")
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

type output struct {
	SystemMessage string   `json:"systemMessage,omitzero"`
	Specific      specific `json:"hookSpecificOutput,omitzero"`
}

type specific struct {
	Event      hooks.EventName `json:"hookEventName"`
	Context    string          `json:"additionalContext,omitzero"`
	ToolOutput []textBlock     `json:"updatedToolOutput,omitzero"`
}

type textBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// Encode gives each event only what the host takes from it. Whatever PreCompact prints goes to the
// summariser, and what PostCompact prints may go to the model, so neither gets JSON.
func (protocol) Encode(event hooks.Event, answer hooks.Answer) []byte {
	if event.Name != "" && !event.Name.IsKnown() { // what it would do with an answer is not known either
		return nil
	}
	switch event.Name {
	case hooks.PreCompact:
		if answer.Guidance == "" {
			return nil
		}
		return []byte(answer.Guidance + "\n")
	case hooks.PostCompact, hooks.SessionEnd:
		return nil
	}
	reply := output{SystemMessage: answer.Notice}
	for _, problem := range answer.Problems {
		reply.SystemMessage = strings.TrimSpace(reply.SystemMessage + "\ndepthwatch: " + problem.Error())
	}
	if answer.Context != "" || answer.ToolOutput != "" {
		reply.Specific = specific{Event: event.Name, Context: answer.Context}
	} else if reply.SystemMessage == "" {
		return nil
	}
	if answer.ToolOutput != "" {
		reply.Specific.ToolOutput = []textBlock{{Type: "text", Text: answer.ToolOutput}}
	}
	data, _ := json.Marshal(reply) // strings always encode
	return append(data, '\n')
}
