package snapshot_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/internal/testenv"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/client"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/live"
)

const prefix = "memorable:robot:"

// hook returns a store as a hook process has it.
func hook(tb testing.TB, opts snapshot.Options) *snapshot.Store {
	opts.OneShot, opts.Patient = true, false
	return open(tb, opts)
}

// inRedis returns the ids of the snapshots that have a key, sorted.
func inRedis(tb testing.TB, server *testenv.Redis) (ids []string) {
	for _, key := range must(server.Client.Keys(tb.Context(), prefix+"compaction:2*").Result()) {
		ids = append(ids, strings.TrimPrefix(key, prefix+"compaction:"))
	}
	return sorted(ids...)
}

func sorted(ids ...string) []string { return slices.Sorted(slices.Values(ids)) }

func TestRedisHoldsTheDesignsKeys(t *testing.T) {
	t.Parallel()
	server := testenv.AnyRedis(t)
	robot, ctx := startSidecar(t, machine(t, server.URL())), t.Context()
	robot.camera.Store(true)
	robot.arrive("3")
	var ids []string
	for range 7 {
		ids = slices.Insert(ids, 0, save(t, robot.store, snapshot.Compaction, "a"))
	}
	checkpoint := save(t, robot.store, snapshot.Checkpoint, "a")
	pin := must(robot.store.Pin(ctx, "stays", false))
	check(t, robot.store.Unpin(ctx, must(robot.store.Pin(ctx, "goes", false)).ID, false))
	testenv.Eventually(t, "Redis holds just what is kept", func() bool {
		return slices.Equal(inRedis(t, server), sorted(append(ids[:5:5], checkpoint)...)) &&
			slices.Equal(server.Client.HKeys(ctx, prefix+"compaction:critical").Val(), []string{pin.ID})
	})
	equal(t, "window", fmt.Sprint(server.Do("zrevrange", prefix+"compaction:window", 0, -1)), fmt.Sprint(ids[:5]))
	equal(t, "latest", server.Do("get", prefix+"compaction:latest"), server.Do("get", prefix+"compaction:"+checkpoint))

	var state struct {
		Summary string
		Ahead   struct{ Free float64 }
	}
	testenv.Eventually(t, "depth:latest is the summary", func() bool {
		return json.Unmarshal([]byte(server.Client.Get(ctx, prefix+"depth:latest").Val()), &state) == nil && state.Ahead.Free == 6
	})
	equal(t, "sentence", state.Summary, "Clear for 6.0 m ahead.")
	testenv.Eventually(t, "depth:events is a stream", func() bool { return server.Client.XLen(ctx, prefix+"depth:events").Val() > 0 })
}

func TestRedisThatRefusesLosesNothing(t *testing.T) {
	for name, fault := range map[string]struct {
		begin, end func(*testenv.Redis)
		told       string
	}{
		"refusing": {(*testenv.Redis).Kill, (*testenv.Redis).Restart, "unreachable"},
		"full": {
			func(r *testenv.Redis) { r.Do("config", "set", "maxmemory", "1") },
			func(r *testenv.Redis) { r.Do("config", "set", "maxmemory", "0") }, "is full",
		},
		"read-only": {
			func(r *testenv.Redis) { r.Do("replicaof", "127.0.0.1", strings.Split(r.Addr, ":")[1]) },
			func(r *testenv.Redis) { r.Do("replicaof", "no", "one") }, "read-only",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := testenv.RealRedis(t)
			opts := machine(t, server.URL())
			opts.Window = 2
			earlier := sorted(save(t, hook(t, opts), snapshot.Compaction, "a"), save(t, hook(t, opts), snapshot.Compaction, "a"))
			pin := must(hook(t, opts).Pin(t.Context(), "goes", false))

			fault.begin(server)
			var ids []string
			for range 2 {
				store := hook(t, opts)
				ids = slices.Insert(ids, 0, save(t, store, snapshot.Compaction, "a"))
				contains(t, warnings(store), fault.told, "from disk")
				equal(t, "latest", must(hook(t, opts).Latest(t.Context())).ID, ids[0])
			}
			check(t, hook(t, opts).Unpin(t.Context(), pin.ID, false))
			equal(t, "errors are counted", hook(t, opts).Counters().StoreErrors >= 2, true)
			if name != "refusing" {
				equal(t, "earlier snapshots in Redis", inRedis(t, server), earlier)
			}

			fault.end(server)
			check(t, open(t, opts).Sync(t.Context()))
			other := open(t, beside(t, opts))
			equal(t, "on another machine", kept(t, other), ids)
			equal(t, "pins", pinned(t, other), nil)
		})
	}
}

