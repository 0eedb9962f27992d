package snapshot_test

import (
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/internal/testenv"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/client"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/snapshot/mirror"
	"github.com/depthwatch/depthwatch/summarize"
)

// awaitAgreement waits until a machine that has only Redis sees what the robot has.
func awaitAgreement(t *testing.T, robot *sidecar, opts snapshot.Options) {
	t.Helper()
	own := opts
	own.Redis = "" // so that it is the sidecar that fills Redis, and not this reading
	disk := open(t, own)
	testenv.Eventually(t, "Redis agrees with the robot", func() bool {
		newcomer := must(snapshot.Open(beside(t, opts)))
		defer newcomer.Close()
		if client.New(newcomer).Live(t.Context()).Condition != live.Fresh {
			return false
		}
		events, _ := client.New(newcomer).Events(t.Context(), time.Hour)
		return slices.Equal(waypoints(events), waypoints(robot.Find(live.Query{Since: time.Hour}, nil))) &&
			slices.Equal(kept(t, newcomer), kept(t, disk)) && slices.Equal(pinned(t, newcomer), pinned(t, disk))
	})
}

// work makes an event, a snapshot and a pin as the robot's own hooks would, without reaching Redis.
func work(t *testing.T, robot *sidecar, opts snapshot.Options, name string) {
	opts.Redis = ""
	store := open(t, opts)
	robot.arrive(name)
	save(t, store, snapshot.Compaction, name)
	must(store.Pin(t.Context(), name, false))
}

func busyRobot(t *testing.T, url string) (*sidecar, snapshot.Options) {
	opts := machine(t, url)
	opts.RedisTimeout = 300 * time.Millisecond
	robot := startSidecar(t, opts)
	robot.camera.Store(true)
	work(t, robot, opts, "start")
	awaitAgreement(t, robot, opts)
	return robot, opts
}

func awaitLog(t *testing.T, robot *sidecar, text string, times int) {
	t.Helper()
	testenv.Eventually(t, "the log says "+text, func() bool { return strings.Count(robot.logged(), text) >= times })
}

func TestSidecarOutlastsRedis(t *testing.T) {
	t.Parallel()
	server := testenv.RealRedis(t)
	robot, opts := busyRobot(t, server.URL())

	server.Kill()
	work(t, robot, opts, "killed")
	awaitLog(t, robot, "mirroring to Redis fails", 1)
	server.Restart()
	awaitAgreement(t, robot, opts)

	resume := server.Hang()
	work(t, robot, opts, "hung")
	awaitLog(t, robot, "mirroring to Redis fails", 2)
	await(t, open(t, opts), live.RedisUnreachable)
	testenv.Eventually(t, "the sidecar's own state is fresh", func() bool { return robot.Live().Condition == live.Fresh })
	resume()
	awaitAgreement(t, robot, opts)

	server.Do("flushall")
	work(t, robot, opts, "emptied")
	awaitAgreement(t, robot, opts)

	awaitLog(t, robot, "mirroring to Redis works again", 2)
	equal(t, "errors are counted", robot.store.Counters().StoreErrors > 0, true)
}

func TestSidecarFollowsSentinel(t *testing.T) {
	t.Parallel()
	url, primary, replica := testenv.RedisSentinel(t)
	robot, opts := busyRobot(t, url)
	primary.Kill()
	work(t, robot, opts, "failed over")
	awaitAgreement(t, robot, opts)
	equal(t, "snapshots on the new primary", len(inRedis(t, replica)), 2)
}

func TestSidecarRefillsOneNodeOfACluster(t *testing.T) {
	t.Parallel()
	url, nodes := testenv.RedisCluster(t)
	robot, opts := busyRobot(t, url)
	for i, node := range nodes {
		node.Do("flushall")
		work(t, robot, opts, strconv.Itoa(i))
	}
	awaitAgreement(t, robot, opts)
}

