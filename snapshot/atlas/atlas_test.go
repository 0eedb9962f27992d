package atlas_test

import (
	"errors"
	"flag"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/internal/testenv"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/atlas"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/places"
)

var touring = flag.Duration("touring", 10*time.Minute, "how long TestTouringLeavesAllFlat simulates")

const lapFrames, frameTime = 150, 300 * time.Millisecond

func poseAt(frame int) depth.Pose {
	const radius = 3.5
	angle := 2 * math.Pi * float64(frame) / lapFrames
	return depth.Pose{X: radius * math.Sin(angle), Y: -radius * math.Cos(angle), Theta: math.Remainder(angle, 2*math.Pi)}
}

// laps are the frames of a circle round a hall, with a box and without.
var laps = sync.OnceValue(func() (laps [2][]*depth.Frame) {
	renderer := sim.NewRenderer(sim.NewCamera(320, 180, sim.Mount{Height: 1, Pitch: 22}), 1)
	room := sim.Room{Things: append(sim.Walls(-5.5, -5.5, 5.5, 5.5), sim.Column(-1.5, 0, 3, 2), sim.Box(3.6, 2.6, 0.5, 0.5, 0.5))}
	for i := range laps {
		for frame := range lapFrames {
			laps[i] = append(laps[i], renderer.Render(room, sim.Body{Width: 0.6}.FrontAt(poseAt(frame))).Clone())
		}
		room.Things = room.Things[:len(room.Things)-1]
	}
	return laps
})

// robot is a sidecar's part of the places.
type robot struct {
	*atlas.Keeper
	t          *testing.T
	store      *snapshot.Store
	summarizer *summarize.Summarizer
	now        time.Time
}

func openStore(t *testing.T, dir string, redis *testenv.Redis) *snapshot.Store {
	options := snapshot.DefaultOptions()
	if options.StateDir, options.RedisTimeout = dir, 20*time.Second; redis != nil {
		options.Redis = redis.URL()
	}
	store, err := snapshot.Open(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close() })
	return store
}

func start(t *testing.T, dir string, redis *testenv.Redis) (*robot, error) {
	options := summarize.DefaultOptions()
	options.Mount = summarize.Mount{Height: 1, Pitch: 22}
	r := &robot{t: t, store: openStore(t, dir, redis), now: time.Now()}
	r.summarizer, _ = summarize.New(options)
	var err error
	r.Keeper, err = atlas.Open(r.store, places.New(options))
	return r, err
}

func mustStart(t *testing.T, dir string, redis *testenv.Redis) *robot {
	t.Helper()
	r, err := start(t, dir, redis)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *robot) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// lap drives one, and saves as the sidecar does.
func (r *robot) lap(which int) {
	for i, frame := range laps()[which] {
		r.now = r.now.Add(frameTime)
		r.summarizer.Report(depth.Report{Pose: new(poseAt(i)), Time: r.now})
		frame.Time = r.now
		_, err := r.summarizer.Frame(frame)
		r.must(err)
		if r.Map.Follow(r.summarizer); i%7 == 0 {
			_ = r.Save(places.News) // some tests have no disk to write to
		}
	}
}

func floorOf(m *places.Map) float64 {
	raster, err := m.Raster(places.Crop{})
	if err != nil {
		return 0
	}
	return raster.Area(places.Free)
}

// wantRead checks what a reader finds, for whom the sidecar is out of reach.
func wantRead(t *testing.T, store *snapshot.Store, floor float64, changes int) {
	t.Helper()
	m, err := atlas.Read(t.Context(), store, atlas.Tiles)
	if errors.Is(err, snapshot.ErrNotFound) && floor == 0 {
		return
	} else if err != nil {
		t.Fatal(err)
	}
	if got := len(m.Changes(time.Time{})); floorOf(m) != floor || got != changes {
		t.Errorf("there are %.2f m² and %d changes, want %.2f and %d", floorOf(m), got, floor, changes)
	}
}

// toured returns a robot that has found one change, and has saved all.
func toured(t *testing.T, dir string, redis *testenv.Redis) (r *robot, floor float64) {
	r = mustStart(t, dir, redis)
	r.lap(0)
	r.lap(1)
	if r.must(r.Save(places.Touched)); redis != nil {
		r.must(r.Mirror(t.Context(), nil))
	}
	if floor = floorOf(r.Map); floor < 50 {
		t.Fatalf("only %.0f m² were seen", floor)
	}
	return r, floor
}

func TestPlacesOutlastARestartALostDiskAndAnEmptiedRedis(t *testing.T) {
	dir, redis := t.TempDir(), testenv.AnyRedis(t)
	r, floor := toured(t, dir, redis)
	laptop := openStore(t, t.TempDir(), redis)
	wantRead(t, laptop, floor, 1)
	wantRead(t, openStore(t, dir, nil), floor, 1)

	redis.Do("FLUSHALL")
	r.must(r.Mirror(t.Context(), nil))
	wantRead(t, laptop, floor, 1)

	if r = mustStart(t, dir, nil); floorOf(r.Map) != floor {
		t.Errorf("after a restart there are %.0f m²", floorOf(r.Map))
	}

	dir = t.TempDir()
	r = mustStart(t, dir, redis)
	r.must(r.Mirror(t.Context(), nil))
	r.must(r.Save(places.News))
	wantRead(t, laptop, floor, 1)
	wantRead(t, openStore(t, dir, nil), floor, 1)
}