func TestSilentRedisIsWaitedForOnce(t *testing.T) {
	t.Parallel()
	var c testClock
	proxy := testenv.NewProxy(t, testenv.AnyRedis(t).Addr, 0)
	opts := machine(t, "redis://"+proxy.Addr)
	hasty := opts
	hasty.RedisTimeout, hasty.Clock = 50*time.Millisecond, c.now
	restore := proxy.DropOut()

	first := hook(t, hasty)
	id := save(t, first, snapshot.Compaction, "a")
	contains(t, warnings(first), "no answer")

	// From here on Redis would answer, and it is only the pause that keeps the hooks from it.
	restore()
	opts.Clock = c.now
	next := hook(t, opts)
	equal(t, "condition", client.New(next).Live(t.Context()).Condition, live.RedisUnreachable)
	equal(t, "latest", must(next.Latest(t.Context())).ID, id)
	contains(t, warnings(next), "no answer")

	c.pass(6 * time.Second)
	restore = proxy.DropOut()
	client.New(hook(t, hasty)).Live(t.Context())
	restore()
	c.pass(6 * time.Second)
	equal(t, "in the second, longer pause", client.New(hook(t, opts)).Live(t.Context()).Condition, live.RedisUnreachable)
	check(t, open(t, opts).Sync(t.Context())) // a patient caller tries anyway, and ends the pause
	equal(t, "after it", client.New(hook(t, opts)).Live(t.Context()).Condition, live.SidecarDown)
}

func TestSaveOutlivesItsContext(t *testing.T) {
	t.Parallel()
	proxy := testenv.NewProxy(t, testenv.AnyRedis(t).Addr, 0)
	proxy.DropOut()
	opts := machine(t, "redis://"+proxy.Addr)
	opts.RedisTimeout = time.Hour
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	saved := must(hook(t, opts).Save(ctx, snapshot.Snapshot{}))
	opts.Redis = ""
	equal(t, "on disk", kept(t, open(t, opts)), []string{saved.ID})
}

func TestSidecarStopsWhileRedisIsSilent(t *testing.T) {
	t.Parallel()
	proxy := testenv.NewProxy(t, testenv.AnyRedis(t).Addr, 0)
	proxy.DropOut()
	opts := machine(t, "redis://"+proxy.Addr)
	opts.RedisTimeout = time.Hour
	robot := startSidecar(t, opts)
	testenv.Eventually(t, "it waits for Redis", func() bool { return proxy.Requests() > 0 })
	robot.stop()
	equal(t, "the log", robot.logged(), "")
}

func TestRemovedPinStaysRemoved(t *testing.T) {
	t.Parallel()
	server := testenv.AnyRedis(t)
	robot, laptop := open(t, machine(t, server.URL())), open(t, machine(t, server.URL()))
	pin := must(robot.Pin(t.Context(), "goes", false))
	check(t, laptop.Unpin(t.Context(), pin.ID, false))
	server.Do("flushall")
	check(t, robot.Sync(t.Context())) // it has not heard, and puts the pin back
	equal(t, "on the laptop", pinned(t, laptop), nil)
	equal(t, "on the robot", pinned(t, robot), nil)
	equal(t, "in Redis", server.Client.HLen(t.Context(), prefix+"compaction:critical").Val(), 0)
}

