package snapshot_test

import (
	"context"
	"encoding/json"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/internal/testenv"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/client"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/snapshot/upkeep"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/route"
)

// machine returns the options of a machine with a state folder of its own. Its patience with Redis
// is for a loaded test machine.
func machine(tb testing.TB, redis string) snapshot.Options {
	opts := snapshot.DefaultOptions()
	opts.StateDir, opts.Redis, opts.RedisTimeout, opts.Patient = filepath.Join(tb.TempDir(), "state"), redis, 10*time.Second, true
	return opts
}

// beside returns the options of another machine with the same settings.
func beside(tb testing.TB, opts snapshot.Options) snapshot.Options {
	opts.StateDir = filepath.Join(tb.TempDir(), "state")
	return opts
}

func open(tb testing.TB, opts snapshot.Options) *snapshot.Store {
	tb.Helper()
	store, err := snapshot.Open(opts)
	check(tb, err)
	tb.Cleanup(func() { store.Close() })
	return store
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// must panics, since a call with two results cannot be given the test as well.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		tb.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			tb.Errorf("%q is not in %q", part, text)
		}
	}
}

func warnings(store *snapshot.Store) string { return strings.Join(store.Warnings(), "\n") }

func save(tb testing.TB, store *snapshot.Store, kind snapshot.Kind, conv string) string {
	tb.Helper()
	saved, err := store.Save(tb.Context(), snapshot.Snapshot{Record: snapshot.Record{Kind: kind}, Key: conversation.Key{Conversation: conv}})
	check(tb, err)
	return saved.ID
}

// kept returns the ids of the snapshots, newest first.
func kept(tb testing.TB, store *snapshot.Store) (ids []string) {
	for s := range must(store.Snapshots(tb.Context())) {
		ids = append(ids, s.ID)
	}
	return ids
}

func pinned(tb testing.TB, store *snapshot.Store) (texts []string) {
	for _, pin := range must(store.Pins(tb.Context())) {
		texts = append(texts, pin.Text)
	}
	return texts
}

// files returns the content of every regular file in a state folder, by path.
func files(tb testing.TB, dir string) map[string]string {
	tb.Helper()
	found := make(map[string]string)
	check(tb, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			data, _ := os.ReadFile(path) // a running sidecar may have removed it
			found[path] = string(data)
		}
		return err
	}))
	return found
}

// fileOf returns the one file whose path holds part.
func fileOf(tb testing.TB, opts snapshot.Options, part string) string {
	tb.Helper()
	for path := range files(tb, opts.StateDir) {
		if strings.Contains(path[len(opts.StateDir):], part) && strings.HasSuffix(path, ".json") {
			return path
		}
	}
	tb.Fatalf("no file of %s", part)
	return ""
}

// testClock is a machine's clock that a test moves. It stands still, unless it runs with the real one.
type testClock struct {
	runs         bool
	passed, skew atomic.Int64
}

var start = clock.Stamp{Time: time.Date(2027, 1, 2, 10, 41, 7, 0, time.UTC), Boot: "first", Uptime: time.Minute}

func (c *testClock) now() clock.Stamp {
	now := start
	if c.runs {
		now = clock.Now()
	}
	now = now.Add(time.Duration(c.passed.Load()))
	now.Time = now.Time.Add(time.Duration(c.skew.Load()))
	return now
}

// pass lets time go by; jump only sets the wall clock.
func (c *testClock) pass(d time.Duration) { c.passed.Add(int64(d)) }
func (c *testClock) jump(d time.Duration) { c.skew.Add(int64(d)) }

// scene is a summary of open floor with an obstacle.
func scene(direction summarize.Direction, distance float64) *summarize.Summary {
	s := &summarize.Summary{
		Sentence: summarize.Sentence("Clear for 6.0 m ahead."), Decision: summarize.Proceed,
		Ahead:     summarize.Ahead{Free: 6, Until: summarize.UntilRange},
		Obstacles: []summarize.Obstacle{{ID: 7, Direction: direction, Distance: distance, Type: summarize.Object}},
		Floor:     summarize.Floor{Source: summarize.FloorFitted, Height: 0.63},
	}
	if direction == summarize.InTheWay {
		s.Ahead = summarize.Ahead{Free: distance, Until: summarize.UntilObstacle}
	}
	return s
}

// sidecar is a running tracker.
type sidecar struct {
	*upkeep.Tracker
	store  *snapshot.Store
	stop   func()
	camera atomic.Bool // frames come at 30 a second while this is set

	mu  sync.Mutex
	log strings.Builder
}

func startSidecar(tb testing.TB, opts snapshot.Options) *sidecar {
	s := &sidecar{store: open(tb, opts)}
	s.Tracker = upkeep.NewTracker(s.store, nil)
	s.Answer = func(ctx context.Context, target string) []byte {
		if target == "/hang" {
			<-ctx.Done()
		}
		if said, ok := strings.CutPrefix(target, "/echo/"); ok {
			return []byte(`"` + said + `, and the password is ` + password + `"` + "\n\xff")
		}
		return nil
	}
	ctx, cancel := context.WithCancel(context.Background())
	var workers sync.WaitGroup
	workers.Go(func() { s.Run(ctx, slog.New(slog.NewTextHandler(s, nil)), s.take) })
	workers.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(time.Second / 30) {
			if s.camera.Load() {
				s.Sensed(live.Reading{Origin: depth.Camera}, scene(summarize.Left, 2), nil)
			}
		}
	})
	s.stop = func() { cancel(); workers.Wait() }
	tb.Cleanup(s.stop)
	return s
}

func (s *sidecar) take(report depth.Report) { s.Report(report, route.Position{}, nil) }

func (s *sidecar) arrive(waypoint string) {
	s.Report(depth.Report{Waypoint: depth.Waypoint(waypoint)}, route.Position{}, []summarize.Event{{Kind: summarize.WaypointReached, Waypoint: waypoint}})
}

func (s *sidecar) Write(line []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.Write(line)
}

func (s *sidecar) logged() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.String()
}

// listen serves the sidecar's socket.
func (s *sidecar) listen(tb testing.TB) {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /state", func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(s.Live()) })
	mux.HandleFunc("GET /events/recent", func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(s.Find(live.Query{Since: must(time.ParseDuration(r.FormValue("since")))}, nil))
	})
	mux.HandleFunc("POST /robot", func(_ http.ResponseWriter, r *http.Request) {
		s.take(must(depth.ParseReport(must(io.ReadAll(r.Body)))))
	})
	server, listener := &http.Server{Handler: mux}, must(net.Listen("unix", must(client.New(s.store).SocketPath())))
	go func() { _ = server.Serve(listener) }()
	tb.Cleanup(func() { server.Close(); listener.Close() })
}

// await returns the live state once it is in a condition.
func await(tb testing.TB, store *snapshot.Store, condition live.Condition) (state live.State) {
	tb.Helper()
	testenv.Eventually(tb, "the state is "+string(condition), func() bool {
		state = client.New(store).Live(tb.Context())
		return state.Condition == condition
	})
	return state
}

// waypoints returns the waypoints that events tell of.
func waypoints(events []live.Event) (ids []string) {
	for _, event := range events {
		if event.Kind == summarize.WaypointReached {
			ids = append(ids, event.Waypoint)
		}
	}
	return ids
}
