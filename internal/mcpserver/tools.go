package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/hooks/block"
	"github.com/depthwatch/depthwatch/hooks/recall"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/client"
	"github.com/depthwatch/depthwatch/snapshot/inert"
	"github.com/depthwatch/depthwatch/snapshot/redact"
)

const (
	defaultImportance = 0.7 // enough to enter a checkpoint
	defaultRecalled   = 20
)

func (t tools) doubleCheck(ctx context.Context, _ struct{}) (string, error) {
	check, err := t.reader.Check(ctx, t.reader.Current(t.hosts))
	if err != nil {
		return "", err
	}
	return check.Text, nil
}

type rememberInput struct {
	Quote      string   `json:"quote,omitempty" jsonschema:"words of a sentence that the user typed, copied exactly, to keep that sentence as a standing rule"`
	Text       string   `json:"text,omitempty" jsonschema:"a finding of your own, in a sentence or two"`
	Importance *float64 `json:"importance,omitempty" jsonschema:"of the text, from 0 to 1, by default 0.7; above 0.6 it may enter the checkpoint for the next conversation"`
	Pin        bool     `json:"pin,omitempty" jsonschema:"keep the text for this robot in every conversation, until it is withdrawn"`
}

func (t tools) remember(ctx context.Context, input rememberInput) (string, error) {
	if input.Quote == "" {
		return t.note(ctx, input)
	}
	rule, err := t.reader.Nominate(ctx, t.reader.Current(t.hosts), input.Quote)
	if err != nil {
		return "", err
	}
	text := fmt.Sprintf(`Kept as a standing rule, shown as your choice (id %s): "%s"`, rule.ID, inert.Words(rule.Text, snapshot.MaxText))
	if !rule.IsChosen() {
		text = "That is a standing rule already."
	}
	if strings.TrimSpace(input.Text) == "" {
		return text, nil
	}
	noted, err := t.note(ctx, input)
	if err != nil {
		return "", fmt.Errorf("%s But the text was not stored: %w", text, err)
	}
	return text + "\n" + noted, nil
}

// note stores the agent's own words.
func (t tools) note(ctx context.Context, input rememberInput) (string, error) {
	var done, stored string
	if input.Pin {
		pin, err := t.store.Pin(ctx, input.Text, true)
		if err != nil {
			return "", err
		}
		done, stored = fmt.Sprintf("Pinned as the agent's own word (id %s).", pin.ID), pin.Text
	} else {
		note, err := t.reader.Remember(ctx, t.reader.Current(t.hosts), t.project, input.Text, *cmp.Or(input.Importance, new(defaultImportance)))
		if err != nil {
			return "", err
		}
		done, stored = fmt.Sprintf("Noted as the agent's own word (id %s).", note.ID), note.Text
	}
	if strings.Count(t.store.Redact(stored), redact.Mark) > strings.Count(input.Text, redact.Mark) {
		done += " What looked like a secret in it was redacted."
	}
	return done, nil
}

type withdrawInput struct {
	ID string `json:"id" jsonschema:"as remember or recall gave it"`
}

func (t tools) withdraw(ctx context.Context, input withdrawInput) (string, error) {
	text, err := t.reader.Withdraw(ctx, input.ID)
	return "Withdrawn: " + inert.Text(text, snapshot.MaxText), err
}

type recallInput struct {
	Query string `json:"query,omitempty" jsonschema:"words to look for; without any, the strongest memories and the newest messages"`
	Kind  string `json:"kind,omitempty" jsonschema:"only one kind: rules, pins, messages, decisions, tasks, plan, notes, events or files"`
	Limit uint8  `json:"limit,omitempty" jsonschema:"the most items to return, by default 20"`
}

func (t tools) recall(ctx context.Context, input recallInput) (string, error) {
	query := recall.Query{Words: input.Query, Kind: input.Kind, Limit: cmp.Or(int(input.Limit), defaultRecalled)}
	items, more, err := t.reader.Recall(ctx, t.reader.Current(t.hosts), t.project, query)
	if err != nil {
		return "", err
	}
	if len(items) == 0 {
		return "Nothing like that is remembered.", nil
	}
	var text strings.Builder
	for i, item := range items {
		line := "- " + item.String()
		if item.ID != "" {
			line += " (id " + inert.Text(item.ID, snapshot.MaxText) + ")"
		}
		// A recall must not fill the context that it is there to mend.
		if i > 0 && text.Len()+len(line) > block.MaxUnits {
			more += len(items) - i
			break
		}
		text.WriteString(line + "\n")
	}
	if more > 0 {
		fmt.Fprintf(&text, "(%d more omitted: narrow the query.)", more)
	}
	return strings.TrimSpace(text.String()), nil
}

// reportInput has no pose, which an agent cannot know better than the robot, and no way to clear
// the blind stretch, which takes a person.
type reportInput struct {
	Waypoint depth.Waypoint `json:"waypoint,omitempty" jsonschema:"the id or name of the stop that the robot is at"`
	Progress *float64       `json:"progress,omitempty" jsonschema:"the share of the tour that is done, from 0 to 1"`
	Status   string         `json:"status,omitempty" jsonschema:"what the robot is doing"`
	Decision string         `json:"decision,omitempty" jsonschema:"what you last decided, such as: paused for obstacle"`
}

func (t tools) report(ctx context.Context, input reportInput) (string, error) {
	if input == (reportInput{}) {
		return "", errors.New("give at least one of waypoint, progress, status and decision")
	}
	err := client.New(t.store).Report(ctx, depth.Report{
		Waypoint: input.Waypoint, Progress: input.Progress, Status: input.Status, Decision: input.Decision, ByAgent: true,
	})
	return "Recorded as the agent's own word. Only the robot's own report confirms it.", err
}

// schemaOf lets a waypoint be a number too, as models give it.
func schemaOf[Input any]() *jsonschema.Schema {
	schema, err := jsonschema.For[Input](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[depth.Waypoint](): {Types: []string{"string", "number"}},
	}})
	if err != nil {
		panic(err) // as mcp.AddTool does for a type that has no schema
	}
	return schema
}
