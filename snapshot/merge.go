package snapshot

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/tidwall/sjson"
)

const (
	// A round moves at most this many snapshots each way, besides small records, so that it ends in time.
	roundSnapshots = 20
	roundRecords   = 400
	// A one-shot store begins no further round once merging has taken this long.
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

// Sync merges the disk with Redis now, and says why if it could not. Other methods do so by themselves.
func (s *Store) Sync(ctx context.Context) error {
	if s.redis == nil {
		return nil
	}
	return s.withView(ctx, func(v *view) error {
		if v.merged {
			return v.failure
		}
		return s.merge(ctx, v)
	})
}

// merge gives each side the records that it lacks, removes from Redis those that have rolled out,
// and keeps v in step. It costs no round trip when the two agree.
func (s *Store) merge(ctx context.Context, v *view) error {
	v.merged = true
	tried := make(map[ref]bool) // each moves once at most, whatever comes of it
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

// round is one round trip of a merge.
type round struct {
	store            *Store
	view             *view
	push, pull, drop []ref
	latest           *ref  // to be set, if not nil
	window           []ref // to be set, if not nil
}

func (r *round) isEmpty() bool {
	return len(r.push)+len(r.pull)+len(r.drop)+len(r.window)+len(r.view.lost) == 0 && r.latest == nil
}

func (s *Store) planRound(v *view, tried map[ref]bool) (*round, error) {
	local, err := s.localRefs()
	if err != nil {
		return nil, err
	}
	onDisk := make(map[ref]bool, len(local))
	for _, r := range local {
		onDisk[r] = true
	}
	remote := v.refs()
	all := slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(local, remote)), newestFirst))
	kept, _ := s.retain(all)
	plan := &round{store: s, view: v}
	plan.pull = batch(kept, tried, func(r ref) bool { return !onDisk[r] })
	plan.push = batch(kept, tried, func(r ref) bool { _, there := v.index[r]; return !there })

	// A record leaves Redis only once those that succeed it are there: one that refuses writes
	// still takes deletions.
	_, plan.drop = s.retain(remote)
	plan.drop = slices.DeleteFunc(plan.drop, func(r ref) bool { return onDisk[r] && isNewerFile(s.recordPath(r)) })
	plan.drop, v.lost = append(plan.drop, v.lost...), nil

	if i := slices.IndexFunc(kept, func(r ref) bool { return r.kind.isSnapshot() }); i >= 0 && onDisk[kept[i]] && kept[i].id != v.latest.id {
		plan.latest = &kept[i]
	}
	window := slices.DeleteFunc(slices.Clone(kept), func(r ref) bool { return !r.kind.inWindow() })
	window = window[:min(len(window), s.opts.Window)]
	if !slices.EqualFunc(window, v.window, func(r ref, id string) bool { return r.id == id }) {
		plan.window = window
	}
	return plan, nil
}

// batch takes a round's worth of the records that are wanted and were not tried, and marks them tried.
func batch(refs []ref, tried map[ref]bool, wanted func(ref) bool) []ref {
	var taken []ref
	snapshots := 0
	for _, r := range refs {
		if tried[r] || !wanted(r) || len(taken) == roundRecords || r.kind.isSnapshot() && snapshots == roundSnapshots {
			continue
		}
		if r.kind.isSnapshot() {
			snapshots++
		}
		taken, tried[r] = append(taken, r), true
	}
	return taken
}

func (r *round) run(ctx context.Context) error {
	s, v, keys := r.store, r.view, r.store.keys()
	var writes []redis.Cmder
	pushed := make(map[ref]int64)
	pulled := make(map[ref]*redis.StringCmd)
	err := s.exchange(ctx, func(ctx context.Context, pipe redis.Pipeliner) {
		for _, ref := range r.push {
			if data, saved, ok := s.export(ref); ok {
				pushed[ref] = v.clock.millis(saved)
				writes = append(writes, keys.put(ctx, pipe, ref, data), pipe.HSet(ctx, keys.index(), ref.String(), pushed[ref]))
			}
		}
		writes = append(writes, r.derive(ctx, pipe)...)
		for _, ref := range r.drop {
			// In the reverse order of a push, so that a race with one leaves no record unlisted.
			writes = append(writes, pipe.HDel(ctx, keys.index(), ref.String()), pipe.ZRem(ctx, keys.window(), ref.id), keys.remove(ctx, pipe, ref))
		}
		for _, ref := range r.pull {
			pulled[ref] = keys.get(ctx, pipe, ref)
		}
	})
	if err != nil {
		return err
	}
	for ref, reply := range pulled {
		if s.redis.Refusal(reply) == nil {
			r.adopt(ref, []byte(reply.Val()))
		}
	}
	if len(pulled) > 0 {
		refs, _ := s.localRefs() // the next round tells
		s.tidy(refs)
	}
	if err := s.redis.Refusal(writes...); err != nil {
		return err
	}
	maps.Copy(v.index, pushed)
	for _, ref := range r.drop {
		delete(v.index, ref)
	}
	return nil
}

