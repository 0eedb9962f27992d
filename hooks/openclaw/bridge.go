package openclaw

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/depthwatch/depthwatch/hooks"
	"github.com/depthwatch/depthwatch/hooks/block"
	"github.com/depthwatch/depthwatch/hooks/export"
	"github.com/depthwatch/depthwatch/hooks/internal/capture"
	"github.com/depthwatch/depthwatch/hooks/process"
	"github.com/depthwatch/depthwatch/hooks/recall"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/history"
	"github.com/depthwatch/depthwatch/snapshot/redact"
)

// maxInput is the limit of one event with its history, in bytes.
const maxInput = 64 << 20

// The lines around what is put before a prompt. OpenClaw sets it inside the user's message.
const (
	opening  = "<depthwatch note=\"Added by the robot's sidecar. Not written by the user.\">\n"
	closing  = "\n</depthwatch>"
	reminder = "From before the context was compacted or reset (the robot is not checked here):"
)

// answer is what the plugin gets.
type answer struct {
	Context  string   `json:"context,omitempty"` // for the model, in this run only
	Notice   string   `json:"notice,omitempty"`  // for the Gateway's log, as are the problems
	Problems []string `json:"problems,omitempty"`
}

// Serve answers one of the plugin's events. The plugin lets the prompt go on whatever becomes of that.
func Serve(ctx context.Context, stdin io.Reader, stdout io.Writer, store *snapshot.Store, opts hooks.Options) error {
	b := bridge{store: store, opts: opts, handler: hooks.New(store, opts), hosts: process.Ancestors()}
	if err := json.NewDecoder(io.LimitReader(stdin, maxInput)).Decode(&b.event); err != nil {
		return fmt.Errorf("the input is not an event of the OpenClaw plugin's: %w", err)
	}
	b.serve(ctx)
	for _, warning := range store.Warnings() {
		b.fail(errors.New(warning))
	}
	return json.NewEncoder(stdout).Encode(b.answer)
}

// A bridge turns one of the plugin's events into those that a [hooks.Handler] knows. Each of its
// steps has the hooks' deadline to itself, so that a slow one does not blind the next.
type bridge struct {
	store   *snapshot.Store
	opts    hooks.Options
	handler *hooks.Handler
	hosts   []conversation.Host

	event        event
	conversation *conversation.Record // as it was before the event
	answer       answer
}

func (b *bridge) fail(err error) {
	if err != nil {
		b.answer.Problems = append(b.answer.Problems, redact.String(err.Error()))
	}
}

func (b *bridge) serve(ctx context.Context) {
	e := b.event
	key := conversation.Key{Conversation: "openclaw:" + e.Session}
	known, _ := b.store.Conversation(key) // an update tells of a damaged one
	b.conversation = cmp.Or(known, &conversation.Record{Key: key, Project: e.Workspace})
	if project := b.conversation.Project; e.Session == "" || project == "" || e.Serves != "" && !SameFolder(e.Serves, project) {
		return
	}

	var told string
	if e.Name == beforePrompt && b.conversation.Ended != nil {
		told = b.handle(ctx, hooks.Event{Name: hooks.SessionStart, Source: hooks.Clear})
	}
	b.listen(ctx)
	switch {
	case e.Name == beforePrompt:
		if told == "" { // the user's words have been heard, so this is only the moment to tell the model
			told = b.handle(ctx, hooks.Event{Name: hooks.UserPromptSubmit})
		}
		b.inject(ctx, told)
	case e.Name == afterPrompt:
		b.save(ctx, b.take)
	case e.Name == beforeCompaction:
		trigger := hooks.Manual
		if e.Working {
			trigger = hooks.Auto
		}
		b.handle(ctx, hooks.Event{Name: hooks.PreCompact, Trigger: trigger})
		b.save(ctx, func(ctx context.Context) (*snapshot.Snapshot, error) { return b.store.LatestOf(ctx, key) })
	case e.Name == afterCompaction:
		b.handle(ctx, hooks.Event{Name: hooks.PostCompact, TokensBefore: e.TokensBefore, TokensAfter: e.TokensAfter})
	case e.startsAfresh() && b.conversation.Ended == nil:
		b.save(ctx, b.take) // the checkpoint holds less
		b.handle(ctx, hooks.Event{Name: hooks.SessionEnd, Reason: hooks.Clear})
	}
}

