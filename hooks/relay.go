package hooks

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

// postponed is a problem of an earlier event, as it waits in the store.
type postponed string

// happened parts when a problem happened from what it was.
const happened = "): "

func (p postponed) Error() string { return string(p) }

// repeats reports whether a problem is the same one again.
func (p postponed) repeats(problem error) bool {
	_, what, _ := strings.Cut(string(p), happened)
	return what == problem.Error()
}

// relay returns the problems that an event is to show. The host shows the user nothing of
// PreCompact, PostCompact and SessionEnd, so theirs wait for the conversation's next event, or after
// its end for the project's.
func (h *Handler) relay(event Event, answer Answer) []error {
	own, project := "conversation "+event.Key.Conversation, "project "+event.Project
	var lines []string
	switch event.Name {
	case PreCompact, PostCompact, SessionEnd:
		listener := own
		if event.Name == SessionEnd {
			listener, lines = project, h.store.Postponed(own)
		}
		when := "at " + string(event.Name) + " (" + h.store.Now().Time.Local().Format(time.DateTime) + happened
		for _, problem := range answer.Problems {
			// Of an unread transcript, the next event has a newer figure.
			if _, unread := errors.AsType[conversation.UnreadError](problem); !unread || event.Name == SessionEnd {
				lines = append(lines, when+problem.Error())
			}
		}
		if len(lines) > 0 {
			_ = h.store.Postpone(listener, lines) // the next event then fails too, and says so
		}
		return answer.Problems
	case SessionStart, UserPromptSubmit, Stop:
		lines = slices.Concat(h.store.Postponed(project), h.store.Postponed(own))
	default:
		if answer.Notice != "" { // the block, which a skipped SessionStart left to a tool call
			lines = h.store.Postponed(own)
		}
	}
	var problems []error
	for _, line := range lines {
		if earlier := postponed(line); !slices.ContainsFunc(answer.Problems, earlier.repeats) {
			problems = append(problems, earlier)
		}
	}
	return append(problems, answer.Problems...)
}