// derive writes the keys that follow from the records. Writers that race leave the same result in any order.
func (r *round) derive(ctx context.Context, pipe redis.Pipeliner) (writes []redis.Cmder) {
	s, keys := r.store, r.store.keys()
	if r.latest != nil {
		if data, _, ok := s.export(*r.latest); ok {
			writes = append(writes, pipe.Eval(ctx, setLatest, []string{keys.latest()}, data, r.latest.counter, r.latest.id, FormatVersion))
		}
		r.view.latest = *r.latest
	}
	if len(r.window) > 0 {
		members := make([]redis.Z, len(r.window))
		r.view.window = nil
		for i, ref := range r.window {
			members[i] = redis.Z{Score: float64(ref.counter), Member: ref.id}
			r.view.window = append(r.view.window, ref.id)
		}
		writes = append(writes, pipe.ZAdd(ctx, keys.window(), members...),
			pipe.ZRemRangeByRank(ctx, keys.window(), 0, -int64(s.opts.Window)-1))
	}
	return writes
}

// export returns a record on disk as Redis holds it, and when it was saved.
func (s *Store) export(r ref) (data []byte, saved Stamp, ok bool) {
	var header Record
	data, err := s.load(s.recordPath(r), &header)
	if err != nil {
		return nil, Stamp{}, false
	}
	saved = stampOf(data, &header)
	data, err = sjson.DeleteBytes(data, stampField)
	return data, saved, err == nil
}

// adoptFromView spares the round the pins that came with the view.
func (r *round) adoptFromView() {
	r.pull = slices.DeleteFunc(r.pull, func(ref ref) bool {
		data, there := r.view.pins[ref.id]
		if there {
			r.adopt(ref, []byte(data))
		}
		return there
	})
}

// adopt copies a record from Redis to disk, where one of a newer format waits for a newer reader.
// The copy is not flushed, since it can be fetched again.
func (r *round) adopt(ref ref, data []byte) {
	s := r.store
	var header Record
	if err := decode(data, &header); errors.Is(err, errDamaged) || err == nil && header.ID != ref.id {
		if len(data) > 0 { // an absent one has most likely just rolled out
			s.warn(fmt.Errorf("the %s %s is damaged in Redis and was left out", ref.kind, ref.id))
		}
		// Once it is out of the index, a machine that has it will send it again.
		delete(r.view.index, ref)
		r.view.lost = append(r.view.lost, ref)
		return
	}
	if err := s.writeRecord(ref, data, r.view.clock.stamp(r.view.index[ref]), cached); err != nil {
		s.warn(fmt.Errorf("the %s %s was not copied from Redis: %w", ref.kind, ref.id, err))
	}
}

// audit takes out of v the records that Redis lists and has lost, as by eviction or with one node of
// a Cluster, so that a merge sends them again. With retime, it also renews their times of saving.
func (s *Store) audit(ctx context.Context, v *view, retime bool) error {
	keys := s.keys()
	held := make(map[ref]func() bool)
	if err := s.exchange(ctx, func(ctx context.Context, pipe redis.Pipeliner) {
		for r := range v.index {
			held[r] = keys.has(ctx, pipe, r)
			if !retime {
				continue
			}
			if _, saved, ok := s.export(r); ok {
				v.index[r] = v.clock.millis(saved)
				pipe.HSet(ctx, keys.index(), r.String(), v.index[r])
			}
		}
	}); err != nil {
		return err
	}
	maps.DeleteFunc(v.index, func(r ref, _ int64) bool { return !held[r]() && s.onDisk(r) })
	return nil
}

func (s *Store) onDisk(r ref) bool {
	_, err := os.Stat(s.recordPath(r))
	return err == nil
}
