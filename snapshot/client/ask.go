package client

import (
	"context"
	"errors"
	"fmt"
)

// Ask makes a request on the sidecar's socket, and decodes the reply into answer unless that is nil.
// It reports false, and no error, if no sidecar listens.
func (c Client) Ask(ctx context.Context, method, target string, answer any) (asked bool, err error) {
	if _, err = c.askSidecar(ctx, method, target, nil, answer); errors.Is(err, errNoSocket) {
		return false, nil
	}
	return true, err
}

// Refusal is a sidecar's answer that it cannot do what was asked.
type Refusal struct {
	Status int // HTTP's
	Reason string
}

func (r Refusal) Error() string { return fmt.Sprintf("the sidecar answers %d: %s", r.Status, r.Reason) }
