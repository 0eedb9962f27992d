package hooks

import (
	"context"

	"github.com/depthwatch/depthwatch/hooks/block"
	"github.com/depthwatch/depthwatch/hooks/process"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

// claimBlock makes the block that is due this turn's to give, unless another hook is just giving it.
func (t *turn) claimBlock() {
	due := t.conversation.Due
	if due == nil || !t.event.Name.injects() {
		return
	}
	self := process.Self()
	if due.Giver == (conversation.Host{}) || due.Giver == self || !process.IsRunning([]conversation.Host{due.Giver}) {
		due.Giver = self
		t.due = *due
	}
}

func (t *turn) givesBlock() bool { return t.due.Occasion != "" }

// given notes that the model has had this turn's answer. If that fails, it only gets it once more.
func (t *turn) given(ctx context.Context) {
	if !t.liveIsNews && !t.givesBlock() {
		return
	}
	_ = t.store.UpdateConversation(ctx, t.event.Key, func(c *conversation.Record) error {
		if c.Started.IsZero() {
			return snapshot.ErrNotFound // this turn could not save it
		}
		if c.Due != nil && t.givesBlock() && c.Due.Giver == t.due.Giver {
			c.Due, c.ToldStanding = nil, t.standing
		}
		c.Told = block.Tell(c.Told, &t.live, t.now)
		return nil
	})
	if t.recovered {
		t.store.Count(ctx, snapshot.Counters{Recovered: 1})
	}
}

func nothingGiven(context.Context) {}
