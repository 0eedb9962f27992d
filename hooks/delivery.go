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
	receipt := conversation.Receipt{Told: block.Tell(t.conversation.Told, &t.live, t.now), Standing: t.standing}
	if t.givesBlock() {
		receipt.Giver = &t.due.Giver
	}
	_ = t.store.Acknowledge(ctx, t.event.Key, receipt)
	if t.recovered {
		t.store.Count(ctx, snapshot.Counters{Recovered: 1})
	}
}

func nothingGiven(context.Context) {}
