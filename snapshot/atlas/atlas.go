// Package atlas keeps a robot's places on disk and in Redis.
//
// On disk they are an index and a file for each tile. Redis has the same, and for readers that cannot
// reach the sidecar, the robot's present surroundings.
package atlas

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/internal/disk"
	"github.com/depthwatch/depthwatch/summarize/places"
)

const (
	placesDir = "places"
	indexFile = "index.json"
	tilesDir  = "tiles"
	// forgottenFile says that Redis may still hold places that have been forgotten here.
	forgottenFile = "forgotten"

	// nearbyLife is for how long Redis holds the surroundings. What is left of it tells their age, with no clock.
	nearbyLife = 5 * time.Second
	// forgetWait is how long a running sidecar is given to take a request to forget.
	forgetWait, forgetPoll = 4 * time.Second, 50 * time.Millisecond
)

// keys names an entity's Redis keys.
type keys string

func keysOf(store *snapshot.Store) keys { return keys(store.Replica().Keys) + "places:" }

func (k keys) index() string  { return string(k) + "index" }  // string
func (k keys) tiles() string  { return string(k) + "tiles" }  // hash by [places.TileID]
func (k keys) nearby() string { return string(k) + "nearby" } // string
func (k keys) forget() string { return string(k) + "forget" } // string, while a request waits for the sidecar

type index struct {
	Version int `json:"version"`
	places.Index
}

// exchange makes one round trip, and fails if Redis refuses any of the commands that queue returns.
func exchange(ctx context.Context, store *snapshot.Store, queue func(context.Context, redis.Pipeliner, keys) []redis.Cmder) error {
	var commands []redis.Cmder
	if err := store.Replica().Exchange(ctx, func(ctx context.Context, pipe redis.Pipeliner) { commands = queue(ctx, pipe, keysOf(store)) }); err != nil {
		return err
	}
	return store.Replica().Refusal(commands...)
}

func readIndex(store *snapshot.Store) (*places.Index, error) {
	var stored index
	_, err := store.Folder().Load(store.Folder().Path(placesDir, indexFile), &stored)
	return &stored.Index, err
}

// readTiles adds those on disk to a map, and returns the paths of those that are damaged or of no sheet.
func readTiles(store *snapshot.Store, into *places.Map) (useless []string, err error) {
	names, err := disk.ReadDir(store.Folder().Path(placesDir, tilesDir))
	for _, name := range names {
		id, ok := places.ParseTileID(name)
		if !ok {
			continue
		}
		path := store.Folder().Path(placesDir, tilesDir, name)
		record, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if added, err := into.Add(id, record); errors.Is(err, places.ErrNewerFormat) {
			return nil, fmt.Errorf("%s was %w", path, codec.ErrNewerFormat)
		} else if !added {
			useless = append(useless, path)
		}
	}
	return useless, err
}

// fetchIndex fails with [codec.ErrNotFound] if Redis has none.
func fetchIndex(ctx context.Context, store *snapshot.Store) (*places.Index, error) {
	var value *redis.StringCmd
	if err := exchange(ctx, store, func(ctx context.Context, pipe redis.Pipeliner, k keys) []redis.Cmder {
		value = pipe.Get(ctx, k.index())
		return []redis.Cmder{value}
	}); err != nil {
		return nil, err
	} else if value.Val() == "" {
		return nil, codec.ErrNotFound
	}
	var stored index
	if err := codec.Decode([]byte(value.Val()), &stored); err != nil {
		return nil, fmt.Errorf("the places in Redis were %w", err)
	}
	return &stored.Index, nil
}

// fetchTiles yields those in Redis, a few hundred to a round trip.
func fetchTiles(ctx context.Context, store *snapshot.Store, take func(places.TileID, []byte)) error {
	const page = 500
	for cursor := uint64(0); ; {
		var scan *redis.ScanCmd
		if err := exchange(ctx, store, func(ctx context.Context, pipe redis.Pipeliner, k keys) []redis.Cmder {
			scan = pipe.HScan(ctx, k.tiles(), cursor, "", page)
			return []redis.Cmder{scan}
		}); err != nil {
			return err
		}
		var pairs []string
		for pairs, cursor = scan.Val(); len(pairs) >= 2; pairs = pairs[2:] {
			if id, ok := places.ParseTileID(pairs[0]); ok {
				take(id, []byte(pairs[1]))
			}
		}
		if cursor == 0 {
			return nil
		}
	}
}

