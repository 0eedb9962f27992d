// Package atlas keeps a robot's places on disk and in Redis.
//
// On disk they are an index, and a file for each tile and each change, so that news costs only its own bytes.
// Redis has the same, and for readers that cannot
// reach the sidecar, the robot's present surroundings.
package atlas

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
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
func (k keys) nearby() string { return string(k) + "nearby" } // string
func (k keys) forget() string { return string(k) + "forget" } // string, while a request waits for the sidecar

func (k keys) shelf(s shelf) string { return string(k) + string(s) } // hash

// erase removes the places.
func (k keys) erase(ctx context.Context, pipe redis.Pipeliner) []redis.Cmder {
	return []redis.Cmder{pipe.Del(ctx, k.index()), pipe.Del(ctx, k.shelf(tiles)), pipe.Del(ctx, k.shelf(changes))}
}

// A shelf holds the records of one kind: a folder on disk, and a hash in Redis.
type shelf string

const (
	tiles   shelf = "tiles"   // by [places.TileID]
	changes shelf = "changes" // by their numbers
)

// name is that of a record.
type name struct {
	shelf shelf
	id    string
}

func changeName(number int) name { return name{changes, strconv.Itoa(number)} }

func (n name) path(folder disk.Folder) string { return folder.Path(placesDir, string(n.shelf), n.id) }

// records are in their stored form. One that is nil is to be removed.
type records map[name][]byte

type change struct {
	Version int `json:"version"`
	places.Entry
}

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

// A source is the state folder or Redis.
type source struct {
	index func() ([]byte, error) // fails with [codec.ErrNotFound] if there is none
	each  func(shelf, func(id string, record []byte) error) error
}

func onDisk(folder disk.Folder) source {
	return source{
		index: func() ([]byte, error) { return folder.Load(folder.Path(placesDir, indexFile), new(index)) },
		each: func(s shelf, take func(string, []byte) error) error {
			ids, err := disk.ReadDir(folder.Path(placesDir, string(s)))
			for _, id := range ids {
				path := name{s, id}.path(folder)
				record, err := os.ReadFile(path)
				if err == nil {
					err = take(id, record)
				}
				if err != nil && !errors.Is(err, fs.ErrNotExist) {
					return fmt.Errorf("%s: %w", path, err)
				}
			}
			return err
		},
	}
}

func inRedis(ctx context.Context, store *snapshot.Store) source {
	const page = 1000 // records in a round trip
	return source{
		index: func() ([]byte, error) {
			var value *redis.StringCmd
			err := exchange(ctx, store, func(ctx context.Context, pipe redis.Pipeliner, k keys) []redis.Cmder {
				value = pipe.Get(ctx, k.index())
				return []redis.Cmder{value}
			})
			if err != nil {
				return nil, err
			} else if value.Val() == "" {
				return nil, codec.ErrNotFound
			}
			return value.Bytes()
		},
		each: func(s shelf, take func(string, []byte) error) error {
			for cursor := uint64(0); ; {
				var scan *redis.ScanCmd
				if err := exchange(ctx, store, func(ctx context.Context, pipe redis.Pipeliner, k keys) []redis.Cmder {
					scan = pipe.HScan(ctx, k.shelf(s), cursor, "", page)
					return []redis.Cmder{scan}
				}); err != nil {
					return err
				}
				var pairs []string
				for pairs, cursor = scan.Val(); len(pairs) >= 2; pairs = pairs[2:] {
					if err := take(pairs[0], []byte(pairs[1])); err != nil {
						return err
					}
				}
				if cursor == 0 {
					return nil
				}
			}
		},
	}
}

// Parts is how much of the places is read. Each includes those before it.
type Parts int

// The parts.
const (
	Site Parts = iota // the robot, its route and its sheets
	Changes
	Tiles
)

// readIndex returns the index. A change that is damaged is left out.
func (s source) readIndex(parts Parts) (*places.Index, error) {
	var stored index
	data, err := s.index()
	if err != nil {
		return &stored.Index, err
	} else if err := codec.Decode(data, &stored); err != nil {
		return new(places.Index), fmt.Errorf("the places were %w", err)
	} else if parts < Changes {
		return &stored.Index, nil
	}
	err = s.each(changes, func(_ string, record []byte) error {
		var c change
		err := codec.Decode(record, &c)
		if err == nil {
			stored.Changes = append(stored.Changes, c.Entry)
		} else if errors.Is(err, codec.ErrNewerFormat) {
			return err
		}
		return nil
	})
	slices.SortFunc(stored.Changes, func(a, b places.Entry) int { return a.Number - b.Number })
	return &stored.Index, err
}

// readTiles adds the tiles to a map, and returns the names of those that are damaged or of no sheet.
func (s source) readTiles(into *places.Map) (useless []name, err error) {
	err = s.each(tiles, func(text string, record []byte) error {
		id, ok := places.ParseTileID(text)
		if !ok {
			return nil
		}
		added, err := into.Add(id, record)
		if errors.Is(err, places.ErrNewerFormat) {
			return codec.ErrNewerFormat
		} else if !added {
			useless = append(useless, name{tiles, text})
		}
		return nil
	})
	return useless, err
}

func (s source) read(parts Parts) (*places.Map, error) {
	stored, err := s.readIndex(parts)
	m := places.FromIndex(stored)
	if err == nil && parts == Tiles {
		_, err = s.readTiles(m)
	}
	return m, err
}

// Read returns the places as the sidecar last saved them: from Redis, else
// from this state folder. It is for when the sidecar cannot be asked. It fails with [snapshot.ErrNotFound] if there are none.
func Read(ctx context.Context, store *snapshot.Store, parts Parts) (*places.Map, error) {
	var unreachable error
	if store.Replica() != nil && !isForgotten(store) {
		m, err := inRedis(ctx, store).read(parts)
		if err == nil {
			return m, nil
		} else if !errors.Is(err, codec.ErrNotFound) {
			unreachable = err
		}
	}
	m, err := onDisk(store.Folder()).read(parts)
	if err != nil {
		return nil, cmp.Or(unreachable, err)
	} else if unreachable != nil {
		store.FellBack(ctx, unreachable)
	}
	return m, nil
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

// erase empties the state folder's places. The index goes first, without which the records mean nothing.
func erase(store *snapshot.Store) error {
	folder := store.Folder()
	if err := disk.Remove(folder.Path(placesDir, indexFile)); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(folder.Path(placesDir, string(tiles))), os.RemoveAll(folder.Path(placesDir, string(changes))))
}

// Forget empties the places in this state folder and in Redis, for when the sidecar cannot be asked.
// A sidecar elsewhere does the same as soon as it reaches Redis. If one isRunning, Forget waits for that.
func Forget(ctx context.Context, store *snapshot.Store, isRunning bool) error {
	if store.Replica() == nil {
		return erase(store)
	}
	if err := exchange(ctx, store, func(ctx context.Context, pipe redis.Pipeliner, k keys) []redis.Cmder {
		return append([]redis.Cmder{pipe.Set(ctx, k.forget(), codec.Version, 0)}, k.erase(ctx, pipe)...)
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