func TestWhatIsForgottenDoesNotComeBack(t *testing.T) {
	redis := testenv.AnyRedis(t)
	laptop := openStore(t, t.TempDir(), redis)
	t.Run("from a laptop while the robot is off", func(t *testing.T) {
		dir := t.TempDir()
		toured(t, dir, redis)
		if err := atlas.Forget(t.Context(), laptop, false); err != nil {
			t.Fatal(err)
		}
		r := mustStart(t, dir, redis)
		r.must(r.Mirror(t.Context(), nil))
		wantRead(t, laptop, 0, 0)
		wantRead(t, openStore(t, dir, nil), 0, 0)

		r.lap(0)
		if r.must(r.Mirror(t.Context(), nil)); floorOf(r.Map) == 0 {
			t.Error("it goes on forgetting")
		}
		r.must(r.Forget(t.Context()))
	})
	t.Run("on the robot while Redis is away", func(t *testing.T) {
		dir := t.TempDir()
		toured(t, dir, redis)
		gone := testenv.MiniRedis(t)
		gone.Kill()
		r := mustStart(t, dir, gone)
		r.must(r.Forget(t.Context()))
		r = mustStart(t, dir, redis)
		r.must(r.Mirror(t.Context(), nil))
		wantRead(t, laptop, 0, 0)
	})
}

func TestADamagedTileIsUnknownAndANewerOneIsKept(t *testing.T) {
	dir := t.TempDir()
	_, floor := toured(t, dir, nil)
	tiles, _ := filepath.Glob(dir + "/entities/*/places/tiles/*_0_0")
	if err := os.WriteFile(tiles[0], nil, 0o600); err != nil { // as after a power cut
		t.Fatal(err)
	}
	if left := floorOf(mustStart(t, dir, nil).Map); left >= floor || left < floor-11 {
		t.Errorf("%.0f m² of %.0f are left", left, floor)
	}

	const newer = "DWPL\x02"
	if err := os.WriteFile(tiles[0], []byte(newer), 0o600); err != nil {
		t.Fatal(err)
	}
	r, err := start(t, dir, nil)
	r.lap(0)
	if kept, _ := os.ReadFile(tiles[0]); !errors.Is(err, snapshot.ErrNewerFormat) || r.Save(places.Touched) == nil || string(kept) != newer {
		t.Errorf("opening gave %v, and the tile holds %.8q", err, kept)
	}
}

func TestTheSurroundingsInRedisHaveTheirAge(t *testing.T) {
	redis := testenv.AnyRedis(t)
	r := mustStart(t, t.TempDir(), redis)
	r.lap(0)
	var local summarize.LocalMap
	r.summarizer.CopyMap(&local)
	sent := r.Map.Nearby(&local)
	sent.Age = 300 * time.Millisecond
	r.must(r.Mirror(t.Context(), sent))
	// On a machine that stalls for seconds they have expired, as they should.
	if got, err := atlas.Nearby(t.Context(), r.store); err != nil || got != nil && (got.Age < sent.Age || !slices.Equal(got.Encode(), sent.Encode())) {
		t.Errorf("they came back changed: %v", err)
	}
}

// usage is the bytes that the places take, and the files and bytes that have been written since the last look.
type usage struct{ heap, disk, redis, files, written int }

func (r *robot) usage(redis *testenv.Redis, known map[string]time.Time) (u usage) {
	r.must(filepath.Walk(r.store.Folder().Path("places"), func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			if u.disk += int(info.Size()); !known[path].Equal(info.ModTime()) {
				u.files, u.written, known[path] = u.files+1, u.written+int(info.Size()), info.ModTime()
			}
		}
		return err
	}))
	const prefix = "memorable:robot:places:"
	for _, record := range append(redis.Do("HVALS", prefix+"tiles").([]any), redis.Do("HVALS", prefix+"changes").([]any)...) {
		u.redis += len(record.(string))
	}
	u.redis += int(redis.Do("STRLEN", prefix+"index").(int64))
	return u
}

// In this hall a box comes or goes every two minutes, so that the log of changes is full after 17 hours.
func TestTouringLeavesAllFlat(t *testing.T) {
	redis := testenv.AnyRedis(t)
	r, known := mustStart(t, t.TempDir(), redis), map[string]time.Time{}
	count := int(*touring / (lapFrames * frameTime))
	var early, total usage
	for lap := range count {
		r.lap(lap / 3 % 2)
		r.must(r.Mirror(t.Context(), nil))
		now := r.usage(redis, known)
		if total.files, total.written = total.files+now.files, total.written+now.written; lap%3 == 2 && lap > 3 && *touring < time.Hour && now.files > 2 {
			t.Errorf("lap %d, in which nothing had changed, wrote %d files", lap, now.files)
		}
		if (lap+1)%(count/4) != 0 {
			continue
		}
		var memory runtime.MemStats
		runtime.GC()
		runtime.GC() // which empties the pools
		runtime.ReadMemStats(&memory)
		now.heap = int(memory.HeapAlloc) - 2*lapFrames*320*180*2
		t.Logf("after %s: heap %d kB, disk %d kB, Redis %d kB; %d kB written in %d files",
			time.Duration(lap+1)*lapFrames*frameTime, now.heap>>10, now.disk>>10, now.redis>>10, total.written>>10, total.files)
		if lap < count*3/4 {
			early = now
		} else if now.heap > early.heap+1<<20 || 10*now.disk > 12*early.disk || 10*now.redis > 12*early.redis {
			t.Errorf("it has grown from %+v to %+v", early, now)
		}
	}
}
