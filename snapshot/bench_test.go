package snapshot_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/snapshot/upkeep"
	"github.com/depthwatch/depthwatch/summarize"
)

// BenchmarkHook times what hooks ask of the disk, on a new store and on one that is at its bound.
func BenchmarkHook(b *testing.B) {
	for _, conversations := range []int{1, 500} {
		opts, ctx := machine(b, ""), b.Context()
		filling := open(b, opts)
		for i := range conversations {
			check(b, filling.UpdateConversation(ctx, conversation.Key{Conversation: strconv.Itoa(i)}, func(*conversation.Record) error { return nil }))
			save(b, filling, snapshot.Compaction, strconv.Itoa(i))
			save(b, filling, snapshot.Checkpoint, strconv.Itoa(i))
		}
		must(filling.Pin(ctx, "Never enter the loading dock.", false))
		opts.OneShot = true
		key := conversation.Key{Conversation: "0"}
		run := func(name string, use func(*snapshot.Store)) {
			b.Run(fmt.Sprintf("%s/conversations=%d", name, conversations), func(b *testing.B) {
				for b.Loop() {
					use(must(snapshot.Open(opts)))
				}
			})
		}
		run("update", func(s *snapshot.Store) {
			check(b, s.UpdateConversation(ctx, key, func(c *conversation.Record) error { c.Project = s.Now().Time.String(); return nil }))
		})
		run("save", func(s *snapshot.Store) { save(b, s, snapshot.Compaction, "0") })
		run("recover", func(s *snapshot.Store) {
			must(s.LatestOf(ctx, key))
			must(s.Pins(ctx))
			must(s.Unpinned(ctx))
		})
	}
}

func BenchmarkTrackerFrame(b *testing.B) {
	tracker, summary := upkeep.NewTracker(open(b, machine(b, "")), nil), scene(summarize.Left, 2)
	b.ReportAllocs()
	for b.Loop() {
		tracker.Sensed(live.Reading{Origin: depth.Camera}, summary, nil)
	}
}
