package snapshot

import (
	"cmp"
	"context"
	"fmt"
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

// Counters returns the totals. It does not wait for Redis.
func (s *Store) Counters() Counters {
	var own tally
	_, _ = s.load(s.path(countersFile), &own) // nothing was counted yet, then
	return own.Counters
}
