package export

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/depthwatch/depthwatch/hooks/recall"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/client"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

// Take saves a routine snapshot of a conversation and the robot as they are now.
func Take(ctx context.Context, store *snapshot.Store, reader *recall.Reader, conv *conversation.Record) (*snapshot.Snapshot, error) {
	memory, err := reader.Memory(ctx, conv.Key)
	if err != nil {
		return nil, err
	}
	return store.Save(ctx, snapshot.Snapshot{
		Record: snapshot.Record{Kind: snapshot.Routine}, Key: conv.Key, Project: conv.Project,
		Live: client.New(store).Live(ctx), Memory: memory,
	})
}

// Current returns what there is to export of a project: a snapshot of its last active conversation,
// which it takes unless the latest has every message, and the decisions of all its conversations.
// For a folder in which no hook has run, the project is that of the robot's latest snapshot.
func Current(ctx context.Context, store *snapshot.Store, reader *recall.Reader, project string) (*snapshot.Snapshot, []conversation.Decision, error) {
	outlines, err := store.Outlines()
	if err != nil {
		return nil, nil, err
	}
	var active *conversation.Record
	var decisions []conversation.Decision
	for outline := range outlines {
		if outline.Project != project {
			continue
		}
		if decisions = append(decisions, store.Decisions(outline.Key)...); active == nil {
			active, _ = store.Conversation(outline.Key) // then the next serves
		}
	}
	saved, err := store.Latest(ctx)
	switch {
	case active != nil:
	case err != nil:
		return nil, nil, err
	case saved.Project != "" && saved.Project != project:
		return Current(ctx, store, reader, saved.Project)
	default: // it is of no conversation, or of one on another machine
		return saved, saved.Memory.Decisions, nil
	}

	slices.SortStableFunc(decisions, func(a, b conversation.Decision) int { return a.Time.Compare(b.Time) })
	if errors.Is(err, snapshot.ErrNotFound) || err == nil && !covers(saved, active) {
		saved, err = Take(ctx, store, reader, active)
	}
	return saved, decisions, err
}

func covers(saved *snapshot.Snapshot, conv *conversation.Record) bool {
	return saved.Key == conv.Key && reflect.DeepEqual(saved.Memory.Messages, conv.Memory.Messages) &&
		slices.Equal(saved.Memory.Tasks, conv.Memory.Tasks)
}
