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
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/places"
)

const (
	saveEvery   = 2 * time.Second
	mirrorEvery = 400 * time.Millisecond
	// farewellTime is how long a stopping sidecar tries to bring Redis up to date.
	farewellTime  = 500 * time.Millisecond
	recordsAtOnce = 200 // in one round trip
)

// Keeper saves the places of the entity's one sidecar. It is safe for concurrent use.
type Keeper struct {
	Map   *places.Map
	store *snapshot.Store
	// unusable is why the disk is left alone: what it holds could not be read, and must not be lost.
	unusable error

	mu             sync.Mutex // held while the disk is written
	unsaved, dirty backlog    // for the disk, and for Redis
	// These are as they were when the backlogs were last added to.
	sheets  []places.SheetInfo
	changes map[int]places.Entry
	// synced says that Redis holds all but what is dirty. forgotten says that it may hold what it must not.
	synced, forgotten bool
}

// backlog is what has yet to be written to one store.
type backlog struct {
	index   bool
	records records
}

func (b *backlog) put(n name, record []byte) {
	if b.records == nil {
		b.records = make(records)
	}
	b.records[n] = record
}

// Open fills an empty map from the state folder. If that fails, the keeper works without the disk.
func Open(store *snapshot.Store, m *places.Map) (*Keeper, error) {
	k, saved := &Keeper{Map: m, store: store.Patient(), forgotten: isForgotten(store)}, onDisk(store.Folder())
	stored, err := saved.readIndex(Changes)
	if err != nil && !errors.Is(err, codec.ErrNotFound) {
		k.unusable = err
		return k, err
	}
	m.Adopt(stored)
	useless, err := saved.readTiles(m)
	for _, n := range useless {
		k.unsaved.put(n, nil)
	}
	m.Prepare()
	k.changes, k.unusable, k.unsaved.index = byNumber(stored.Changes), err, true // the robot or the route may be another
	return k, err
}

func byNumber(entries []places.Entry) map[int]places.Entry {
	numbered := make(map[int]places.Entry, len(entries))
	for _, e := range entries {
		numbered[e.Number] = e
	}
	return numbered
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
	if k.collect(urgency); k.unusable != nil {
		return k.unusable
	}
	folder := k.store.Folder()
	if k.unsaved.index {
		if err := k.writeIndex(); err != nil {
			return err
		}
		k.unsaved.index = false
	}
	for n, record := range k.unsaved.records {
		var err error
		switch {
		case record == nil:
			err = disk.Remove(n.path(folder))
		case n.shelf == changes:
			err = folder.Write(n.path(folder), record, disk.Flushed)
		default:
			err = folder.Write(n.path(folder), record, disk.Cached)
		}
		if err != nil {
			return err
		}
		delete(k.unsaved.records, n)
	}
	return nil
}

// collect adds the map's news to the backlogs.
func (k *Keeper) collect(urgency places.Urgency) {
	// What was seen without map poses is not for the disk: its coordinates will not hold in the next run.
	put := func(n name, record []byte, lasts bool) {
		if k.synced {
			k.dirty.put(n, record)
		}
		if !lasts {
			record = nil
		}
		if k.unusable == nil {
			k.unsaved.put(n, record)
		}
	}
	batch := k.Map.Unsaved(urgency)
	for id, record := range batch.Tiles {
		put(name{tiles, id.String()}, record, true)
	}
	if !batch.Index {
		return
	}
	now := k.Map.Index()
	if !slices.Equal(now.Sheets, k.sheets) {
		k.sheets, k.unsaved.index, k.dirty.index = now.Sheets, true, true
	}
	for _, e := range now.Changes {
		if k.changes[e.Number] != e {
			put(changeName(e.Number), k.encode(e), e.Place.Frame == summarize.InMap)
		}
		delete(k.changes, e.Number)
	}
	for number := range k.changes {
		put(changeName(number), nil, true)
	}
	k.changes = byNumber(now.Changes)
}

func (k *Keeper) encode(e places.Entry) []byte {
	record, _ := k.store.Folder().Encode(change{codec.Version, e}) // its numbers are finite
	return record
}

func (k *Keeper) encodeIndex(sheets []places.SheetInfo) ([]byte, error) {
	return k.store.Folder().Encode(index{codec.Version, places.Index{Site: k.Map.Site(), Sheets: sheets}})
}

// writeIndex spares the disk one that it has already.
func (k *Keeper) writeIndex() error {
	path := k.store.Folder().Path(placesDir, indexFile)
	data, err := k.encodeIndex(slices.DeleteFunc(k.Map.Index().Sheets, func(s places.SheetInfo) bool { return !s.Lasts() }))
	if old, _ := os.ReadFile(path); err != nil || bytes.Equal(old, data) {
		return err
	}
	return k.store.Folder().Write(path, data, disk.Flushed)
}

// Forget empties the map and the disk at once, and Redis as soon as that can be reached.
func (k *Keeper) Forget(ctx context.Context) error {
	if err := k.forget(); err != nil || k.store.Replica() == nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, farewellTime)
	defer cancel()
	_ = exchange(ctx, k.store, func(ctx context.Context, pipe redis.Pipeliner, keys keys) []redis.Cmder { // mirroring sees to it otherwise
		return keys.erase(ctx, pipe)
	})
	return nil
}

func (k *Keeper) forget() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.Map.Forget()
	k.unsaved, k.dirty, k.changes, k.synced, k.forgotten, k.unusable = backlog{index: true}, backlog{}, nil, false, true, nil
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
	stored, theirs := inRedis(ctx, k.store), make(records)
	index, err := stored.readIndex(Changes)
	if err != nil && !errors.Is(err, codec.ErrNotFound) && !errors.Is(err, codec.ErrDamaged) && !forgotten {
		return backlog{}, err
	}
	for _, s := range [...]shelf{tiles, changes} {
		if err := stored.each(s, func(id string, record []byte) error { theirs[name{s, id}] = record; return nil }); err != nil {
			return backlog{}, err
		}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	var adopted []uint32
	if !forgotten && !k.forgotten {
		adopted = k.Map.Adopt(index)
	}
	ours := make(records)
	for n, record := range theirs {
		ours[n] = nil
		if id, ok := places.ParseTileID(n.id); ok && slices.Contains(adopted, id.Sheet) {
			if added, _ := k.Map.Add(id, record); added {
				k.unsaved.put(n, record)
			}
		}
	}
	k.Map.Prepare()
	k.collect(places.News)
	for id, record := range k.Map.Saved() {
		ours[name{tiles, id.String()}] = record
	}
	for number, e := range k.changes {
		ours[changeName(number)] = k.encode(e)
	}
	maps.DeleteFunc(ours, func(n name, record []byte) bool { return record != nil && bytes.Equal(record, theirs[n]) })
	return backlog{true, ours}, nil
}

// send writes the records, and then the index.
func (k *Keeper) send(ctx context.Context, news backlog, forgotten bool) error {
	for names := range slices.Chunk(slices.Collect(maps.Keys(news.records)), recordsAtOnce) {
		if err := exchange(ctx, k.store, func(ctx context.Context, pipe redis.Pipeliner, keys keys) (writes []redis.Cmder) {
			for _, n := range names {
				if record := news.records[n]; record == nil {
					writes = append(writes, pipe.HDel(ctx, keys.shelf(n.shelf), n.id))
				} else {
					writes = append(writes, pipe.HSet(ctx, keys.shelf(n.shelf), n.id, record))
				}
			}
			return writes
		}); err != nil {
			return err
		}
	}
	if !news.index {
		return nil
	}
	data, err := k.encodeIndex(k.Map.Index().Sheets)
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
