// Package client reaches a robot's sidecar: on its socket, else through Redis.
package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/journal"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/snapshot/mirror"
)

// The routes that a client asks for on the sidecar's socket.
const (
	StateRoute     = "/state"
	ReportRoute    = "/robot"
	EventsRoute    = "/events/recent"
	AddressesRoute = "/addresses"
)

// Client asks the sidecar of one store's entity. It is safe for concurrent use.
type Client struct{ store *snapshot.Store }

// New returns a client that finds the sidecar by the store's options, and leaves its warnings there.
func New(store *snapshot.Store) Client { return Client{store} }

// Live returns the robot's state now: from this user's sidecar, else the packaged service, else
// Redis. It cannot fail: what stood in the way is the state's [live.Condition].
func (c Client) Live(ctx context.Context) live.State {
	var state live.State
	via, err := c.askSidecar(ctx, http.MethodGet, StateRoute, nil, &state)
	switch {
	case err == nil:
		state.Via = via
	case c.store.Replica() == nil:
		state = live.Absent(c.store.Entity(), live.SidecarDown, withHint(err), c.store.Now().Time)
	default:
		state = mirror.Live(ctx, c.store)
	}
	state.Settle(c.store.Options().ConfirmWithin)
	return state
}

func withHint(err error) error {
	if err == errNoSocket { //nolint:errorlint // a wrapped one has its own hint
		return fmt.Errorf("%w: start one with `depthwatch run SOURCE`, with the same --entity and --state-dir", err)
	}
	return err
}

// Report hands a robot report to the sidecar, by the same ways as [Client.Live]. It fails unless the
// sidecar has taken it, so the state that is read next holds it.
func (c Client) Report(ctx context.Context, report depth.Report) error {
	if err := report.Validate(); err != nil {
		return err
	}
	body, err := codec.Encode(report)
	if err != nil {
		return err
	}
	_, err = c.askSidecar(ctx, http.MethodPost, ReportRoute, body, nil)
	if c.store.Replica() == nil || !errors.Is(err, errNoSocket) {
		return withHint(err)
	}
	return mirror.Report(ctx, c.store, body)
}

// Events returns the events of the last while, oldest first: by the same ways as [Client.Ask], else from those in
// Redis or the log that a sidecar left in this state folder. It fails only if since is not above zero.
func (c Client) Events(ctx context.Context, since time.Duration) ([]live.Event, error) {
	return c.find(ctx, live.Query{Since: since}, c.Ask)
}

// Find is [Client.Events] for a query. It puts no question through Redis, which would take a round trip more.
func (c Client) Find(ctx context.Context, q live.Query) ([]live.Event, error) {
	return c.find(ctx, q, func(ctx context.Context, target string, answer any) (bool, error) {
		return c.Request(ctx, http.MethodGet, target, answer)
	})
}

func (c Client) find(ctx context.Context, q live.Query, ask func(context.Context, string, any) (bool, error)) ([]live.Event, error) {
	if q.Since <= 0 {
		return nil, fmt.Errorf("%w: since must be above zero, such as 30m or 24h", codec.ErrInvalid)
	}
	events := []live.Event{}
	if asked, err := ask(ctx, fmt.Sprintf("%s?since=%s&latest=%d", EventsRoute, url.QueryEscape(q.Since.String()), q.Latest), &events); err != nil {
		c.store.Warn(err)
	} else if asked {
		return events, nil
	}
	logged := journal.Read(c.store, q)
	if c.store.Replica() != nil {
		switch mirrored, err := mirror.Events(ctx, c.store, q); {
		case err != nil:
			c.store.FellBack(ctx, err)
		case len(mirrored) > 0 && (len(logged) == 0 || mirrored[len(mirrored)-1].Stamp.Sub(logged[len(logged)-1].Stamp) > mirror.ClockJump):
			logged = mirrored // this folder has had no sidecar, or not the last one
		}
	}
	return live.Recent(logged, c.store.Now(), q.Since), nil
}
