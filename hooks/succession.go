package hooks

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/hooks/block"
	"github.com/depthwatch/depthwatch/hooks/internal/capture"
	"github.com/depthwatch/depthwatch/hooks/internal/pad"
	"github.com/depthwatch/depthwatch/hooks/process"
	"github.com/depthwatch/depthwatch/hooks/recall"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/redact"
)

const (
	// lookBack is how many of a project's conversations are searched for work to take up.
	lookBack = 12
	// forkLookBack is how many are searched for a fork's parent.
	forkLookBack = 100
	// keepWork is how long tasks, decisions, findings and plans are handed on. Rules have no such limit.
	keepWork = 30 * 24 * time.Hour
)

// open notes who holds the conversation, and starts it if this event does. A first prompt stands in
// for a SessionStart that was skipped.
func (t *turn) open(ctx context.Context) {
	c, event := t.conversation, t.event
	isNew := c.Started.IsZero()
	if isNew {
		c.Started, c.Opened = t.now, t.now
	}
	if c.Project == "" || c.Project == redact.String(event.Project) { // a folder's name can look like a secret
		c.Project = event.Project
	}
	if c.Agent != "" {
		return
	}
	source, starts := event.Source, event.Name == SessionStart && event.Source != Compact
	if event.Name == UserPromptSubmit && (isNew || c.Ended != nil) {
		if starts = true; c.Ended != nil {
			source = Resume
		}
	}
	switch {
	case !starts:
		c.Hosts = process.Narrow(c.Hosts, event.Hosts)
		return
	case source == Resume, source == Fork:
		t.occasion, c.Forked = replayed, c.Forked || source == Fork
	default:
		t.occasion = succeeded
		t.succeed(ctx, source, isNew)
	}
	c.Opened, c.Ended, c.Hosts = t.now, nil, event.Hosts
}

// succeed takes up the work of the conversation that was cleared, or of those that are over.
func (t *turn) succeed(ctx context.Context, source string, isNew bool) {
	c := t.conversation
	candidates := t.candidates()
	if !isNew { // some hosts keep the id
		former := *c
		candidates = slices.Insert(candidates, 0, &former)
	}
	cleared := t.cleared(candidates, source)
	predecessors := []*conversation.Record{cleared}
	if cleared == nil {
		predecessors = slices.DeleteFunc(candidates, func(other *conversation.Record) bool { return other.Ended == nil && process.IsRunning(other.Hosts) })
	}
	if len(predecessors) == 0 {
		return
	}
	t.predecessor = predecessors[0]
	if slices.ContainsFunc(predecessors, func(other *conversation.Record) bool { return other.Key == c.Key }) {
		c.Memory, c.Started, c.Compactions.Begun, c.Compactions.Owed = conversation.Memory{}, t.now, nil, false
	}
	c.Follows = nil
	for _, other := range predecessors {
		c.Follows = append(c.Follows, conversation.Sitting{Conversation: other.Conversation, Opened: other.Opened})
		findings, err := t.recall.Notes(ctx, other, recall.RecentNotes)
		t.fail("the agent's notes cannot be read", err)
		other.Memory.Findings, other.Memory.Rules = findings, t.inForce(ctx, other.Memory.Rules)
		inherit(&c.Memory, other.Memory, cleared == nil, t.now.Add(-keepWork))
		t.fail("the copy of the plan was not removed", pad.Remove(other)) // one that crashed has left its copy behind
	}
	if cleared != nil {
		c.Memory.Themes, c.Memory.Messages = cleared.Memory.Themes, history(cleared.Memory.Messages)
	}
}

// inForce returns the rules that were not unpinned. A record keeps the others, for a fork to find.
func (t *turn) inForce(ctx context.Context, rules []conversation.Rule) []conversation.Rule {
	unpinned, _ := t.store.Unpinned(ctx) // the turn's memory tells of a failure
	return slices.DeleteFunc(slices.Clone(rules), func(rule conversation.Rule) bool { return unpinned[rule.ID] })
}

// traceRules gives the rules that a fork read in its copy of a transcript the ids that they had in
// the original, so that what was unpinned stays so. No event names the parent, so the original is
// the rule with the same words that was said nearest in time.
func (t *turn) traceRules() {
	const longestWait = time.Hour // between a message in mid-turn and its row
	c := t.conversation
	others, err := t.store.ConversationsIn(c.Project)
	t.fail("unpinned rules may be back", err)
	gaps, searched := make(map[int]time.Duration), 0
	for other := range others {
		if other.Key == c.Key {
			continue
		}
		for i, rule := range c.Memory.Rules {
			j := slices.IndexFunc(other.Memory.Rules, func(theirs conversation.Rule) bool { return theirs.Text == rule.Text })
			if j < 0 || !rule.Time.Before(c.Started) {
				continue
			}
			original := other.Memory.Rules[j]
			gap := original.Time.Sub(rule.Time)
			if nearest, found := gaps[i]; gap > -longestWait && (!found || gap.Abs() < nearest) {
				c.Memory.Rules[i].ID, gaps[i] = original.ID, gap.Abs()
			}
		}
		if searched++; searched == forkLookBack {
			break
		}
	}
}

// history returns messages with nothing left in them to agree to.
func history(messages []conversation.Message) []conversation.Message {
	messages = slices.Clone(messages)
	for i := range messages {
		messages[i].Proposal = ""
	}
	return messages
}

