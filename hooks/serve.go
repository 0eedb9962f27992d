package hooks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"time"
)

// A Protocol translates between one host's JSON and a [Handler].
type Protocol interface {
	// Decode reads an event. With an error, it returns what it could tell of it.
	Decode(input []byte) (Event, error)
	// Encode returns what to print in answer, which may be nothing.
	Encode(Event, Answer) []byte
}

// Serve reads one event from stdin and writes the answer to stdout, for a process that then exits
// with status 0.
//
// This is the one place that decides how a hook fails. Bad settings, bad input, a panic and the
// deadline all become a valid answer that says what went wrong, and a line on stderr. At the
// deadline Serve leaves the work unfinished, which the store is made to survive. A block counts as
// given only once it has been written to stdout.
func Serve(stdin io.Reader, stdout, stderr io.Writer, protocol Protocol, open func() (*Handler, error)) {
	start := time.Now()
	handlers := make(chan *Handler, 1)
	events := make(chan Event, 1)
	outcomes := make(chan outcome, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				outcomes <- failed(fmt.Errorf("the hook failed, which is a bug: %v", cause))
			}
		}()
		growStack()
		handler, openErr := open()
		if openErr == nil {
			handlers <- handler
		}
		input, readErr := readObject(stdin)
		event, decodeErr := protocol.Decode(input)
		events <- event
		if err := cmp.Or(openErr, readErr, decodeErr); err != nil {
			outcomes <- failed(fmt.Errorf("nothing was saved or recovered: %w", err))
			return
		}
		ctx, cancel := context.WithDeadline(context.Background(), start.Add(handler.opts.Deadline))
		defer cancel()
		answer, given := handler.answer(ctx, event)
		outcomes <- outcome{answer, given}
	}()

	result, handler := await(start, handlers, outcomes)
	var event Event
	select {
	case event = <-events:
	default:
		if errors.Is(errors.Join(result.Problems...), errLate) {
			result = failed(errors.New("no whole event came on stdin within the hook's deadline"))
		}
	}
	for _, problem := range result.Problems {
		fmt.Fprintln(stderr, "depthwatch:", problem)
	}
	if handler == nil || event.Key.Conversation == "" {
		_, _ = stdout.Write(protocol.Encode(event, result.Answer)) // a host that has gone cannot be told
		return
	}
	answer := result.Answer
	answer.Problems = by(start.Add(handler.opts.share(relayShare)), answer.Problems, func(context.Context) []error {
		return handler.relay(event, result.Answer)
	})
	if _, err := stdout.Write(protocol.Encode(event, answer)); err == nil {
		by(start.Add(handler.opts.share(givenShare)), false, func(ctx context.Context) bool { result.given(ctx); return true })
	}
}

// growStack gives the goroutine at once the stack that answering takes. Growing it by steps, from deep
// inside encoding/json, costs a hook 2% of its time.
//
//go:noinline
func growStack() {
	var room [24 << 10]byte
	runtime.KeepAlive(&room)
}

// outcome is an answer, and what to call once it has been written out.
type outcome struct {
	Answer
	given func(context.Context)
}

func failed(err error) outcome { return outcome{failure(err), nothingGiven} }

// by returns the result of work on a disk that may hang: at the deadline, or after a panic, it returns fallback.
func by[T any](deadline time.Time, fallback T, work func(context.Context) T) T {
	ctx, cancel := context.WithDeadline(context.Background(), deadline)
	defer cancel()
	results := make(chan T, 1)
	go func() {
		result := fallback
		defer func() { _ = recover(); results <- result }() // a panic here would be exit status 2
		result = work(ctx)
	}()
	select {
	case result := <-results:
		return result
	case <-ctx.Done():
		return fallback
	}
}

var errLate = errors.New("the hook ran out of time, so this event may not be saved: `depthwatch doctor` tests the set-up")

// await returns the outcome, or a failure at the deadline: the default one until the settings are known.
// The handler is nil if none could be opened.
func await(start time.Time, handlers <-chan *Handler, outcomes <-chan outcome) (outcome, *Handler) {
	var handler *Handler
	late := time.NewTimer(Options{Deadline: defaultDeadline}.share(answerShare))
	defer late.Stop()
	for {
		select {
		case handler = <-handlers:
			late.Reset(time.Until(start.Add(handler.opts.share(answerShare))))
		case result := <-outcomes:
			if len(handlers) > 0 {
				handler = <-handlers
			}
			return result, handler
		case <-late.C:
			return failed(errLate), handler
		}
	}
}
