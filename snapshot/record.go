package snapshot

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"reflect"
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

// refs lists the records, newest first, after fetching those that only Redis had.
func (s *Store) refs(ctx context.Context) ([]record.Ref, error) {
	if err := s.Sync(ctx); err != nil {
		s.FellBack(ctx, err)
	}
	return s.records.Refs()
}

// add makes value a new record, and leaves in it what was stored.
func (s *Store) add(ctx context.Context, value recorded, id, subject string) error {
	if s.redis == nil {
		return s.addToDisk(ctx, value, record.Ref{ID: id, Subject: subject})
	}
	// Redis is asked first only for the counter. Whatever it does, the write is made.
	var written bool
	var onDisk error
	inRedis := s.redis.WithView(ctx, func(v *replica.View) error {
		if written, onDisk = true, s.addToDisk(ctx, value, record.Ref{ID: id, Subject: subject, Counter: v.Counter()}); onDisk != nil {
			return nil
		}
		return s.redis.Merge(ctx, v)
	})
	if !written {
		onDisk = s.addToDisk(ctx, value, record.Ref{ID: id, Subject: subject})
	}
	if inRedis != nil {
		s.FellBack(ctx, inRedis)
	}
	return onDisk
}

// push gives Redis the records that were just added to the disk.
func (s *Store) push(ctx context.Context) {
	if s.redis == nil {
		return
	}
	if err := s.redis.WithView(ctx, func(v *replica.View) error { return s.redis.Merge(ctx, v) }); err != nil {
		s.FellBack(ctx, err)
	}
}

// addToDisk writes value with a counter above that of r and of every record on disk. Writers that
// race may take the same one, and their ids then order them.
func (s *Store) addToDisk(ctx context.Context, value recorded, r record.Ref) error {
	refs, err := s.records.Refs()
	if err != nil {
		return err
	}
	if len(refs) > 0 {
		r.Counter = max(r.Counter, refs[0].Counter)
	}
	now, header := s.Now(), value.Header()
	r.Kind = header.Kind
	r.Counter++
	*header = Record{Version: codec.Version, ID: r.ID, Counter: r.Counter, Kind: r.Kind, Time: now.Time.Truncate(time.Millisecond)}
	data, err := s.disk.Encode(value)
	if err != nil {
		return err
	}
	if err := s.records.Write(r, data, now, disk.Flushed); err != nil {
		s.CountFailure()
		return fmt.Errorf("the record was not saved: %w", err)
	}
	if r.Kind.IsSnapshot() {
		s.Count(ctx, Counters{Saved: 1})
	}
	s.records.Tidy(append([]record.Ref{r}, refs...))
	// What value refers to is the caller's, and must not be written over.
	reflect.ValueOf(value).Elem().SetZero()
	return json.Unmarshal(data, value)
}

// readRecord reads the record r into value, with its age. If it is damaged, Redis may have it whole.
func (s *Store) readRecord(ctx context.Context, r record.Ref, value recorded) error {
	data, err := s.disk.Load(s.records.Path(r), value)
	if errors.Is(err, codec.ErrDamaged) {
		s.records.Relist()
		if s.redis != nil && s.redis.WithView(ctx, func(v *replica.View) error { return s.redis.Merge(ctx, v) }) == nil {
			data, err = s.disk.Load(s.records.Path(r), value)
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
			if err := s.readRecord(ctx, r, value); err == nil && !yield(value) {
				return
			} else if err != nil && !errors.Is(err, ErrNotFound) {
				s.Warn(err)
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
