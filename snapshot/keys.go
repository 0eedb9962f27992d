package snapshot

import (
	"context"

	"github.com/redis/go-redis/v9"
)

// entitiesKey is the set of entities whose sidecars have written to a Redis.
const entitiesKey = "memorable:entities"

// keys names one entity's Redis keys. The names have no hash tag, so on a Cluster they lie on
// different nodes: no command may touch two of them, and no two commands are sure to run in order.
type keys string

func (s *Store) keys() keys { return keys("memorable:" + s.opts.Entity + ":") }

func (k keys) snapshot(id string) string { return string(k) + "compaction:" + id }    // string
func (k keys) latest() string            { return string(k) + "compaction:latest" }   // string
func (k keys) window() string            { return string(k) + "compaction:window" }   // ids, scored by counter
func (k keys) critical() string          { return string(k) + "compaction:critical" } // hash of pins by id
func (k keys) others() string            { return string(k) + "store:records" }       // hash of notes and unpins by id
func (k keys) index() string             { return string(k) + "store:index" }         // hash of saving times by ref
func (k keys) counters() string          { return string(k) + "store:counters" }      // hash by state folder
func (k keys) live() string              { return string(k) + "depth:latest" }        // string
func (k keys) events() string            { return string(k) + "depth:events" }        // stream
func (k keys) reports() string           { return string(k) + "robot:reports" }       // stream

// hash returns the hash that holds a record, and is empty for a snapshot, which has its own key.
func (k keys) hash(r ref) string {
	switch {
	case r.kind.isSnapshot():
		return ""
	case r.kind == kindPin:
		return k.critical()
	}
	return k.others()
}

func (k keys) put(ctx context.Context, pipe redis.Pipeliner, r ref, data []byte) redis.Cmder {
	if hash := k.hash(r); hash != "" {
		return pipe.HSetNX(ctx, hash, r.id, data)
	}
	return pipe.SetNX(ctx, k.snapshot(r.id), data, 0)
}

func (k keys) get(ctx context.Context, pipe redis.Pipeliner, r ref) *redis.StringCmd {
	if hash := k.hash(r); hash != "" {
		return pipe.HGet(ctx, hash, r.id)
	}
	return pipe.Get(ctx, k.snapshot(r.id))
}

func (k keys) remove(ctx context.Context, pipe redis.Pipeliner, r ref) redis.Cmder {
	if hash := k.hash(r); hash != "" {
		return pipe.HDel(ctx, hash, r.id)
	}
	return pipe.Del(ctx, k.snapshot(r.id))
}

// has returns the answer to come. A refusal counts as yes.
func (k keys) has(ctx context.Context, pipe redis.Pipeliner, r ref) func() bool {
	if hash := k.hash(r); hash != "" {
		exists := pipe.HExists(ctx, hash, r.id)
		return func() bool { return exists.Val() || exists.Err() != nil }
	}
	exists := pipe.Exists(ctx, k.snapshot(r.id))
	return func() bool { return exists.Val() > 0 || exists.Err() != nil }
}
