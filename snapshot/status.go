package snapshot

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// fleetReaders is how many entities are asked at once.
const fleetReaders = 16

// Status is the live state with what the store has counted.
type Status struct {
	Live
	Counters
	// Activity is that of this machine's hooks, newest first. Each entry's Number is the count of
	// its conversation's compactions so far.
	Activity []Activity `json:"activity"`
}

// Status returns the entity's status.
func (s *Store) Status(ctx context.Context) Status {
	status := Status{Live: s.Live(ctx)}
	if s.redis != nil && status.Condition != RedisUnreachable {
		// For the counters of other machines, and to tell of a Redis that is away.
		if err := s.withView(ctx, func(*view) error { return nil }); err != nil {
			s.warn(err)
		}
	}
	var err error
	if status.Activity, err = s.Activity(); err != nil {
		s.warn(err)
	}
	status.Counters = s.Counters()
	return status
}

// Fleet returns the status of every entity in the state folder, the packaged service and Redis, by name.
func (s *Store) Fleet(ctx context.Context) []Status {
	names := s.entities(ctx)
	fleet := make([]Status, len(names))
	var readers errgroup.Group
	readers.SetLimit(fleetReaders)
	for i, name := range names {
		readers.Go(func() error {
			member := s.sibling(name)
			fleet[i] = member.Status(ctx)
			for _, warning := range member.Warnings() {
				s.warn(errors.New(warning))
			}
			return nil
		})
	}
	_ = readers.Wait() // none fails
	return fleet
}

func (s *Store) entities(ctx context.Context) []string {
	var names []string
	list := func(dir, suffix string) {
		entries, _ := readDir(dir) // one that is closed to this user has none of theirs
		for _, entry := range entries {
			if name, ok := strings.CutSuffix(entry, suffix); ok && isName(name) {
				names = append(names, name)
			}
		}
	}
	list(s.path(".."), "")
	if s.usesService() {
		list(s.opts.ServiceDir, ".sock")
	}
	if s.redis != nil {
		if err := s.withView(ctx, func(v *view) error { names = append(names, v.entities...); return nil }); err != nil {
			s.warn(err)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// sibling returns a one-shot store of another entity, on the same connections.
func (s *Store) sibling(entity string) *Store {
	other := &Store{opts: s.opts, dir: s.path("..", entity), failures: new(atomic.Uint64)}
	other.opts.Entity, other.opts.OneShot = entity, true
	if s.redis != nil {
		other.redis = &remote{Link: s.redis.Link}
	}
	return other
}
