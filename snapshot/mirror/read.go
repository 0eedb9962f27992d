package mirror

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/internal/replica"
	"github.com/depthwatch/depthwatch/snapshot/live"
)

// A report's sender looks this often for the sidecar to have taken it from Redis, and for this long.
const (
	reportPoll = 40 * time.Millisecond
	reportWait = reportLife - time.Second
)

// liveIn reads the state that a sidecar mirrored. It is to be settled afterwards.
func liveIn(s *snapshot.Store, v *replica.View) live.State {
	if len(v.Live) == 0 {
		if len(v.Entities) == 0 || slices.Contains(v.Entities, s.Entity()) {
			return absent(s, live.SidecarDown, fmt.Errorf("no sidecar of %s has written to %s: start one with the same --redis", s.Entity(), s.Replica()))
		}
		state := absent(s, live.NoSuchEntity, errors.New("give --entity one of those present, or start this one's sidecar with the same --redis"))
		state.Entities = v.Entities
		return state
	}
	var value mirrored
	if err := codec.Decode(v.Live, &value); err != nil {
		return absent(s, live.SidecarDown, fmt.Errorf("its state in Redis was %w", err))
	}
	state := value.State
	state.Via = "redis"

	// A time ahead of Redis's clock means that the clock was set back, and then the age is not known.
	silence := v.Clock.Ours.Add(v.Clock.Transit).Sub(v.Clock.Stamp(value.Written))
	limit := max(time.Duration(state.StaleAfter), live.MinStaleAfter)
	if state.Condition.SidecarUp() && silence.Abs() > limit {
		state.Degrade(live.SidecarDown)
		state.Detail = fmt.Sprintf("the sidecar has not written to Redis for %s: it has stopped, or cannot reach or write to Redis", clock.Age(silence.Abs()))
	}
	state.Pass(clock.Age(silence.Abs()))
	return state
}

// Live returns the state that a sidecar mirrored, which is to be settled afterwards.
func Live(ctx context.Context, s *snapshot.Store) (state live.State) {
	if err := s.Replica().WithView(ctx, func(v *replica.View) error { state = liveIn(s, v); return nil }); err != nil {
		return absent(s, live.RedisUnreachable, err)
	}
	return state
}

// Report leaves a report's JSON for the sidecar, and waits for it to be taken.
func Report(ctx context.Context, s *snapshot.Store, report []byte) error {
	return s.Replica().WithView(ctx, func(v *replica.View) error { return deliver(ctx, s, v, report) })
}

func deliver(ctx context.Context, s *snapshot.Store, v *replica.View, report []byte) error {
	// One that only seems down, after a drop-out, is given its chance.
	if state := liveIn(s, v); len(v.Live) == 0 || state.Condition == live.EntityShared {
		return fmt.Errorf("%s: %s", state.Trouble(), state.Detail)
	}
	inbox := s.Replica().Keys.Reports()
	var added *redis.StringCmd
	if err := s.Replica().Exchange(ctx, func(ctx context.Context, pipe redis.Pipeliner) {
		added = addEntry(ctx, pipe, inbox, maxWaitingReports, report, v.Clock.Millis(s.Now()))
	}); err != nil {
		return err
	} else if err := s.Replica().Refusal(added); err != nil {
		return err
	}
	for started := time.Now(); time.Since(started) < reportWait && ctx.Err() == nil; time.Sleep(reportPoll) {
		var waiting *redis.XMessageSliceCmd
		err := s.Replica().Exchange(ctx, func(ctx context.Context, pipe redis.Pipeliner) {
			waiting = pipe.XRange(ctx, inbox, added.Val(), added.Val())
		})
		if err == nil && waiting.Err() == nil && len(waiting.Val()) == 0 {
			return nil
		}
	}
	_ = s.Replica().Exchange(ctx, func(ctx context.Context, pipe redis.Pipeliner) { pipe.XDel(ctx, inbox, added.Val()) }) // it expires otherwise
	return fmt.Errorf("the sidecar is down: it did not take the report from %s", s.Replica())
}

// Events returns the mirrored events that a query may choose, in the order of their numbers, with stamps of this machine's.
func Events(ctx context.Context, s *snapshot.Store, q live.Query) ([]live.LoggedEvent, error) {
	limits := make(map[string]int)
	for class := range live.Classes {
		limits[s.Replica().Keys.Journal(class.String())] = q.Limit(class)
	}
	events, found, err := readStreams(ctx, s, limits, q.Since)
	if !found && err == nil { // the first release has only this stream
		events, _, err = readStreams(ctx, s, map[string]int{s.Replica().Keys.Events(): followedEvents}, q.Since)
	}
	// A write that the sidecar gave up on may have reached Redis after all, beside the one that replaced it.
	return slices.CompactFunc(live.InOrder(events), func(a, b live.LoggedEvent) bool { return a.Number == b.Number && a.Time.Equal(b.Time) }), err
}

// readStreams returns the recent ones among the newest events of each stream, and whether there were any at all.
func readStreams(ctx context.Context, s *snapshot.Store, limits map[string]int, since time.Duration) (events []live.LoggedEvent, found bool, err error) {
	var query replica.ClockQuery
	var streams []*redis.XMessageSliceCmd
	if err := s.Replica().Exchange(ctx, func(ctx context.Context, pipe redis.Pipeliner) {
		query, streams = s.Replica().AskClock(ctx, pipe), nil
		for key, limit := range limits {
			streams = append(streams, pipe.XRevRangeN(ctx, key, "+", "-", int64(limit)))
		}
	}); err != nil {
		return nil, false, err
	}
	theirs, err := s.Replica().ReadClock(query)
	if err != nil {
		return nil, false, err
	}
	for _, stream := range streams {
		if err := s.Replica().Refusal(stream); err != nil {
			return nil, false, err
		}
		for _, message := range stream.Val() {
			var event live.LoggedEvent
			if data, at := entry(message); theirs.Ours.Sub(theirs.Stamp(at)) <= since && codec.Decode(data, &event) == nil {
				event.Stamp = theirs.Stamp(at)
				events = append(events, event)
			}
			found = true
		}
	}
	return events, found, nil
}

// entry returns the content of a stream's entry and its time on Redis's clock.
func entry(message redis.XMessage) (data []byte, millis int64) {
	text, _ := message.Values["json"].(string)
	at, _ := message.Values["at"].(string)
	millis, _ = strconv.ParseInt(at, 10, 64) // zero is too old for every use
	return []byte(text), millis
}

// addEntry appends to a stream that holds at most limit entries.
func addEntry(ctx context.Context, pipe redis.Pipeliner, stream string, limit int64, data []byte, millis int64) *redis.StringCmd {
	return pipe.XAdd(ctx, &redis.XAddArgs{Stream: stream, MaxLen: limit, Values: []any{"json", data, "at", millis}})
}

func absent(s *snapshot.Store, condition live.Condition, cause error) live.State {
	return live.Absent(s.Entity(), condition, cause, s.Now().Time)
}
