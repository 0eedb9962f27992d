package snapshot

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/redis/go-redis/v9"
	"github.com/tidwall/gjson"
)

// headSize is enough of a stored value's beginning to hold its version, id and counter, in bytes.
const headSize = 127

// pinsInView is about how many pins come with a view. Any others take a round trip more.
const pinsInView = 32

// view is what one round trip tells of an entity in Redis: all that a hook needs, unless there
// turn out to be records to fetch.
type view struct {
	clock    redisClock
	index    map[ref]int64 // when each record was saved, on Redis's clock
	latest   ref           // its id and counter only
	window   []string
	pins     map[string]string // by id
	live     []byte
	entities []string

	lost    []ref // listed but absent or damaged, and yet to be taken out of the index
	merged  bool  // as far as there was time for
	failure error // of a merge, which is not tried again
}

// withView calls use with a view of Redis: a new one, or a one-shot store's only one.
func (s *Store) withView(ctx context.Context, use func(*view) error) error {
	if !s.opts.OneShot {
		v, err := s.look(ctx)
		if err != nil {
			return err
		}
		return use(v)
	}
	s.redis.mu.Lock()
	defer s.redis.mu.Unlock()
	if s.redis.view == nil && s.redis.err == nil {
		s.redis.view, s.redis.err = s.look(ctx)
	}
	if s.redis.view == nil {
		return s.redis.err
	}
	return use(s.redis.view)
}

func (s *Store) look(ctx context.Context) (*view, error) {
	var (
		keys             = s.keys()
		clock            clockQuery
		index, tallies   *redis.MapStringStringCmd
		pins             *redis.ScanCmd
		latest, live     *redis.StringCmd
		window, entities *redis.StringSliceCmd
	)
	err := s.exchange(ctx, func(ctx context.Context, pipe redis.Pipeliner) {
		live = pipe.Get(ctx, keys.live())
		clock = s.askClock(ctx, pipe)
		index = pipe.HGetAll(ctx, keys.index())
		pins = pipe.HScan(ctx, keys.critical(), 0, "", pinsInView)
		latest = pipe.GetRange(ctx, keys.latest(), 0, headSize)
		window = pipe.ZRevRange(ctx, keys.window(), 0, -1)
		entities = pipe.SMembers(ctx, entitiesKey) // which an ACL may forbid
		tallies = pipe.HGetAll(ctx, keys.counters())
		s.shareTally(ctx, pipe)
	})
	if err != nil {
		return nil, err
	}
	v := &view{index: make(map[ref]int64), pins: make(map[string]string), live: []byte(live.Val()), window: window.Val()}
	if v.clock, err = s.readClock(clock); err != nil {
		return nil, err
	}
	if err := s.redis.Refusal(live, index); err != nil {
		return nil, err
	}
	for text, saved := range index.Val() {
		if r, ok := parseRef(text); ok {
			v.index[r], _ = strconv.ParseInt(saved, 10, 64)
		}
	}
	fields, _ := pins.Val()
	for i := 0; i+1 < len(fields); i += 2 {
		v.pins[fields[i]] = fields[i+1]
	}
	head := gjson.GetMany(latest.Val(), "id", "counter")
	v.latest = ref{id: head[0].Str, counter: head[1].Uint()}
	v.entities = slices.DeleteFunc(entities.Val(), func(name string) bool { return !isName(name) })
	slices.Sort(v.entities)
	s.noteTallies(tallies.Val())
	return v, nil
}

// refs lists the records in Redis, newest first.
func (v *view) refs() []ref { return slices.SortedFunc(maps.Keys(v.index), newestFirst) }

// counter returns the highest counter in Redis.
func (v *view) counter() uint64 {
	highest := v.latest.counter
	for r := range v.index {
		highest = max(highest, r.counter)
	}
	return highest
}
