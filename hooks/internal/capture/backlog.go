package capture

import (
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

// A batch of prompts is full at this many, or at this many bytes with the replies before them.
const (
	batchPrompts = 1024
	batchBytes   = 1 << 20
	// maxBatches is how many may be under way at once.
	maxBatches = 4
)

// A prompt is a user's message, with all that its meaning depends on besides the rules so far.
type prompt struct {
	text      string
	at        time.Time
	echo      bool
	lastSpoke time.Time // when the user did, or zero
	answers   message   // the assistant's message just before it, if there is one
	afterPlan bool      // that message is the latest plan
}

// A backlog holds the prompts whose rules and decisions are not yet in the memory. Reading prompts is
// most of the work in a long chat, so full batches are read on other cores while the transcript is
// scanned, and each then takes its turn at the rules and decisions, which nothing else touches.
type backlog struct {
	prompts []prompt
	bytes   int
	// batches are those under way, oldest first. Each yields what it panicked with, or nil.
	batches []chan any
	applied chan struct{} // closed when the latest has had its turn
}

// queueUser adds a user's message to the backlog, given the messages before it.
func (r *Recorder) queueUser(text string, at time.Time, echo bool, before []message) {
	p := prompt{text: text, at: at, echo: echo, lastSpoke: lastUserTime(before)}
	if n := len(before); n > 0 && before[n-1].Role == conversation.Assistant {
		p.answers, p.afterPlan = before[n-1], r.isLatestPlan(before[n-1].Time)
	}
	b := &r.backlog
	b.prompts, b.bytes = append(b.prompts, p), b.bytes+len(text)+len(p.answers.whole)
	if len(b.prompts) < batchPrompts && b.bytes < batchBytes {
		return
	}
	b.await(maxBatches - 1)
	prompts, turn, applied, outcome := b.prompts, b.applied, make(chan struct{}), make(chan any, 1)
	*b = backlog{prompts: make([]prompt, 0, batchPrompts), batches: append(b.batches, outcome), applied: applied}
	go func() {
		defer func() { close(applied); outcome <- recover() }()
		readings := readAll(prompts)
		if turn != nil {
			<-turn
		}
		r.apply(prompts, readings)
	}()
}

// await waits until at most n batches are under way. A batch's panic goes on here, where a hook can catch it.
func (b *backlog) await(n int) {
	for len(b.batches) > n {
		cause := <-b.batches[0]
		if b.batches = b.batches[1:]; cause != nil {
			panic(cause)
		}
	}
}

// catchUp empties the backlog.
func (r *Recorder) catchUp() {
	r.backlog.await(0)
	r.hearUser(r.backlog.prompts...)
	r.backlog = backlog{}
}

// lastUserTime returns the time of the user's last message, or zero.
func lastUserTime(messages []message) time.Time {
	for _, m := range slices.Backward(messages) {
		if m.Role == conversation.User {
			return m.Time
		}
	}
	return time.Time{}
}
