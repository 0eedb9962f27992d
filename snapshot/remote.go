package snapshot

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/depthwatch/depthwatch/snapshot/internal/link"
)

const (
	// A silent Redis is left alone for a pause that doubles between these limits.
	firstPause   = 5 * time.Second
	longestPause = 30 * time.Second

	// patience is how many times longer a patient store waits.
	patience = 4

	// maxTransit is the most of a round trip that is put down to the way back.
	maxTransit = 200 * time.Millisecond
)

// remote is a store's Redis, and what is remembered of it.
type remote struct {
	*link.Link
	tallies sync.Map // Counters by state folder

	answered atomic.Bool // to a one-shot store: from then on Redis may be slow, but is not silent

	mu   sync.Mutex // for a one-shot store: held while it uses Redis
	view *view
	err  error
}

// exchange makes one round trip, unless Redis was silent a moment ago.
func (s *Store) exchange(ctx context.Context, queue func(context.Context, redis.Pipeliner)) error {
	pause, err := s.paused()
	if err != nil {
		return err
	}
	timeout := s.opts.RedisTimeout
	if s.opts.Patient {
		timeout *= patience
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	started := time.Now()
	err = s.redis.Exchange(ctx, func(pipe redis.Pipeliner) { queue(ctx, pipe) })
	if err == nil && s.opts.OneShot {
		s.redis.answered.Store(true)
	}
	switch {
	case err == nil && pause > 0:
		_ = os.Remove(s.path(silenceFile)) // another process may have
	case !errors.Is(err, link.ErrSilent):
	case s.redis.answered.Load():
		return fmt.Errorf("%s is slow, and the rest is exchanged next time", s.redis)
	case !s.opts.Patient && time.Since(started) > timeout/2:
		s.pause(min(max(2*pause, firstPause), longestPause))
	}
	return err
}

// silence is what one process tells the next, so that not every hook waits for a silent Redis.
type silence struct {
	Version int    `json:"version"`
	Server  string `json:"server"`
	Since   Stamp  `json:"since"`
	Pause   Age    `json:"pause"`
}

func (s *Store) pause(pause time.Duration) {
	data, err := encode(silence{Version: FormatVersion, Server: s.redis.String(), Since: s.Now(), Pause: Age(pause)})
	if err == nil {
		_ = s.writeFile(s.path(silenceFile), data, cached) // the next process waits too, then
	}
}

// paused returns the last pause, if Redis has not answered since, and an error while that lasts.
func (s *Store) paused() (time.Duration, error) {
	var last silence
	if _, err := s.load(s.path(silenceFile), &last); err != nil || last.Server != s.redis.String() {
		return 0, nil
	}
	pause := time.Duration(last.Pause)
	if passed := s.Now().Sub(last.Since); passed >= 0 && passed < pause && !s.opts.Patient {
		return pause, fmt.Errorf("%s is unreachable: %w", s.redis, link.ErrSilent)
	}
	return pause, nil
}

// fellBack notes that a call went on without Redis.
func (s *Store) fellBack(ctx context.Context, err error) {
	isNews := s.warn(fmt.Errorf("%w; working from disk meanwhile", err))
	if !s.opts.OneShot {
		s.failures.Add(1)
	} else if isNews {
		s.Count(ctx, Counters{StoreErrors: 1})
	}
}

// redisClock is Redis's clock as last read. Every time that crosses between machines is on it.
type redisClock struct {
	theirs  time.Time
	ours    Stamp         // the same moment
	transit time.Duration // from then until the answer was here
}

// millis returns a moment of ours on Redis's clock.
func (c redisClock) millis(at Stamp) int64 {
	if at.Boot != c.ours.Boot {
		return c.theirs.Add(-time.Duration(ageAt(c.ours, at))).UnixMilli()
	}
	return c.theirs.Add(at.Sub(c.ours)).UnixMilli()
}

// stamp returns a moment on Redis's clock as one of ours.
func (c redisClock) stamp(millis int64) Stamp {
	return c.ours.Add(time.UnixMilli(millis).Sub(c.theirs))
}

// clockQuery is a reading of Redis's clock that is under way.
type clockQuery struct {
	*redis.Cmd
	sent Stamp
}

// askClock goes through a script so that, on a Cluster, it is always the same node that answers.
func (s *Store) askClock(ctx context.Context, pipe redis.Pipeliner) clockQuery {
	return clockQuery{pipe.Eval(ctx, "return redis.call('TIME')", []string{s.keys().live()}), s.Now()}
}

func (s *Store) readClock(query clockQuery) (redisClock, error) {
	now := s.Now()
	if err := s.redis.Refusal(query); err != nil {
		return redisClock{}, err
	}
	parts, err := query.Int64Slice()
	if err != nil || len(parts) != 2 {
		return redisClock{}, fmt.Errorf("%s does not tell the time", s.redis)
	}
	transit := min(now.Sub(query.sent)/2, maxTransit)
	return redisClock{theirs: time.Unix(parts[0], parts[1]*1000), ours: now.Add(-transit), transit: transit}, nil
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
