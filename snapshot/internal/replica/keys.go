package replica

import (
	"context"

	"github.com/redis/go-redis/v9"

	"github.com/depthwatch/depthwatch/snapshot/internal/record"
)

// EntitiesKey is the set of entities whose sidecars have written to a Redis.
const EntitiesKey = "memorable:entities"

// Keys names one entity's Redis keys. The names have no hash tag, so on a Cluster they lie on
// different nodes: no command may touch two of them, and no two commands are sure to run in order.
type Keys string

func (k Keys) snapshot(id string) string { return string(k) + "compaction:" + id }    // string
func (k Keys) latest() string            { return string(k) + "compaction:latest" }   // string
func (k Keys) window() string            { return string(k) + "compaction:window" }   // ids, scored by counter
func (k Keys) critical() string          { return string(k) + "compaction:critical" } // hash of pins by id
func (k Keys) others() string            { return string(k) + "store:records" }       // hash of notes and unpins by id
func (k Keys) index() string             { return string(k) + "store:index" }         // hash of saving times by ref
func (k Keys) counters() string          { return string(k) + "store:counters" }      // hash by state folder

// Live is the string that holds the live state.
func (k Keys) Live() string { return string(k) + "depth:latest" }

// Events is the stream of the last events, for programs that follow them.
func (k Keys) Events() string { return string(k) + "depth:events" }

// Journal is the stream of all that is kept of one class of events.
func (k Keys) Journal(class string) string { return string(k) + "depth:journal:" + class }

// Reports is the stream of reports that wait for the sidecar.
func (k Keys) Reports() string { return string(k) + "robot:reports" }

// Questions is the list of questions that wait for the sidecar.
func (k Keys) Questions() string { return string(k) + "questions" }

// Answer is the list that takes the answer to one of them.
func (k Keys) Answer(id string) string { return string(k) + "questions:" + id }

// hash returns the hash that holds a record, and is empty for a snapshot, which has its own key.
func (k Keys) hash(r record.Ref) string {
	switch {
	case r.Kind.IsSnapshot():
		return ""
	case r.Kind == record.Pin:
		return k.critical()
	}
	return k.others()
}

func (k Keys) put(ctx context.Context, pipe redis.Pipeliner, r record.Ref, data []byte) redis.Cmder {
	if hash := k.hash(r); hash != "" {
		return pipe.HSetNX(ctx, hash, r.ID, data)
	}
	return pipe.SetNX(ctx, k.snapshot(r.ID), data, 0)
}

func (k Keys) get(ctx context.Context, pipe redis.Pipeliner, r record.Ref) *redis.StringCmd {
	if hash := k.hash(r); hash != "" {
		return pipe.HGet(ctx, hash, r.ID)
	}
	return pipe.Get(ctx, k.snapshot(r.ID))
}

func (k Keys) remove(ctx context.Context, pipe redis.Pipeliner, r record.Ref) redis.Cmder {
	if hash := k.hash(r); hash != "" {
		return pipe.HDel(ctx, hash, r.ID)
	}
	return pipe.Del(ctx, k.snapshot(r.ID))
}

// has returns the answer to come. A refusal counts as yes.
func (k Keys) has(ctx context.Context, pipe redis.Pipeliner, r record.Ref) func() bool {
	if hash := k.hash(r); hash != "" {
		exists := pipe.HExists(ctx, hash, r.ID)
		return func() bool { return exists.Val() || exists.Err() != nil }
	}
	exists := pipe.Exists(ctx, k.snapshot(r.ID))
	return func() bool { return exists.Val() > 0 || exists.Err() != nil }
}
