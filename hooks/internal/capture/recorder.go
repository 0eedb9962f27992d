// Package capture turns what is said and done in a conversation into its [conversation.Memory]: the
// user's standing rules and history, agreed decisions, open tasks, the plan, themes and the last messages.
//
// It hears most things twice, from the host's event and later from the transcript, and either may
// be missing. Hearing a thing again changes nothing, and the transcript has the last word on order.
package capture

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/hooks/internal/phrase"
	"github.com/depthwatch/depthwatch/hooks/internal/transcript"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/redact"
)

const (
	lastMessages  = 5
	condensedSize = 200 // characters
	// themeMessages is how far back themes are looked for when many messages come at once.
	themeMessages = 40
	maxThemes     = 8
	// maxAhead bounds what waits for a transcript that may never come.
	maxAhead = 32
	// lazyRead is how many bytes of a transcript with nothing in them are read again rather than noted as read.
	lazyRead = 128 << 10
)

// A Recorder adds to one conversation's memory. It is for one event, and must be closed.
type Recorder struct {
	opts   Options
	memory *conversation.Memory
	cursor *conversation.Cursor
	isMain bool // a sub-agent has no user
	now    time.Time

	project string

	transcript  string    // its path, once it is being read
	size        int64     // of the transcript, as far as is known
	first       time.Time // of the earliest message read
	messages    []message // by time
	plan        *conversation.Plan
	prompts     []prompt // that wait to be taken in
	promptBytes int
	liftsDue    int                  // see passesOver
	skipped     int64                // where the last message is in the transcript, if it is the assistant's and was skipped
	said        []conversation.Entry // for the log
	agreement   *phrase.Agreement
	glance      *phrase.Glance
}

// message is a [conversation.Message] that is condensed only if it is still among the last at the end.
type message struct {
	conversation.Message
	whole      string // empty once condensed
	offerKnown bool
}

// New returns a Recorder for a conversation, at the given time.
func New(conv *conversation.Record, opts Options, now time.Time) *Recorder {
	r := &Recorder{
		opts: opts, memory: &conv.Memory, cursor: &conv.Cursor,
		isMain: conv.Agent == "", now: now, project: conv.Project, size: conv.Cursor.Offset,
	}
	for _, kept := range r.memory.Messages {
		r.messages = append(r.messages, message{Message: kept})
	}
	return r
}

// User takes in a prompt from an event.
func (r *Recorder) User(text string) {
	if r.isMain && transcript.Typed(text) {
		r.fromEvent(conversation.User, text)
	}
}

// Assistant takes in a reply from an event.
func (r *Recorder) Assistant(text string) {
	if strings.TrimSpace(text) != "" {
		r.fromEvent(conversation.Assistant, text)
	}
}

func (r *Recorder) fromEvent(role, text string) {
	sum := digest(role, text)
	if sum == r.cursor.Last { // for once, the transcript was first
		r.cursor.Last = ""
		return
	}
	at := r.next()
	r.cursor.Last = ""
	r.cursor.Ahead = last(append(r.cursor.Ahead, conversation.Heard{Digest: sum, Time: at, Offset: r.size}), maxAhead)
	r.hear(message{Message: conversation.Message{Role: role, Time: at}, whole: text}, at, false)
}

// next returns the time of what is said now, which is after all that was said before, whatever the clock has done.
func (r *Recorder) next() time.Time {
	at := r.now
	follow := func(earlier time.Time) {
		if !at.After(earlier) {
			at = earlier.Add(time.Microsecond)
		}
	}
	for _, m := range last(r.messages, 1) {
		follow(m.Time)
	}
	for _, rule := range r.memory.Rules {
		follow(rule.Time)
		for _, later := range rule.Later {
			follow(later.Time)
		}
	}
	return at
}

// until returns the messages up to a time.
func (r *Recorder) until(at time.Time) []message {
	n := len(r.messages)
	for n > 0 && r.messages[n-1].Time.After(at) {
		n--
	}
	return r.messages[:n]
}

// hear takes in a message at its place in time. It answers the last message up to follows. An echo
// is a message that was heard before.
func (r *Recorder) hear(m message, follows time.Time, echo bool) {
	if m.Role == conversation.User {
		m.whole = r.queueUser(m.whole, m.Time, echo, r.until(follows))
	} else {
		r.skipped = 0
		r.hearPlan(m.whole, m.Time)
		if !echo {
			r.hearChecklist(m.whole, m.Time)
		}
	}
	r.messages = slices.Insert(r.messages, len(r.until(m.Time)), m)
	if len(r.messages) > 2*themeMessages {
		r.messages = slices.Delete(r.messages, 0, themeMessages)
	}
}

// Close does the work that was put off in case a later message made it needless. It returns the
// user's messages that were new, for the log.
func (r *Recorder) Close() []conversation.Entry {
	r.takePrompts()
	r.noteThemes(last(r.messages, themeMessages))
	r.memory.Messages = nil
	for _, m := range last(r.messages, lastMessages) {
		if m.Role == conversation.Assistant {
			offerIn(&m)
		}
		m.Text = m.opening()
		r.memory.Messages = append(r.memory.Messages, m.Message)
	}
	if r.plan != nil {
		r.memory.Plan = finishPlan(*r.plan)
	}
	return r.said
}

func (r *Recorder) noteThemes(messages []message) {
	const reach = 4 << 10
	var keys []string // of the themes
	for _, m := range messages {
		if m.whole == "" {
			continue
		}
		text := phrase.Key(m.whole[:min(len(m.whole), reach)])
		for i, theme := range r.opts.Themes {
			if i == len(keys) {
				keys = append(keys, phrase.Key(theme))
			}
			if phrase.Mentions(text, keys[i]) {
				others := slices.DeleteFunc(r.memory.Themes, func(known string) bool { return known == theme })
				r.memory.Themes = last(append(others, theme), maxThemes)
			}
		}
	}
}

// condense returns the start of a text as one line. It redacts before it cuts, as half a secret
// would no longer be known for one.
func condense(text string, limit int) string {
	const margin = 1 << 10
	text = strings.Join(strings.Fields(redact.String(text[:min(len(text), 4*limit+margin)])), " ")
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return strings.Clone(text)
}

func digest(role, text string) string {
	const reach = 4 << 10
	text = strings.TrimSpace(text)
	sum := sha256.Sum256([]byte(role + text[:min(len(text), reach)] + text[max(0, len(text)-reach):]))
	return hex.EncodeToString(sum[:6])
}

// last returns at most the last n values.
func last[T any](values []T, n int) []T { return values[max(0, len(values)-n):] }