func TestTwoMachinesOnBadWiFi(t *testing.T) {
	t.Parallel()
	server := testenv.AnyRedis(t)
	robot, _ := busyRobot(t, server.URL())
	proxy := testenv.NewProxy(t, server.Addr, 150*time.Millisecond)
	laptop, ctx := machine(t, "redis://"+proxy.Addr+"/0"), t.Context()
	key := conversation.Key{Conversation: "a"}
	trips := func(what string, most int, use func(*snapshot.Store)) {
		t.Helper()
		before, store := proxy.Requests(), hook(t, laptop)
		use(store)
		equal(t, "warnings of "+what, warnings(store), "")
		if took := proxy.Requests() - before; took > most {
			t.Errorf("%s took %d round trips, want at most %d", what, took, most)
		}
	}

	var id string
	trips("a first save", 2, func(s *snapshot.Store) {
		id = must(s.Save(ctx, snapshot.Snapshot{Key: key, Live: client.New(s).Live(ctx)})).ID
		equal(t, "pins", pinned(t, s), []string{"start"})
	})
	equal(t, "the robot's latest", must(robot.store.Latest(ctx)).ID, id)
	must(robot.store.Pin(ctx, "new", false))
	trips("a recovery", 1, func(s *snapshot.Store) {
		client.New(s).Live(ctx)
		equal(t, "own snapshot", must(s.LatestOf(ctx, key)).ID, id)
		equal(t, "pins", pinned(t, s), []string{"start", "new"})
		must(s.Unpinned(ctx))
		must(s.Notes(ctx, 5))
	})
	await(t, open(t, laptop), live.Fresh)

	restore := proxy.DropOut()
	hasty := laptop
	hasty.RedisTimeout = 50 * time.Millisecond
	offline := save(t, hook(t, hasty), snapshot.Compaction, "a")
	restore()
	testenv.Eventually(t, "a report is taken", func() bool { return client.New(open(t, laptop)).Report(ctx, depth.Report{Waypoint: "4"}) == nil })
	equal(t, "the waypoint right after", client.New(hook(t, laptop)).Live(ctx).Robot.Waypoint.Value.ID, "4")
	check(t, hook(t, laptop).Sync(ctx))
	equal(t, "what was saved in the drop-out", must(robot.store.Latest(ctx)).ID, offline)
}

func TestAgesIgnoreTheMachinesClocks(t *testing.T) {
	t.Parallel()
	server := testenv.AnyRedis(t)
	robots, laptops := &testClock{runs: true}, &testClock{runs: true}
	robots.jump(-57 * 365 * 24 * time.Hour) // it has booted in 1970
	laptops.jump(time.Hour)
	opts, other := machine(t, ""), machine(t, server.URL())
	opts.Clock, other.Clock = robots.now, laptops.now

	// Twenty minutes before Redis is there, so that the right age is neither zero nor the skew.
	early := startSidecar(t, opts)
	work(t, early, opts, "early")
	early.stop()
	robots.pass(20 * time.Minute)
	opts.Redis = server.URL()
	robot := startSidecar(t, opts)
	robot.camera.Store(true)

	for _, jump := range []time.Duration{0, 57 * 365 * 24 * time.Hour} {
		robots.jump(jump)
		awaitAgreement(t, robot, opts)
		laptop := open(t, beside(t, other))
		await(t, laptop, live.Fresh)
		var events []live.Event
		testenv.Eventually(t, "there are events", func() bool { events = must(client.New(laptop).Events(t.Context(), time.Hour)); return len(events) > 0 })
		for _, age := range []clock.Age{must(laptop.Latest(t.Context())).Age, must(laptop.Pins(t.Context()))[0].Age, events[0].Age} {
			if age := time.Duration(age); age < 19*time.Minute || age > 25*time.Minute {
				t.Errorf("after a jump of %v: an age of %v, want 20 minutes", jump, age)
			}
		}
	}
}

func TestStateThatStoppedIsNeverFresh(t *testing.T) {
	t.Parallel()
	server := testenv.AnyRedis(t)
	robot := startSidecar(t, machine(t, server.URL()))
	robot.camera.Store(true)
	var state string
	testenv.Eventually(t, "a fresh state is mirrored", func() bool {
		state = server.Client.Get(t.Context(), prefix+"depth:latest").Val()
		return gjson.Get(state, "condition").Str == "fresh"
	})
	robot.stop()
	// As a killed sidecar leaves it: a while ago, or before Redis's clock was set back.
	for _, shift := range []time.Duration{-4 * time.Second, time.Hour} {
		server.Do("set", prefix+"depth:latest", must(sjson.Set(state, "written_at", gjson.Get(state, "written_at").Int()+shift.Milliseconds())))
		state := client.New(open(t, machine(t, server.URL()))).Live(t.Context())
		equal(t, "condition", state.Condition, live.SidecarDown)
		equal(t, "advice", state.Decision, summarize.Stop)
		equal(t, "the age has grown", state.Age > clock.Age(3*time.Second), true)
	}
}

func TestReportThatNoSidecarTakesFails(t *testing.T) {
	t.Parallel()
	server := testenv.AnyRedis(t)
	opts := machine(t, server.URL())
	laptop := open(t, beside(t, opts))
	contains(t, client.New(laptop).Report(t.Context(), depth.Report{Waypoint: "3"}).Error(), "sidecar is down")

	robot := startSidecar(t, opts)
	await(t, laptop, live.NoFrameYet)
	robot.stop()
	contains(t, client.New(laptop).Report(t.Context(), depth.Report{Waypoint: "3"}).Error(), "did not take")

	// One whose sender died is not taken for the present by the next sidecar.
	server.Do("xadd", prefix+"robot:reports", "*", "json", `{"waypoint":"9"}`, "at", time.Now().Add(-time.Minute).UnixMilli())
	robot = startSidecar(t, opts)
	testenv.Eventually(t, "the old report is dropped", func() bool { return server.Client.XLen(t.Context(), prefix+"robot:reports").Val() == 0 })
	equal(t, "waypoint", robot.Live().Robot.Waypoint, nil)
}

