package rosbridge

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/fxamacker/cbor/v2"
	"github.com/tidwall/gjson"
)

// maxMessageSize admits the largest frame as floats in base64.
const maxMessageSize = 32 << 20

// A message is one operation from the server, in JSON or CBOR. It shares the memory that it was read from.
type message struct {
	op, topic string
	body      []byte // msg, not yet decoded
	isCBOR    bool

	// Of a fragment.
	id, part      string
	number, total int64
}

// parseMessage reads the envelope alone, so that a frame which is overtaken costs no decoding.
func parseMessage(data []byte, isCBOR bool) (message, error) {
	if isCBOR {
		var envelope struct {
			Op    string   `cbor:"op"`
			Topic string   `cbor:"topic"`
			Msg   cborView `cbor:"msg"`
		}
		err := cbor.Unmarshal(data, &envelope)
		return message{op: envelope.Op, topic: envelope.Topic, body: envelope.Msg, isCBOR: true}, err
	}
	var m message
	// The standard decoder takes ten times as long over a frame's megabyte of base64.
	gjson.Parse(asString(data)).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "op":
			m.op = value.Str
		case "topic":
			m.topic = value.Str
		case "msg":
			m.body = asBytes(value.Raw)
		case "id":
			m.id = value.Raw
		case "data":
			m.part = value.Str
		case "num":
			m.number = value.Int()
		case "total":
			m.total = value.Int() // ROS 1 on Python 3 sends a fraction too many
		}
		return true
	})
	if m.op == "" {
		return m, errors.New("it has no op")
	}
	return m, nil
}

func asString(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }
func asBytes(text string) []byte  { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// cborView is a [cbor.RawMessage] that makes no copy.
type cborView []byte

func (v *cborView) UnmarshalCBOR(data []byte) error {
	*v = data
	return nil
}

// unmarshal decodes the body into a struct with json tags, which both decoders follow.
func (m message) unmarshal(into any) error {
	if m.isCBOR {
		return cbor.Unmarshal(m.body, into)
	}
	return json.Unmarshal(m.body, into)
}

// liftPixels decodes the base64 of a JSON body's data into buffer, and returns the message without
// it. Any other message comes back as it is, with no pixels.
func (m message) liftPixels(buffer []byte) (message, []byte, error) {
	if m.isCBOR {
		return m, buffer[:0], nil
	}
	data := gjson.Get(asString(m.body), "data")
	if data.Type != gjson.String || data.Index == 0 {
		return m, buffer[:0], nil
	}
	pixels, err := base64.StdEncoding.AppendDecode(buffer[:0], asBytes(data.Str))
	m.body = slices.Concat(m.body[:data.Index], []byte("null"), m.body[data.Index+len(data.Raw):])
	return m, pixels, err
}

// fragments joins the parts of JSON messages, which a ROS 2 server makes unasked above its
// max_message_size. Those of different messages may be interleaved.
type fragments struct {
	open []*partial // oldest first
}

type partial struct {
	id   string
	next int64
	text []byte
}

// add returns a whole message when m is its last part. One with a part missing is dropped.
func (f *fragments) add(m message) ([]byte, error) {
	const maxOpen = 4 // one for each topic
	sameID := func(p *partial) bool { return p.id == m.id }
	if m.number == 0 {
		f.open = slices.DeleteFunc(f.open, sameID)
		f.open = append(f.open[max(0, len(f.open)+1-maxOpen):], &partial{id: strings.Clone(m.id)})
	}
	i := slices.IndexFunc(f.open, sameID)
	if i < 0 {
		return nil, nil
	}
	p := f.open[i]
	if m.number != p.next || len(p.text)+len(m.part) > maxMessageSize {
		f.open = slices.Delete(f.open, i, i+1)
		return nil, fmt.Errorf("a message in fragments has lost a part, or is over %d MB", maxMessageSize>>20)
	}
	p.text = append(p.text, m.part...)
	if p.next++; p.next < m.total {
		return nil, nil
	}
	f.open = slices.Delete(f.open, i, i+1)
	return p.text, nil
}
