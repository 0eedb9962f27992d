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
	"github.com/depthwatch/depthwatch/hooks/capture"
	"github.com/depthwatch/depthwatch/hooks/internal/phrase"
	"github.com/depthwatch/depthwatch/snapshot"
)

// Check returns the recovery block as it would be now, and changes nothing. With a zero key it is
// that of the conversation that was last active, or of the latest snapshot if that is newer. It
// fails with [snapshot.ErrNotFound] for a conversation that is not known.
func (h *Handler) Check(ctx context.Context, key snapshot.Key) (*block.Block, error) {
	c, saved, err := h.find(ctx, key)
	if err != nil {
		return nil, err
	}
	facts := block.Facts{Now: h.store.Now().Time, Saved: saved, Live: h.store.Live(ctx)}
	if facts.Memory, err = h.current(ctx, c); err != nil {
		return nil, err
	}
	if facts.Pins, err = h.store.Pins(ctx); err != nil {
		return nil, err
	}
	if padIsCurrent(c) {
		facts.PlanFile = c.Pad.Name
	}
	if facts.Warnings = h.store.Warnings(); c.Cursor.Unread > 0 {
		facts.Warnings = append(facts.Warnings, unreadText(c.Cursor.Unread))
	}
	intro := "No snapshot has been saved yet, so there is nothing to compare the live state with."
	if saved != nil {
		intro = fmt.Sprintf("Recovered from %s snapshot %s (%s ago).", saved.Kind, saved.Time.Format(time.RFC3339), saved.Age)
	}
	return block.Recovery(intro, facts), nil
}

// Memory returns a conversation's memory as a snapshot would hold it now. The key is as for [Handler.Check].
func (h *Handler) Memory(ctx context.Context, key snapshot.Key) (snapshot.Memory, error) {
	c, _, err := h.find(ctx, key)
	if err != nil {
		return snapshot.Memory{}, err
	}
	return h.current(ctx, c)
}

func (h *Handler) current(ctx context.Context, c *snapshot.Conversation) (snapshot.Memory, error) {
	_ = capture.StateFile(&c.Memory, c.Project) // its tasks stay as a hook last read them
	return h.memoryOf(ctx, c, h.robotEvents(ctx))
}

// find returns a conversation and the snapshot to compare with, which may be nil. A snapshot stands
// in for a conversation that is on another machine.
func (h *Handler) find(ctx context.Context, key snapshot.Key) (*snapshot.Conversation, *snapshot.Snapshot, error) {
	var saved *snapshot.Snapshot
	var err error
	named := key != snapshot.Key{}
	if named {
		saved, err = h.store.LatestOf(ctx, key)
	} else {
		key, saved, err = h.lastActive(ctx)
	}
	if err != nil && !errors.Is(err, snapshot.ErrNotFound) {
		return nil, nil, err
	}
	c, err := h.store.Conversation(key)
	switch {
	case !errors.Is(err, snapshot.ErrNotFound):
		return c, saved, err
	case saved != nil:
		return &snapshot.Conversation{Key: saved.Key, Memory: saved.Memory}, saved, nil
	case named:
		return nil, nil, fmt.Errorf("conversation %.80q %w: `depthwatch snapshot list` shows those with snapshots", key.Conversation, err)
	}
	return new(snapshot.Conversation), nil, nil
}

func (h *Handler) lastActive(ctx context.Context) (snapshot.Key, *snapshot.Snapshot, error) {
	c := h.latest()
	saved, err := h.store.Latest(ctx)
	switch {
	case c == nil && saved == nil:
		return snapshot.Key{}, nil, err
	case c == nil:
		return saved.Key, saved, nil
	case saved == nil, saved.Key == c.Key, saved.Key == snapshot.Key{}:
		return c.Key, saved, err
	case saved.Agent == "" && time.Duration(saved.Age) < h.store.Now().Time.Sub(lastHeard(c)):
		return saved.Key, saved, nil
	}
	saved, err = h.store.LatestOf(ctx, c.Key)
	return c.Key, saved, err
}

// latest returns the last changed conversation, or nil.
func (h *Handler) latest() *snapshot.Conversation {
	conversations, _ := h.store.Conversations() // then there are none
	for c := range conversations {
		if c.Agent == "" {
			return c
		}
	}
	return nil
}

// Current returns the key of the conversation that one of the given processes holds, or a zero key.
// An MCP server, which is not told its conversation, finds it by its [Ancestors].
func (h *Handler) Current(hosts []snapshot.Host) snapshot.Key {
	conversations, _ := h.store.ConversationsOf(hosts) // then there are none
	for c := range conversations {
		if c.Ended == nil && holds(hosts, c.Hosts) {
			return c.Key
		}
	}
	return snapshot.Key{}
}

// Remember stores a note of the agent's, with an importance from 0 to 1. It is the conversation's,
// or with a zero key the project's.
func (h *Handler) Remember(ctx context.Context, key snapshot.Key, project, text string, importance float64) (*snapshot.Note, error) {
	return h.store.AddNote(ctx, snapshot.Note{Key: key, Project: project, Text: text, Importance: importance})
}

// Recall returns up to n things that a conversation knows, or with a zero key a project: pins and
// rules, then the rest by activation. With a query it returns those that have its words, the best match first.
func (h *Handler) Recall(ctx context.Context, key snapshot.Key, project, query string, n int) ([]block.Item, error) {
	c, _ := h.store.Conversation(key) // a host without hooks has none
	c = cmp.Or(c, &snapshot.Conversation{Key: key, Project: project})
	var notesErr, memoryErr, pinsErr error
	facts := block.Facts{Now: h.store.Now().Time}
	c.Memory.Findings, notesErr = h.notes(ctx, c, snapshot.MaxNotes)
	facts.Memory, memoryErr = h.current(ctx, c)
	facts.Pins, pinsErr = h.store.Pins(ctx)
	if padIsCurrent(c) {
		facts.PlanFile = c.Pad.Name
	}
	items := facts.Items()
	block.Rank(items)
	items = append(facts.StandingItems(), items...)
	if strings.TrimSpace(query) != "" {
		items = matching(items, query)
	}
	return items[:min(len(items), max(n, 0))], errors.Join(notesErr, memoryErr, pinsErr)
}

func matching(items []block.Item, query string) []block.Item {
	topic, key := phrase.Parse(query).Topic(), phrase.Key(query)
	scores := make(map[string]int, len(items))
	for _, item := range items {
		text := phrase.Key(item.Text)
		if scores[item.Text] = topic.Shared(phrase.Parse(text).Topic()); phrase.Mentions(text, key) {
			scores[item.Text]++
		}
	}
	items = slices.DeleteFunc(items, func(item block.Item) bool { return scores[item.Text] == 0 })
	slices.SortStableFunc(items, func(a, b block.Item) int { return cmp.Compare(scores[b.Text], scores[a.Text]) })
	return items
}