func TestParkedRobotWritesNothing(t *testing.T) {
	t.Parallel()
	var still testClock // so that a pause of the test machine is no stale camera
	server := testenv.AnyRedis(t)
	opts := machine(t, server.URL())
	opts.Clock = still.now
	robot := startSidecar(t, opts)
	robot.camera.Store(true)
	beats := make(map[string]bool)
	testenv.Eventually(t, "the state has been mirrored ten times", func() bool {
		robot.take(depth.Report{Pose: &depth.Pose{X: 1}, Status: "parked"})
		beats[server.Client.Get(t.Context(), prefix+"depth:latest").Val()] = true
		return len(beats) > 10
	})
	robot.stop()
	log := filepath.Join(must(robot.store.Dir()), "events.jsonl")
	written := files(t, opts.StateDir)
	equal(t, "files", slices.Collect(maps.Keys(written)), []string{log})
	equal(t, "lines, for the start and the stop", strings.Count(written[log], "\n"), 2)
}

func TestFleetSharesRedisAndNothingElse(t *testing.T) {
	t.Parallel()
	server := testenv.AnyRedis(t)
	names := []string{"alpha", "alpha-2", "beta"}
	for _, name := range names {
		opts := machine(t, server.URL())
		opts.Entity = name
		robot := startSidecar(t, opts)
		robot.arrive(name)
		must(robot.store.Pin(t.Context(), name, false))
	}
	opts := machine(t, server.URL())
	testenv.Eventually(t, "each is listed at its own waypoint", func() bool {
		return slices.EqualFunc(client.New(open(t, opts)).Fleet(t.Context()), names, func(s client.Status, name string) bool {
			return s.Entity == name && s.Robot.Waypoint != nil && s.Robot.Waypoint.Value.ID == name
		})
	})
	for _, opts.Entity = range names {
		equal(t, "pins", pinned(t, open(t, opts)), []string{opts.Entity})
	}
}

func TestQuestionsThatNobodyAnswersAreBounded(t *testing.T) {
	server := testenv.AnyRedis(t)
	startSidecar(t, machine(t, server.URL()))
	laptop := open(t, machine(t, server.URL()))
	testenv.Eventually(t, "a question is answered", func() bool { return len(mirror.Ask(t.Context(), laptop, "/echo/a")) > 0 })
	equal(t, "the reply to a long question", string(mirror.Ask(t.Context(), laptop, "/echo/"+strings.Repeat("a ", 2000))), "")

	var askers sync.WaitGroup
	for range 40 {
		reader := open(t, machine(t, server.URL()))
		askers.Go(func() {
			equal(t, "the reply of a sidecar that hangs", string(mirror.Ask(t.Context(), reader, "/hang")), "")
		})
	}
	askers.Wait()
	const key = "memorable:robot:questions"
	if waiting, life := server.Do("LLEN", key).(int64), server.Do("TTL", key).(int64); waiting > 16 || life == -1 || life > 5 {
		t.Errorf("%d questions wait, for %d s", waiting, life)
	}
}

func TestTwoSidecarsOfOneEntityAreTold(t *testing.T) {
	t.Parallel()
	server := testenv.AnyRedis(t)
	first, second := startSidecar(t, machine(t, server.URL())), startSidecar(t, machine(t, server.URL()))
	first.camera.Store(true)
	second.camera.Store(true)
	awaitLog(t, first, "own --entity", 1)
	awaitLog(t, second, "own --entity", 1)
	store := open(t, machine(t, server.URL()))
	laptop := client.New(store)
	condition := func() live.Condition { return laptop.Live(t.Context()).Condition }
	testenv.Eventually(t, "the entity is shared", func() bool { return condition() == live.EntityShared })
	for range 40 {
		if state := laptop.Live(t.Context()); !state.Stale || state.LastSeen != nil {
			t.Fatalf("the state is %+v", state)
		} else if reply := mirror.Ask(t.Context(), store, "/echo/a"); len(reply) > 0 {
			t.Fatalf("one of them answers %q", reply)
		}
		time.Sleep(25 * time.Millisecond)
	}
	if err := laptop.Report(t.Context(), depth.Report{Waypoint: "3"}); err == nil || !strings.Contains(err.Error(), "own --entity") {
		t.Errorf("a report for either gives %v", err)
	}
	second.stop()
	testenv.Eventually(t, "the one that is left is fresh", func() bool { return condition() == live.Fresh })
}
