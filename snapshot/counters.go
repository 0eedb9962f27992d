package snapshot

import (
	"cmp"
	"context"
	"fmt"

	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/internal/disk"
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
	err := disk.Update(ctx, s.disk, s.disk.Path(countersFile), func(t *tally) (*tally, error) {
		t = cmp.Or(t, &tally{Version: codec.Version, Folder: codec.RandomHex(4)})
		t.add(more)
		return t, nil
	})
	if err != nil {
		s.Warn(fmt.Errorf("the counters were not updated: %w", err))
	}
}

// Counters returns the totals, without waiting for Redis. Those of other machines are as of this
// store's last use of it.
func (s *Store) Counters() Counters {
	var own tally
	_, _ = s.disk.Load(s.disk.Path(countersFile), &own) // nothing was counted yet, then
	total := own.Counters
	total.StoreErrors += s.shared.failures.Load()
	for folder, counters := range s.shared.tallies.Range {
		if folder != own.Folder {
			total.add(counters.(Counters))
		}
	}
	return total
}

// CountFailure counts a store error in memory, for a process that lives long.
func (s *Store) CountFailure() { s.shared.failures.Add(1) }

// ownTally returns this folder's counters, for a sidecar on another machine to serve.
func (s *Store) ownTally() (folder string, data []byte) {
	var own tally
	data, _ = s.disk.Load(s.disk.Path(countersFile), &own) // nothing was counted yet, then
	return own.Folder, data
}

func (s *Store) noteTally(data []byte) {
	var t tally
	if codec.Decode(data, &t) == nil {
		s.shared.tallies.Store(t.Folder, t.Counters)
	}
}

// writer returns this state folder's random name. It is empty if none can be stored.
func (s *Store) writer(ctx context.Context) string {
	folder, _ := s.ownTally()
	if folder == "" {
		s.Count(ctx, Counters{})
		folder, _ = s.ownTally()
	}
	return folder
}
