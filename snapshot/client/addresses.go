package client

import (
	"context"
	"net/http"
)

// Addresses is where a running sidecar can be reached. It holds the token, so the sidecar tells it
// only on its socket.
type Addresses struct {
	Source   string `json:"source"` // the kind, such as "nats" or "realsense"
	LiveView string `json:"live_view"`
	NATS     string `json:"nats"`
	// NATSToken admits to the embedded NATS server, and is empty for an outside one.
	NATSToken string `json:"nats_token,omitzero"`
}

// Addresses asks this user's sidecar, else the packaged service.
func (c Client) Addresses(ctx context.Context) (addresses Addresses, err error) {
	_, err = c.askSidecar(ctx, http.MethodGet, AddressesRoute, nil, &addresses)
	return addresses, err
}
