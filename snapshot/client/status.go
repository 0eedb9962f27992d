package client

import (
	"context"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/internal/disk"
	"github.com/depthwatch/depthwatch/snapshot/internal/replica"
	"github.com/depthwatch/depthwatch/snapshot/live"
)

// fleetReaders is how many entities are asked at once.
const fleetReaders = 16

// Status is the live state with what the store has counted.
type Status struct {
	live.State
	snapshot.Counters
	// Activity is that of this machine's hooks, newest first. Each entry's Number is the count of
	// its conversation's compactions so far.
	Activity []snapshot.Activity `json:"activity"`
}

// Status returns the entity's status.
func (c Client) Status(ctx context.Context) Status {
	status := Status{State: c.Live(ctx)}
	if c.store.Replica() != nil && status.Condition != live.RedisUnreachable {
		// For the counters of other machines, and to tell of a Redis that is away.
		if err := c.store.Replica().WithView(ctx, func(*replica.View) error { return nil }); err != nil {
			c.store.Warn(err)
		}
	}
	var err error
	if status.Activity, err = c.store.Activity(); err != nil {
		c.store.Warn(err)
	}
	status.Counters = c.store.Counters()
	return status
}

// Fleet returns the status of every entity in the state folder, the packaged service and Redis, by name.
func (c Client) Fleet(ctx context.Context) []Status {
	names := c.entities(ctx)
	fleet := make([]Status, len(names))
	var readers errgroup.Group
	readers.SetLimit(fleetReaders)
	for i, name := range names {
		readers.Go(func() error {
			member := c.store.Sibling(name)
			fleet[i] = New(member).Status(ctx)
			for _, warning := range member.Warnings() {
				c.store.Warn(errors.New(warning))
			}
			return nil
		})
	}
	_ = readers.Wait() // none fails
	return fleet
}

func (c Client) entities(ctx context.Context) []string {
	var names []string
	list := func(dir, suffix string) {
		entries, _ := disk.ReadDir(dir) // one that is closed to this user has none of theirs
		for _, entry := range entries {
			if name, ok := strings.CutSuffix(entry, suffix); ok && codec.IsName(name) {
				names = append(names, name)
			}
		}
	}
	list(c.store.Folder().Path(".."), "")
	if c.usesService() {
		list(c.store.Options().ServiceDir, ".sock")
	}
	if c.store.Replica() != nil {
		if err := c.store.Replica().WithView(ctx, func(v *replica.View) error { names = append(names, v.Entities...); return nil }); err != nil {
			c.store.Warn(err)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
