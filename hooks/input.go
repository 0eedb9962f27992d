package hooks

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/tidwall/gjson"
)

// maxInput is the limit of one event, in bytes.
const maxInput = 64 << 20

// maxDepth is where encoding/json gives up.
const maxDepth = 10000

// readObject reads one JSON object, and does not wait for the end of a stream that stays open after it.
func readObject(r io.Reader) ([]byte, error) {
	const step = 64 << 10
	var input []byte
	for len(input) <= maxInput {
		if cap(input)-len(input) < step {
			input = slices.Grow(input, max(step, 3*len(input)))
		}
		n, err := r.Read(input[len(input):cap(input)])
		input = input[:len(input)+n]
		object := bytes.TrimSpace(bytes.TrimPrefix(input, []byte("\ufeff")))
		switch {
		case bytes.HasPrefix(object, []byte("{")) && bytes.HasSuffix(object, []byte("}")) && isValid(object):
			return object, nil
		case err == io.EOF:
			return object, fmt.Errorf("the input is not one JSON object, or nests over %d deep", maxDepth)
		case err != nil:
			return object, err
		}
	}
	return input, fmt.Errorf("an event is limited to %d MB", maxInput>>20)
}

// isValid leaves to the slower encoding/json what could nest deep enough to overflow gjson's stack,
// which would be exit status 2.
func isValid(object []byte) bool {
	if bytes.Count(object, []byte("["))+bytes.Count(object, []byte("{")) > maxDepth {
		return json.Valid(object)
	}
	return gjson.ValidBytes(object)
}
