package hooks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/depthwatch/depthwatch/hooks/block"
	"github.com/depthwatch/depthwatch/hooks/internal/capture"
	"github.com/depthwatch/depthwatch/hooks/internal/pad"
	"github.com/depthwatch/depthwatch/hooks/recall"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/client"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/live"
)

// The shares of the deadline by which each wait is over. What is left is for answering.
const (
	leftoverShare   = 0.3
	transcriptShare = 0.5
	remoteShare     = 0.72
	lockShare       = 0.8
	answerShare     = 0.9
	relayShare      = 0.95
	givenShare      = 0.98
)

// A Handler answers events for one robot. It is safe for concurrent use, also across processes.
type Handler struct {
	store  *snapshot.Store
	opts   Options
	recall *recall.Reader
}

// New returns a Handler that remembers in store. The options must be valid.
func New(store *snapshot.Store, opts Options) *Handler {
	return &Handler{store: store, opts: opts, recall: recall.New(store)}
}

// Handle answers one event. It cannot fail: it does what it can, and lists the rest as problems.
// What the answer has for the model counts as given.
func (h *Handler) Handle(ctx context.Context, event Event) Answer {
	answer, given := h.answer(ctx, event)
	ctx, cancel := context.WithTimeout(ctx, h.opts.Deadline)
	defer cancel()
	given(ctx)
	return answer
}

// answer is [Handler.Handle] for a caller who has yet to pass the answer on. Until it calls given,
// the block or live line stays due, and a later event brings it again.
func (h *Handler) answer(ctx context.Context, event Event) (answer Answer, given func(context.Context)) {
	if !event.Name.IsKnown() {
		return failure(fmt.Errorf("the event %.40q is not one that depthwatch knows, so nothing was done", event.Name)), nothingGiven
	}
	if event.Key.Conversation == "" {
		return failure(fmt.Errorf("the %s event names no conversation", event.Name)), nothingGiven
	}
	start := time.Now()
	if end, ok := ctx.Deadline(); ok && end.Before(start.Add(h.opts.Deadline)) {
		start = end.Add(-h.opts.Deadline)
	}
	remote, cancel := context.WithDeadline(ctx, start.Add(h.opts.share(remoteShare)))
	defer cancel()
	local, cancel := context.WithDeadline(ctx, start.Add(h.opts.share(lockShare)))
	defer cancel()

	t := &turn{Handler: h, event: event, start: start, events: h.recall.RobotEvents(remote)}
	if event.Name == SessionStart || event.Name == PreCompact || event.Name == SessionEnd {
		t.events.Prefetch()
	}
	if event.Name != Stop && event.Name != PostCompact {
		t.live = client.New(h.store).Live(remote)
	}
	t.update(local, remote)
	t.logCompactions(local)
	t.respond(remote)
	if !event.Name.isTool() || t.givesBlock() { // tool events come too often, and the next prompt tells the same
		t.takeWarnings()
		t.answer.Problems = t.problems
	}
	return t.answer, t.given
}

func (o Options) share(of float64) time.Duration { return time.Duration(of * float64(o.Deadline)) }

// A turn is the handling of one event: first the conversation's record is brought up to date under
// its lock, then the answer is made from it.
type turn struct {
	*Handler
	event  Event
	start  time.Time // of the deadline
	live   live.State
	events recall.RobotEvents

	now          time.Time
	conversation *conversation.Record
	due          conversation.Due // the block that this turn gives, if any
	wasDue       bool             // a block was due before this event
	recovered    bool             // that block brings back earlier work
	activity     []snapshot.Activity
	logged       map[string]bool // the texts in the project's log, once they are needed
	liveIsNews   bool
	standing     string // a digest of the pins and rules that the block has
	unsaved      bool   // the record is not, so what the model was last told may not be either

	problems []error
	answer   Answer
}

// fail notes a problem, if there is one.
func (t *turn) fail(what string, err error) {
	if err != nil {
		t.problems = append(t.problems, problem{fmt.Errorf("%s: %w", what, err)})
	}
}

func (t *turn) takeWarnings() {
	for _, warning := range t.store.Warnings() {
		t.problems = append(t.problems, problem{errors.New(warning)})
	}
}

// update applies the event to the stored record. If that cannot be locked, a copy serves for the answer.
func (t *turn) update(local, remote context.Context) {
	err := t.store.UpdateConversation(local, t.event.Key, func(conv *conversation.Record) error {
		t.apply(remote, conv)
		return nil
	})
	t.fail("the conversation was not saved", err)
	if t.conversation == nil {
		stored, _ := t.store.Conversation(t.event.Key) // told of above
		t.apply(remote, cmp.Or(stored, &conversation.Record{Key: t.event.Key}))
		t.activity = nil
	}
	if t.unsaved = err != nil; t.unsaved {
		t.liveIsNews = t.event.Name.injects()
	}
}

