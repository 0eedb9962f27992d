// Package replica keeps an entity's records the same in Redis as on disk.
package replica

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/internal/disk"
	"github.com/depthwatch/depthwatch/snapshot/internal/link"
	"github.com/depthwatch/depthwatch/snapshot/internal/record"
)

const (
	// A silent Redis is left alone for a pause that doubles between these limits.
	firstPause   = 5 * time.Second
	longestPause = 30 * time.Second

	// patience is how many times longer a patient replica waits.
	patience = 4

	silenceFile = "redis-silence.json"
)

// Options say whose replica it is, and how it waits.
type Options struct {
	Entity  string
	Timeout time.Duration // of one exchange
	// OneShot makes all calls share one view. Patient waits longer, also for a Redis that was silent.
	OneShot, Patient bool
	// Tally returns this state folder's name and counters, if it has any, to be left in Redis.
	Tally func() (folder string, data []byte)
	// Tallied is given the counters of each state folder in Redis.
	Tallied func(data []byte)
}

// Replica is an entity's part of a Redis. It is safe for concurrent use.
type Replica struct {
	*link.Link
	Keys Keys

	opts    Options
	records *record.Folder

	answered atomic.Bool // to a one-shot replica: from then on Redis may be slow, but is not silent

	mu   sync.Mutex // for a one-shot replica: held while it uses Redis
	view *View
	err  error
}

// New returns the replica of records that a link leads to.
func New(link *link.Link, records *record.Folder, opts Options) *Replica {
	return &Replica{Link: link, Keys: Keys("memorable:" + opts.Entity + ":"), opts: opts, records: records}
}

// Exchange makes one round trip, unless Redis was silent a moment ago.
func (s *Replica) Exchange(ctx context.Context, queue func(context.Context, redis.Pipeliner)) error {
	pause, err := s.paused()
	if err != nil {
		return err
	}
	timeout := s.opts.Timeout
	if s.opts.Patient {
		timeout *= patience
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	started := time.Now()
	err = s.Link.Exchange(ctx, func(pipe redis.Pipeliner) { queue(ctx, pipe) })
	if err == nil && s.opts.OneShot {
		s.answered.Store(true)
	}
	switch {
	case err == nil && pause > 0:
		_ = os.Remove(s.records.Disk.Path(silenceFile)) // another process may have
	case !errors.Is(err, link.ErrSilent):
	case s.answered.Load():
		return fmt.Errorf("%s is slow, and the rest is exchanged next time", s.Address)
	case !s.opts.Patient && time.Since(started) > timeout/2:
		s.pause(min(max(2*pause, firstPause), longestPause))
	}
	return err
}

// silence is what one process tells the next, so that not every hook waits for a silent Redis.
type silence struct {
	Version int         `json:"version"`
	Server  string      `json:"server"`
	Since   clock.Stamp `json:"since"`
	Pause   clock.Age   `json:"pause"`
}

func (s *Replica) pause(pause time.Duration) {
	data, err := codec.Encode(silence{Version: codec.Version, Server: s.String(), Since: s.records.Now(), Pause: clock.Age(pause)})
	if err == nil {
		_ = s.records.Disk.Write(s.records.Disk.Path(silenceFile), data, disk.Cached) // the next process waits too, then
	}
}

// paused returns the last pause, if Redis has not answered since, and an error while that lasts.
func (s *Replica) paused() (time.Duration, error) {
	var last silence
	if _, err := s.records.Disk.Load(s.records.Disk.Path(silenceFile), &last); err != nil || last.Server != s.String() {
		return 0, nil
	}
	pause := time.Duration(last.Pause)
	if passed := s.records.Now().Sub(last.Since); passed >= 0 && passed < pause && !s.opts.Patient {
		return pause, fmt.Errorf("%s is unreachable: %w", s.Address, link.ErrSilent)
	}
	return pause, nil
}
