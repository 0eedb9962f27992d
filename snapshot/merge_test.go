package snapshot_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/internal/testenv"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

// A site is a machine that can be cut off from Redis, and what it must know by then.
type site struct {
	opts   snapshot.Options
	cutOff bool
	// pinned and unpinned hold the acts of pinning that it has heard of, and heard to be undone.
	pinned   map[int]string
	unpinned map[int]bool
}

func (s *site) hear(other *site) {
	maps.Copy(s.pinned, other.pinned)
	maps.Copy(s.unpinned, other.unpinned)
}

func (s *site) inForce() (texts []string) {
	for act, text := range s.pinned {
		if !s.unpinned[act] {
			texts = append(texts, text)
		}
	}
	return slices.Compact(sorted(texts...))
}

// Two machines with wrong clocks save, pin, unpin, part and meet at random. An unpin undoes the pins
// that its machine had heard of and no other, and the snapshot that was saved last is never lost.
func TestTwoMachinesThatPartAndMeet(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random, ctx, url := rand.New(rand.NewPCG(seed, 13)), t.Context(), testenv.MiniRedis(t).URL()
			newSite := func() *site {
				wrong := &testClock{runs: true}
				wrong.jump(time.Duration(random.IntN(48)-24) * time.Hour)
				s := &site{opts: machine(t, url), pinned: map[int]string{}, unpinned: map[int]bool{}}
				s.opts.Clock, s.opts.Window = wrong.now, 2
				return s
			}
			sites, redis := []*site{newSite(), newSite()}, newSite()
			visit := func(s *site, act func(*snapshot.Store)) {
				opts := s.opts
				if s.cutOff {
					opts.Redis = ""
				} else {
					s.hear(redis)
					defer redis.hear(s)
				}
				store := hook(t, opts)
				defer store.Close()
				check(t, store.Sync(ctx))
				act(store)
				equal(t, "pins", sorted(pinned(t, store)...), s.inForce())
			}
			var newest string
			for step := range 120 {
				s, text := sites[random.IntN(2)], fmt.Sprint("pin ", random.IntN(2))
				switch random.IntN(10) {
				case 0, 1, 2, 3:
					visit(s, func(store *snapshot.Store) { newest = save(t, store, snapshot.Requested, "") })
				case 4, 5:
					visit(s, func(store *snapshot.Store) {
						must(store.Pin(ctx, text, false))
						if s.cutOff || !slices.Contains(s.inForce(), text) {
							s.pinned[step] = text
						}
					})
				case 6:
					visit(s, func(store *snapshot.Store) {
						for _, pin := range must(store.Pins(ctx)) {
							if pin.Text == text {
								check(t, store.Unpin(ctx, pin.ID, false))
							}
						}
						for act, said := range s.pinned {
							if said == text {
								s.unpinned[act] = true
							}
						}
					})
				case 7, 8:
					s.cutOff = true
				default:
					s.cutOff = false
				}
				if step%15 != 14 {
					continue
				}
				var lists [][]string
				for _, s := range []*site{sites[0], sites[1], sites[0], sites[1]} {
					s.cutOff = false
					visit(s, func(store *snapshot.Store) { lists = append(lists, kept(t, store)) })
				}
				equal(t, "snapshots on both", lists[2], lists[3])
				if newest != "" && !slices.Contains(lists[3], newest) || len(lists[3]) > 3 {
					t.Fatalf("at step %d the newest is %s, and kept are %v", step, newest, lists[3])
				}
			}
		})
	}
}

func TestTheSnapshotSavedLastIsTheLatestOnceTheMachinesMeet(t *testing.T) {
	for _, lastIsCutOff := range []bool{true, false} {
		redis := testenv.AnyRedis(t)
		online, away := machine(t, redis.URL()), machine(t, redis.URL())
		clocks := map[bool]*testClock{false: {runs: true}, true: {runs: true}}
		online.Clock, away.Clock = clocks[false].now, clocks[true].now
		clocks[lastIsCutOff].jump(-48 * time.Hour)
		save(t, open(t, online), snapshot.Requested, "")
		check(t, open(t, away).Sync(t.Context()))

		cutOff := away
		cutOff.Redis = ""
		stores := map[bool]*snapshot.Store{false: open(t, online), true: open(t, cutOff)}
		for range 6 {
			save(t, stores[!lastIsCutOff], snapshot.Requested, "")
		}
		clocks[lastIsCutOff].pass(time.Hour)
		last := save(t, stores[lastIsCutOff], snapshot.Requested, "")
		for _, opts := range []snapshot.Options{away, online} {
			equal(t, "the latest", must(open(t, opts).Latest(t.Context())).ID, last)
		}
		contains(t, fmt.Sprint(redis.Do("GET", "memorable:robot:compaction:latest")), last)
	}
}

func TestARuleSaidAgainWhileCutOffOutlastsAnUnpin(t *testing.T) {
	ctx, opts := t.Context(), machine(t, testenv.AnyRedis(t).URL())
	robot, cutOff := open(t, beside(t, opts)), opts
	cutOff.Redis = ""
	say := func(store *snapshot.Store, id string) {
		check(t, store.UpdateConversation(ctx, conversation.Key{Conversation: id}, func(c *conversation.Record) error {
			c.Memory.Rules = []conversation.Rule{{By: conversation.ByMarker, ID: id, Text: "Never use the lift.", Time: store.Now().Time}}
			return nil
		}))
	}
	listed := func() (ids []string) {
		for _, rule := range must(robot.Standing(ctx)) {
			ids = append(ids, rule.ID)
		}
		return ids
	}
	say(open(t, opts), "r-1")
	equal(t, "on the other machine", listed(), []string{"r-1"})
	check(t, robot.Unpin(ctx, "r-1", false))
	say(open(t, cutOff), "r-2")
	check(t, open(t, opts).Sync(ctx))
	equal(t, "after they meet", listed(), []string{"r-2"})
}

func TestTheAgentRemovesOnlyItsOwn(t *testing.T) {
	store, ctx := open(t, machine(t, "")), t.Context()
	users, agents := must(store.Pin(ctx, "Mind the step.", false)), must(store.Pin(ctx, "Mind the step.", true))
	for _, id := range []string{users.ID, "r-1a2b3c4d"} {
		if err := store.Unpin(ctx, id, true); !errors.Is(err, snapshot.ErrUsersWord) {
			t.Errorf("unpinning %s: %v", id, err)
		}
	}
	check(t, store.Unpin(ctx, agents.ID, true))
	check(t, store.Unpin(ctx, must(store.AddNote(ctx, snapshot.Note{Text: "A note."})).ID, true))
	standing := must(store.Standing(ctx))
	equal(t, "what is left", fmt.Sprint(len(standing), standing[0].ID), "1"+users.ID)
}

func TestDataNestedTooDeepIsRefused(t *testing.T) {
	store := open(t, machine(t, ""))
	for depth, want := range map[int]error{snapshot.MaxDataDepth: nil, snapshot.MaxDataDepth + 1: snapshot.ErrInvalid, 9999: snapshot.ErrInvalid} {
		data := strings.Repeat("[", depth) + `"\"[{"` + strings.Repeat("]", depth)
		if _, err := store.Save(t.Context(), snapshot.Snapshot{Data: []byte(data)}); !errors.Is(err, want) {
			t.Errorf("%d deep: %v", depth, err)
		}
	}
}

func TestARequestHasItsOwnWarnings(t *testing.T) {
	store := open(t, machine(t, ""))
	request := store.Request()
	store.Warn(errors.New("another's"))
	request.Warn(errors.New("its own"))
	equal(t, "warnings", warnings(request), "its own")
}
