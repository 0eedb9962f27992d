package replica

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/internal/disk"
	"github.com/depthwatch/depthwatch/snapshot/internal/record"
)

const (
	// A round moves at most this many snapshots each way, besides small records, so that it ends in time.
	roundSnapshots = 20
	roundRecords   = 400
	// A one-shot replica begins no further round once merging has taken this long.
	briefMerge = 100 * time.Millisecond
)

// setLatest replaces the latest snapshot unless the one there is newer, or of a newer format.
// ARGV is the snapshot, its counter, its id and the format version.
const setLatest = `
local head = redis.call('GETRANGE', KEYS[1], 0, 127)
local counter, id = tonumber(head:match('"counter":(%d+)') or 0), head:match('"id":"([^"]+)"') or ''
if tonumber(head:match('"version": ?(%d+)') or 0) > tonumber(ARGV[4]) then return 0 end
if counter > tonumber(ARGV[2]) or (counter == tonumber(ARGV[2]) and id > ARGV[3]) then return 0 end
redis.call('SET', KEYS[1], ARGV[1])
return 1`

// mergedFile is empty, and is there once a folder has met a Redis.
const mergedFile = "merged"

// HasMerged reports whether other machines may hold, and so unpin, a folder's records.
func HasMerged(folder disk.Folder) bool {
	_, err := os.Stat(folder.Path(mergedFile))
	return err == nil
}

func (s *Replica) noteMerged() {
	if !HasMerged(s.records.Disk) {
		if err := disk.Touch(s.records.Disk.Path(mergedFile), disk.Flushed); err != nil {
			s.records.Disk.Warn(err)
		}
	}
}

// Sync merges the disk with Redis now, and says why if it could not. A one-shot replica does so once.
func (s *Replica) Sync(ctx context.Context) error {
	return s.WithView(ctx, func(v *View) error {
		if v.merged {
			return v.failure
		}
		return s.Merge(ctx, v)
	})
}

// Merge gives each side the records that it lacks, removes from Redis those that have rolled out,
// and keeps v in step. It costs no round trip when the two agree.
func (s *Replica) Merge(ctx context.Context, v *View) error {
	v.merged = true
	tried := make(map[record.Ref]bool) // each moves once at most, whatever comes of it
	for started, again := time.Now(), true; again && v.failure == nil; {
		r, err := s.planRound(v, tried)
		if err != nil {
			return err
		}
		if r.adoptFromView(); r.isEmpty() {
			return nil
		}
		v.failure = r.run(ctx)
		again = !s.opts.OneShot || s.opts.Patient || time.Since(started) < briefMerge
	}
	return v.failure
}

// Push gives Redis some new records that are no snapshots. One round trip does, where a merge lists and
// compares everything, and takes another to remove what they replace. That is left to the next merge.
func (s *Replica) Push(ctx context.Context, v *View, added []record.Ref) error {
	s.noteMerged()
	for some := range slices.Chunk(added, roundRecords) {
		if v.failure == nil {
			v.failure = (&round{replica: s, view: v, push: some}).run(ctx)
		}
	}
	return v.failure
}

// round is one round trip of a merge.
type round struct {
	replica          *Replica
	view             *View
	push, pull, drop []record.Ref
	latest           *record.Ref  // to be set, if not nil
	window           []record.Ref // to be set, if not nil
}

func (r *round) isEmpty() bool {
	return len(r.push)+len(r.pull)+len(r.drop)+len(r.window)+len(r.view.lost) == 0 && r.latest == nil
}

func (s *Replica) planRound(v *View, tried map[record.Ref]bool) (*round, error) {
	local, err := s.records.All()
	if err != nil {
		return nil, err
	}
	onDisk := make(map[record.Ref]bool, len(local))
	for _, r := range local {
		onDisk[r] = true
	}
	all := slices.Clone(local)
	for r := range v.index {
		if !onDisk[r] {
			all = append(all, r)
		}
	}
	slices.SortFunc(all, record.NewestFirst)
	if len(all) > 0 {
		s.noteMerged()
	}
	kept, gone := s.records.Retain(all)
	isLocalOnly := func(r record.Ref) bool { _, there := v.index[r]; return !there }
	plan := &round{replica: s, view: v}
	plan.pull = batch(kept, tried, func(r record.Ref) bool { return !onDisk[r] })
	plan.push = batch(kept, tried, isLocalOnly)

	// A record leaves Redis only once those that succeed it are there: one that refuses writes
	// still takes deletions.
	if len(v.index) < len(all) {
		_, gone = s.records.Retain(slices.DeleteFunc(all, isLocalOnly))
	}
	plan.drop = slices.DeleteFunc(gone, func(r record.Ref) bool { return onDisk[r] && disk.IsNewerFile(s.records.Path(r)) })
	plan.drop, v.lost = append(plan.drop, v.lost...), nil

	if i := slices.IndexFunc(kept, func(r record.Ref) bool { return r.Kind.IsSnapshot() }); i >= 0 && onDisk[kept[i]] && kept[i].ID != v.latest.ID {
		plan.latest = &kept[i]
	}
	window := slices.DeleteFunc(slices.Clone(kept), func(r record.Ref) bool { return !r.Kind.InWindow() })
	window = window[:min(len(window), s.records.Window)]
	if !slices.EqualFunc(window, v.window, func(r record.Ref, id string) bool { return r.ID == id }) {
		plan.window = window
	}
	return plan, nil
}

