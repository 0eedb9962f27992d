package hooks

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/hooks/block"
	"github.com/depthwatch/depthwatch/hooks/internal/capture"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/inert"
)

const (
	// calmCompactions is how many automatic compactions an hour pass without a warning.
	calmCompactions   = 3
	recentCompactions = 12
)

// followCompaction keeps count, and decides whether this event gives the recovery block.
//
// A compaction is real once SessionStart, PostCompact or the transcript tells of it: PreCompact
// also comes before one that fails. The block does not wait for that proof.
func (t *turn) followCompaction() {
	c, event := &t.conversation.Compactions, t.event
	switch {
	case event.Name == PreCompact:
		c.Begun = &conversation.Compacted{Time: t.now, Trigger: event.Trigger, Offset: t.transcriptSize()}
		c.Open, c.Owed, c.Recovered = false, false, false
		return
	case event.Name == PostCompact, event.Name == SessionStart && event.Source == Compact:
		if !c.Open {
			if c.Recovered { // that attempt failed, and this one was not announced
				c.Begun = nil
			}
			t.count(conversation.Compacted{Time: t.now, Offset: t.transcriptSize()})
			c.Open, c.Owed = true, true
		}
		latest := &c.Recent[len(c.Recent)-1]
		latest.Trigger = cmp.Or(latest.Trigger, event.Trigger)
		t.log(snapshot.Activity{Number: latest.Number, Trigger: latest.Trigger, TokensBefore: event.TokensBefore, TokensAfter: event.TokensAfter})
		if event.Name == SessionStart {
			t.occasion, c.Owed = compacted, false
		}
		return
	case event.Name == Stop && c.Recovered:
		c.Begun, c.Recovered = nil, false
	}
	c.Open = false
	if event.Name.injects() && (c.Owed || c.Begun != nil && !c.Recovered) {
		c.Owed, c.Recovered = false, c.Begun != nil
		t.occasion = cmp.Or(t.occasion, compacted)
	}
}

func (t *turn) transcriptSize() int64 {
	return t.conversation.Cursor.Offset + t.conversation.Cursor.Unread
}

// count adds a real compaction, which is the announced one unless it lies before that in the transcript.
func (t *turn) count(compaction conversation.Compacted) {
	c := &t.conversation.Compactions
	c.Count++
	entry := snapshot.Activity{Number: c.Count, Doing: doing(t.conversation.Memory)}
	if begun := c.Begun; begun != nil && begun.Offset <= compaction.Offset {
		compaction.Trigger, compaction.Offset = cmp.Or(compaction.Trigger, begun.Trigger), begun.Offset
		entry.Duration = clock.Age(max(t.now.Sub(begun.Time), 0))
		c.Begun, c.Recovered = nil, false
	}
	compaction.Number, entry.Trigger = c.Count, compaction.Trigger
	entry.Stamp = t.store.Now().Add(compaction.Time.Sub(t.now))
	c.Recent = append(c.Recent[max(0, len(c.Recent)+1-recentCompactions):], compaction)
	t.log(entry)
}

// noteBoundary matches the transcript's record of a compaction with the hooks', or counts it if
// they missed it. In a first reading, it may be from before depthwatch was installed.
func (t *turn) noteBoundary(boundary capture.Boundary, isFirstReading bool) {
	c := &t.conversation.Compactions
	if t.conversation.Forked && isFirstReading && boundary.Time.Before(t.conversation.Started) {
		return
	}
	i := slices.IndexFunc(c.Recent, func(known conversation.Compacted) bool { return !known.Logged && known.Offset <= boundary.Offset })
	if i < 0 {
		announced := c.Begun != nil && c.Begun.Offset <= boundary.Offset
		superseded := slices.ContainsFunc(c.Recent, func(known conversation.Compacted) bool { return known.Offset > boundary.Offset })
		if !superseded {
			c.Owed = !announced || !c.Recovered
			c.Open = announced || !isFirstReading || t.now.Sub(boundary.Time) < time.Minute
		}
		t.count(conversation.Compacted{Time: boundary.Time, Trigger: boundary.Trigger, Offset: boundary.Offset})
		i = len(c.Recent) - 1
	}
	known := &c.Recent[i]
	known.Logged, known.Trigger = true, cmp.Or(boundary.Trigger, known.Trigger)
	t.log(snapshot.Activity{
		Number: known.Number, Trigger: known.Trigger, Duration: clock.Age(boundary.Duration),
		TokensBefore: boundary.TokensBefore, TokensAfter: boundary.TokensAfter,
	})
}