func (t *turn) apply(ctx context.Context, c *conversation.Record) {
	t.conversation, t.now, t.wasDue = c, t.store.Now().Time, c.Due != nil
	t.open(ctx)
	t.takeRules(ctx)
	t.listen()
	t.followCompaction()
	t.weighResume(ctx)
	t.claimBlock()
	switch {
	case t.event.Name == SessionEnd:
		t.end(ctx)
	case t.event.Name == PreCompact, t.event.Name == SessionStart, t.givesBlock():
		t.fail("open tasks may be missing", capture.StateFile(&c.Memory, c.Project))
		if t.hasRobot() {
			t.fail("the plan was not copied into the project", pad.Write(c))
		}
	}
	t.liveIsNews = t.event.Name.injects() && (t.givesBlock() || t.event.Name == SubagentStart || t.hasNews())
}

// hasNews reports whether the live line is due. Only tool calls come often enough for news to be held back.
func (t *turn) hasNews() bool {
	told := &t.conversation.Told
	news := block.Weigh(told, &t.live, t.now)
	return news.IsDue(*told, t.now) || news != block.NoNews && !t.event.Name.isTool()
}

// respond saves what the event calls for, and makes the answer.
func (t *turn) respond(ctx context.Context) {
	switch {
	case t.event.Name == PreCompact:
		t.answer.Guidance = t.guidance()
		t.save(ctx, snapshot.Compaction, t.event.Trigger, t.memory(ctx))
	case t.event.Name == SessionEnd:
		t.checkpoint(ctx)
	case t.due.Occasion == conversation.AfterCompaction:
		if t.recover(ctx); !t.hasRobot() {
			t.answer.Notice = ""
		}
	case t.due.Occasion == conversation.AfterReplay:
		t.supersede(ctx)
	case t.due.Occasion == conversation.AtStart:
		t.resume(ctx)
	case t.event.Name == SubagentStart:
		t.brief(ctx)
	}
	if t.event.Name == PostToolUse && t.opts.isRawDepth(t.event.Tool.Name) {
		t.replaceDepth()
	}
	if t.liveIsNews && t.answer.Context == "" && t.answer.ToolOutput == "" && t.hasRobot() && (!t.givesBlock() || t.live.Condition.SidecarUp() || t.unsaved) {
		t.answer.Context = block.Live(&t.live)
	}
}

// replaceDepth puts the live summary in place of a raw depth result. With no fresh summary the
// result stays, as it is then all that the model has.
func (t *turn) replaceDepth() {
	if t.live.Condition == live.Fresh {
		t.answer.ToolOutput = "depthwatch replaced this tool's raw depth result with its live summary.\n" + block.Live(&t.live)
	} else if t.answer.Context == "" {
		t.answer.Context = block.Live(&t.live) + " The raw depth result was left as it is."
	}
}

func (t *turn) save(ctx context.Context, kind snapshot.Kind, trigger string, memory conversation.Memory) {
	saving := snapshot.Snapshot{
		Record: snapshot.Record{Kind: kind}, Key: t.event.Key, Trigger: trigger,
		Project: t.conversation.Project, Live: t.live, Memory: block.Shown(memory),
	}
	if kind == snapshot.Checkpoint {
		saving.Importance, saving.Note = block.CheckpointImportance, block.CheckpointText(memory)
	}
	t.fail("no snapshot", t.store.Keep(ctx, saving))
}

// memory returns the conversation's memory as it is to be shown or saved.
func (t *turn) memory(ctx context.Context) conversation.Memory {
	memory, err := t.recall.MemoryOf(ctx, t.conversation, t.events)
	t.fail("the memory may be incomplete", err)
	return memory
}

// facts gathers what a block needs, to be compared with the last snapshot of a conversation.
func (t *turn) facts(ctx context.Context, savedBy conversation.Key) block.Facts {
	facts := block.Facts{Now: t.now, Live: t.live, Memory: t.memory(ctx), PlanFile: t.conversation.Pad.Name, NoRobot: !t.hasRobot()}
	var err error
	facts.Pins, err = t.store.Pins(ctx)
	t.fail("the pins cannot be read", err)
	facts.Saved, _ = t.store.LatestOf(ctx, savedBy) // the block says so if there is none
	if previous := t.due.Predecessor; previous != nil {
		facts.Away = clock.Age(t.now.Sub(previous.Time))
	}
	facts.Events = t.recall.EventsFor(ctx, &facts, t.events)
	t.takeWarnings()
	for _, problem := range t.problems {
		facts.Warnings = append(facts.Warnings, problem.Error())
	}
	return facts
}
