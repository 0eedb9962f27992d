package client

import (
	"context"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/depthwatch/depthwatch/snapshot/mirror"
)

// Request makes one on the sidecar's socket, and decodes the reply into answer unless that is nil.
// It reports false, and no error, if no sidecar listens.
func (c Client) Request(ctx context.Context, method, target string, answer any) (asked bool, err error) {
	if _, err = c.askSidecar(ctx, method, target, nil, answer); errors.Is(err, errNoSocket) {
		return false, nil
	}
	return true, err
}

// Ask is [Client.Request] for a question, which a sidecar on another machine answers through Redis.
func (c Client) Ask(ctx context.Context, target string, answer any) (asked bool, err error) {
	if asked, err = c.Request(ctx, http.MethodGet, target, answer); asked || c.store.Replica() == nil {
		return asked, err
	}
	return decode(mirror.Ask(ctx, c.store, target), answer) == nil, nil
}

// decode reads a reply as JSON, unless the answer has a form of its own.
func decode(reply []byte, answer any) error {
	if packed, ok := answer.(encoding.BinaryUnmarshaler); ok {
		return packed.UnmarshalBinary(reply)
	}
	return json.Unmarshal(reply, answer)
}

// Refusal is a sidecar's answer that it cannot do what was asked.
type Refusal struct {
	Status int // HTTP's
	Reason string
}

func (r Refusal) Error() string { return fmt.Sprintf("the sidecar answers %d: %s", r.Status, r.Reason) }
