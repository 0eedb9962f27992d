package transcript

import (
	"strings"

	"github.com/tidwall/gjson"
)

// A scanner walks JSON once, without checking or copying it. It jumps from one quotation mark to the
// next with a vector search, which is what a general parser does not do, and text is nearly all of a
// transcript. Broken or cut JSON just ends early.
type scanner struct {
	json string
	at   int
}

// enter steps into the object or array that starts with open, and reports whether one does.
func (s *scanner) enter(open byte) bool {
	if s.skipSpace(); s.at < len(s.json) && s.json[s.at] == open {
		s.at++
		return true
	}
	return false
}

// more steps to the next member or element, or out of the object or array if there is none.
func (s *scanner) more() bool {
	if s.skipSpace(); s.at < len(s.json) && s.json[s.at] != '}' && s.json[s.at] != ']' {
		return true
	}
	s.at = min(s.at+1, len(s.json))
	return false
}

// key returns a member's name, which is taken to need no unescaping.
func (s *scanner) key() string {
	if s.skipSpace(); s.at < len(s.json) && s.json[s.at] == '"' {
		rest := s.json[s.at+1:]
		if length := strings.IndexByte(rest, '"'); length > 0 && rest[length-1] != '\\' {
			s.at += length + len(`""`)
			return rest[:length]
		}
	}
	s.value()
	return ""
}

// value returns the next value as it is written.
func (s *scanner) value() string {
	s.skipSpace()
	start := s.at
	if s.at < len(s.json) && s.json[s.at] == '"' { // as most are
		s.skipString()
		return s.json[start:s.at]
	}
	for depth := 0; s.at < len(s.json); {
		switch s.json[s.at] {
		case '"':
			s.skipString()
		case '{', '[':
			s.at++
			depth++
		case '}', ']':
			if depth == 0 {
				return s.json[start:s.at]
			}
			s.at++
			depth--
		case ',', ' ':
			if depth == 0 {
				return s.json[start:s.at]
			}
			fallthrough
		default:
			s.at++
			continue
		}
		if depth == 0 {
			break
		}
	}
	return s.json[start:s.at]
}

func (s *scanner) skipString() {
	json, at := s.json, s.at
	for isEscaped := true; isEscaped; {
		length := strings.IndexByte(json[at+1:], '"')
		if length < 0 {
			s.at = len(json)
			return
		}
		at, isEscaped = at+1+length, false
		for back := at - 1; json[back] == '\\'; back-- {
			isEscaped = !isEscaped
		}
	}
	s.at = at + 1
}

// skipSpace passes over separators too, as nothing here depends on them.
func (s *scanner) skipSpace() {
	json, at := s.json, s.at
	for at < len(json) && (json[at] == ',' || json[at] == ':' || json[at] <= ' ') {
		at++
	}
	s.at = at
}

// unquote returns the text of a JSON string, and "" for any other value.
func unquote(raw string) string {
	switch {
	case len(raw) < 2 || raw[0] != '"':
		return ""
	case raw[len(raw)-1] == '"' && strings.IndexByte(raw, '\\') < 0:
		return raw[1 : len(raw)-1]
	}
	raw = ends(raw)
	if text, simple := unescape(raw[1:]); simple {
		return text
	}
	return gjson.Parse(raw).Str
}

// unescape decodes the rest of a JSON string, a run at a time, if it has only the escapes of plain text.
func unescape(rest string) (string, bool) {
	var text strings.Builder
	text.Grow(len(rest))
	for {
		at := strings.IndexByte(rest, '\\')
		if at < 0 || at+1 == len(rest) {
			run, closed := strings.CutSuffix(rest, `"`)
			text.WriteString(run)
			return text.String(), closed
		}
		escape := strings.IndexByte(`n"\tr`, rest[at+1])
		if escape < 0 {
			return "", false
		}
		text.WriteString(rest[:at])
		text.WriteByte("\n\"\\\t\r"[escape])
		rest = rest[at+2:]
	}
}

// ends returns a JSON string, or the two ends of one so long that decoding it would double the
// memory in use. It cuts at spaces, which are never part of an escape.
func ends(raw string) string {
	const end = 1 << 20
	if len(raw) <= 2*end {
		return raw
	}
	head, tail := raw[:max(1, strings.LastIndexByte(raw[:end], ' '))], raw[len(raw)-end:]
	if space := strings.IndexByte(tail, ' '); space >= 0 {
		return head + `\n\n[…]\n\n` + tail[space:]
	}
	return head + `"`
}
