package replica

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/tidwall/gjson"

	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/internal/record"
)

// HeadSize is enough of a stored value's beginning to hold its version, id and counter, in bytes.
const HeadSize = 127

// pinsInView is about how many pins come with a view. Any others take a round trip more.
const pinsInView = 32

// View is what one round trip tells of an entity in Redis: all that a hook needs, unless there
// turn out to be records to fetch.
type View struct {
	Clock    Clock
	Live     []byte // the mirrored state, if there is one
	Entities []string

	index  map[record.Ref]int64 // when each record was saved, on Redis's clock
	latest record.Ref           // its id and counter only
	window []string
	pins   map[string]string // by id

	lost    []record.Ref // listed but absent or damaged, and yet to be taken out of the index
	merged  bool         // as far as there was time for
	failure error        // of a merge, which is not tried again
}

// WithView calls use with a view of Redis: a new one, or a one-shot replica's only one.
func (s *Replica) WithView(ctx context.Context, use func(*View) error) error {
	if !s.opts.OneShot {
		v, err := s.look(ctx)
		if err != nil {
			return err
		}
		return use(v)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.view == nil && s.err == nil {
		s.view, s.err = s.look(ctx)
	}
	if s.view == nil {
		return s.err
	}
	return use(s.view)
}

func (s *Replica) look(ctx context.Context) (*View, error) {
	var (
		keys             = s.Keys
		query            ClockQuery
		index, tallies   *redis.MapStringStringCmd
		pins             *redis.ScanCmd
		latest, state    *redis.StringCmd
		window, entities *redis.StringSliceCmd
	)
	err := s.Exchange(ctx, func(ctx context.Context, pipe redis.Pipeliner) {
		state = pipe.Get(ctx, keys.Live())
		query = s.AskClock(ctx, pipe)
		index = pipe.HGetAll(ctx, keys.index())
		pins = pipe.HScan(ctx, keys.critical(), 0, "", pinsInView)
		latest = pipe.GetRange(ctx, keys.latest(), 0, HeadSize)
		window = pipe.ZRevRange(ctx, keys.window(), 0, -1)
		entities = pipe.SMembers(ctx, EntitiesKey) // which an ACL may forbid
		tallies = pipe.HGetAll(ctx, keys.counters())
		if folder, data := s.opts.Tally(); data != nil {
			pipe.HSet(ctx, keys.counters(), folder, data)
		}
	})
	if err != nil {
		return nil, err
	}
	v := &View{index: make(map[record.Ref]int64), pins: make(map[string]string), Live: []byte(state.Val()), window: window.Val()}
	if v.Clock, err = s.ReadClock(query); err != nil {
		return nil, err
	}
	if err := s.Refusal(state, index); err != nil {
		return nil, err
	}
	for text, saved := range index.Val() {
		if r, ok := record.ParseRef(text); ok {
			v.index[r], _ = strconv.ParseInt(saved, 10, 64)
		}
	}
	fields, _ := pins.Val()
	for i := 0; i+1 < len(fields); i += 2 {
		v.pins[fields[i]] = fields[i+1]
	}
	head := gjson.GetMany(latest.Val(), "id", "counter")
	v.latest = record.Ref{ID: head[0].Str, Counter: head[1].Uint()}
	v.Entities = slices.DeleteFunc(entities.Val(), func(name string) bool { return !codec.IsName(name) })
	slices.Sort(v.Entities)
	for _, data := range tallies.Val() {
		s.opts.Tallied([]byte(data))
	}
	return v, nil
}

// NextCounter is [record.Folder.TimedCounter] by the records in Redis, at a time on its clock.
func (v *View) NextCounter(nowMillis int64) uint64 {
	newest := v.latest
	for r := range v.index {
		if r.Counter >= newest.Counter {
			newest = r
		}
	}
	saved, listed := v.index[newest]
	if !listed {
		return newest.Counter + 1
	}
	return newest.CounterAfter(time.Duration(nowMillis-saved) * time.Millisecond)
}
