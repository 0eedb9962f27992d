package recall

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/depthwatch/depthwatch/hooks/internal/capture"
	"github.com/depthwatch/depthwatch/hooks/internal/phrase"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

// Remember stores a note of the agent's, with an importance from 0 to 1. It is the conversation's,
// or with a zero key the project's.
func (r *Reader) Remember(ctx context.Context, key conversation.Key, project, text string, importance float64) (*snapshot.Note, error) {
	return r.store.AddNote(ctx, snapshot.Note{Key: key, Project: project, Text: text, Importance: importance})
}

// Nominate makes a standing rule, shown as the agent's choice, of the sentence that has a quote in it.
// The user must have typed that sentence, and not have unpinned it since.
func (r *Reader) Nominate(ctx context.Context, key conversation.Key, quote string) (rule conversation.Rule, err error) {
	if key == (conversation.Key{}) {
		return rule, errors.New("no hook has heard this conversation, so a quote cannot be checked: give it as text, with pin")
	}
	unpinned, err := r.store.Unpinned(ctx)
	if err != nil {
		return rule, err
	}
	err = r.store.UpdateConversation(ctx, key, func(c *conversation.Record) error {
		said, err := r.Said(c)
		if err = errors.Join(err, r.store.AdoptRules(ctx, c)); err != nil {
			return err
		}
		if rule, err = capture.Nominate(&c.Memory, said, quote, conversation.ByAgent); err == nil && unpinned[rule.ID] {
			return errors.New("that rule was taken back, and stays so until the user says it again")
		}
		return err
	})
	return rule, err
}

// Standing is [snapshot.Store.Standing] without what the first release took for rules and is now history.
func (r *Reader) Standing(ctx context.Context) ([]snapshot.Standing, error) {
	standing, err := r.store.Standing(ctx)
	return slices.DeleteFunc(standing, func(s snapshot.Standing) bool {
		return s.Kind == "rule" && s.By == "" && !phrase.Parse(s.Text).Lasts()
	}), err
}

// Withdraw removes a pin or a note of the agent's, or a rule that it chose, and returns its text.
// What is the user's stays.
func (r *Reader) Withdraw(ctx context.Context, id string) (string, error) {
	standing, err := r.store.Standing(ctx, id)
	if err != nil {
		return "", err
	}
	i := slices.IndexFunc(standing, func(s snapshot.Standing) bool { return s.ID == id })
	if i < 0 {
		return "", fmt.Errorf("nothing in force has the id %.64q: `recall` shows the ids of what you stored", id)
	}
	return standing[i].Text, r.store.Unpin(ctx, id, true)
}
