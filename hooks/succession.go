package hooks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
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

// keepWork is how long tasks, decisions, findings and plans are handed on. Rules have no such limit.
const keepWork = 30 * 24 * time.Hour

// open notes who holds the conversation, and starts it if this event does. A first prompt stands in
// for a SessionStart that was skipped.
func (t *turn) open(ctx context.Context) {
	c, event := t.conversation, t.event
	isNew := c.Started.IsZero()
	if isNew {
		c.Started, c.Opened = t.now, t.now
	}
	if c.Project == "" || strings.Contains(c.Project, redact.Mark) { // as the first release stored a name that looked like a secret
		c.Project = event.Project
	}
	if c.Agent != "" {
		c.Hosts = process.Narrow(c.Hosts, event.Hosts)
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
		c.Due, c.Forked = &conversation.Due{Occasion: conversation.AfterReplay}, c.Forked || source == Fork
	default:
		c.Due = &conversation.Due{Occasion: conversation.AtStart}
		t.succeed(ctx, source, isNew)
	}
	c.Opened, c.Ended, c.Hosts = t.now, nil, event.Hosts
	t.fail("old copies of plans were not removed", pad.Sweep(c))
}

// succeed takes up the work of the conversation that was cleared, or of those that are over.
func (t *turn) succeed(ctx context.Context, source string, isNew bool) {
	c := t.conversation
	predecessors, wasCleared := t.predecessors(ctx, source, isNew)
	if len(predecessors) == 0 {
		return
	}
	c.Due.Predecessor = describePredecessor(predecessors[0], source)
	if slices.ContainsFunc(predecessors, func(other *conversation.Record) bool { return other.Key == c.Key }) {
		c.Memory, c.Adopted, c.Started = conversation.Memory{}, conversation.Adopted{}, t.now
		c.Compactions.Abandon()
	}
	c.Follows = nil
	for _, other := range predecessors {
		c.Follows = append(c.Follows, conversation.Session{Conversation: other.Conversation, Opened: other.Opened})
		findings, err := t.recall.Notes(ctx, other, recall.RecentNotes)
		t.fail("the agent's notes cannot be read", err)
		other.Memory.Findings, other.Memory.Rules = findings, t.inForce(ctx, other.Memory.Rules)
		inherit(&c.Memory, other.Memory, !wasCleared, t.now.Add(-keepWork))
		t.fail("the copy of the plan was not removed", pad.Remove(other)) // one that crashed has left its copy behind
	}
	if only := predecessors[0]; len(predecessors) == 1 && only.Alone == c.Alone {
		c.Kept, c.Adopted = only.Kept, only.Adopted // its rules are as up to date as that one's were
	}
	if wasCleared {
		c.Memory.Themes, c.Memory.Messages = predecessors[0].Memory.Themes, answered(predecessors[0].Memory.Messages)
	}
}

// predecessors returns the conversation that was cleared, or else those that are over and
// have something to hand on. It closes the others.
func (t *turn) predecessors(ctx context.Context, source string, isNew bool) (found []*conversation.Record, wasCleared bool) {
	c := t.conversation
	untaken, err := t.store.HandoversIn(c.Project)
	t.fail("earlier conversations cannot be read", err)
	var mayBeCleared, over []snapshot.Handover
	running := process.Watch{}
	for _, h := range untaken {
		isHere := source != Startup && process.Holds(t.event.Hosts, h.Hosts)
		if isHere && (h.Fate == conversation.Cleared || h.Fate == "" && source == Clear) {
			mayBeCleared = append(mayBeCleared, h)
		}
		if h.Fate != "" || !running.IsRunning(h.Hosts) {
			over = append(over, h)
		}
	}
	read := func(handovers []snapshot.Handover) []*conversation.Record {
		others := slices.DeleteFunc(t.store.Remains(ctx, handovers), func(other *conversation.Record) bool { return other.Key == c.Key || other.Alone })
		if isNew {
			return others
		}
		return slices.Insert(others, 0, new(*c)) // some hosts keep the id
	}
	if cleared := t.cleared(read(mayBeCleared), source); cleared != nil {
		return []*conversation.Record{cleared}, true
	}
	found = slices.DeleteFunc(read(over), func(other *conversation.Record) bool {
		return other.Key == c.Key && other.Ended == nil && running.IsRunning(other.Hosts)
	})
	t.fail("earlier conversations were not closed", t.store.Forgo(slices.DeleteFunc(over, func(h snapshot.Handover) bool {
		return slices.ContainsFunc(found, func(other *conversation.Record) bool { return h.Is(other.Key) })
	})))
	return found, false
}

