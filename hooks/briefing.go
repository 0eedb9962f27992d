package hooks

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/depthwatch/depthwatch/hooks/block"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

// hasRobot reports whether the conversation may have to do with a robot. It has not if the hooks are
// only installed for all of the user's projects, no sidecar ever ran here, and there is no Redis to hear one through.
func (t *turn) hasRobot() bool {
	return !t.event.UserWide || t.live.Condition.SidecarUp() || t.store.Options().Redis != "" || t.store.HasToken()
}

// brief tells a sub-agent what it must keep to, and the robot's state.
func (t *turn) brief(ctx context.Context) {
	text := block.Briefing(t.facts(ctx, t.event.Key))
	if t.hasRobot() {
		text += "\n\n" + block.Live(&t.live)
	}
	t.answer.Context = strings.TrimSpace(text)
}

// supersede gives a resumed or forked conversation a fresh check.
func (t *turn) supersede(ctx context.Context) {
	intro := "This conversation was resumed."
	if t.hasRobot() {
		intro += " This check supersedes the robot's state in every earlier block and live state line, which is history."
	}
	facts := t.facts(ctx, t.event.Key)
	if t.conversation.Compactions.Count == 0 && len(t.conversation.Follows) == 0 { // so the context has them all
		facts.Memory.History, facts.Memory.HistoryDropped = nil, 0
	}
	t.answer.Context = block.Recovery(intro, facts).Text
}

// weighResume withholds the block from a resumed conversation that it would tell nothing new. Some
// hosts resume at every turn.
func (t *turn) weighResume(ctx context.Context) {
	c := t.conversation
	if c.Due == nil || !t.event.Name.injects() {
		return
	}
	t.standing = t.standingDigest(ctx)
	isKnown := t.event.Source == Resume && len(c.Memory.Messages) > 0 && c.Told.Condition != "" && !t.wasDue
	if c.Due.Occasion == conversation.AfterReplay && isKnown && t.standing == c.ToldStanding && !t.hasNews() {
		c.Due = nil
	}
}

// standingDigest changes with what the conversation's own messages do not show of pins and rules:
// one from elsewhere, and one that is unpinned.
func (t *turn) standingDigest(ctx context.Context) string {
	var ids []string
	pins, _ := t.store.Pins(ctx) // a block tells of a failure
	for _, pin := range pins {
		if !pin.ByAgent {
			ids = append(ids, pin.ID)
		}
	}
	unpinned, _ := t.store.Unpinned(ctx)
	for _, rule := range t.conversation.Memory.Rules {
		if unpinned[rule.ID] {
			ids = append(ids, "-"+rule.ID)
		} else if rule.Earlier {
			ids = append(ids, rule.ID)
			for _, later := range rule.Later {
				ids = append(ids, later.Text)
			}
		}
	}
	if len(ids) == 0 {
		return ""
	}
	sum := sha256.Sum256([]byte(strings.Join(slices.Sorted(slices.Values(ids)), " ")))
	return hex.EncodeToString(sum[:6])
}