func TestDamageIsMendedFromTheOtherSide(t *testing.T) {
	t.Parallel()
	server := testenv.AnyRedis(t)
	opts := machine(t, server.URL())
	robot, laptop := open(t, opts), open(t, beside(t, opts))
	older, newer := save(t, robot, snapshot.Compaction, "a"), save(t, robot, snapshot.Compaction, "a")

	check(t, os.Truncate(fileOf(t, opts, newer), 10))
	equal(t, "damaged on disk", must(robot.Latest(t.Context())).ID, newer)

	server.Do("set", prefix+"compaction:"+newer, "{torn")
	server.Do("set", prefix+"compaction:latest", "{torn")
	server.Do("hset", prefix+"store:index", "9.pin.../../escape.-", "0")
	equal(t, "damaged in Redis", kept(t, laptop), []string{older})
	contains(t, warnings(laptop), "damaged", newer)
	check(t, robot.Sync(t.Context()))
	equal(t, "sent again", kept(t, laptop), []string{newer, older})
	equal(t, "latest", server.Do("get", prefix+"compaction:latest"), server.Do("get", prefix+"compaction:"+newer))
}

func TestNewerFormatInRedisIsRefusedAndKept(t *testing.T) {
	t.Parallel()
	const future = `{"version":2}`
	server := testenv.AnyRedis(t)
	id := save(t, open(t, machine(t, server.URL())), snapshot.Compaction, "a")
	keys := []string{"compaction:" + id, "compaction:latest", "depth:latest"}
	for _, key := range keys {
		server.Do("set", prefix+key, future)
	}
	store := open(t, machine(t, server.URL()))
	if _, err := store.Get(t.Context(), id); !errors.Is(err, snapshot.ErrNewerFormat) {
		t.Errorf("got %v, want ErrNewerFormat", err)
	}
	contains(t, client.New(store).Live(t.Context()).Detail, "newer depthwatch")
	for range 7 {
		save(t, store, snapshot.Compaction, "a")
	}
	for _, key := range keys {
		equal(t, key, server.Do("get", prefix+key), future)
	}
}

func TestLargeStoreCrossesInRounds(t *testing.T) {
	t.Parallel()
	opts := machine(t, "")
	opts.Window = 70
	offline := open(t, opts)
	for range opts.Window {
		save(t, offline, snapshot.Compaction, "a")
	}
	opts.Redis = testenv.AnyRedis(t).URL()
	check(t, open(t, opts).Sync(t.Context()))
	equal(t, "snapshots", kept(t, open(t, beside(t, opts))), kept(t, offline))
}

func TestSecretsReachNoFileOrKey(t *testing.T) {
	t.Parallel()
	const secret = "s3cr3t-Xq81"
	text := "the wifi password=" + secret
	server := testenv.AnyRedis(t)
	opts, ctx := machine(t, server.URL()), t.Context()
	robot := startSidecar(t, opts)
	robot.arrive(text)
	robot.take(depth.Report{Status: text, Decision: text})
	memory := conversation.Memory{Rules: []conversation.Rule{{Text: text}}, Themes: []string{text}}
	must(robot.store.Save(ctx, snapshot.Snapshot{Note: text, Live: robot.Live(), Memory: memory, Data: []byte(`{"password":"` + secret + `"}`)}))
	equal(t, "the caller's own memory", memory.Themes[0], text)
	must(robot.store.Pin(ctx, text, false))
	must(robot.store.AddNote(ctx, snapshot.Note{Text: text}))
	check(t, robot.store.LogCompaction(ctx, snapshot.Activity{Doing: text}))
	check(t, robot.store.UpdateConversation(ctx, shared, func(c *conversation.Record) error { c.Memory = memory; return nil }))
	testenv.Eventually(t, "the event is in Redis", func() bool { return server.Client.XLen(ctx, prefix+"depth:events").Val() > 0 })
	robot.stop()

	written := files(t, opts.StateDir)
	for _, key := range server.Client.Keys(ctx, "*").Val() {
		written[key] = server.Client.Get(ctx, key).String() + server.Client.HGetAll(ctx, key).String() + server.Client.XRange(ctx, key, "-", "+").String()
	}
	contains(t, written[prefix+"depth:events"], "the wifi")
	for place, content := range written {
		if strings.Contains(content, secret) {
			t.Errorf("the secret is in %s", place)
		}
	}
}
