package ask

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/atlas"
	"github.com/depthwatch/depthwatch/snapshot/client"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize/places"
)

// Client puts questions to a robot's sidecar, on its socket or through Redis. If that cannot be asked,
// it works the answers out from what Redis or the state folder holds.
type Client struct {
	store   *snapshot.Store
	sidecar client.Client
}

// NewClient returns a client that finds the robot by the store's options, and leaves its warnings there.
func NewClient(store *snapshot.Store) Client { return Client{store, client.New(store)} }

// need is how much must be read for an answer.
type need int

const (
	index   need = iota // the changes, and the live state
	present             // the live state and the surroundings, if there are any; a robot that cannot be reached is an answer
	way                 // and the tiles, if the present is known
	tiles               // the index and the tiles
)

func (c Client) knowledge(ctx context.Context, needed need) (*Knowledge, error) {
	k := &Knowledge{State: c.sidecar.Live(ctx)}
	var err error
	parts := atlas.Changes
	switch {
	case needed == tiles, needed == way && !k.State.Stale:
		parts = atlas.Tiles
	case needed != index:
		parts = atlas.Site
	}
	k.Map, err = atlas.Read(ctx, c.store, parts)
	if err != nil {
		k.Map = places.FromIndex(new(places.Index))
	}
	switch {
	case needed == present || needed == way:
		if err == nil && k.State.Via == "redis" && !k.State.Stale {
			k.Nearby, err = atlas.Nearby(ctx, c.store)
		}
		if err != nil && !k.State.Stale && !errors.Is(err, snapshot.ErrNotFound) {
			c.store.Warn(err)
		}
	case errors.Is(err, snapshot.ErrNotFound) && k.State.Condition == live.NoSuchEntity:
		return nil, errors.New(k.State.Trouble())
	case err != nil && !errors.Is(err, snapshot.ErrNotFound):
		return nil, fmt.Errorf("the places cannot be read: %w", err)
	}
	return k, nil
}

// put asks the sidecar, or else works the answer out here.
func put[T any](ctx context.Context, c Client, route string, query url.Values, needed need, work func(*Knowledge) (T, error)) (answer T, err error) {
	var asked bool
	if target := route + "?" + query.Encode(); needed == present { // little to read, and Redis's clock then dates it exactly
		asked, err = c.sidecar.Request(ctx, http.MethodGet, target, &answer)
	} else {
		asked, err = c.sidecar.Ask(ctx, target, &answer)
	}
	if refusal, ok := errors.AsType[client.Refusal](err); ok && refusal.Status == http.StatusBadRequest {
		return answer, Invalid(refusal.Reason)
	} else if asked && err == nil {
		return answer, nil
	} else if asked && !ok {
		c.store.Warn(err)
	}
	k, err := c.knowledge(ctx, needed)
	if err != nil {
		return answer, err
	}
	return work(k)
}

// Look is [Knowledge.Look].
func (c Client) Look(ctx context.Context) (Look, error) {
	return put(ctx, c, LookRoute, nil, present, func(k *Knowledge) (Look, error) { return k.Look(), nil })
}

// Bearing is [Knowledge.Bearing].
func (c Client) Bearing(ctx context.Context, degrees float64) (Bearing, error) {
	query := url.Values{"bearing": {strconv.FormatFloat(degrees, 'g', -1, 64)}}
	return put(ctx, c, LookRoute, query, present, func(k *Knowledge) (Bearing, error) { return k.Bearing(degrees) })
}

// Way is [Knowledge.Way].
func (c Client) Way(ctx context.Context, to string) (Way, error) {
	return put(ctx, c, WayRoute, url.Values{"to": {to}}, way, func(k *Knowledge) (Way, error) { return k.Way(to) })
}

// Changes is [Knowledge.Changes].
func (c Client) Changes(ctx context.Context, since time.Duration) ([]places.Change, error) {
	return put(ctx, c, ChangesRoute, url.Values{"since": {since.String()}}, index, func(k *Knowledge) ([]places.Change, error) { return k.Changes(since), nil })
}

// Events returns those of the last while that [Knowledge.Near] keeps.
func (c Client) Events(ctx context.Context, since time.Duration, near string) ([]live.Event, error) {
	if near == "" || since <= 0 {
		return c.sidecar.Events(ctx, since)
	}
	return put(ctx, c, client.EventsRoute, url.Values{"since": {since.String()}, "near": {near}}, index, func(k *Knowledge) ([]live.Event, error) {
		wanted, err := k.Near(near)
		if err != nil {
			return nil, err
		}
		return c.finder(ctx)(since, wanted)
	})
}

func (c Client) finder(ctx context.Context) Finder {
	return func(since time.Duration, wanted live.Filter) ([]live.Event, error) {
		events, err := c.sidecar.Find(ctx, live.Query{Since: since})
		return slices.DeleteFunc(events, func(e live.Event) bool { return !wanted(&e.Event) }), err
	}
}

// History is [Knowledge.History].
func (c Client) History(ctx context.Context, past Past) (History, error) {
	if _, err := past.Span(); err != nil {
		return History{}, err
	}
	query := url.Values{"about": {string(past.About)}, "near": {past.Near}, "since": {past.Since}, "all": {strconv.FormatBool(past.All)}}
	return put(ctx, c, HistoryRoute, query, index, func(k *Knowledge) (History, error) { return k.History(past, c.finder(ctx)) })
}

// Raster returns the places from above, with at most side cells along a side, or in full for zero.
func (c Client) Raster(ctx context.Context, side int) (*places.Raster, error) {
	query := url.Values{"side": {strconv.Itoa(side)}, "packed": {"true"}}
	raster, err := put(ctx, c, MapRoute, query, tiles, func(k *Knowledge) (places.Raster, error) {
		raster, err := k.Map.Raster(places.Crop{Side: side, Since: time.Now().Add(-Lately)})
		return *cmp.Or(raster, new(places.Raster)), err
	})
	return &raster, err
}

// Forget empties the places, in the sidecar, on disk and in Redis.
func (c Client) Forget(ctx context.Context) error {
	if asked, err := c.sidecar.Request(ctx, http.MethodDelete, MapRoute, nil); asked {
		return err
	}
	state := c.sidecar.Live(ctx)
	if state.Condition == live.NoSuchEntity {
		if _, err := atlas.Read(ctx, c.store, atlas.Site); err != nil {
			return errors.New(state.Trouble())
		}
	}
	return atlas.Forget(ctx, c.store, state.Condition.SidecarUp())
}
