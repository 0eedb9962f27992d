package hooks

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/hooks/block"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/inert"
)

// calmCompactions is how many automatic compactions an hour pass without a warning.
const calmCompactions = 3

// recover gives the recovery block to the model, and its check lines to the user: after an automatic
// compaction, the host tells the model to ask nothing.
func (t *turn) recover(ctx context.Context) {
	c := t.conversation.Compactions
	facts := t.facts(ctx, t.event.Key)
	latest, which := c.Latest(), "not seen to finish"
	if latest.Number > 0 {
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
			"if it is raw depth, name the tool in hooks.raw_depth_tools.", atLeast(automatic, conversation.RecentCompactions))
	}
	if !savedFor(facts.Saved, c, t.store.Now().Time) {
		t.answer.Notice += "\nNo snapshot was saved before this compaction: its PreCompact hook failed or did not run."
		t.save(ctx, snapshot.Compaction, latest.Trigger, facts.Memory)
	}
	t.recovered = true
}

// savedFor reports whether a snapshot was saved since the compaction before the latest.
func savedFor(saved *snapshot.Snapshot, c conversation.Compactions, now time.Time) bool {
	if saved == nil || saved.Kind != snapshot.Compaction {
		return false
	}
	return c.Begun != nil || len(c.Recent) < 2 || time.Duration(saved.Age) < now.Sub(c.Recent[len(c.Recent)-2].Time)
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
