package hooks_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/hooks"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

// A host other than Claude Code needs only these events to have its user's rules outlive a compaction.
func ExampleHandler_Handle() {
	state, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(state)
	where := snapshot.DefaultOptions()
	where.StateDir = state
	store, _ := snapshot.Open(where) // fails only for options that are not valid
	defer store.Close()

	opts := hooks.DefaultOptions()
	opts.Deadline = time.Minute
	handler, ctx, key := hooks.New(store, opts), context.Background(), conversation.Key{Conversation: "tour"}
	handler.Handle(ctx, hooks.Event{Name: hooks.UserPromptSubmit, Key: key, Prompt: "Start the tour. Never enter the loading dock."})
	handler.Handle(ctx, hooks.Event{Name: hooks.PreCompact, Key: key, Trigger: hooks.Auto})
	answer := handler.Handle(ctx, hooks.Event{Name: hooks.SessionStart, Key: key, Source: hooks.Compact})

	for line := range strings.Lines(answer.Context) {
		if said, _, found := strings.Cut(line, `" (`); found {
			fmt.Println(said + `"`)
		}
	}
	// Output: The user said: "Never enter the loading dock."
}