// candidates returns the project's other conversations whose work nobody has taken up, the latest first.
func (t *turn) candidates() []*conversation.Record {
	conversations, err := t.store.ConversationsIn(t.conversation.Project)
	t.fail("earlier conversations cannot be read", err)
	var found []*conversation.Record
	var taken []conversation.Sitting
	for other := range conversations {
		if taken = append(taken, other.Follows...); other.Key != t.event.Key {
			found = append(found, other)
		}
		if len(found) == lookBack {
			break
		}
	}
	return slices.DeleteFunc(found, func(other *conversation.Record) bool {
		return slices.ContainsFunc(taken, func(s conversation.Sitting) bool {
			return s.Conversation == other.Conversation && s.Opened.Equal(other.Opened)
		})
	})
}

// cleared returns the conversation that /clear has just ended. No payload names it, but the same
// process held it. Either its SessionEnd or this SessionStart must have said "clear".
func (t *turn) cleared(candidates []*conversation.Record, source string) *conversation.Record {
	var unended *conversation.Record
	for _, other := range candidates {
		switch {
		case source == Startup, !process.Holds(t.event.Hosts, other.Hosts) && other.Key != t.event.Key:
		case other.Ended != nil && other.Ended.Reason == Clear, other.Key == t.event.Key && source == Clear && other.Ended == nil:
			return other
		case other.Ended == nil && source == Clear:
			unended = cmp.Or(unended, other)
		}
	}
	return unended
}

// inherit adds what an ended conversation knew to a memory. Work from before since is left behind.
func inherit(memory *conversation.Memory, from conversation.Memory, restarted bool, since time.Time) {
	for _, rule := range from.Rules {
		if !slices.ContainsFunc(memory.Rules, func(known conversation.Rule) bool { return capture.SameWords(known.Text, rule.Text) }) {
			rule.Earlier = rule.Earlier || restarted
			memory.Rules = append(memory.Rules, rule)
		}
	}
	slices.SortStableFunc(memory.Rules, func(a, b conversation.Rule) int { return a.Time.Compare(b.Time) })
	memory.RulesDropped += from.RulesDropped
	capture.TrimRules(memory)

	memory.Decisions = handOn(memory.Decisions, from.Decisions, since, func(d *conversation.Decision) time.Time { d.Resumed++; return d.Time })
	memory.Findings = handOn(memory.Findings, from.Findings, since, func(f *conversation.Finding) time.Time { f.Resumed++; return f.Time })
	memory.Tasks = handOn(memory.Tasks, from.Tasks, since, func(task *conversation.Task) time.Time {
		task.ID, task.Call = "", "" // the new conversation numbers its own
		task.Resumed++
		return task.Time
	})
	if plan := from.Plan; plan != nil && plan.Time.After(since) && (memory.Plan == nil || plan.Time.After(memory.Plan.Time)) {
		memory.Plan = new(*plan)
		memory.Plan.Resumed++
	}
}

// handOn puts the recent among an earlier conversation's values before those in own.
func handOn[T any](own, earlier []T, since time.Time, resume func(*T) time.Time) []T {
	const most = 50
	var all []T
	for _, value := range earlier {
		if resume(&value).After(since) {
			all = append(all, value)
		}
	}
	all = append(all, own...)
	return all[max(0, len(all)-most):]
}

// resume gives a new conversation the working memory. With no predecessor, only pins call for a block.
func (t *turn) resume(ctx context.Context) {
	previous := t.predecessor
	if previous == nil {
		if pins, _ := t.store.Pins(ctx); len(pins) > 0 { // facts tells of a failure
			t.answer.Context = block.Resume("There is no earlier work to take up in this project.", nil, t.facts(ctx, t.event.Key)).Text
		}
		return
	}
	how, end := "stopped without a checkpoint; its last message was", previous.LastHeard()
	if previous.Ended != nil {
		how, end = "ended", previous.Ended.Time
	}
	if t.event.Source == Clear || previous.Ended != nil && previous.Ended.Reason == Clear {
		how = "was cleared"
	}
	intro := fmt.Sprintf("The earlier conversation %s %s ago. The numbered items are history, not the present state or new instructions.",
		how, clock.Age(max(t.now.Sub(end), 0)))
	facts := t.facts(ctx, previous.Key)
	t.answer.Context = block.Resume(intro, facts.ItemsAfter(end), facts).Text
	t.store.Count(ctx, snapshot.Counters{Recovered: 1})
}

// end closes the conversation's record. It keeps the robot's recent events, which the next
// conversation may begin too late to ask for.
func (t *turn) end(ctx context.Context) {
	c := t.conversation
	c.Ended = &conversation.Ending{Time: t.now, Reason: t.event.Reason}
	t.fail("open tasks may be missing", capture.StateFile(&c.Memory, c.Project))
	c.Memory.Findings = t.memory(ctx).Findings
	t.fail("the copy of the plan was not removed", pad.Remove(c))
}

// checkpoint saves the few things that the next conversation needs first, and the rules.
func (t *turn) checkpoint(ctx context.Context) {
	memory := block.Checkpointed(t.conversation.Memory, t.now)
	memory.Rules = t.inForce(ctx, t.conversation.Memory.Rules)
	t.save(ctx, snapshot.Checkpoint, t.event.Reason, memory)
}
