package snapshot

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/internal/disk"
	"github.com/depthwatch/depthwatch/snapshot/internal/record"
	"github.com/depthwatch/depthwatch/snapshot/internal/replica"
)

type (
	// Kind is what a record is, and for a snapshot why it was saved.
	Kind = record.Kind
	// Record is what snapshots, pins and notes have in common: a version, an id, a counter that
	// orders them, a kind, a time and an age. The store fills in all but a snapshot's kind.
	Record = record.Record
)

// The kinds of snapshot. The window holds the first two.
const (
	Compaction = record.Compaction // before a context was compacted
	Requested  = record.Requested  // by a person or a program: snapshot save, POST /context/snapshot
	Checkpoint = record.Checkpoint // at the end of a conversation
	Routine    = record.Routine    // in passing
)

// recorded is a type that embeds [Record].
type recorded interface{ Header() *Record }

// refs lists the records but for rules, newest first, after fetching those that only Redis had.
func (s *Store) refs(ctx context.Context) ([]record.Ref, error) {
	if err := s.Sync(ctx); err != nil {
		s.FellBack(ctx, err)
	}
	return s.records.Refs()
}

// allRefs is [Store.refs] with the rules of every project.
func (s *Store) allRefs(ctx context.Context) ([]record.Ref, error) {
	if _, err := s.refs(ctx); err != nil {
		return nil, err
	}
	return s.records.All()
}

// add makes value a new record, fills in its header, and returns what was stored.
func (s *Store) add(ctx context.Context, value recorded, id, subject string) (data []byte, err error) {
	r := record.Ref{ID: id, Subject: subject}
	if s.redis == nil {
		return s.addToDisk(ctx, value, r, nil)
	}
	// Redis is asked first only for the counter. Whatever it does, the write is made.
	var written bool
	inRedis := s.redis.WithView(ctx, func(v *replica.View) error {
		written = true
		if data, err = s.addToDisk(ctx, value, r, v); err != nil {
			return nil
		}
		return s.redis.Merge(ctx, v)
	})
	if !written {
		data, err = s.addToDisk(ctx, value, r, nil)
	}
	if inRedis != nil {
		s.FellBack(ctx, inRedis)
	}
	return data, err
}

// push gives Redis some records that were just added to the disk.
func (s *Store) push(ctx context.Context, added []record.Ref) {
	if s.redis == nil || len(added) == 0 {
		return
	}
	if err := s.redis.WithView(ctx, func(v *replica.View) error { return s.redis.Push(ctx, v, added) }); err != nil {
		s.FellBack(ctx, err)
	}
}

// addToDisk writes value as the record r, given the view of Redis if there is one.
func (s *Store) addToDisk(ctx context.Context, value recorded, r record.Ref, v *replica.View) ([]byte, error) {
	list := s.records.Refs
	if r.Kind = value.Header().Kind; r.Kind == record.Unpin { // which may let a rule roll out
		list = s.records.All
	}
	refs, err := list()
	if err != nil {
		return nil, err
	}
	r.Counter = s.nextCounter(newestOf(refs), v)
	now := s.Now()
	data, err := s.encode(r, value, now)
	if err != nil {
		return nil, err
	}
	if err := s.flush(r, data, now); err != nil {
		return nil, err
	}
	if r.Kind.IsSnapshot() {
		s.Count(ctx, Counters{Saved: 1})
	}
	s.records.Tidy(append([]record.Ref{r}, refs...))
	return data, nil
}

// newestOf returns the newest record in some listings, or none.
func newestOf(listings ...[]record.Ref) (newest record.Ref) {
	for _, refs := range listings {
		if len(refs) > 0 && refs[0].Counter > newest.Counter {
			newest = refs[0]
		}
	}
	return newest
}

// nextCounter returns a counter above that of the newest record on disk, and those in a view of Redis
// if there is one. Writers that race may take the same one, and their ids then order them.
func (s *Store) nextCounter(newest record.Ref, v *replica.View) uint64 {
	switch {
	case v != nil:
		now := v.Clock.Millis(s.Now())
		return max(s.records.TimedCounter(newest, time.UnixMilli(now)), v.NextCounter(now))
	case s.redis != nil || replica.HasMerged(s.disk):
		return s.records.TimedCounter(newest, s.Now().Time)
	}
	return newest.Counter + 1
}

// encode fills in the header of value as that of the record r, and returns what is to be stored.
func (s *Store) encode(r record.Ref, value recorded, now clock.Stamp) ([]byte, error) {
	*value.Header() = Record{Version: codec.Version, ID: r.ID, Counter: r.Counter, Kind: r.Kind, Time: now.Time.Truncate(time.Millisecond)}
	return s.disk.Encode(value)
}

func (s *Store) flush(r record.Ref, data []byte, now clock.Stamp) error {
	if err := s.records.Write(r, data, now, disk.Flushed); err != nil {
		s.CountFailure()
		return fmt.Errorf("the record was not saved: %w", err)
	}
	return nil
}

// readRecord reads the record r into value, with its age. If it is damaged, Redis may have it whole.
func (s *Store) readRecord(ctx context.Context, r record.Ref, value recorded) error {
	load := s.disk.Load
	if _, isOutline := value.(*Outline); isOutline {
		load = s.disk.LoadOutline
	}
	data, err := load(s.records.Path(r), value)
	if errors.Is(err, codec.ErrDamaged) {
		s.records.Relist()
		if s.redis != nil && s.redis.WithView(ctx, func(v *replica.View) error { return s.redis.Merge(ctx, v) }) == nil {
			data, err = load(s.records.Path(r), value)
		}
	}
	if err == nil {
		value.Header().Age = clock.AgeAt(s.Now(), record.StampOf(data, value.Header()))
	}
	return err
}

// records reads those of refs that are wanted, one at a time. One that cannot be read is skipped
// with a warning, so that it does not hide the others.
func records[T any, P interface {
	*T
	recorded
}](ctx context.Context, s *Store, refs []record.Ref, wanted func(record.Ref) bool) iter.Seq[P] {
	return func(yield func(P) bool) {
		for _, r := range refs {
			if !wanted(r) {
				continue
			}
			value := P(new(T))
			if err := s.readRecord(ctx, r, value); err != nil {
				s.warnUnlessMissing(err)
			} else if !yield(value) {
				return
			}
		}
	}
}

// first collects at most n values.
func first[T any](values iter.Seq[T], n int) []T {
	list := []T{}
	for value := range values {
		if list = append(list, value); len(list) >= n {
			break
		}
	}
	return list
}