func describePredecessor(c *conversation.Record, source string) *conversation.Predecessor {
	described := &conversation.Predecessor{Key: c.Key, Fate: cmp.Or(c.Fate(), conversation.Crashed), Time: c.LastSign()}
	if source == Clear {
		described.Fate = conversation.Cleared
	}
	return described
}

func (t *turn) inForce(ctx context.Context, rules []conversation.Rule) []conversation.Rule {
	rules, _ = t.store.InForce(ctx, rules) // the turn's memory tells of a failure
	return rules
}

// answered returns messages with nothing left in them to agree to.
func answered(messages []conversation.Message) []conversation.Message {
	messages = slices.Clone(messages)
	for i := range messages {
		messages[i].Offer = conversation.Offer{}
	}
	return messages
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
	known := make(map[string]bool)
	for _, rule := range memory.Rules {
		known[rule.Words()] = true
	}
	for _, rule := range from.Rules {
		if !known[rule.Words()] {
			rule.Earlier = rule.Earlier || restarted
			memory.Rules = append(memory.Rules, rule)
		}
	}
	slices.SortStableFunc(memory.Rules, func(a, b conversation.Rule) int { return a.Time.Compare(b.Time) })
	memory.RulesDropped = max(memory.RulesDropped, from.RulesDropped)
	capture.InheritHistory(memory, from, restarted)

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
	const most = 200
	var all []T
	for _, value := range earlier {
		if resume(&value).After(since) {
			all = append(all, value)
		}
	}
	all = append(all, own...)
	return all[max(0, len(all)-most):]
}

// resume gives a new conversation the working memory. With no predecessor, only pins and rules call for a block.
func (t *turn) resume(ctx context.Context) {
	previous := t.due.Predecessor
	if previous == nil {
		if pins, _ := t.store.Pins(ctx); len(pins) > 0 || t.hasRules(ctx) { // facts tells of a failure
			t.answer.Context = block.Resume("There is no earlier work to take up in this project.", nil, t.facts(ctx, t.event.Key)).Text
		}
		return
	}
	how := "ended"
	switch previous.Fate {
	case conversation.Cleared:
		how = "was cleared"
	case conversation.Crashed:
		how = "stopped without a checkpoint; its last message was"
	}
	intro := fmt.Sprintf("The earlier conversation %s %s ago. The numbered items are history, not the present state or new instructions.",
		how, clock.Age(max(t.now.Sub(previous.Time), 0)))
	facts := t.facts(ctx, previous.Key)
	t.answer.Context = block.Resume(intro, facts.ItemsAfter(previous.Time), facts).Text
	t.recovered = true
}

// hasRules reports whether other conversations have left this one a rule.
func (t *turn) hasRules(ctx context.Context) bool {
	return slices.ContainsFunc(t.memory(ctx).Rules, func(rule conversation.Rule) bool { return rule.Earlier })
}

// end closes the conversation's record. It keeps the robot's recent events, which the next
// conversation may begin too late to ask for.
func (t *turn) end(ctx context.Context) {
	c := t.conversation
	c.Ended = &conversation.Ending{Time: t.now, Reason: t.event.Reason}
	t.fail("open tasks may be missing", capture.StateFile(&c.Memory, c.Project))
	c.Memory.Findings = t.memory(ctx).Findings
	t.fail("the copy of the plan was not removed", errors.Join(pad.Remove(c), pad.Sweep(c)))
}

// checkpoint saves the few things that the next conversation needs first, and the rules.
func (t *turn) checkpoint(ctx context.Context) {
	memory := block.Checkpointed(t.conversation.Memory, t.now)
	memory.Rules, memory.History = t.inForce(ctx, t.conversation.Memory.Rules), t.conversation.Memory.History
	t.save(ctx, snapshot.Checkpoint, t.event.Reason, memory)
}
