// Package recall reads what a conversation remembers, outside any event.
package recall

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/hooks/block"
	"github.com/depthwatch/depthwatch/hooks/internal/capture"
	"github.com/depthwatch/depthwatch/hooks/internal/pad"
	"github.com/depthwatch/depthwatch/hooks/process"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/client"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

// A Reader answers questions about one robot's conversations. It is safe for concurrent use.
type Reader struct{ store *snapshot.Store }

// New returns a Reader of what store holds.
func New(store *snapshot.Store) *Reader { return &Reader{store} }

// Check returns the recovery block as it would be now, and changes nothing. With a zero key it is
// that of the conversation that was last active, or of the latest snapshot if that is newer. It
// fails with [snapshot.ErrNotFound] for a conversation that is not known.
func (r *Reader) Check(ctx context.Context, key conversation.Key) (*block.Block, error) {
	c, saved, err := r.find(ctx, key)
	if err != nil {
		return nil, err
	}
	facts := block.Facts{Now: r.store.Now().Time, Saved: saved, Live: client.New(r.store).Live(ctx)}
	events := r.RobotEvents(ctx)
	if facts.Memory, err = r.current(ctx, c, events); err != nil {
		return nil, err
	}
	facts.Events = r.EventsFor(ctx, &facts, events)
	if facts.Pins, err = r.store.Pins(ctx); err != nil {
		return nil, err
	}
	if pad.IsCurrent(c) {
		facts.PlanFile = c.Pad.Name
	}
	if facts.Warnings = r.store.Warnings(); c.Cursor.Unread > 0 {
		facts.Warnings = append(facts.Warnings, conversation.UnreadError(c.Cursor.Unread).Error())
	}
	intro := "No snapshot has been saved yet, so there is nothing to compare the live state with."
	if saved != nil {
		intro = fmt.Sprintf("Recovered from %s snapshot %s (%s ago).", saved.Kind, saved.Time.Format(time.RFC3339), saved.Age)
	}
	return block.Recovery(intro, facts), nil
}

// Memory returns a conversation's memory as a snapshot would hold it now. The key is as for [Reader.Check].
func (r *Reader) Memory(ctx context.Context, key conversation.Key) (conversation.Memory, error) {
	c, _, err := r.find(ctx, key)
	if err != nil {
		return conversation.Memory{}, err
	}
	memory, err := r.current(ctx, c, r.RobotEvents(ctx))
	return block.Shown(memory), err
}

func (r *Reader) current(ctx context.Context, c *conversation.Record, events RobotEvents) (conversation.Memory, error) {
	_ = capture.StateFile(&c.Memory, c.Project) // its tasks stay as a hook last read them
	return r.MemoryOf(ctx, c, events)
}

// find returns a conversation and the snapshot to compare with, which may be nil. A snapshot stands
// in for a conversation that is on another machine.
func (r *Reader) find(ctx context.Context, key conversation.Key) (*conversation.Record, *snapshot.Snapshot, error) {
	var saved *snapshot.Snapshot
	var err error
	named := key != conversation.Key{}
	if named {
		saved, err = r.store.LatestOf(ctx, key)
	} else {
		key, saved, err = r.lastActive(ctx)
	}
	if err != nil && !errors.Is(err, snapshot.ErrNotFound) {
		return nil, nil, err
	}
	c, err := r.store.Conversation(key)
	switch {
	case !errors.Is(err, snapshot.ErrNotFound):
		return c, saved, err
	case saved != nil:
		return &conversation.Record{Key: saved.Key, Project: saved.Project, Memory: saved.Memory}, saved, nil
	case named:
		return nil, nil, fmt.Errorf("conversation %.80q %w: `depthwatch snapshot list` shows those with snapshots", key.Conversation, err)
	}
	return new(conversation.Record), nil, nil
}

func (r *Reader) lastActive(ctx context.Context) (conversation.Key, *snapshot.Snapshot, error) {
	c := r.latest()
	saved, err := r.store.Latest(ctx)
	switch {
	case c == nil && saved == nil:
		return conversation.Key{}, nil, err
	case c == nil:
		return saved.Key, saved, nil
	case saved == nil, saved.Key == c.Key, saved.Key == conversation.Key{}:
		return c.Key, saved, err
	case saved.Agent == "" && time.Duration(saved.Age) < r.store.Now().Time.Sub(c.LastHeard()):
		return saved.Key, saved, nil
	}
	saved, err = r.store.LatestOf(ctx, c.Key)
	return c.Key, saved, err
}

// latest returns the last changed conversation, or nil.
func (r *Reader) latest() *conversation.Record {
	outlines, _ := r.store.Outlines() // then there are none
	for outline := range outlines {
		if c, err := r.store.Conversation(outline.Key); err == nil {
			return c
		}
	}
	return nil
}

// Current returns the key of the conversation that one of the given processes holds, or a zero key.
// An MCP server, which is not told its conversation, finds it by its [process.Ancestors].
func (r *Reader) Current(hosts []conversation.Host) conversation.Key {
	untaken, _ := r.store.Handovers() // then there are none
	return r.store.LastChanged(slices.DeleteFunc(untaken, func(h snapshot.Handover) bool { return h.Fate != "" || !process.Holds(hosts, h.Hosts) }))
}
