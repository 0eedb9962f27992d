package hooks

import (
	"slices"
	"strings"
	"time"
)

// relay returns the problems that an event is to show. The host shows the user nothing of
// PreCompact, PostCompact and SessionEnd, so theirs wait for the conversation's next event, or after
// its end for the project's.
func (h *Handler) relay(event Event, answer Answer) []string {
	conversation, project := "conversation "+event.Key.Conversation, "project "+event.Project
	var postponed []string
	switch event.Name {
	case PreCompact, PostCompact, SessionEnd:
		listener := conversation
		if event.Name == SessionEnd {
			listener, postponed = project, h.store.Postponed(conversation)
		}
		when := "at " + string(event.Name) + " (" + h.store.Now().Time.Local().Format(time.DateTime) + "): "
		for _, problem := range answer.Problems {
			if event.Name == SessionEnd || !strings.HasSuffix(problem, stillUnread) { // the next event has a newer figure
				postponed = append(postponed, when+problem)
			}
		}
		if len(postponed) > 0 {
			_ = h.store.Postpone(listener, postponed) // the next event then fails too, and says so
		}
		return answer.Problems
	case SessionStart, UserPromptSubmit, Stop:
		postponed = slices.Concat(h.store.Postponed(project), h.store.Postponed(conversation))
	default:
		if answer.Notice != "" { // the block, which a skipped SessionStart left to a tool call
			postponed = h.store.Postponed(conversation)
		}
	}
	postponed = slices.DeleteFunc(postponed, func(line string) bool {
		return slices.ContainsFunc(answer.Problems, func(problem string) bool { return strings.HasSuffix(line, problem) })
	})
	return append(postponed, answer.Problems...)
}

// relayBy is [Handler.relay] for a disk that may hang: at the deadline, the event has only its own problems.
func (h *Handler) relayBy(deadline time.Time, event Event, answer Answer) []string {
	relayed := make(chan []string, 1)
	go func() {
		problems := answer.Problems
		defer func() { _ = recover(); relayed <- problems }() // a panic here would be exit status 2
		problems = h.relay(event, answer)
	}()
	select {
	case problems := <-relayed:
		return problems
	case <-time.After(time.Until(deadline)):
		return answer.Problems
	}
}
