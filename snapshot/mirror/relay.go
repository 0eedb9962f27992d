package mirror

import (
	"bytes"
	"context"
	"encoding/json"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/tidwall/gjson"

	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/internal/loop"
	"github.com/depthwatch/depthwatch/snapshot/internal/replica"
	"github.com/depthwatch/depthwatch/snapshot/live"
)

// A reader waits for an answer no longer than depth stays fresh, since the answer may speak of the present.
// Redis keeps a question or an answer that nobody takes for questionLife.
const answerWait, questionLife = live.MinStaleAfter, 5 * time.Second

// The sidecar's work is bounded by these: the questions that wait, of which the oldest gives way, and the bytes of one.
const mostWaiting, longestQuestion = 16, 2 << 10

// An Answerer replies to a question, which is the target of an HTTP request. The reply is a line of JSON, which
// bytes that hold no text may follow. It is nil for a question that the reader has to work out itself.
type Answerer func(ctx context.Context, target string) []byte

type question struct {
	Version int    `json:"version"`
	ID      string `json:"id"`
	Route   string `json:"route"`
}

// answerQuestions takes them one at a time until ctx ends. It logs no fault: the beat tells of Redis's,
// and readers answer for themselves meanwhile.
func (m *mirror) answerQuestions(ctx context.Context, answer Answerer) {
	loop.Repeat(ctx, answerWait, nil, func() {
		m.answers.Store(true)
		for m.answers.Load() {
			m.answers.Store(m.answerNext(ctx, answer) == nil)
		}
	})
}

func (m *mirror) answerNext(ctx context.Context, answer Answerer) error {
	var q question
	data, err := await(ctx, m.store, m.redis.Keys.Questions(), func(redis.Pipeliner) {})
	if err != nil || len(data) > longestQuestion || codec.Decode(data, &q) != nil || !codec.IsName(q.ID) {
		return err
	}
	reply := redacted(answer(ctx, q.Route))
	var pushed redis.Cmder
	if err := m.redis.Exchange(ctx, func(ctx context.Context, pipe redis.Pipeliner) {
		pushed = push(ctx, pipe, m.redis.Keys.Answer(q.ID), reply)
	}); err != nil {
		return err
	}
	return m.redis.Refusal(pushed)
}

// redacted returns a reply as Redis may hold it, or nil.
func redacted(reply []byte) []byte {
	line, _, _ := bytes.Cut(reply, []byte("\n"))
	clean, err := codec.Encode(json.RawMessage(line))
	if err != nil || len(line) == 0 || len(reply) > codec.MaxSize {
		return nil
	}
	return append(clean, reply[len(line):]...)
}

// Ask puts a question to the sidecar through Redis, and returns its [Answerer]'s reply. That spares a reader
// the megabytes that the answer is made from. The reply is empty unless the sidecar gave one in time.
func Ask(ctx context.Context, s *snapshot.Store, target string) []byte {
	q, keys := question{codec.Version, codec.RandomHex(8), target}, s.Replica().Keys
	data, err := codec.Encode(q)
	isWhole := err == nil && len(data) <= longestQuestion && gjson.GetBytes(data, "route").Str == target // and not redacted
	if !isWhole || !isAnswering(ctx, s) {
		return nil
	}
	asked := time.Now()
	reply, err := await(ctx, s, keys.Answer(q.ID), func(pipe redis.Pipeliner) { push(ctx, pipe, keys.Questions(), data) })
	if err != nil || time.Since(asked) > answerWait {
		return nil
	}
	return reply
}

// isAnswering reports whether the entity's one sidecar has just said that it takes questions.
func isAnswering(ctx context.Context, s *snapshot.Store) bool {
	ctx, cancel := context.WithTimeout(ctx, s.Options().RedisTimeout) // patience is for the reading that follows a no
	defer cancel()
	var query replica.ClockQuery
	var head *redis.StringCmd
	if s.Replica().Exchange(ctx, func(ctx context.Context, pipe redis.Pipeliner) {
		query, head = s.Replica().AskClock(ctx, pipe), pipe.GetRange(ctx, s.Replica().Keys.Live(), 0, replica.HeadSize)
	}) != nil {
		return false
	}
	now, err := s.Replica().ReadClock(query)
	fields := gjson.GetMany(head.Val(), "answers", "written_at")
	return err == nil && fields[0].Bool() && now.Ours.Sub(now.Stamp(fields[1].Int())).Abs() < live.MinStaleAfter
}

func push(ctx context.Context, pipe redis.Pipeliner, list string, data []byte) redis.Cmder {
	pushed := pipe.RPush(ctx, list, data)
	pipe.LTrim(ctx, list, -mostWaiting, -1)
	pipe.Expire(ctx, list, questionLife)
	return pushed
}

// await takes a list's first entry, which is empty if none comes within answerWait. What first queues goes
// in the same round trip. The wait is no silence of Redis's, so it passes by the replica's own timeout.
func await(ctx context.Context, s *snapshot.Store, list string, first func(redis.Pipeliner)) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, answerWait+s.Options().RedisTimeout)
	defer cancel()
	var popped *redis.StringSliceCmd
	if err := s.Replica().Link.Exchange(ctx, func(pipe redis.Pipeliner) {
		first(pipe)
		popped = pipe.BLPop(ctx, answerWait, list)
	}); err != nil {
		return nil, err
	} else if pair := popped.Val(); len(pair) == 2 {
		return []byte(pair[1]), nil
	}
	return nil, s.Replica().Refusal(popped)
}
