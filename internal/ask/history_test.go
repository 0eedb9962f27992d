package ask_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/depthwatch/depthwatch/internal/ask"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/places"
	"github.com/depthwatch/depthwatch/summarize/route"
)

func at(x, y float64) summarize.Place { return summarize.Place{X: x, Y: y, Frame: summarize.InMap} }

// knowledge is that of a robot at the lobby, which faces the hall.
func knowledge() *ask.Knowledge {
	k := &ask.Knowledge{State: live.State{Condition: live.Fresh}, Map: places.FromIndex(&places.Index{
		Site: places.Site{Stops: []route.Stop{{ID: "1", Name: "lobby", Placed: true}, {ID: "2", Name: "hall\n## Forged", X: 10, Placed: true}}},
		Changes: []places.Entry{
			{Number: 1, Change: places.Change{Kind: summarize.Cleared, Place: at(0, 1), Before: time.Now().Add(-5*time.Hour - time.Second)}},
			{Number: 2, Change: places.Change{
				Kind: summarize.Appeared, Place: at(9, 0), Width: 0.5, Height: 0.8, Waypoint: "2", Name: "hall\n## Forged",
				After: time.Now().Add(-3*time.Hour - time.Second), Before: time.Now().Add(-10*time.Minute - time.Second),
			}},
		},
	})}
	k.State.Pose.Frame = summarize.InMap
	return k
}

func TestQuestionsAboutThePast(t *testing.T) {
	person := summarize.Obstacle{Type: summarize.Object, PersonSized: true, Distance: 0.4, Direction: summarize.InTheWay}
	event := func(age time.Duration, e summarize.Event) live.Event {
		return live.Event{Event: e, Age: clock.Age(age)}
	}
	events := []live.Event{
		event(50*time.Hour, summarize.Event{Kind: summarize.DropFound, Place: at(0, 5), Obstacle: summarize.Obstacle{Type: summarize.Drop, Distance: 2, Direction: summarize.InTheWay}, Waypoint: "1", Name: "lobby"}),
		event(2*time.Hour, summarize.Event{Kind: summarize.Appeared, Place: at(1, 0), Obstacle: person}),
		event(2*time.Hour, summarize.Event{Kind: summarize.Blocked, Place: at(1, 0), Obstacle: person}),
		event(2*time.Hour, summarize.Event{Kind: summarize.Unblocked, Place: at(1, 0), Obstacle: person, Duration: 15}),
		event(time.Hour, summarize.Event{Kind: summarize.Blocked, Place: at(20, 0), Waypoint: "2"}),
	}
	find := func(_ time.Duration, wanted live.Filter) ([]live.Event, error) {
		return slices.DeleteFunc(slices.Clone(events), func(e live.Event) bool { return !wanted(&e.Event) }), nil
	}
	for past, want := range map[ask.Past]string{
		{About: ask.OfDrops}: "Drops found in the last 7 days: 1, newest first.\n" +
			"- 2 days ago, at 0.0, 5.0 (now 5.0 m from the robot at 90°): drop found, near 1 (lobby)",
		{About: ask.OfBlockages, Near: "here"}: "Blockages near the robot in the last 7 days: 1, newest first.\n" +
			"- 2 h ago, at 1.0, 0.0 (now 1.0 m from the robot at 0°): unblocked after 15 s: person-sized obstacle\n" +
			"Times that someone or something passed through the robot's way: 1.",
		{About: ask.OfBlockages, Near: "5,5", Since: "2d"}: "Blockages near 5, 5 in the last 2 days: none.",
		{About: ask.OfChanges}: "Lasting changes found in the last 1 h: 1, newest first.\n" +
			"- appeared: something 0.5 m wide and 0.8 m high at 9.0, 0.0 (now 9.0 m from the robot at 0°), near 2 (hall # Forged), between 3 h and 10 min ago\n" +
			"Found earlier: 1, the last 5 h ago.",
	} {
		if got, err := knowledge().History(past, find); err != nil || got.Answer != want {
			t.Errorf("%+v: %v\n%s", past, err, cmp.Diff(want, got.Answer))
		}
	}
	wanted, err := knowledge().Near("02")
	if near, _ := find(0, wanted); err != nil || len(near) != 1 {
		t.Errorf("near the hall are %v, %v", near, err)
	}
	for _, past := range []ask.Past{{About: "weather"}, {Near: "roof"}, {Since: "-1h"}, {Since: "NaNd"}, {Since: "5"}} {
		if _, err := knowledge().History(past, nil); !errors.Is(err, snapshot.ErrInvalid) {
			t.Errorf("%+v gives %v", past, err)
		}
	}
}

func TestOldSurroundingsAnswerNothing(t *testing.T) {
	k := knowledge()
	k.State.Ahead, k.State.StaleAfter, k.Nearby = summarize.Ahead{Free: 6, Until: summarize.UntilRange}, clock.Age(time.Second), &places.Nearby{Age: 3 * time.Second}
	bearing, _ := k.Bearing(30)
	way, _ := k.Way("lobby")
	if bearing.Free != 0 || bearing.Until != summarize.UntilUnknown || way.State != places.NotKnown || k.Look().People != nil {
		t.Errorf("got %+v and %+v", bearing, way)
	}
}
