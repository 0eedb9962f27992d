package transcript

import (
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// longestIdleEnd is in bytes.
const longestIdleEnd = 1 << 10

// A row is what matters of one line. Its strings are JSON, as written.
type row struct {
	listener Listener
	// idleEnd is what last followed a timestamp and held nothing of interest. Most rows end alike.
	idleEnd string

	kind, stamp                     string
	sidechain, notTyped, isBoundary bool
	isFar, isPlain                  bool // see [Message.Skipped]
	content                         []block
	queued                          string // an attachment that may be a message sent in mid-turn
	result, compaction              string
}

// A block is a piece of a message's content.
type block struct {
	kind, text, id, name, input, content string
	failed                               bool
}

// parse reads a line, and reports false as soon as it proves to be of no interest.
func (r *row) parse(line string, isFar bool) bool {
	*r = row{listener: r.listener, idleEnd: r.idleEnd, isFar: isFar, content: r.content[:0]}
	s, placed, stampEnd, knownEnd := scanner{json: line}, false, -1, 0
	for inside := s.enter('{'); inside && s.more(); {
		switch s.key() {
		case "type":
			switch r.kind = s.value(); r.kind {
			case `"user"`, `"assistant"`, `"attachment"`, `"system"`:
			default:
				return false
			}
		case "subtype":
			if r.isBoundary = s.value() == `"compact_boundary"`; !r.isBoundary && r.kind == `"system"` {
				return false
			}
		case "message":
			if !r.parseMessage(&s) {
				return false
			}
			r.isPlain = isFar && r.kind != `"user"` && len(r.content) == 1 && isPlain(r.content[0].text)
		case "attachment":
			if !mayBeQueued(s) {
				return false
			}
			r.queued = s.value()
		case "timestamp":
			r.stamp = s.value()
			if stampEnd = s.at; line[stampEnd:] == r.idleEnd {
				return true
			}
		case "isSidechain":
			r.sidechain, placed = s.value() == "true", true
		case "isMeta", "isCompactSummary", "isVisibleInTranscriptOnly":
			r.notTyped = s.value() == "true" || r.notTyped
		case "planContent": // the assistant's own plan, given back to it as a prompt
			r.notTyped = unquote(s.value()) != "" || r.notTyped
		case "origin":
			r.notTyped = !isHuman(s.value()) || r.notTyped
		case "toolUseResult":
			r.result = s.value()
		case "compactMetadata":
			r.compaction = s.value()
		default:
			s.value()
			continue
		}
		knownEnd = s.at
		if r.kind == `"assistant"` && len(r.content) > 0 && placed && (r.isPlain || r.stamp != "") {
			return true // the flags that may follow are of a user's rows
		}
	}
	if knownEnd == stampEnd && len(line)-stampEnd <= longestIdleEnd {
		r.idleEnd = strings.Clone(line[stampEnd:])
	}
	return true
}

// mayBeQueued looks ahead at an attachment's type, which the host writes first.
func mayBeQueued(ahead scanner) bool {
	return ahead.enter('{') && (ahead.key() != "type" || ahead.value() == `"queued_command"`)
}

func isHuman(origin string) bool {
	kind := gjson.Get(origin, "kind").Str
	return kind == "" || kind == "human"
}

func (r *row) parseMessage(s *scanner) bool {
	if !s.enter('{') {
		return false
	}
	for s.more() {
		if s.key() != "content" {
			s.value()
		} else if !r.parseContent(s) {
			return false
		}
	}
	return true
}

// parseContent reads a string or a list of blocks, and reports whether any of it is wanted.
func (r *row) parseContent(s *scanner) bool {
	if !s.enter('[') {
		r.content = append(r.content, block{kind: `"text"`, text: s.value()})
		return true
	}
	for s.more() {
		if !s.enter('{') {
			s.value()
			continue
		}
		var b block
		for s.more() {
			switch s.key() {
			case "type":
				b.kind = s.value()
			case "text":
				b.text = s.value()
			case "id":
				b.id = s.value()
			case "tool_use_id":
				if b.id = s.value(); !r.listener.Awaits() {
					return false
				}
			case "name":
				b.name = s.value()
			case "input":
				b.input = s.value()
			case "content":
				b.content = s.value()
			case "is_error":
				b.failed = s.value() == "true"
			default:
				s.value()
			}
		}
		if b.kind == `"text"` || b.kind == `"tool_result"` || b.kind == `"tool_use"` && r.listener.Follows(unquote(b.name)) {
			r.content = append(r.content, b)
		}
	}
	return len(r.content) > 0 || s.at == len(s.json) // of a row's head, the rest may be wanted
}

// tell gives a parsed row to the listener.
func (r *row) tell(offset int64) {
	switch {
	case r.isPlain && r.kind == `"assistant"`:
		r.listener.Said(Message{Place: Place{Offset: offset, Sidechain: r.sidechain}, Skipped: true})
	case r.kind == `"system"`:
		r.tellBoundary(r.place(offset))
	case r.kind == `"attachment"`:
		r.tellQueued(r.place(offset))
	case r.kind == `"assistant"`, r.kind == `"user"`:
		r.tellContent(offset)
	}
}

func (r *row) place(offset int64) Place {
	at, _ := time.Parse(time.RFC3339, unquote(r.stamp)) // zero, then
	return Place{Offset: offset, Time: at, Sidechain: r.sidechain}
}

func (r *row) tellContent(offset int64) {
	byUser := r.kind == `"user"`
	for _, b := range r.content {
		if b.kind == `"tool_use"` && !byUser {
			r.listener.Called(unquote(b.id), unquote(b.name), b.input, r.place(offset))
		} else if b.kind == `"tool_result"` {
			r.notTyped = true
			r.listener.Returned(unquote(b.id), Result{Place: r.place(offset), Failed: b.failed, Text: r.textIn(b.content), Data: r.result})
		}
	}
	if byUser && r.notTyped {
		return
	}
	text := textOf(r.content)
	if text == "" || byUser && (!Typed(text) || r.isFar && !r.sidechain && r.listener.PassesOver(text)) {
		return
	}
	r.listener.Said(Message{Place: r.place(offset), Text: text, ByUser: byUser})
}

// isPlain reports whether a JSON string has words, and nothing that could mark a heading, code or a tick box.
func isPlain(text string) bool {
	for _, mark := range [...]byte{'#', '*', '`', '['} {
		if strings.IndexByte(text, mark) >= 0 {
			return false
		}
	}
	return len(text) > len(`""`)
}

func (r *row) tellQueued(place Place) {
	fields := gjson.GetMany(r.queued, "type", "commandMode", "isMeta", "origin", "prompt")
	kind, mode, isMeta, origin, prompt := fields[0].Str, fields[1].Str, fields[2].Bool(), fields[3].Raw, fields[4].Raw
	if kind != "queued_command" || mode != "" && mode != "prompt" || isMeta || !isHuman(origin) {
		return
	}
	if text := r.textIn(prompt); Typed(text) {
		r.listener.Said(Message{Place: place, Text: text, ByUser: true})
	}
}

func (r *row) tellBoundary(place Place) {
	if !r.isBoundary {
		return
	}
	fields := gjson.GetMany(r.compaction, "trigger", "durationMs", "preTokens", "postTokens")
	r.listener.Compacted(Boundary{
		Place: place, Trigger: strings.Clone(fields[0].Str), Duration: time.Duration(fields[1].Int()) * time.Millisecond,
		TokensBefore: int(fields[2].Int()), TokensAfter: int(fields[3].Int()),
	})
}

// textIn returns the text of content that is not the row's own.
func (r *row) textIn(content string) string {
	inner := row{listener: r.listener}
	inner.parseContent(&scanner{json: content})
	return textOf(inner.content)
}

func textOf(content []block) string {
	var text string
	for _, b := range content {
		if b.kind == `"text"` && text != "" {
			text += "\n\n"
		}
		text += unquote(b.text)
	}
	return text
}
