package snapshot_test

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/internal/testenv"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/client"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/snapshot/upkeep"
	"github.com/depthwatch/depthwatch/summarize"
)

// storeTests hold for every store. With Redis, the reader is on another machine than the writer.
var storeTests = map[string]func(t *testing.T, writer, reader *snapshot.Store){
	"empty": testEmpty, "whole": testWhole, "window": testWindow, "own-snapshot": testOwnSnapshot, "newest-wins": testNewestWins,
	"pins": testPins, "notes": testNotes, "refusals": testRefusals, "parallel": testParallelSaves, "counters": testCounters,
}

func TestStores(t *testing.T) {
	for name, server := range map[string]func(*testing.T) string{
		"disk":      func(*testing.T) string { return "" },
		"miniredis": func(t *testing.T) string { return testenv.MiniRedis(t).URL() },
		"redis":     func(t *testing.T) string { return testenv.RealRedis(t).URL() + "/3" },
		"cluster":   func(t *testing.T) string { url, _ := testenv.RedisCluster(t); return url },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := server(t)
			for entity, test := range storeTests {
				t.Run(entity, func(t *testing.T) {
					writing := machine(t, url)
					writing.Entity = entity
					reading := writing
					if url != "" {
						reading = beside(t, writing)
					}
					writer, reader := open(t, writing), open(t, reading)
					test(t, writer, reader)
					equal(t, "warnings", warnings(writer)+warnings(reader), "")
				})
			}
			if url != "" {
				t.Run("live", func(t *testing.T) { testLiveThroughRedis(t, machine(t, url)) })
			}
		})
	}
}

func testEmpty(t *testing.T, _, reader *snapshot.Store) {
	_, latest := reader.Latest(t.Context())
	_, own := reader.LatestOf(t.Context(), conversation.Key{Conversation: "a"})
	_, byID := reader.Get(t.Context(), "../../token")
	for _, err := range []error{latest, own, byID} {
		if !errors.Is(err, snapshot.ErrNotFound) {
			t.Errorf("got %v, want ErrNotFound", err)
		}
	}
	equal(t, "window", len(must(reader.Window(t.Context()))), 0)
	equal(t, "pins", pinned(t, reader), nil)
}

func testWhole(t *testing.T, writer, reader *snapshot.Store) {
	tracker := upkeep.NewTracker(writer, nil)
	tracker.Sensed(live.Reading{Origin: depth.Recording}, scene(summarize.Left, 2), nil)
	saved := must(writer.Save(t.Context(), snapshot.Snapshot{
		Key: conversation.Key{Conversation: "a", Agent: "b"}, Trigger: "auto", Project: "/tour", Importance: 0.95, Live: tracker.Live(),
		Memory: conversation.Memory{Rules: []conversation.Rule{{By: conversation.ByMarker, ID: "r-1", Text: "Yükleme alanına \"asla\" girme <3 \\ 🤖\n"}}},
	}))
	equal(t, "rule", saved.Memory.Rules[0].Text, "Yükleme alanına \"asla\" girme <3 \\ 🤖\n")
	for _, got := range []*snapshot.Snapshot{must(reader.Get(t.Context(), saved.ID)), must(reader.Latest(t.Context()))} {
		got.Age = 0
		equal(t, "snapshot", got, saved)
	}
}

func testWindow(t *testing.T, writer, reader *snapshot.Store) {
	var compactions, others []string
	for range 8 {
		compactions = slices.Insert(compactions, 0, save(t, writer, snapshot.Compaction, "a"))
	}
	for range 6 {
		others = slices.Insert(others, 0, save(t, writer, snapshot.Checkpoint, "a"))
		others = slices.Insert(others, 0, save(t, writer, snapshot.Routine, "a"))
	}
	var window []string
	for _, s := range must(reader.Window(t.Context())) {
		window = append(window, s.ID)
	}
	equal(t, "window", window, compactions[:5])
	equal(t, "all that is kept", kept(t, reader), slices.Concat(others[:5], compactions[:5]))
	equal(t, "three back", must(reader.Back(t.Context(), 3)).ID, others[3])
	if _, err := reader.Back(t.Context(), 10); !errors.Is(err, snapshot.ErrNotFound) {
		t.Errorf("ten back of ten: got %v", err)
	}
}

func testOwnSnapshot(t *testing.T, writer, reader *snapshot.Store) {
	parent, agent := conversation.Key{Conversation: "a"}, conversation.Key{Conversation: "a", Agent: "scout"}
	compaction := save(t, writer, snapshot.Compaction, "a")
	agents := must(writer.Save(t.Context(), snapshot.Snapshot{Key: agent})).ID
	routine := save(t, writer, snapshot.Routine, "a")
	for range 12 {
		save(t, writer, snapshot.Compaction, "b")
		save(t, writer, snapshot.Routine, "b")
	}
	equal(t, "the conversation's", must(reader.LatestOf(t.Context(), parent)).ID, routine)
	equal(t, "its compaction", must(reader.LatestOf(t.Context(), parent, snapshot.Compaction)).ID, compaction)
	equal(t, "the sub-agent's", must(reader.LatestOf(t.Context(), agent)).ID, agents)
}

func testNewestWins(t *testing.T, writer, reader *snapshot.Store) {
	for _, store := range []*snapshot.Store{writer, writer, writer, reader, writer, reader, reader} {
		id := save(t, store, snapshot.Requested, "")
		equal(t, "the writer's latest", must(writer.Latest(t.Context())).ID, id)
		equal(t, "the reader's latest", must(reader.Latest(t.Context())).ID, id)
	}
}