// batch takes a round's worth of the records that are wanted and were not tried, and marks them tried.
func batch(refs []record.Ref, tried map[record.Ref]bool, wanted func(record.Ref) bool) []record.Ref {
	var taken []record.Ref
	snapshots := 0
	for _, r := range refs {
		if tried[r] || !wanted(r) || len(taken) == roundRecords || r.Kind.IsSnapshot() && snapshots == roundSnapshots {
			continue
		}
		if r.Kind.IsSnapshot() {
			snapshots++
		}
		taken, tried[r] = append(taken, r), true
	}
	return taken
}

func (r *round) run(ctx context.Context) error {
	s, v, keys := r.replica, r.view, r.replica.Keys
	var writes []redis.Cmder
	pushed := make(map[record.Ref]int64)
	pulled := make(map[record.Ref]*redis.StringCmd)
	err := s.Exchange(ctx, func(ctx context.Context, pipe redis.Pipeliner) {
		for _, rec := range r.push {
			if data, saved, ok := s.records.Export(rec); ok {
				pushed[rec] = v.Clock.Millis(saved)
				writes = append(writes, keys.put(ctx, pipe, rec, data), pipe.HSet(ctx, keys.index(), rec.String(), pushed[rec]))
			}
		}
		writes = append(writes, r.derive(ctx, pipe)...)
		for _, rec := range r.drop {
			// In the reverse order of a push, so that a race with one leaves no record unlisted.
			writes = append(writes, pipe.HDel(ctx, keys.index(), rec.String()), pipe.ZRem(ctx, keys.window(), rec.ID), keys.remove(ctx, pipe, rec))
		}
		for _, rec := range r.pull {
			pulled[rec] = keys.get(ctx, pipe, rec)
		}
	})
	if err != nil {
		return err
	}
	for rec, reply := range pulled {
		if s.Refusal(reply) == nil {
			r.adopt(rec, []byte(reply.Val()))
		}
	}
	if len(pulled) > 0 {
		refs, _ := s.records.All() // the next round tells
		s.records.Tidy(refs)
	}
	if err := s.Refusal(writes...); err != nil {
		return err
	}
	maps.Copy(v.index, pushed)
	for _, rec := range r.drop {
		delete(v.index, rec)
	}
	return nil
}

// derive writes the keys that follow from the records. Writers that race leave the same result in any order.
func (r *round) derive(ctx context.Context, pipe redis.Pipeliner) (writes []redis.Cmder) {
	s, keys := r.replica, r.replica.Keys
	if r.latest != nil {
		if data, _, ok := s.records.Export(*r.latest); ok {
			writes = append(writes, pipe.Eval(ctx, setLatest, []string{keys.latest()}, data, r.latest.Counter, r.latest.ID, codec.Version))
		}
		r.view.latest = *r.latest
	}
	if len(r.window) > 0 {
		members := make([]redis.Z, len(r.window))
		r.view.window = nil
		for i, rec := range r.window {
			members[i] = redis.Z{Score: float64(rec.Counter), Member: rec.ID}
			r.view.window = append(r.view.window, rec.ID)
		}
		writes = append(writes, pipe.ZAdd(ctx, keys.window(), members...),
			pipe.ZRemRangeByRank(ctx, keys.window(), 0, -int64(s.records.Window)-1))
	}
	return writes
}

// adoptFromView spares the round the pins that came with the view.
func (r *round) adoptFromView() {
	r.pull = slices.DeleteFunc(r.pull, func(rec record.Ref) bool {
		data, there := r.view.pins[rec.ID]
		if there {
			r.adopt(rec, []byte(data))
		}
		return there
	})
}

// adopt copies a record from Redis to disk, where one of a newer format waits for a newer reader.
// The copy is not flushed, since it can be fetched again.
func (r *round) adopt(rec record.Ref, data []byte) {
	s := r.replica
	var header record.Record
	if err := codec.Decode(data, &header); errors.Is(err, codec.ErrDamaged) || err == nil && header.ID != rec.ID {
		if len(data) > 0 { // an absent one has most likely just rolled out
			s.records.Disk.Warn(fmt.Errorf("the %s %s is damaged in Redis and was left out", rec.Kind, rec.ID))
		}
		// Once it is out of the index, a machine that has it will send it again.
		delete(r.view.index, rec)
		r.view.lost = append(r.view.lost, rec)
		return
	}
	if err := s.records.Write(rec, data, r.view.Clock.Stamp(r.view.index[rec]), disk.Cached); err != nil {
		s.records.Disk.Warn(fmt.Errorf("the %s %s was not copied from Redis: %w", rec.Kind, rec.ID, err))
	}
}

// Audit takes out of v the records that Redis lists and has lost, as by eviction or with one node of
// a Cluster, so that a merge sends them again. With retime, it also renews their times of saving.
func (s *Replica) Audit(ctx context.Context, v *View, retime bool) error {
	keys := s.Keys
	held := make(map[record.Ref]func() bool)
	if err := s.Exchange(ctx, func(ctx context.Context, pipe redis.Pipeliner) {
		for r := range v.index {
			held[r] = keys.has(ctx, pipe, r)
			if !retime {
				continue
			}
			if _, saved, ok := s.records.Export(r); ok {
				v.index[r] = v.Clock.Millis(saved)
				pipe.HSet(ctx, keys.index(), r.String(), v.index[r])
			}
		}
	}); err != nil {
		return err
	}
	maps.DeleteFunc(v.index, func(r record.Ref, _ int64) bool { return !held[r]() && s.records.Has(r) })
	return nil
}
