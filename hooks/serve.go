package hooks

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/depthwatch/depthwatch/snapshot/inert"
	"github.com/depthwatch/depthwatch/snapshot/redact"
)

// maxInput is the limit of one event, in bytes.
const maxInput = 64 << 20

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
// deadline Serve leaves the work unfinished, which the store is made to survive.
func Serve(stdin io.Reader, stdout, stderr io.Writer, protocol Protocol, open func() (*Handler, error)) {
	start := time.Now()
	handlers := make(chan *Handler, 1)
	events := make(chan Event, 1)
	answers := make(chan Answer, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				answers <- failure(fmt.Errorf("the hook failed, which is a bug: %v", cause))
			}
		}()
		handler, openErr := open()
		if openErr == nil {
			handlers <- handler
		}
		input, readErr := readObject(stdin)
		event, decodeErr := protocol.Decode(input)
		events <- event
		for _, err := range []error{openErr, readErr, decodeErr} {
			if err != nil {
				answers <- failure(fmt.Errorf("nothing was saved or recovered: %w", err))
				return
			}
		}
		ctx, cancel := context.WithDeadline(context.Background(), start.Add(handler.opts.Deadline))
		defer cancel()
		answers <- handler.Handle(ctx, event)
	}()

	answer, handler := await(start, handlers, answers)
	var event Event
	select {
	case event = <-events:
	default:
		if len(answer.Problems) > 0 && answer.Problems[0] == errLate.Error() {
			answer = failure(errors.New("no whole event came on stdin within the hook's deadline"))
		}
	}
	for i, problem := range answer.Problems {
		answer.Problems[i] = redact.String(problem)
		fmt.Fprintln(stderr, "depthwatch:", answer.Problems[i])
	}
	if handler != nil && event.Key.Conversation != "" {
		answer.Problems = handler.relayBy(start.Add(handler.opts.share(relayShare)), event, answer)
	}
	_, _ = stdout.Write(protocol.Encode(event, answer)) // a host that has gone cannot be told
}

var errLate = errors.New("the hook ran out of time, so this event may not be saved: `depthwatch doctor` tests the set-up")

// await returns the answer, or a failure at the deadline: the default one until the settings are known.
// The handler is nil if none could be opened.
func await(start time.Time, handlers <-chan *Handler, answers <-chan Answer) (Answer, *Handler) {
	var handler *Handler
	late := time.NewTimer(Options{Deadline: defaultDeadline}.share(answerShare))
	defer late.Stop()
	for {
		select {
		case handler = <-handlers:
			late.Reset(time.Until(start.Add(handler.opts.share(answerShare))))
		case answer := <-answers:
			if len(handlers) > 0 {
				handler = <-handlers
			}
			return answer, handler
		case <-late.C:
			return failure(errLate), handler
		}
	}
}

func failure(err error) Answer { return Answer{Problems: []string{inert.Text(err.Error(), 500)}} }

// readObject reads one JSON object, and does not wait for the end of a stream that stays open after it.
func readObject(r io.Reader) ([]byte, error) {
	const step = 64 << 10
	var input []byte
	for len(input) <= maxInput {
		if cap(input)-len(input) < step {
			input = slices.Grow(input, max(step, 3*len(input)))
		}
		n, err := r.Read(input[len(input):cap(input)])
		input = input[:len(input)+n]
		object := bytes.TrimSpace(bytes.TrimPrefix(input, []byte("\ufeff")))
		switch {
		case bytes.HasPrefix(object, []byte("{")) && bytes.HasSuffix(object, []byte("}")) && gjson.ValidBytes(object):
			return object, nil
		case err == io.EOF:
			return object, errors.New("the input is not one JSON object")
		case err != nil:
			return object, err
		}
	}
	return input, fmt.Errorf("an event is limited to %d MB", maxInput>>20)
}