func testPins(t *testing.T, writer, reader *snapshot.Store) {
	dock := must(writer.Pin(t.Context(), "Never enter the loading dock.", false))
	must(writer.Pin(t.Context(), "The lift is out.", true))
	equal(t, "the same text again", must(reader.Pin(t.Context(), " Never enter the loading dock.\n", false)).ID, dock.ID)
	for range 12 {
		save(t, writer, snapshot.Compaction, "a")
	}
	equal(t, "pins", pinned(t, reader), []string{"Never enter the loading dock.", "The lift is out."})
	equal(t, "by the agent", must(reader.Pins(t.Context()))[1].ByAgent, true)

	check(t, reader.Unpin(t.Context(), dock.ID, false))
	check(t, reader.Unpin(t.Context(), "r-1", false))
	equal(t, "pins after unpin", pinned(t, writer), []string{"The lift is out."})
	equal(t, "unpinned", must(writer.Unpinned(t.Context())), map[string]bool{dock.ID: true, "r-1": true})
	must(writer.Pin(t.Context(), dock.Text, false))
	equal(t, "pinned again", pinned(t, reader), []string{"The lift is out.", dock.Text})
}

func testNotes(t *testing.T, writer, reader *snapshot.Store) {
	for i := range 3 {
		must(writer.AddNote(t.Context(), snapshot.Note{Text: strconv.Itoa(i), Importance: 0.7}))
	}
	notes := must(reader.Notes(t.Context(), 2))
	equal(t, "notes", []string{notes[0].Text, notes[1].Text}, []string{"2", "1"})
	check(t, reader.Unpin(t.Context(), notes[0].ID, false))
	equal(t, "notes left", len(must(writer.Notes(t.Context(), 9))), 2)
}

func testRefusals(t *testing.T, writer, reader *snapshot.Store) {
	failure := func(_ any, err error) error { return err }
	for name, err := range map[string]error{
		"kind":       failure(writer.Save(t.Context(), snapshot.Snapshot{Record: snapshot.Record{Kind: "../pin"}})),
		"importance": failure(writer.Save(t.Context(), snapshot.Snapshot{Importance: 2})),
		"size":       failure(writer.Save(t.Context(), snapshot.Snapshot{Note: strings.Repeat("a", codec.MaxSize)})),
		"empty pin":  failure(writer.Pin(t.Context(), " \n", false)),
		"long pin":   failure(writer.Pin(t.Context(), strings.Repeat("a", snapshot.MaxText+1), false)),
		"unpin":      writer.Unpin(t.Context(), "../x", false),
	} {
		if !errors.Is(err, snapshot.ErrInvalid) {
			t.Errorf("%s: got %v, want ErrInvalid", name, err)
		}
	}
	equal(t, "snapshots", kept(t, reader), nil)
}

func testParallelSaves(t *testing.T, writer, reader *snapshot.Store) {
	ids := make([]string, 20)
	var group sync.WaitGroup
	for i := range ids {
		group.Go(func() { ids[i] = save(t, writer, snapshot.Compaction, fmt.Sprint("conversation ", i)) })
	}
	group.Wait()
	check(t, writer.Sync(t.Context()))
	equal(t, "snapshots", slices.Sorted(slices.Values(kept(t, reader))), slices.Sorted(slices.Values(ids)))
	equal(t, "order", kept(t, reader), kept(t, writer))
}

func testCounters(t *testing.T, writer, reader *snapshot.Store) {
	save(t, writer, snapshot.Compaction, "a")
	save(t, reader, snapshot.Compaction, "b")
	check(t, writer.LogCompaction(t.Context(), snapshot.Activity{Number: 1}))
	writer.Count(t.Context(), snapshot.Counters{Recovered: 1})
	check(t, writer.Sync(t.Context()))
	check(t, reader.Sync(t.Context()))
	equal(t, "counters", reader.Counters(), snapshot.Counters{Compactions: 1, Saved: 2, Recovered: 1})
}

// testLiveThroughRedis walks a robot through every condition that another machine can tell.
func testLiveThroughRedis(t *testing.T, opts snapshot.Options) {
	laptop := open(t, beside(t, opts))
	await(t, laptop, live.SidecarDown)
	robot := startSidecar(t, opts)
	await(t, laptop, live.NoFrameYet)

	other := beside(t, opts)
	other.Entity = "rover"
	missing := await(t, open(t, other), live.NoSuchEntity)
	equal(t, "those present", missing.Entities, []string{"robot"})
	contains(t, missing.Trouble(), "rover", "present: robot")

	robot.camera.Store(true)
	equal(t, "obstacles", await(t, laptop, live.Fresh).Obstacles, scene(summarize.Left, 2).Obstacles)
	testenv.Eventually(t, "a report is taken", func() bool { return client.New(laptop).Report(t.Context(), depth.Report{Decision: "paused"}) == nil })
	equal(t, "the decision", robot.Live().Robot.Decision.Value, "paused")
	robot.arrive("3")
	testenv.Eventually(t, "the event has crossed", func() bool { return len(waypoints(must(client.New(laptop).Events(t.Context(), time.Hour)))) == 1 })

	robot.camera.Store(false)
	stale := await(t, laptop, live.CameraStale)
	equal(t, "the way when stale", stale.Ahead, summarize.Ahead{Until: summarize.UntilUnknown})
	equal(t, "last seen", stale.LastSeen.Ahead.Free, 6)

	robot.stop()
	down := await(t, laptop, live.SidecarDown)
	equal(t, "the last waypoint", down.Robot.Waypoint.Value.ID, "3")
	equal(t, "it confirms", down.Robot.Waypoint.Confirms, false)
}
