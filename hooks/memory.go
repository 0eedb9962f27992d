package hooks

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/depthwatch/depthwatch/hooks/block"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/summarize"
)

const (
	// recentNotes is how many of the agent's notes a hook reads. Recall reads them all.
	recentNotes = 30
	// maxEvents is how many robot events a memory holds.
	maxEvents = 8
	// nearby is the distance in metres within which an obstacle in the way is notable.
	nearby = 1.5
)

// robotEvents returns the robot's recent events, asking for them once.
type robotEvents func() ([]snapshot.Event, error)

func (h *Handler) robotEvents(ctx context.Context) robotEvents {
	return sync.OnceValues(func() ([]snapshot.Event, error) { return h.store.Events(ctx, block.RecentFindings) })
}

// prefetch asks in the background, as the answer is a round trip of its own.
func (recent robotEvents) prefetch() {
	go func() {
		defer func() { _ = recover() }() // the next call panics again, where Serve can catch it
		_, _ = recent()
	}()
}

// memoryOf returns a conversation's memory as it is to be shown or saved: with the agent's notes and
// the robot's recent events, and without what was unpinned. With an error it returns what it has.
func (h *Handler) memoryOf(ctx context.Context, c *snapshot.Conversation, recent robotEvents) (snapshot.Memory, error) {
	memory := c.Memory
	if c.Agent != "" {
		// A sub-agent has no user of its own, and moves the same robot.
		if parent, err := h.store.Conversation(snapshot.Key{Conversation: c.Conversation}); err == nil {
			memory.Rules, memory.RulesDropped = parent.Memory.Rules, parent.Memory.RulesDropped
		}
	}
	findings, notesErr := h.notes(ctx, c, recentNotes)
	events, eventsErr := recent()
	unpinned, unpinnedErr := h.store.Unpinned(ctx)
	memory.Rules = slices.DeleteFunc(slices.Clone(memory.Rules), func(rule snapshot.Rule) bool { return unpinned[rule.ID] })
	memory.Findings = slices.DeleteFunc(withEvents(findings, events, h.store.Now().Time), func(f snapshot.Finding) bool { return unpinned[f.Note] })
	return memory, errors.Join(notesErr, eventsErr, unpinnedErr)
}

// notes returns a conversation's findings with the notes that are its own or its project's, among the last n.
func (h *Handler) notes(ctx context.Context, c *snapshot.Conversation, n int) ([]snapshot.Finding, error) {
	findings := slices.Clone(c.Memory.Findings)
	notes, err := h.store.Notes(ctx, n)
	now := h.store.Now().Time
	for _, note := range slices.Backward(notes) {
		shared := note.Key == snapshot.Key{} && (note.Project == "" || note.Project == c.Project)
		if (shared || note.Key == c.Key) && !slices.ContainsFunc(findings, func(f snapshot.Finding) bool { return f.Note == note.ID }) {
			findings = append(findings, snapshot.Finding{Text: note.Text, Importance: note.Importance, Time: now.Add(-time.Duration(note.Age)), Note: note.ID})
		}
	}
	return findings, err
}

// withEvents adds robot events to findings, and keeps of those the most important, each once.
func withEvents(findings []snapshot.Finding, events []snapshot.Event, now time.Time) []snapshot.Finding {
	isEvent := func(f snapshot.Finding) bool { return f.Note == "" }
	all := slices.DeleteFunc(slices.Clone(findings), func(f snapshot.Finding) bool { return !isEvent(f) })
	for _, event := range events {
		all = append(all, snapshot.Finding{Text: event.String(), Importance: importance(event), Time: now.Add(-time.Duration(event.Age))})
	}
	isOld := func(f snapshot.Finding) int { return min(int(now.Sub(f.Time)/block.RecentFindings), 1) }
	slices.SortStableFunc(all, func(a, b snapshot.Finding) int {
		return cmp.Or(cmp.Compare(isOld(a), isOld(b)), cmp.Compare(b.Importance, a.Importance), b.Time.Compare(a.Time))
	})
	var kept []snapshot.Finding
	for _, finding := range all {
		if len(kept) < maxEvents && !slices.ContainsFunc(kept, func(f snapshot.Finding) bool { return f.Text == finding.Text }) {
			kept = append(kept, finding)
		}
	}
	kept = append(kept, slices.DeleteFunc(findings, isEvent)...)
	slices.SortStableFunc(kept, func(a, b snapshot.Finding) int { return a.Time.Compare(b.Time) })
	return kept
}

// importance rates a robot event from 0 to 1. Above 0.6, it may enter a checkpoint.
func importance(event snapshot.Event) float64 {
	switch obstacle := event.Obstacle; event.Kind {
	case summarize.CameraStale, summarize.CameraFrozen:
		return 0.8
	case summarize.WaypointReached:
		return 0.7
	case summarize.Appeared:
		if obstacle.Type == summarize.Drop {
			return 0.9
		} else if obstacle.Direction == summarize.InTheWay && obstacle.Distance <= nearby {
			return 0.7
		}
		return 0.4
	}
	return 0.3
}
