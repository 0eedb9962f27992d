// Package codec is the form of all that is stored: redacted JSON with a format version.
package codec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/depthwatch/depthwatch/snapshot/redact"
)

// Version is the version of every record that this package writes.
const Version = 1

// MaxSize is the limit of one stored snapshot or conversation, in bytes of JSON.
const MaxSize = 8 << 20

// Errors that a caller may act on.
var (
	ErrNotFound    = errors.New("not found")
	ErrInvalid     = errors.New("refused")
	ErrNewerFormat = errors.New("written by a newer depthwatch: upgrade this one")
	ErrDamaged     = errors.New("damaged")
)

// Encode is the store's door: all that is written, to disk or to Redis, is JSON that passed through it.
func Encode(value any) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	if buffer.Len() > MaxSize {
		return nil, fmt.Errorf("%w: a record is limited to %d MB", ErrInvalid, MaxSize>>20)
	}
	return redactStrings(bytes.TrimSpace(buffer.Bytes()), func(field, text string) string {
		if isIdentifier(field) {
			return text
		}
		return redact.String(text)
	}), nil
}

// isIdentifier knows the fields by which things are found again. They often look random, and two
// that were redacted would be taken for one. Every other string is text.
func isIdentifier(field string) bool {
	switch field {
	case "conversation", "agent", "project", "entity", "id", "target", "snapshot", "call", "calls_ahead", "proposed_by", "asked_by",
		"rays": // of an outlook: no identifier, but no text either
		return true
	}
	return false
}

// RedactData takes the secrets out of a program's own JSON, where a field's name may be all that
// marks one, as in {"password": "hunter2"}.
func RedactData(data json.RawMessage) json.RawMessage {
	if !json.Valid(data) {
		return data // none, or for encode to refuse
	}
	return redactStrings(data, func(name, text string) string {
		if label := name + `="`; name != "" && strings.HasPrefix(redact.String(label+text+`"`), label+redact.Mark) {
			return redact.Mark
		}
		return redact.String(text)
	})
}

// redactStrings passes every string in valid JSON through scrub, so that a field added later cannot
// be forgotten. Scrub also gets the name of the field whose value the string is, or is listed in.
func redactStrings(data []byte, scrub func(name, text string) string) []byte {
	var (
		field  string
		clean  []byte // up to copied, once anything has changed
		copied int
	)
	source := string(data)
	for at := 0; at < len(source); at++ {
		if c := source[at]; c == ']' || c == '}' {
			field = ""
		} else if c == '"' {
			start, isEscaped := at, false
			for at++; source[at] != '"'; at++ {
				if source[at] == '\\' {
					at, isEscaped = at+1, true
				}
			}
			text, isName := source[start+1:at], strings.HasPrefix(strings.TrimLeft(source[at+1:], " \t\r\n"), ":")
			if isEscaped {
				text = gjson.Parse(source[start : at+1]).Str
			}
			if isName {
				field = ""
			}
			if redacted := scrub(field, text); redacted != text {
				clean, copied = gjson.AppendJSONString(append(clean, source[copied:start]...), redacted), at+1
			}
			if isName {
				field = text
			}
		}
	}
	if copied == 0 {
		return data
	}
	return append(clean, source[copied:]...)
}

// Decode reads a record that has a version. It fails with [ErrNewerFormat] or [ErrDamaged].
func Decode(data []byte, value any) error {
	if IsNewer(data) {
		return ErrNewerFormat
	}
	if version(data) < 1 || json.Unmarshal(data, value) != nil {
		return ErrDamaged
	}
	return nil
}

func version(data []byte) int64 { return gjson.GetBytes(data, "version").Int() }

// IsNewer reports whether a record is of a later format than this version knows.
func IsNewer(data []byte) bool { return version(data) > Version }

// Depth returns how deep the objects and lists of some JSON nest.
func Depth(data []byte) (deepest int) {
	depth, inString := 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			i++
		case inString:
		case c == '{', c == '[':
			depth++
			deepest = max(deepest, depth)
		case c == '}', c == ']':
			depth--
		}
	}
	return deepest
}
