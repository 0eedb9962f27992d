package recall

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/depthwatch/depthwatch/hooks/block"
	"github.com/depthwatch/depthwatch/hooks/internal/capture"
	"github.com/depthwatch/depthwatch/hooks/internal/excerpt"
	"github.com/depthwatch/depthwatch/snapshot/client"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/compare"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
)

const (
	// RecentNotes is how many of the agent's notes a hook reads. Recall reads them all.
	RecentNotes = 30
	// usualGap is longer than a compaction takes.
	usualGap = clock.Age(10 * time.Minute)
	// maxEvents is how many robot events a memory holds.
	maxEvents = 8
	// nearby is the distance in metres within which an obstacle in the way is notable.
	nearby = 1.5
	// subagentHistory is how many characters a sub-agent gets of the sentences with which the user forbids or limits.
	subagentHistory = 1500
)

// RobotEvents returns the robot's recent events, asking for them once.
type RobotEvents func() ([]live.Event, error)

// RobotEvents asks for nothing until its result is called.
func (r *Reader) RobotEvents(ctx context.Context) RobotEvents {
	return sync.OnceValues(func() ([]live.Event, error) { return client.New(r.store).Find(ctx, compare.Needed(usualGap)) })
}

// EventsFor returns the events that a check needs, which are the recent ones unless the gap is long.
func (r *Reader) EventsFor(ctx context.Context, facts *block.Facts, recent RobotEvents) []live.Event {
	gap := facts.Away
	if facts.Saved != nil {
		gap = facts.Saved.Age
	}
	events, _ := recent() // the memory tells of a failure
	if gap > usualGap {
		events, _ = client.New(r.store).Find(ctx, compare.Needed(gap))
	}
	return events
}

// Prefetch asks in the background, as the answer is a round trip of its own.
func (recent RobotEvents) Prefetch() {
	go func() {
		defer func() { _ = recover() }() // the next call panics again, where Serve can catch it
		_, _ = recent()
	}()
}

// MemoryOf returns a conversation's memory as it is to be shown or saved: with the agent's notes and
// the robot's recent events, and without what was unpinned. With an error it returns what it has.
func (r *Reader) MemoryOf(ctx context.Context, c *conversation.Record, recent RobotEvents) (conversation.Memory, error) {
	ruled := *c
	if c.Agent != "" {
		// A sub-agent has no user of its own, and moves the same robot.
		if parent, err := r.store.Conversation(conversation.Key{Conversation: c.Conversation}); err == nil {
			ruled = *parent
		}
	}
	findings, notesErr := r.Notes(ctx, c, RecentNotes)
	events, eventsErr := recent()
	unpinned, unpinnedErr := r.store.Unpinned(ctx)
	adoptErr := r.store.AdoptRules(ctx, &ruled)
	memory := c.Memory
	capture.Migrate(&ruled.Memory, unpinned)
	if memory.History = ruled.Memory.History; c.Agent != "" {
		memory.History = excerpt.Limits(memory.History, subagentHistory)
	}
	memory.Rules, _ = r.store.InForce(ctx, ruled.Memory.Rules) // it fails as Unpinned does
	memory.RulesDropped = ruled.Memory.RulesDropped + ruled.Adopted.Omitted
	memory.Findings = slices.DeleteFunc(withEvents(findings, events, r.store.Now().Time), func(f conversation.Finding) bool { return unpinned[f.Note] })
	return memory, errors.Join(notesErr, eventsErr, unpinnedErr, adoptErr)
}

// Notes returns a conversation's findings with the notes that are its own or its project's, among the last n.
func (r *Reader) Notes(ctx context.Context, c *conversation.Record, n int) ([]conversation.Finding, error) {
	findings := slices.Clone(c.Memory.Findings)
	notes, err := r.store.Notes(ctx, n)
	now := r.store.Now().Time
	for _, note := range slices.Backward(notes) {
		shared := note.Key == conversation.Key{} && (note.Project == "" || note.Project == c.Project)
		if (shared || note.Key == c.Key) && !slices.ContainsFunc(findings, func(f conversation.Finding) bool { return f.Note == note.ID }) {
			findings = append(findings, conversation.Finding{Text: note.Text, Importance: note.Importance, Time: now.Add(-time.Duration(note.Age)), Note: note.ID})
		}
	}
	return findings, err
}

// withEvents adds robot events to findings, and keeps of those the most important, each once.
func withEvents(findings []conversation.Finding, events []live.Event, now time.Time) []conversation.Finding {
	isEvent := func(f conversation.Finding) bool { return f.Note == "" }
	all := slices.DeleteFunc(slices.Clone(findings), func(f conversation.Finding) bool { return !isEvent(f) })
	for _, event := range events {
		if time.Duration(event.Age) > block.RecentFindings {
			continue
		}
		all = append(all, conversation.Finding{
			Text: event.String(), Importance: importance(event), Hazard: isHazard(event), Time: now.Add(-time.Duration(event.Age)),
		})
	}
	isOld := func(f conversation.Finding) int { return min(int(now.Sub(f.Time)/block.RecentFindings), 1) }
	slices.SortStableFunc(all, func(a, b conversation.Finding) int {
		return cmp.Or(cmp.Compare(isOld(a), isOld(b)), cmp.Compare(b.Importance, a.Importance), b.Time.Compare(a.Time))
	})
	var kept []conversation.Finding
	for _, finding := range all {
		if len(kept) < maxEvents && !slices.ContainsFunc(kept, func(f conversation.Finding) bool { return f.Text == finding.Text }) {
			kept = append(kept, finding)
		}
	}
	kept = append(kept, slices.DeleteFunc(findings, isEvent)...)
	slices.SortStableFunc(kept, func(a, b conversation.Finding) int { return a.Time.Compare(b.Time) })
	return kept
}

func isHazard(event live.Event) bool {
	return event.Kind == summarize.DropFound || event.Kind == summarize.Appeared && event.Obstacle.Type == summarize.Drop
}

// importance rates a robot event from 0 to 1. Above 0.6, it may enter a checkpoint.
func importance(event live.Event) float64 {
	switch obstacle := event.Obstacle; event.Kind {
	case summarize.CameraStale, summarize.CameraFrozen, summarize.PoseLost:
		return 0.8
	case summarize.WaypointReached, summarize.Blocked:
		return 0.7
	case summarize.Appeared, summarize.DropFound:
		if isHazard(event) {
			return 0.9
		} else if obstacle.Direction == summarize.InTheWay && obstacle.Distance <= nearby {
			return 0.7
		}
		return 0.4
	}
	return 0.3
}
