package atlas

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/internal/disk"
	"github.com/depthwatch/depthwatch/snapshot/internal/loop"
	"github.com/depthwatch/depthwatch/summarize/places"
)

const (
	saveEvery   = 2 * time.Second
	mirrorEvery = 400 * time.Millisecond
	// farewellTime is how long a stopping sidecar tries to bring Redis up to date.
	farewellTime = 500 * time.Millisecond
	tilesAtOnce  = 200 // in one round trip
)

// Keeper saves the places of the entity's one sidecar. It is safe for concurrent use.
type Keeper struct {
	Map   *places.Map
	store *snapshot.Store
	// unusable is why the disk is left alone: what it holds could not be read, and must not be lost.
	unusable error

	mu             sync.Mutex // held while the disk is written
	unsaved, dirty backlog    // for the disk, and for Redis
	// synced says that Redis holds all but what is dirty. forgotten says that it may hold what it must not.
	synced, forgotten bool
}

// backlog is what has yet to be written to one store.
type backlog struct {
	index bool
	tiles map[places.TileID][]byte // nil for one to remove
}

func (b *backlog) add(index bool, tiles map[places.TileID][]byte) {
	if b.index = b.index || index; b.tiles == nil {
		b.tiles = make(map[places.TileID][]byte)
	}
	maps.Copy(b.tiles, tiles)
}

// Open fills an empty map from the state folder. If that fails, the keeper works without the disk.
func Open(store *snapshot.Store, m *places.Map) (*Keeper, error) {
	k := &Keeper{Map: m, store: store.Patient(), forgotten: isForgotten(store)}
	stored, err := readIndex(store)
	if err != nil && !errors.Is(err, codec.ErrNotFound) {
		k.unusable = err
		return k, err
	}
	m.Adopt(stored)
	useless, err := readTiles(store, m)
	for _, path := range useless {
		_ = disk.Remove(path) // it is passed over otherwise
	}
	m.Prepare()
	k.unusable, k.unsaved.index = err, true // the robot or the route may be another
	return k, err
}

// Run works until ctx ends. Nearby gives the robot's surroundings, or nil while no sensor is fresh.
// While nothing new is seen, it writes a tile that is in view once an hour.
func (k *Keeper) Run(ctx context.Context, log *slog.Logger, nearby func() *places.Nearby) {
	saving := loop.Fault{What: "saving places", Log: log, Count: k.store.CountFailure}
	mirroring := loop.Fault{What: "mirroring places to Redis", Log: log, Count: k.store.CountFailure}
	var workers sync.WaitGroup
	if k.store.Replica() != nil {
		workers.Go(func() {
			loop.Repeat(ctx, mirrorEvery, nil, func() {
				if err := k.Mirror(ctx, nearby()); ctx.Err() == nil {
					mirroring.Note(err)
				}
			})
		})
	}
	loop.Repeat(ctx, saveEvery, nil, func() { saving.Note(k.Save(places.News)) })
	workers.Wait()
	if saving.Note(k.Save(places.Touched)); k.store.Replica() != nil && !mirroring.Failing() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewellTime)
		defer cancel()
		_ = k.Mirror(ctx, nil) // the next run sends all
	}
}

// Save writes what has changed to the disk. What it cannot write is tried again next time. Tiles are not
// flushed: one that a power cut spoils is seen again, and they are not worth an SD card's life.
func (k *Keeper) Save(urgency places.Urgency) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	batch := k.Map.Unsaved(urgency)
	if k.synced {
		k.dirty.add(batch.Index, batch.Tiles)
	}
	if k.unusable != nil {
		return k.unusable
	}
	k.unsaved.add(batch.Index, batch.Tiles)
	folder := k.store.Folder()
	if k.unsaved.index {
		if err := writeIndex(folder, k.Map.Index().Lasting()); err != nil {
			return err
		}
		k.unsaved.index = false
	}
	for id, record := range k.unsaved.tiles {
		if err := writeTile(folder, id, record); err != nil {
			return err
		}
		delete(k.unsaved.tiles, id)
	}
	return nil
}

// writeIndex spares the disk one that it has already.
func writeIndex(folder disk.Folder, lasting places.Index) error {
	path := folder.Path(placesDir, indexFile)
	data, err := folder.Encode(index{codec.Version, lasting})
	if old, _ := os.ReadFile(path); err != nil || bytes.Equal(old, data) {
		return err
	}
	return folder.Write(path, data, disk.Flushed)
}

func writeTile(folder disk.Folder, id places.TileID, record []byte) error {
	path := folder.Path(placesDir, tilesDir, id.String())
	if record == nil {
		return disk.Remove(path)
	}
	return folder.Write(path, record, disk.Cached)
}

