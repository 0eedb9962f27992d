package hooks

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/hooks/internal/capture"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

// followCompaction moves the conversation through the phases of [conversation.Phase] by its events.
func (t *turn) followCompaction() {
	record, c, event := t.conversation, &t.conversation.Compactions, t.event
	here := conversation.Compacted{Time: t.now, Trigger: event.Trigger, Offset: t.transcriptSize()}
	switch {
	case event.Name == PreCompact:
		c.Announce(here)
		record.Due = nil // the block that follows has it all
	case event.Name == PostCompact, event.Name == SessionStart && event.Source == Compact:
		if c.Phase == conversation.Unconfirmed { // that attempt failed, and this one was not announced
			c.Abandon()
		}
		isNews := c.Phase != conversation.Finished
		if isNews {
			t.count(here)
			c.Phase, c.Begun = conversation.Finished, nil
		}
		if isNews || event.Name == SessionStart {
			record.Due = &conversation.Due{Occasion: conversation.AfterCompaction}
		}
		latest := c.Latest()
		latest.Trigger = cmp.Or(latest.Trigger, event.Trigger)
		t.log(snapshot.Activity{Number: latest.Number, Trigger: latest.Trigger, TokensBefore: event.TokensBefore, TokensAfter: event.TokensAfter})
	case c.Phase == conversation.Finished:
		c.Phase = conversation.Idle
	case c.Phase == conversation.Announced && event.Name.injects():
		c.Phase = conversation.Unconfirmed
		t.oweRecovery()
	case c.Phase == conversation.Unconfirmed && event.Name == Stop && record.Due == nil:
		c.Abandon()
	}
}

// oweRecovery makes the recovery block due, unless another block is.
func (t *turn) oweRecovery() {
	t.conversation.Due = cmp.Or(t.conversation.Due, &conversation.Due{Occasion: conversation.AfterCompaction})
}

// count adds a real compaction, and logs it.
func (t *turn) count(compaction conversation.Compacted) *conversation.Compacted {
	c := &t.conversation.Compactions
	entry := snapshot.Activity{Doing: doing(t.conversation.Memory), Stamp: t.store.Now().Add(compaction.Time.Sub(t.now))}
	if c.WasAnnounced(compaction.Offset) {
		entry.Duration = clock.Age(max(t.now.Sub(c.Begun.Time), 0))
	}
	added := c.Add(compaction)
	entry.Number, entry.Trigger = added.Number, added.Trigger
	t.log(entry)
	return added
}

// noteBoundary matches the transcript's record of a compaction with the hooks', or counts it if
// they missed it. In a first reading, it may be from before depthwatch was installed.
func (t *turn) noteBoundary(boundary capture.Boundary, isFirstReading bool) {
	c := &t.conversation.Compactions
	if t.conversation.Forked && isFirstReading && boundary.Time.Before(t.conversation.Started) {
		return
	}
	var known *conversation.Compacted
	if i := slices.IndexFunc(c.Recent, func(known conversation.Compacted) bool { return !known.Logged && known.Offset <= boundary.Offset }); i >= 0 {
		known = &c.Recent[i]
	} else {
		announced := c.WasAnnounced(boundary.Offset)
		recovered := announced && c.Phase == conversation.Unconfirmed
		isLatest := !slices.ContainsFunc(c.Recent, func(known conversation.Compacted) bool { return known.Offset > boundary.Offset })
		known = t.count(conversation.Compacted{Time: boundary.Time, Trigger: boundary.Trigger, Offset: boundary.Offset})
		if isLatest && !recovered {
			t.oweRecovery()
		}
		if isLatest && c.Begun == nil && (announced || !isFirstReading || t.now.Sub(boundary.Time) < time.Minute) {
			c.Phase = conversation.Finished
		}
	}
	known.Logged, known.Trigger = true, cmp.Or(boundary.Trigger, known.Trigger)
	t.log(snapshot.Activity{
		Number: known.Number, Trigger: known.Trigger, Duration: clock.Age(boundary.Duration),
		TokensBefore: boundary.TokensBefore, TokensAfter: boundary.TokensAfter,
	})
}

func (t *turn) transcriptSize() int64 {
	return t.conversation.Cursor.Offset + t.conversation.Cursor.Unread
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
