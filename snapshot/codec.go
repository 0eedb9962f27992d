package snapshot

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/depthwatch/depthwatch/snapshot/redact"
)

// FormatVersion is the version of every record that this package writes.
const FormatVersion = 1

// MaxRecordSize is the limit of one stored snapshot or conversation, in bytes of JSON.
const MaxRecordSize = 8 << 20

// Errors that a caller may act on.
var (
	ErrNotFound    = errors.New("not found")
	ErrInvalid     = errors.New("refused")
	ErrNewerFormat = errors.New("written by a newer depthwatch: upgrade this one")
	errDamaged     = errors.New("damaged")
)

// encode is the store's door: all that is written, to disk or to Redis, is JSON that passed through it.
func encode(value any) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	if buffer.Len() > MaxRecordSize {
		return nil, fmt.Errorf("%w: a record is limited to %d MB", ErrInvalid, MaxRecordSize>>20)
	}
	return redactStrings(bytes.TrimSpace(buffer.Bytes())), nil
}

// redactStrings takes the secrets out of every string in valid JSON, so that a field added later
// cannot be forgotten.
func redactStrings(data []byte) []byte {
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
		if redacted := redact.String(text); redacted != text {
			literal = gjson.AppendJSONString(nil, redacted)
		}
		clean = append(append(clean, data[:start]...), literal...)
		data = data[end+1:]
	}
}

// decode reads a record that has a version. It fails with [ErrNewerFormat] or errDamaged.
func decode(data []byte, value any) error {
	if isNewer(data) {
		return ErrNewerFormat
	}
	if version(data) < 1 || json.Unmarshal(data, value) != nil {
		return errDamaged
	}
	return nil
}

func version(data []byte) int64 { return gjson.GetBytes(data, "version").Int() }

func isNewer(data []byte) bool { return version(data) > FormatVersion }