// Forget empties the map and the disk at once, and Redis as soon as that can be reached.
func (k *Keeper) Forget(ctx context.Context) error {
	if err := k.forget(); err != nil || k.store.Replica() == nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, farewellTime)
	defer cancel()
	_ = exchange(ctx, k.store, func(ctx context.Context, pipe redis.Pipeliner, keys keys) []redis.Cmder { // mirroring sees to it otherwise
		return []redis.Cmder{pipe.Del(ctx, keys.index()), pipe.Del(ctx, keys.tiles())}
	})
	return nil
}

func (k *Keeper) forget() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.Map.Forget()
	k.unsaved, k.dirty, k.synced, k.forgotten, k.unusable = backlog{}, backlog{}, false, true, nil
	if k.store.Replica() != nil {
		if err := disk.Touch(k.store.Folder().Path(placesDir, forgottenFile), disk.Flushed); err != nil {
			return err
		}
	}
	return erase(k.store)
}

// Mirror brings Redis up to date with what has been saved, leaves the surroundings there if there are any, and
// heeds a request to forget. It is for one goroutine at a time.
func (k *Keeper) Mirror(ctx context.Context, nearby *places.Nearby) error {
	var request, present *redis.IntCmd
	err := exchange(ctx, k.store, func(ctx context.Context, pipe redis.Pipeliner, keys keys) []redis.Cmder {
		request, present = pipe.Exists(ctx, keys.forget()), pipe.Exists(ctx, keys.index())
		if nearby == nil || nearby.Age > nearbyLife-time.Millisecond {
			return []redis.Cmder{request, present}
		}
		return []redis.Cmder{request, present, pipe.Set(ctx, keys.nearby(), nearby.Encode(), (nearbyLife - nearby.Age).Truncate(time.Millisecond))}
	})
	if err == nil && request.Val() > 0 {
		err = k.forget()
	}
	k.mu.Lock()
	synced, forgotten, dirty := k.synced && err == nil && present.Val() > 0, k.forgotten, k.dirty
	k.synced, k.forgotten, k.dirty = err == nil, forgotten && err != nil, backlog{}
	k.mu.Unlock()
	if err != nil {
		return err
	}
	if !synced {
		dirty, err = k.merge(ctx, forgotten)
	}
	if err == nil {
		err = k.send(ctx, dirty, forgotten)
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if err != nil {
		k.synced, k.forgotten = false, k.forgotten || forgotten
	} else if forgotten && !k.forgotten {
		err = disk.Remove(k.store.Folder().Path(placesDir, forgottenFile))
	}
	return err
}

// merge takes over the sheets that only Redis has, as after the robot's disk was replaced, unless
// they have been forgotten. It returns what then makes Redis the same as the map.
func (k *Keeper) merge(ctx context.Context, forgotten bool) (backlog, error) {
	var adopted []uint32
	theirs, err := fetchIndex(ctx, k.store)
	if err != nil && !errors.Is(err, codec.ErrNotFound) && !errors.Is(err, codec.ErrDamaged) && !forgotten {
		return backlog{}, err
	}
	tiles := make(map[places.TileID][]byte)
	if err := fetchTiles(ctx, k.store, func(id places.TileID, record []byte) { tiles[id] = record }); err != nil {
		return backlog{}, err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if theirs != nil && !forgotten && !k.forgotten {
		adopted = k.Map.Adopt(theirs)
	}
	changes := backlog{index: true, tiles: make(map[places.TileID][]byte)}
	for id, record := range tiles {
		if !slices.Contains(adopted, id.Sheet) {
			changes.tiles[id] = nil
		} else if added, _ := k.Map.Add(id, record); added {
			k.unsaved.add(true, map[places.TileID][]byte{id: record})
		}
	}
	for _, id := range k.Map.Saved() {
		if changes.tiles[id] = k.Map.Encode(id); string(changes.tiles[id]) == string(tiles[id]) {
			delete(changes.tiles, id)
		}
	}
	return changes, nil
}

// send writes the tiles, and then the index.
func (k *Keeper) send(ctx context.Context, changes backlog, forgotten bool) error {
	for ids := range slices.Chunk(slices.Collect(maps.Keys(changes.tiles)), tilesAtOnce) {
		if err := exchange(ctx, k.store, func(ctx context.Context, pipe redis.Pipeliner, keys keys) (writes []redis.Cmder) {
			for _, id := range ids {
				if record := changes.tiles[id]; record == nil {
					writes = append(writes, pipe.HDel(ctx, keys.tiles(), id.String()))
				} else {
					writes = append(writes, pipe.HSet(ctx, keys.tiles(), id.String(), record))
				}
			}
			return writes
		}); err != nil {
			return err
		}
	}
	if !changes.index {
		return nil
	}
	data, err := k.store.Folder().Encode(index{codec.Version, *k.Map.Index()})
	if err != nil {
		return err
	}
	return exchange(ctx, k.store, func(ctx context.Context, pipe redis.Pipeliner, keys keys) []redis.Cmder {
		writes := []redis.Cmder{pipe.Set(ctx, keys.index(), data, 0)}
		if forgotten {
			writes = append(writes, pipe.Del(ctx, keys.forget()))
		}
		return writes
	})
}
