package transcript

import (
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// A Listener is told what a transcript holds. Strings are valid only until its method returns.
type Listener interface {
	// Said is text that a person typed or the assistant wrote.
	Said(Message)
	// Called is the assistant's use of a tool. Its input is JSON.
	Called(id, tool, input string, row Row)
	// Awaits reports whether the result of any call is wanted.
	Awaits() bool
	// Returned is a tool's result.
	Returned(id string, result Result)
	// Compacted is the host's record of a compaction.
	Compacted(Boundary)
}

// Row is one line of a transcript.
type Row struct {
	Offset int64 // in bytes
	json   string
}

// Time returns when the row was written, or zero if it does not say.
func (r Row) Time() time.Time {
	// The row's own stamp follows its content, where a quotation mark is always escaped.
	const key = `"timestamp":`
	at := strings.LastIndex(r.json, key)
	if at < 0 {
		return time.Time{}
	}
	stamp, _ := time.Parse(time.RFC3339, gjson.Parse(r.json[at+len(key):]).Str) // zero, then
	return stamp
}

// Message is a person's or the assistant's text.
type Message struct {
	Row
	Text   string
	ByUser bool
	// Sidechain marks a sub-agent's row, whose "user" is the agent that started it.
	Sidechain bool
}

// Result is what a tool gave back.
type Result struct {
	Row
	Failed bool
	Text   string
}

// Data returns the structured form of the result, as JSON.
func (r Result) Data() string { return gjson.Get(r.json, "toolUseResult").Raw }

// Boundary is a compaction. What the host did not record is zero.
type Boundary struct {
	Row
	Trigger                   string
	Duration                  time.Duration
	TokensBefore, TokensAfter int
}

// headSize is the part of a row that nearly always tells what it is.
const headSize = 320

// kindOf returns a row's top-level type. The host writes it after the content of assistant and
// attachment rows, so there the content's own first field stands in for it.
func kindOf(row string) string {
	head := row[:min(len(row), headSize)]
	if kind, found := strings.CutPrefix(head, `{"type":"`); found {
		kind, _, _ = strings.Cut(kind, `"`)
		return kind
	}
	if nested := strings.IndexByte(head[min(len(head), 1):], '{'); nested > 0 {
		switch top := head[:nested+1]; {
		case strings.HasSuffix(top, `"attachment":`):
			return "attachment"
		case strings.HasSuffix(top, `"type":"user","message":`):
			return "user"
		case strings.HasSuffix(top, `"isSidechain":false,"message":`) && strings.Contains(head[nested:], `"role":"assistant"`):
			return "assistant"
		}
	}
	return gjson.Get(row, "type").Str
}

// isBulk reports whether the start of a long row shows it to be of no interest.
func isBulk(head string) bool {
	switch kindOf(head) {
	case "", "assistant":
		return false
	case "user":
		return gjson.Get(head, "message.content.0.type").Str == "tool_result"
	case "attachment":
		return !isQueued(head)
	}
	return true
}

func isQueued(row string) bool {
	if _, kind, found := strings.Cut(row[:min(len(row), headSize)], `"attachment":{"type":"`); found {
		return strings.HasPrefix(kind, `queued_command"`)
	}
	return gjson.Get(row, "attachment.type").Str == "queued_command"
}

func dispatch(json string, offset int64, listener Listener) {
	row := Row{Offset: offset, json: json}
	switch kindOf(json) {
	case "user":
		row.user(listener)
	case "assistant":
		row.assistant(listener)
	case "attachment":
		if isQueued(json) {
			row.queued(listener)
		}
	case "system":
		if gjson.Get(json, "subtype").Str == "compact_boundary" {
			row.boundary(listener)
		}
	}
}

func (r Row) user(listener Listener) {
	if !listener.Awaits() && strings.Contains(r.json[:min(len(r.json), headSize)], `"content":[{"tool_use_id":`) {
		return
	}
	content := gjson.Get(r.json, "message.content")
	if content.IsArray() && strings.Contains(content.Raw, `"tool_result"`) {
		for _, block := range content.Array() {
			if id := block.Get("tool_use_id").Str; id != "" && listener.Awaits() {
				listener.Returned(id, Result{Row: r, Failed: block.Get("is_error").Bool(), Text: textOf(block.Get("content"))})
			}
		}
		return
	}
	message := Message{Row: r, ByUser: true}
	typed := true
	gjson.Parse(r.json).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "isMeta", "isCompactSummary", "isVisibleInTranscriptOnly":
			typed = !value.Bool()
		case "origin":
			typed = isHuman(value)
		case "isSidechain":
			message.Sidechain = value.Bool()
		}
		return typed
	})
	if message.Text = textOf(content); typed && Typed(message.Text) {
		listener.Said(message)
	}
}

// queued handles a message sent in mid-turn.
func (r Row) queued(listener Listener) {
	attachment := gjson.Get(r.json, "attachment")
	if mode := attachment.Get("commandMode").Str; mode != "" && mode != "prompt" || attachment.Get("isMeta").Bool() || !isHuman(attachment.Get("origin")) {
		return
	}
	if text := textOf(attachment.Get("prompt")); Typed(text) {
		listener.Said(Message{Row: r, Text: text, ByUser: true, Sidechain: r.isSidechain()})
	}
}

func isHuman(origin gjson.Result) bool {
	kind := origin.Get("kind").Str
	return kind == "" || kind == "human"
}

func (r Row) isSidechain() bool { return gjson.Get(r.json, "isSidechain").Bool() }

func (r Row) assistant(listener Listener) {
	content := gjson.Get(r.json, "message.content")
	if content.IsArray() {
		content.ForEach(func(_, block gjson.Result) bool {
			if block.Get("type").Str == "tool_use" {
				listener.Called(block.Get("id").Str, block.Get("name").Str, block.Get("input").Raw, r)
			}
			return true
		})
	}
	if text := textOf(content); text != "" {
		listener.Said(Message{Row: r, Text: text, Sidechain: r.isSidechain()})
	}
}

func (r Row) boundary(listener Listener) {
	metadata := gjson.Get(r.json, "compactMetadata")
	listener.Compacted(Boundary{
		Row:          r,
		Trigger:      strings.Clone(metadata.Get("trigger").Str),
		Duration:     time.Duration(metadata.Get("durationMs").Int()) * time.Millisecond,
		TokensBefore: int(metadata.Get("preTokens").Int()),
		TokensAfter:  int(metadata.Get("postTokens").Int()),
	})
}

// textOf returns content that is a string, or its text blocks.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var texts []string
	content.ForEach(func(_, block gjson.Result) bool {
		if block.Get("type").Str == "text" {
			texts = append(texts, block.Get("text").Str)
		}
		return true
	})
	return strings.Join(texts, "\n\n")
}

// Typed reports whether a person wrote a text that the host files under their role. Its own notices
// carry no flag, and are known by how they start.
func Typed(text string) bool {
	text = strings.TrimSpace(text)
	for _, prefix := range []string{
		"<command-", "<local-command-", "<bash-", "<task-notification", "<teammate-message", "<agent-message", "<channel",
		"[Request interrupted", "This session is being continued from", "Caveat: The messages below", "Stop hook feedback:",
	} {
		if strings.HasPrefix(text, prefix) {
			return false
		}
	}
	return text != ""
}
