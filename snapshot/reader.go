package snapshot

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/depthwatch/depthwatch/depth"
)

// A report's sender looks this often for the sidecar to have taken it from Redis, and for this long.
const (
	reportPoll = 40 * time.Millisecond
	reportWait = reportLife - time.Second
)

// Live returns the robot's state now: from this user's sidecar, else the packaged service, else
// Redis. It cannot fail: what stood in the way is the state's [Condition].
func (s *Store) Live(ctx context.Context) Live {
	var live Live
	via, err := s.askSidecar(ctx, http.MethodGet, "/state", nil, &live)
	switch {
	case err == nil:
		live.Via = via
	case s.redis == nil:
		live = s.absent(SidecarDown, withMend(err))
	default:
		if err := s.withView(ctx, func(v *view) error { live = s.liveIn(v); return nil }); err != nil {
			live = s.absent(RedisUnreachable, err)
		}
	}
	live.settle(s.opts.ConfirmWithin)
	return live
}

// liveIn reads the state that a sidecar mirrored. It is to be settled afterwards.
func (s *Store) liveIn(v *view) Live {
	if len(v.live) == 0 {
		if len(v.entities) == 0 || slices.Contains(v.entities, s.opts.Entity) {
			return s.absent(SidecarDown, fmt.Errorf("no sidecar of %s has written to %s: start one with the same --redis", s.opts.Entity, s.redis))
		}
		live := s.absent(NoSuchEntity, errors.New("give --entity one of those present, or start this one's sidecar with the same --redis"))
		live.Entities = v.entities
		return live
	}
	var state mirrored
	if err := decode(v.live, &state); err != nil {
		return s.absent(SidecarDown, fmt.Errorf("its state in Redis was %w", err))
	}
	live := state.Live
	live.Via = "redis"

	// A time ahead of Redis's clock means that the clock was set back, and then the age is not known.
	silence := v.clock.ours.Add(v.clock.transit).Sub(v.clock.stamp(state.Written))
	limit := max(time.Duration(live.StaleAfter), minStaleAfter)
	if live.Condition.SidecarUp() && silence.Abs() > limit {
		live.degrade(SidecarDown)
		live.Detail = fmt.Sprintf("the sidecar has not written to Redis for %s: it has stopped, or cannot reach or write to Redis", Age(silence.Abs()))
	}
	live.pass(Age(silence.Abs()))
	return live
}

// absent is the state of a robot that could not be asked.
func (s *Store) absent(condition Condition, cause error) Live {
	live := Live{Entity: s.opts.Entity, Condition: condition, Detail: cause.Error()}
	live.Timestamp = s.Now().Time
	return live
}

func withMend(err error) error {
	if err == errNoSocket { //nolint:errorlint // a wrapped one has its own mend
		return fmt.Errorf("%w: start one with `depthwatch run SOURCE`, with the same --entity and --state-dir", err)
	}
	return err
}

// Report hands a robot report to the sidecar, by the same ways as [Store.Live]. It fails unless the
// sidecar has taken it, so the state that is read next holds it.
func (s *Store) Report(ctx context.Context, report depth.Report) error {
	if err := report.Validate(); err != nil {
		return err
	}
	body, err := encode(report)
	if err != nil {
		return err
	}
	_, err = s.askSidecar(ctx, http.MethodPost, "/robot", body, nil)
	if s.redis == nil || !errors.Is(err, errNoSocket) {
		return withMend(err)
	}
	return s.withView(ctx, func(v *view) error { return s.reportThroughRedis(ctx, v, body) })
}

func (s *Store) reportThroughRedis(ctx context.Context, v *view, report []byte) error {
	// One that only seems down, after a drop-out, is given its chance.
	if live := s.liveIn(v); len(v.live) == 0 {
		return fmt.Errorf("%s: %s", live.Trouble(), live.Detail)
	}
	inbox := s.keys().reports()
	var added *redis.StringCmd
	if err := s.exchange(ctx, func(ctx context.Context, pipe redis.Pipeliner) {
		added = addEntry(ctx, pipe, inbox, maxWaitingReports, report, v.clock.millis(s.Now()))
	}); err != nil {
		return err
	} else if err := s.redis.Refusal(added); err != nil {
		return err
	}
	for started := time.Now(); time.Since(started) < reportWait && ctx.Err() == nil; time.Sleep(reportPoll) {
		var waiting *redis.XMessageSliceCmd
		err := s.exchange(ctx, func(ctx context.Context, pipe redis.Pipeliner) {
			waiting = pipe.XRange(ctx, inbox, added.Val(), added.Val())
		})
		if err == nil && waiting.Err() == nil && len(waiting.Val()) == 0 {
			return nil
		}
	}
	_ = s.exchange(ctx, func(ctx context.Context, pipe redis.Pipeliner) { pipe.XDel(ctx, inbox, added.Val()) }) // it expires otherwise
	return fmt.Errorf("the sidecar is down: it did not take the report from %s", s.redis)
}

// Events returns the events of the last while, oldest first: by the same ways as [Store.Live], else
// from the log that a sidecar left in this state folder. It fails only if since is not above zero.
func (s *Store) Events(ctx context.Context, since time.Duration) ([]Event, error) {
	if since <= 0 {
		return nil, fmt.Errorf("%w: since must be above zero, such as 30m or 24h", ErrInvalid)
	}
	events := []Event{}
	_, err := s.askSidecar(ctx, http.MethodGet, "/events/recent?since="+url.QueryEscape(since.String()), nil, &events)
	if err == nil {
		return events, nil
	} else if !errors.Is(err, errNoSocket) {
		s.warn(err)
	}
	logged := s.readEventLog()
	if s.redis != nil {
		switch mirrored, err := s.eventsInRedis(ctx); {
		case err != nil:
			s.fellBack(ctx, err)
		case len(mirrored) > 0 && (len(logged) == 0 || mirrored[len(mirrored)-1].Stamp.Sub(logged[len(logged)-1].Stamp) > clockJump):
			logged = mirrored // this folder has had no sidecar, or not the last one
		}
	}
	return recent(logged, s.Now(), since), nil
}

// eventsInRedis returns the mirrored events, oldest first, with stamps of this machine's.
func (s *Store) eventsInRedis(ctx context.Context) ([]loggedEvent, error) {
	var query clockQuery
	var stream *redis.XMessageSliceCmd
	if err := s.exchange(ctx, func(ctx context.Context, pipe redis.Pipeliner) {
		query, stream = s.askClock(ctx, pipe), pipe.XRange(ctx, s.keys().events(), "-", "+")
	}); err != nil {
		return nil, err
	}
	clock, err := s.readClock(query)
	if err != nil {
		return nil, err
	}
	var events []loggedEvent
	for _, message := range stream.Val() {
		var event loggedEvent
		if data, at := entry(message); decode(data, &event) == nil {
			event.Stamp = clock.stamp(at)
			events = append(events, event)
		}
	}
	return events, s.redis.Refusal(stream)
}
