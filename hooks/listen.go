package hooks

import (
	"slices"

	"github.com/depthwatch/depthwatch/hooks/internal/capture"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/history"
)

// listen captures from the transcript, and then from the event, which is ahead of it.
func (t *turn) listen() {
	c := t.conversation
	recorder, known := capture.New(c, t.opts.Capture, t.now), slices.Clone(c.Memory.Rules)
	if t.event.Transcript != "" {
		isFirst := c.Cursor.Offset == 0
		reading, err := recorder.Transcript(t.event.Transcript, t.start.Add(t.opts.share(transcriptShare)))
		t.fail("the transcript cannot be read", err)
		if !reading.First.IsZero() && reading.First.Before(c.Started) && !c.Forked {
			c.Started = reading.First
		}
		for _, boundary := range reading.Boundaries {
			t.noteBoundary(boundary, isFirst)
		}
		if c.Cursor.Unread > 0 {
			t.problems = append(t.problems, conversation.UnreadError(c.Cursor.Unread))
		}
	}
	switch tool := t.event.Tool; t.event.Name {
	case UserPromptSubmit:
		recorder.User(t.event.Prompt)
	case Stop:
		recorder.Assistant(t.event.Reply)
	case PostToolUse:
		recorder.Tool(tool.ID, tool.Name, tool.Input, tool.Output)
	}
	t.fail("`recall` will not find the user's message", history.Append(t.store, c, recorder.Close()))
	t.tellOfRules(known)
	t.hearSummary()
}

// hearSummary takes the rules that a compaction's summary quotes, as far as the user typed them.
func (t *turn) hearSummary() {
	quotes := capture.QuotedRules(t.event.Summary)
	if len(quotes) == 0 || t.conversation.Agent != "" {
		return
	}
	said, err := t.recall.Said(t.conversation)
	t.fail("the summary's rules were not checked", err)
	for _, quote := range quotes {
		_, _ = capture.Nominate(&t.conversation.Memory, said, quote, conversation.BySummary) // one that does not check out is no rule
	}
}

// guidance returns what the summariser is asked.
func (t *turn) guidance() string {
	const (
		words = `For this summary, keep word for word the user's prohibitions and standing orders, and what the user agreed to. Add no order or consent that the user did not give.
Give each rule that the user meant to last beyond the task at hand, and has not lifted, on a line of its own, copied exactly from the user's message:
` + capture.RuleLabel + ` "the user's sentence"
`
		work  = `Keep the open tasks and the plan. Leave out earlier "Recovery Check" blocks.`
		robot = `Keep the open tasks, the plan, the current waypoint, the tour's progress and the last decision, each as of when it was true.
Leave out raw depth frames, images, point clouds and earlier "Recovery Check" blocks: a fresh check follows the compaction.`
	)
	if !t.hasRobot() {
		return words + work
	}
	return words + robot
}
