package snapshot

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/inert"
	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/internal/disk"
)

// maxActivity is how many compactions the activity log keeps.
const maxActivity = 100

// Activity is one real compaction, in the activity log.
type Activity struct {
	conversation.Key
	Number       int         `json:"number"` // 1 for the conversation's first
	Stamp        clock.Stamp `json:"stamp"`  // filled in by the store if zero
	Trigger      string      `json:"trigger,omitzero"`
	Duration     clock.Age   `json:"duration,omitzero"`
	TokensBefore int         `json:"tokens_before,omitzero"`
	TokensAfter  int         `json:"tokens_after,omitzero"`
	Doing        string      `json:"doing,omitzero"`    // what the conversation was at
	Snapshot     string      `json:"snapshot,omitzero"` // the id of the snapshot saved for it
	Age          clock.Age   `json:"age,omitzero"`      // as of the reading
}

type activityLog struct {
	Version     int        `json:"version"`
	Compactions []Activity `json:"compactions"` // newest first
}

// LogCompaction adds compactions to the activity log and counts them. If an entry's Key and Number
// are there already, it only fills in the fields that it has: a host tells the tokens later.
func (s *Store) LogCompaction(ctx context.Context, entries ...Activity) error {
	var added uint64
	err := disk.Update(ctx, s.disk, s.disk.Path(activityFile), func(log *activityLog) (*activityLog, error) {
		log = cmp.Or(log, &activityLog{Version: codec.Version})
		for _, entry := range entries {
			i := slices.IndexFunc(log.Compactions, func(a Activity) bool { return a.Key == entry.Key && a.Number == entry.Number })
			if i < 0 {
				fresh := Activity{Key: entry.Key, Number: entry.Number, Stamp: s.Now()}
				log.Compactions, i = slices.Insert(log.Compactions[:min(len(log.Compactions), maxActivity-1)], 0, fresh), 0
				added++
			}
			log.Compactions[i].fillFrom(entry)
		}
		return log, nil
	})
	if err == nil && added > 0 {
		s.Count(ctx, Counters{Compactions: added})
	}
	return err
}

func (a *Activity) fillFrom(other Activity) {
	a.Stamp = cmp.Or(other.Stamp, a.Stamp)
	a.Trigger = cmp.Or(other.Trigger, a.Trigger)
	a.Duration = cmp.Or(other.Duration, a.Duration)
	a.TokensBefore = cmp.Or(other.TokensBefore, a.TokensBefore)
	a.TokensAfter = cmp.Or(other.TokensAfter, a.TokensAfter)
	a.Doing = cmp.Or(inert.Text(other.Doing, 120), a.Doing)
	a.Snapshot = cmp.Or(other.Snapshot, a.Snapshot)
}

// Activity returns the last compactions that this machine's hooks saw, newest first.
func (s *Store) Activity() ([]Activity, error) {
	var log activityLog
	if _, err := s.disk.Load(s.disk.Path(activityFile), &log); errors.Is(err, ErrNotFound) {
		return []Activity{}, nil
	} else if err != nil {
		return nil, err
	}
	now := s.Now()
	for i := range log.Compactions {
		log.Compactions[i].Age = clock.AgeAt(now, log.Compactions[i].Stamp)
	}
	return log.Compactions, nil
}