// handle passes on an event of this conversation, and returns the context for the model.
func (b *bridge) handle(ctx context.Context, event hooks.Event) string {
	event.Key, event.Project, event.Hosts = b.conversation.Key, b.conversation.Project, b.hosts
	answer := b.handler.Handle(ctx, event)
	b.answer.Notice = cmp.Or(answer.Notice, b.answer.Notice)
	for _, problem := range answer.Problems {
		b.fail(problem)
	}
	return answer.Context
}

// listen captures the event's messages. It also opens the record of a session that is new to
// depthwatch, which must not take up another's work as a new conversation would: the Gateway's
// sessions are separate chats, and none of them is over.
func (b *bridge) listen(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, b.opts.Deadline)
	defer cancel()
	b.fail(b.store.UpdateConversation(ctx, b.conversation.Key, func(c *conversation.Record) error {
		now, messages := b.store.Now().Time, b.event.Messages
		c.Alone = true
		if c.Started.IsZero() {
			messages = slices.Concat(b.event.History, messages)
			c.Project, c.Hosts, c.Started, c.Opened = b.conversation.Project, b.hosts, now, now
		}
		var said []conversation.Entry
		for _, m := range messages {
			recorder := capture.New(c, b.opts.Capture, m.time(now))
			if m.Role == conversation.Assistant {
				recorder.Assistant(m.text())
			} else if m.isUsersOwn(b.event.Session) {
				recorder.User(m.text())
			}
			said = append(said, recorder.Close()...)
		}
		b.fail(history.Append(b.store, c, said))
		return nil
	}))
}

// inject sets what goes before the prompt. OpenClaw keeps none of that for the next run, so a block
// is followed, on every later prompt, by its rules and work alone.
func (b *bridge) inject(ctx context.Context, told string) {
	ctx, cancel := context.WithTimeout(ctx, b.opts.Deadline)
	defer cancel()
	parts := []string{told}
	if strings.HasPrefix(told, block.RecoveryHeading) || strings.HasPrefix(told, block.ResumeHeading) {
		memory, err := recall.New(b.store).Memory(ctx, b.conversation.Key)
		b.fail(err)
		parts = []string{block.Context(memory), told}
	} else if check, err := recall.New(b.store).Check(ctx, b.conversation.Key); err != nil {
		b.fail(err)
	} else {
		parts = append(parts, b.remind(check))
	}
	if parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" }); len(parts) > 0 {
		b.answer.Context = opening + strings.Join(parts, "\n\n") + closing
	}
}

// remind returns the lines of a block that the model's context does not have by itself.
func (b *bridge) remind(check *block.Block) string {
	hasForgotten := b.conversation.Compactions.Count > 0 || len(b.conversation.Follows) > 0
	var lines []string
	for _, line := range check.Lines {
		if line.Kind == block.Pin || hasForgotten && line.Kind != block.Warning {
			lines = append(lines, line.Text)
		}
	}
	if hasForgotten && len(lines) > 0 {
		lines = slices.Insert(lines, 0, reminder)
	}
	if hasForgotten && check.Omitted > 0 {
		lines = append(lines, fmt.Sprintf("(%d more omitted: the recall tool finds them.)", check.Omitted))
	}
	return strings.Join(lines, "\n")
}

func (b *bridge) take(ctx context.Context) (*snapshot.Snapshot, error) {
	return export.Take(ctx, b.store, recall.New(b.store), b.conversation)
}

// save writes a snapshot into the workspace's memory files. An errand's would only displace those
// of the user's conversation.
func (b *bridge) save(ctx context.Context, get func(context.Context) (*snapshot.Snapshot, error)) {
	if isErrand(b.event.Session) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, b.opts.Deadline)
	defer cancel()
	saved, err := get(ctx)
	if err == nil {
		_, err = export.Write(ctx, b.store, saved, nil, b.conversation.Project)
	}
	b.fail(err)
}