// log notes facts of a compaction for the activity log, which is written once the lock is let go.
func (t *turn) log(entry snapshot.Activity) {
	entry.Key = t.event.Key
	t.activity = append(t.activity, entry)
}

func (t *turn) logCompactions(ctx context.Context) {
	if len(t.activity) > 0 {
		t.fail("the compaction was not logged", t.store.LogCompaction(ctx, t.activity...))
	}
}

// doing returns what a conversation is at: its task in progress, or else the user's last message.
func doing(memory conversation.Memory) string {
	if i := slices.IndexFunc(memory.Tasks, func(task conversation.Task) bool { return task.Status == conversation.InProgress }); i >= 0 {
		return memory.Tasks[i].Text
	}
	for _, message := range slices.Backward(memory.Messages) {
		if message.Role == conversation.User {
			return message.Text
		}
	}
	return ""
}

// recover gives the recovery block to the model, and its check lines to the user: after an automatic
// compaction, the host tells the model to ask nothing.
func (t *turn) recover(ctx context.Context) {
	c := t.conversation.Compactions
	facts := t.facts(ctx, t.event.Key)
	latest, which := c.Begun, "not seen to finish"
	if !c.Recovered {
		latest = &c.Recent[len(c.Recent)-1]
		which = fmt.Sprintf("the %s in %s", ordinal(c.Count), clock.Age(max(t.now.Sub(t.conversation.Started), 0)))
	}
	kind := triggerWord(latest.Trigger) + ", " + which

	intro := fmt.Sprintf("The context was compacted (%s) with no snapshot saved before it.", kind)
	if saved := facts.Saved; saved != nil {
		intro = fmt.Sprintf("Recovered from %s snapshot %s (%s ago; %s).", saved.Kind, saved.Time.Format(time.RFC3339), saved.Age, kind)
	}
	recovery := block.Recovery(intro, facts)
	t.answer.Context = recovery.Text
	t.answer.Notice = t.notice(latest.Time, kind) + "\n" + recovery.CheckLines()
	if automatic := automaticSince(c, t.now.Add(-time.Hour)); automatic > calmCompactions {
		t.answer.Notice += fmt.Sprintf("\nWarning: %s automatic compactions in the last hour. Something is filling the context: "+
			"if it is raw depth, name the tool in hooks.raw_depth_tools.", atLeast(automatic, recentCompactions))
	}
	if !savedFor(facts.Saved, c) {
		t.answer.Notice += "\nNo snapshot was saved before this compaction: its PreCompact hook failed or did not run."
		t.save(ctx, snapshot.Compaction, latest.Trigger, facts.Memory)
	}
	t.store.Count(ctx, snapshot.Counters{Recovered: 1})
}

// savedFor reports whether a snapshot was saved since the compaction before the latest.
func savedFor(saved *snapshot.Snapshot, c conversation.Compactions) bool {
	if saved == nil || saved.Kind != snapshot.Compaction {
		return false
	}
	return c.Recovered || len(c.Recent) < 2 || saved.Time.After(c.Recent[len(c.Recent)-2].Time.Truncate(time.Millisecond))
}

func (t *turn) notice(at time.Time, kind string) string {
	whose := "compaction"
	if t.event.Key.Agent != "" {
		whose = "a sub-agent's compaction"
	}
	notice := fmt.Sprintf("depthwatch: %s at %s (%s).", whose, at.Local().Format(time.TimeOnly), kind)
	if activity := doing(t.conversation.Memory); activity != "" {
		notice += " Current activity: " + inert.Text(activity, 120)
	}
	return notice
}

func automaticSince(c conversation.Compactions, since time.Time) int {
	count := 0
	for _, compaction := range c.Recent {
		if compaction.Trigger == Auto && compaction.Time.After(since) {
			count++
		}
	}
	return count
}

func atLeast(n, most int) string {
	if n == most {
		return fmt.Sprintf("at least %d", n)
	}
	return fmt.Sprint(n)
}

func triggerWord(trigger string) string {
	if trigger == Auto {
		return "automatic"
	}
	return cmp.Or(inert.Text(strings.ToLower(trigger), 20), "trigger unknown")
}

func ordinal(n int) string {
	suffix := "th"
	if last := n % 10; n%100/10 != 1 && last >= 1 && last <= 3 {
		suffix = [...]string{"st", "nd", "rd"}[last-1]
	}
	return fmt.Sprint(n, suffix)
}
