package snapshot

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// Kind is what a record is, and for a snapshot why it was saved.
type Kind string

// The kinds of snapshot. The window holds the first two.
const (
	Compaction Kind = "compaction" // before a context was compacted
	Requested  Kind = "requested"  // by a person or a program: snapshot save, POST /context/snapshot
	Checkpoint Kind = "checkpoint" // at the end of a conversation
	Routine    Kind = "routine"    // in passing
)

const (
	kindPin   Kind = "pin"
	kindUnpin Kind = "unpin"
	kindNote  Kind = "note"
)

func (k Kind) inWindow() bool   { return k == Compaction || k == Requested }
func (k Kind) isSnapshot() bool { return k.inWindow() || k == Checkpoint || k == Routine }

// Record is what snapshots, pins and notes have in common. The store fills in all but a snapshot's Kind.
type Record struct {
	Version int       `json:"version"`
	ID      string    `json:"id"`
	Counter uint64    `json:"counter"` // above that of every record its writer knew
	Kind    Kind      `json:"kind"`
	Time    time.Time `json:"timestamp"` // on its writer's clock: for showing, never for ordering
	// Age is as of the reading. It is right when the writer's clock is wrong, and is not stored.
	Age Age `json:"age,omitzero"`
}

// AgeOf returns the age of a time inside the record, which is on its writer's clock.
func (r *Record) AgeOf(t time.Time) Age { return r.Age + Age(max(r.Time.Sub(t), 0)) }

func (r *Record) record() *Record { return r }

// recorded is a type that embeds [Record].
type recorded interface{ record() *Record }

// stampField is the one field that a record has on disk and not in Redis: when it was saved, on the
// clock of the machine whose disk it is.
const stampField = "stamp"

// refs lists the records, newest first, after fetching those that only Redis had.
func (s *Store) refs(ctx context.Context) ([]ref, error) {
	if err := s.Sync(ctx); err != nil {
		s.fellBack(ctx, err)
	}
	return s.localRefs()
}

// add makes value a new record, and leaves in it what was stored.
func (s *Store) add(ctx context.Context, value recorded, id, subject string) error {
	if s.redis == nil {
		return s.addToDisk(ctx, value, ref{id: id, subject: subject})
	}
	// Redis is asked first only for the counter. Whatever it does, the write is made.
	var written bool
	var onDisk error
	inRedis := s.withView(ctx, func(v *view) error {
		if written, onDisk = true, s.addToDisk(ctx, value, ref{id: id, subject: subject, counter: v.counter()}); onDisk != nil {
			return nil
		}
		return s.merge(ctx, v)
	})
	if !written {
		onDisk = s.addToDisk(ctx, value, ref{id: id, subject: subject})
	}
	if inRedis != nil {
		s.fellBack(ctx, inRedis)
	}
	return onDisk
}

// addToDisk writes value with a counter above that of r and of every record on disk. Writers that
// race may take the same one, and their ids then order them.
func (s *Store) addToDisk(ctx context.Context, value recorded, r ref) error {
	refs, err := s.localRefs()
	if err != nil {
		return err
	}
	if len(refs) > 0 {
		r.counter = max(r.counter, refs[0].counter)
	}
	now, header := s.Now(), value.record()
	r.kind = header.Kind
	r.counter++
	*header = Record{Version: FormatVersion, ID: r.id, Counter: r.counter, Kind: r.kind, Time: now.Time.Truncate(time.Millisecond)}
	data, err := encode(value)
	if err != nil {
		return err
	}
	if err := s.writeRecord(r, data, now, flushed); err != nil {
		s.failures.Add(1)
		return fmt.Errorf("the record was not saved: %w", err)
	}
	if r.kind.isSnapshot() {
		s.Count(ctx, Counters{Saved: 1})
	}
	s.tidy(append([]ref{r}, refs...))
	// What value refers to is the caller's, and must not be written over.
	reflect.ValueOf(value).Elem().SetZero()
	return json.Unmarshal(data, value)
}

func (s *Store) writeRecord(r ref, data []byte, saved Stamp, how durability) error {
	data, err := sjson.SetBytes(data, stampField, saved)
	if err != nil {
		return err
	}
	defer s.listing.Store(nil)
	return s.writeFile(s.recordPath(r), data, how)
}

// readRecord reads the record r into value, with its age. If it is damaged, Redis may have it whole.
func (s *Store) readRecord(ctx context.Context, r ref, value recorded) error {
	data, err := s.load(s.recordPath(r), value)
	if errors.Is(err, errDamaged) {
		s.listing.Store(nil)
		if s.redis != nil && s.withView(ctx, func(v *view) error { return s.merge(ctx, v) }) == nil {
			data, err = s.load(s.recordPath(r), value)
		}
	}
	if err == nil {
		value.record().Age = ageAt(s.Now(), stampOf(data, value.record()))
	}
	return err
}

// records reads those of refs that are wanted, one at a time. One that cannot be read is skipped
// with a warning, so that it does not hide the others.
func records[T any, P interface {
	*T
	recorded
}](ctx context.Context, s *Store, refs []ref, wanted func(ref) bool) iter.Seq[P] {
	return func(yield func(P) bool) {
		for _, r := range refs {
			if !wanted(r) {
				continue
			}
			value := P(new(T))
			if err := s.readRecord(ctx, r, value); err == nil && !yield(value) {
				return
			} else if err != nil && !errors.Is(err, ErrNotFound) {
				s.warn(err)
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

// stampOf returns when a record on disk was saved.
func stampOf(data []byte, header *Record) Stamp {
	stamp := Stamp{Time: header.Time}
	_ = json.Unmarshal([]byte(gjson.GetBytes(data, stampField).Raw), &stamp) // the writer's time will do
	return stamp
}