// Read returns the places as the sidecar last saved them, with their tiles or without: from Redis, else
// from this state folder. It is for when the sidecar cannot be asked. It fails with [snapshot.ErrNotFound] if there are none.
func Read(ctx context.Context, store *snapshot.Store, withTiles bool) (*places.Map, error) {
	var unreachable error
	if store.Replica() != nil && !isForgotten(store) {
		stored, err := fetchIndex(ctx, store)
		if err == nil {
			m := places.FromIndex(stored)
			if withTiles {
				err = fetchTiles(ctx, store, func(id places.TileID, record []byte) { _, _ = m.Add(id, record) }) // one that is damaged is unknown floor
			}
			if err == nil {
				return m, nil
			}
		}
		if !errors.Is(err, codec.ErrNotFound) {
			unreachable = err
		}
	}
	stored, err := readIndex(store)
	if err != nil {
		if unreachable != nil {
			err = unreachable
		}
		return nil, err
	}
	if unreachable != nil {
		store.FellBack(ctx, unreachable)
	}
	m := places.FromIndex(stored)
	if withTiles {
		_, err = readTiles(store, m)
	}
	return m, err
}

// Nearby returns the surroundings that the sidecar has left in Redis, or nil if it has left none lately.
func Nearby(ctx context.Context, store *snapshot.Store) (*places.Nearby, error) {
	var value *redis.StringCmd
	var life *redis.DurationCmd
	// The age is asked first, so that a write between the two only makes it seem older.
	if err := exchange(ctx, store, func(ctx context.Context, pipe redis.Pipeliner, k keys) []redis.Cmder {
		life, value = pipe.PTTL(ctx, k.nearby()), pipe.Get(ctx, k.nearby())
		return []redis.Cmder{life, value}
	}); err != nil || life.Val() <= 0 || value.Val() == "" {
		return nil, err
	}
	n, err := places.DecodeNearby([]byte(value.Val()))
	if err != nil {
		return nil, fmt.Errorf("the robot's surroundings in Redis were %w", err)
	}
	n.Age = max(nearbyLife-life.Val(), 0)
	return n, nil
}

func isForgotten(store *snapshot.Store) bool {
	_, err := os.Stat(store.Folder().Path(placesDir, forgottenFile))
	return err == nil
}

// erase empties the state folder's places. The index goes first, without which the tiles mean nothing.
func erase(store *snapshot.Store) error {
	folder := store.Folder()
	if err := disk.Remove(folder.Path(placesDir, indexFile)); err != nil {
		return err
	}
	return os.RemoveAll(folder.Path(placesDir, tilesDir))
}

// Forget empties the places in this state folder and in Redis, for when the sidecar cannot be asked.
// A sidecar elsewhere does the same as soon as it reaches Redis. If one isRunning, Forget waits for that.
func Forget(ctx context.Context, store *snapshot.Store, isRunning bool) error {
	if store.Replica() == nil {
		return erase(store)
	}
	if err := exchange(ctx, store, func(ctx context.Context, pipe redis.Pipeliner, k keys) []redis.Cmder {
		return []redis.Cmder{pipe.Set(ctx, k.forget(), codec.Version, 0), pipe.Del(ctx, k.index()), pipe.Del(ctx, k.tiles())}
	}); err != nil {
		return err
	} else if err := erase(store); err != nil || !isRunning {
		return err
	}
	for started := time.Now(); time.Since(started) < forgetWait && ctx.Err() == nil; time.Sleep(forgetPoll) {
		var waiting *redis.IntCmd
		if exchange(ctx, store, func(ctx context.Context, pipe redis.Pipeliner, k keys) []redis.Cmder {
			waiting = pipe.Exists(ctx, k.forget())
			return []redis.Cmder{waiting}
		}) == nil && waiting.Val() == 0 {
			return nil
		}
	}
	return errors.New("the sidecar has not yet forgotten its places: it will once it reaches Redis")
}
