package replica

import (
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/depthwatch/depthwatch/snapshot/clock"
)

// maxTransit is the most of a round trip that is put down to the way back.
const maxTransit = 200 * time.Millisecond

// Clock is Redis's clock as last read. Every time that crosses between machines is on it.
type Clock struct {
	Theirs  time.Time
	Ours    clock.Stamp   // the same moment
	Transit time.Duration // from then until the answer was here
}

// Millis returns a moment of ours on Redis's clock.
func (c Clock) Millis(at clock.Stamp) int64 {
	if at.Boot != c.Ours.Boot {
		return c.Theirs.Add(-time.Duration(clock.AgeAt(c.Ours, at))).UnixMilli()
	}
	return c.Theirs.Add(at.Sub(c.Ours)).UnixMilli()
}

// Stamp returns a moment on Redis's clock as one of ours.
func (c Clock) Stamp(millis int64) clock.Stamp {
	return c.Ours.Add(time.UnixMilli(millis).Sub(c.Theirs))
}

// ClockQuery is a reading of Redis's clock that is under way.
type ClockQuery struct {
	*redis.Cmd
	sent clock.Stamp
}

// AskClock goes through a script so that, on a Cluster, it is always the same node that answers.
func (s *Replica) AskClock(ctx context.Context, pipe redis.Pipeliner) ClockQuery {
	return ClockQuery{pipe.Eval(ctx, "return redis.call('TIME')", []string{s.Keys.Live()}), s.records.Now()}
}

// ReadClock returns the answer to [Replica.AskClock].
func (s *Replica) ReadClock(query ClockQuery) (Clock, error) {
	now := s.records.Now()
	if err := s.Refusal(query); err != nil {
		return Clock{}, err
	}
	parts, err := query.Int64Slice()
	if err != nil || len(parts) != 2 {
		return Clock{}, fmt.Errorf("%s does not tell the time", s.Address)
	}
	transit := min(now.Sub(query.sent)/2, maxTransit)
	return Clock{Theirs: time.Unix(parts[0], parts[1]*1000), Ours: now.Add(-transit), Transit: transit}, nil
}
