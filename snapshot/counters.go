package snapshot

import (
	"cmp"
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"
)

// Counters are an entity's running totals. They are kept in the store because hooks, which cause
// most of them, are not the process that serves /metrics.
type Counters struct {
	Compactions uint64 `json:"compactions"`
	Saved       uint64 `json:"snapshots_saved"`
	Recovered   uint64 `json:"snapshots_recovered"`
	StoreErrors uint64 `json:"store_errors"`
}

func (c *Counters) add(other Counters) {
	c.Compactions += other.Compactions
	c.Saved += other.Saved
	c.Recovered += other.Recovered
	c.StoreErrors += other.StoreErrors
}

// tally is the counters of one state folder.
type tally struct {
	Version int    `json:"version"`
	Folder  string `json:"folder"` // a random name for it in Redis
	Counters
}

// Count adds to the counters, and only warns if it cannot. The store counts all but Recovered by itself.
func (s *Store) Count(ctx context.Context, more Counters) {
	err := update(ctx, s, s.path(countersFile), func(t *tally) (*tally, error) {
		t = cmp.Or(t, &tally{Version: FormatVersion, Folder: randomHex(4)})
		t.add(more)
		return t, nil
	})
	if err != nil {
		s.warn(fmt.Errorf("the counters were not updated: %w", err))
	}
}

// Counters returns the totals, without waiting for Redis. Those of other machines are as of this
// store's last use of it.
func (s *Store) Counters() Counters {
	var own tally
	_, _ = s.load(s.path(countersFile), &own) // nothing was counted yet, then
	total := own.Counters
	total.StoreErrors += s.failures.Load()
	if s.redis != nil {
		for folder, counters := range s.redis.tallies.Range {
			if folder != own.Folder {
				total.add(counters.(Counters))
			}
		}
	}
	return total
}

// shareTally puts this folder's counters in Redis, for a sidecar on another machine to serve.
func (s *Store) shareTally(ctx context.Context, pipe redis.Pipeliner) {
	var own tally
	if data, err := s.load(s.path(countersFile), &own); err == nil {
		pipe.HSet(ctx, s.keys().counters(), own.Folder, data)
	}
}

func (s *Store) noteTallies(tallies map[string]string) {
	for _, data := range tallies {
		var t tally
		if decode([]byte(data), &t) == nil {
			s.redis.tallies.Store(t.Folder, t.Counters)
		}
	}
}
