package snapshot

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/internal/record"
	"github.com/depthwatch/depthwatch/snapshot/live"
)

// MaxDataDepth is how deep the objects and lists in a snapshot's Data may nest.
const MaxDataDepth = 100

// Snapshot is what was known at one moment: the robot's state and one conversation's memory.
type Snapshot struct {
	Record
	conversation.Key                     // whose it is; zero if it belongs to no conversation
	Trigger          string              `json:"trigger,omitzero"` // in the host's word, such as auto, manual or clear
	Project          string              `json:"project,omitzero"` // the conversation's working folder
	Importance       float64             `json:"importance,omitzero"`
	Note             string              `json:"note,omitzero"` // from whoever requested it
	Live             live.State          `json:"live"`          // with ages as of the saving
	Memory           conversation.Memory `json:"memory,omitzero"`
	// Data is whatever a program asked to have kept. It is given back, and never put into a block.
	Data json.RawMessage `json:"data,omitzero"`
}

// Save stores a new snapshot, and returns it as stored: with its [Record] filled in and its secrets
// redacted. Without a Kind it is [Requested]. Once Save has returned, the snapshot is on the medium.
// The end of ctx only stops the wait for Redis.
func (s *Store) Save(ctx context.Context, snapshot Snapshot) (*Snapshot, error) {
	data, err := s.save(ctx, snapshot)
	if err != nil {
		return nil, err
	}
	stored := new(Snapshot)
	return stored, json.Unmarshal(data, stored)
}

// Keep is [Store.Save] for a caller that has no use for the stored snapshot, and so spares decoding it.
func (s *Store) Keep(ctx context.Context, snapshot Snapshot) error {
	_, err := s.save(ctx, snapshot)
	return err
}

func (s *Store) save(ctx context.Context, snapshot Snapshot) ([]byte, error) {
	snapshot.Kind = cmp.Or(snapshot.Kind, Requested)
	if !snapshot.Kind.IsSnapshot() {
		return nil, fmt.Errorf("%w: a snapshot's kind is compaction, requested, checkpoint or routine", ErrInvalid)
	}
	if err := checkImportance(snapshot.Importance); err != nil {
		return nil, err
	}
	if codec.Depth(snapshot.Data) > MaxDataDepth {
		return nil, fmt.Errorf("%w: data is limited to %d levels of nesting", ErrInvalid, MaxDataDepth)
	}
	snapshot.Data = codec.RedactData(snapshot.Data)
	id := s.Now().Time.UTC().Format(record.IDTime) + "-" + codec.RandomHex(4)
	return s.add(ctx, &snapshot, id, record.By(subjectOf(snapshot.Key), s.writer(ctx)))
}

func checkImportance(importance float64) error {
	if importance >= 0 && importance <= 1 {
		return nil
	}
	return fmt.Errorf("%w: importance is from 0 to 1", ErrInvalid)
}

// Snapshots yields the snapshots of the given kinds, or of every kind, newest first. Each is read
// only when it is reached.
func (s *Store) Snapshots(ctx context.Context, kinds ...Kind) (iter.Seq[*Snapshot], error) {
	refs, err := s.refs(ctx)
	return records[Snapshot](ctx, s, refs, func(r record.Ref) bool { return isSnapshotOf(r, kinds) }), err
}

// Outline is a snapshot that may lack its Memory and Data.
type Outline struct{ Snapshot }

// SnapshotOutlines is [Store.Snapshots] for a listing, and several times as fast.
func (s *Store) SnapshotOutlines(ctx context.Context) (iter.Seq[*Outline], error) {
	refs, err := s.refs(ctx)
	return records[Outline](ctx, s, refs, func(r record.Ref) bool { return r.Kind.IsSnapshot() }), err
}

func isSnapshotOf(r record.Ref, kinds []Kind) bool {
	return r.Kind.IsSnapshot() && (len(kinds) == 0 || slices.Contains(kinds, r.Kind))
}

// Window returns the last compaction and requested snapshots, newest first.
func (s *Store) Window(ctx context.Context) ([]*Snapshot, error) {
	snapshots, err := s.Snapshots(ctx, Compaction, Requested)
	return first(snapshots, s.opts.Window), err
}

// Latest returns the newest snapshot of any kind and conversation, or [ErrNotFound].
func (s *Store) Latest(ctx context.Context) (*Snapshot, error) { return s.Back(ctx, 0) }

// Back returns the snapshot n before the latest, or [ErrNotFound].
func (s *Store) Back(ctx context.Context, n int) (*Snapshot, error) {
	snapshots, err := s.Snapshots(ctx)
	if err != nil {
		return nil, err
	}
	kept := 0
	for snapshot := range snapshots {
		if kept == n {
			return snapshot, nil
		}
		kept++
	}
	if kept == 0 {
		return nil, fmt.Errorf("snapshot %w: none has been saved for %s", ErrNotFound, s.opts.Entity)
	}
	return nil, fmt.Errorf("snapshot %w: with %d kept, go back 0 to %d", ErrNotFound, kept, kept-1)
}

// LatestOf returns a conversation's or sub-agent's own newest snapshot of the given kinds, or of any
// kind, however many others were saved since. It fails with [ErrNotFound] if there is none.
func (s *Store) LatestOf(ctx context.Context, key conversation.Key, kinds ...Kind) (*Snapshot, error) {
	refs, err := s.refs(ctx)
	if err != nil {
		return nil, err
	}
	return s.latestAmong(ctx, refs, subjectOf(key), kinds)
}

func (s *Store) latestAmong(ctx context.Context, refs []record.Ref, subject string, kinds []Kind) (*Snapshot, error) {
	for snapshot := range records[Snapshot](ctx, s, refs, func(r record.Ref) bool { return isSnapshotOf(r, kinds) && r.About() == subject }) {
		return snapshot, nil
	}
	return nil, fmt.Errorf("snapshot %w for this conversation", ErrNotFound)
}

// Get returns the snapshot with an id. It fails with [ErrNotFound] or [ErrNewerFormat].
func (s *Store) Get(ctx context.Context, id string) (*Snapshot, error) {
	refs, err := s.refs(ctx)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(refs, func(r record.Ref) bool { return r.ID == id && r.Kind.IsSnapshot() }); i >= 0 {
		snapshot := new(Snapshot)
		if err := s.readRecord(ctx, refs[i], snapshot); err == nil {
			return snapshot, nil
		} else if !errors.Is(err, ErrNotFound) {
			return nil, err
		}
	}
	return nil, fmt.Errorf("snapshot %.64q %w: `depthwatch snapshot list` shows those that are kept", id, ErrNotFound)
}
