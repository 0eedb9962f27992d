package rosbridge

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/fxamacker/cbor/v2"
)

// maxMessageSize admits the largest frame as floats in base64.
const maxMessageSize = 32 << 20

// A message is one operation from the server, in JSON or CBOR. It shares the memory that it was read from.
type message struct {
	Op    string `json:"op"`
	Topic string `json:"topic"`
	Msg   view   `json:"msg"`

	// Of a fragment.
	ID    view    `json:"id"`
	Data  string  `json:"data"`
	Num   int     `json:"num"`
	Total float64 `json:"total"` // ROS 1 on Python 3 sends a fraction too many

	began       time.Time // when its first byte came
	inFragments bool
	isCBOR      bool
	longData    []byte // a JSON string with its quotes, cut out of the field data in Msg or Data
}

// A view is a value that is not yet decoded, nor copied.
type view []byte

func (v *view) UnmarshalJSON(data []byte) error { *v = data; return nil }
func (v *view) UnmarshalCBOR(data []byte) error { *v = data; return nil }

// parseMessage reads the envelope alone, so that a frame which is overtaken costs no decoding.
func parseMessage(data []byte, isCBOR bool) (message, error) {
	m := message{isCBOR: isCBOR}
	if !isCBOR {
		data, m.longData = cutLongData(data)
	}
	err := decode(data, isCBOR, &m)
	return m, err
}

// unmarshal decodes Msg.
func (m message) unmarshal(into any) error { return decode(m.Msg, m.isCBOR, into) }

// decode fills a struct with json tags, which both decoders follow.
func decode(data []byte, isCBOR bool, into any) error {
	if isCBOR {
		return cbor.Unmarshal(data, into)
	}
	return json.Unmarshal(data, into)
}

// cutLongData empties the first long string that a field named data holds, and returns that too. A JSON
// decoder goes through a frame's megabyte of base64 byte by byte, several times; this leaps between quotes.
func cutLongData(text []byte) (rest, quoted []byte) {
	const long = 4 << 10
	var previous []byte
	for start := nextQuote(text, 0); start >= 0; {
		end := nextQuote(text, start+1)
		if end < 0 {
			break
		}
		quoted = text[start : end+1]
		if len(quoted) > long && string(previous) == `"data"` {
			return slices.Concat(text[:start+1], text[end:]), quoted
		}
		previous, start = quoted, nextQuote(text, end+1)
	}
	return text, nil
}

// nextQuote returns the index of the first quote from an index on that is not escaped, or -1.
func nextQuote(text []byte, from int) int {
	for {
		distance := bytes.IndexByte(text[from:], '"')
		if distance < 0 {
			return -1
		}
		before := text[from : from+distance]
		if backslashes := len(before) - len(bytes.TrimRight(before, `\`)); backslashes%2 == 0 {
			return from + distance
		}
		from += distance + 1
	}
}

// unquoteLongData returns the contents of the string that was cut out, or nil.
func (m message) unquoteLongData() ([]byte, error) {
	if bytes.IndexByte(m.longData, '\\') < 0 {
		return bytes.Trim(m.longData, `"`), nil
	}
	var text string
	err := json.Unmarshal(m.longData, &text)
	return []byte(text), err
}

// fragments joins the parts of JSON messages, which a ROS 2 server makes unasked above its
// max_message_size. Those of different messages may be interleaved.
type fragments struct {
	open []*partial // oldest first
}

type partial struct {
	id    string
	began time.Time
	next  int
	text  []byte
}

// add returns the whole message when m is its last part, and else an empty one. One with a part missing is dropped.
func (f *fragments) add(m message) (message, error) {
	const maxOpen = 4 // one for each camera
	sameID := func(p *partial) bool { return p.id == string(m.ID) }
	if m.Num == 0 {
		f.open = slices.DeleteFunc(f.open, sameID)
		f.open = append(f.open[max(0, len(f.open)+1-maxOpen):], &partial{id: string(m.ID), began: m.began})
	}
	i := slices.IndexFunc(f.open, sameID)
	if i < 0 {
		return message{}, nil
	}
	p := f.open[i]
	long, err := m.unquoteLongData()
	if err != nil || m.Num != p.next || len(p.text)+len(m.Data)+len(long) > maxMessageSize {
		f.open = slices.Delete(f.open, i, i+1)
		return message{}, fmt.Errorf("a message in fragments has lost a part, or is over %d MB", maxMessageSize>>20)
	}
	p.text = append(append(p.text, m.Data...), long...)
	if p.next++; p.next < int(m.Total) {
		return message{}, nil
	}
	f.open = slices.Delete(f.open, i, i+1)
	whole, err := parseMessage(p.text, false)
	whole.began, whole.inFragments = p.began, true
	return whole, err
}
