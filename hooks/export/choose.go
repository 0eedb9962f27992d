package export

import (
	"context"
	"errors"
	"slices"

	"github.com/depthwatch/depthwatch/hooks"
	"github.com/depthwatch/depthwatch/snapshot"
)

// Take saves a routine snapshot of a conversation and the robot as they are now.
func Take(ctx context.Context, store *snapshot.Store, handler *hooks.Handler, conversation *snapshot.Conversation) (*snapshot.Snapshot, error) {
	memory, err := handler.Memory(ctx, conversation.Key)
	if err != nil {
		return nil, err
	}
	return store.Save(ctx, snapshot.Snapshot{
		Record: snapshot.Record{Kind: snapshot.Routine}, Key: conversation.Key, Project: conversation.Project,
		Live: store.Live(ctx), Memory: memory,
	})
}

// Current returns what there is to export of a project: a snapshot of its last active conversation,
// which it takes unless the latest has every message, and the decisions of all its conversations.
// For a folder in which no hook has run, the project is that of the robot's latest snapshot.
func Current(ctx context.Context, store *snapshot.Store, handler *hooks.Handler, project string) (*snapshot.Snapshot, []snapshot.Decision, error) {
	all, err := store.ConversationsIn(project)
	if err != nil {
		return nil, nil, err
	}
	conversations := slices.Collect(all)
	saved, err := store.Latest(ctx)
	switch {
	case len(conversations) > 0:
	case err != nil:
		return nil, nil, err
	case saved.Project != "" && saved.Project != project:
		return Current(ctx, store, handler, saved.Project)
	default: // it is of no conversation, or of one on another machine
		return saved, saved.Memory.Decisions, nil
	}

	var decisions []snapshot.Decision
	for _, conversation := range conversations {
		decisions = append(decisions, conversation.Memory.Decisions...)
	}
	slices.SortStableFunc(decisions, func(a, b snapshot.Decision) int { return a.Time.Compare(b.Time) })

	active := conversations[0]
	if errors.Is(err, snapshot.ErrNotFound) || err == nil && !covers(saved, active) {
		saved, err = Take(ctx, store, handler, active)
	}
	return saved, decisions, err
}

func covers(saved *snapshot.Snapshot, conversation *snapshot.Conversation) bool {
	return saved.Key == conversation.Key && slices.Equal(saved.Memory.Messages, conversation.Memory.Messages) &&
		slices.Equal(saved.Memory.Tasks, conversation.Memory.Tasks)
}
