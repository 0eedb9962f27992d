// Package codec is the form of all that is stored: redacted JSON with a format version.
package codec

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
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
	return redactStrings(bytes.TrimSpace(buffer.Bytes()), func(_, text string) string { return redact.String(text) }), nil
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
		return text
	})
}

// redactStrings passes every string in valid JSON through scrub, so that a field added later cannot
// be forgotten. Scrub also gets the name of the field whose value the string is, if it is one's.
func redactStrings(data []byte, scrub func(name, text string) string) []byte {
	var previous string
	clean := make([]byte, 0, len(data))
	for {
		start := bytes.IndexByte(data, '"')
		if start < 0 {
			return append(clean, data...)
		}
		end := start + 1
		for ; data[end] != '"'; end++ {
			if data[end] == '\\' {
				end++
			}
		}
		literal := data[start : end+1]
		text := gjson.ParseBytes(literal).Str
		if string(bytes.TrimSpace(data[:start])) != ":" {
			previous = ""
		}
		if redacted := scrub(previous, text); redacted != text {
			literal = gjson.AppendJSONString(nil, redacted)
		}
		previous = text
		clean = append(append(clean, data[:start]...), literal...)
		data = data[end+1:]
	}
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

// Digest stands for any text in a file's name or a key.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

// RandomHex returns size random bytes in hexadecimal.
func RandomHex(size int) string {
	random := make([]byte, size)
	rand.Read(random)
	return hex.EncodeToString(random)
}

// MaxName is the length of the longest name.
const MaxName = 64

// IsName reports whether s is safe as part of a file name, a Redis key and a NATS subject.
func IsName(s string) bool {
	return s != "" && len(s) <= MaxName && !strings.ContainsFunc(s, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '-' && r != '_'
	})
}
