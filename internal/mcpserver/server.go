// Package mcpserver gives an agent tools to look through the camera and to use its memory.
//
// Whatever the agent stores through them is labelled as the agent's, and confirms nothing.
package mcpserver

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/depthwatch/depthwatch/hooks/process"
	"github.com/depthwatch/depthwatch/hooks/recall"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/inert"
	"github.com/depthwatch/depthwatch/snapshot/redact"
)

const instructions = `depthwatch watches the robot's depth camera and keeps this conversation's memory across compaction.
It only watches: it cannot move the robot, and is no safety device. Unknown or stale never means clear.`

// Serve answers one client on standard input and output, until that closes.
func Serve(ctx context.Context, store *snapshot.Store, version string) error {
	here, _ := os.Getwd() // without one, notes belong to no project
	t := tools{store, recall.New(store), process.Ancestors(), cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), here)}
	return t.server(version).Run(ctx, &draining{Transport: &mcp.StdioTransport{}})
}

// tools serves the conversation that its host process holds. That is looked up at every call, as
// /clear starts a new conversation and not a new server.
type tools struct {
	store   *snapshot.Store
	reader  *recall.Reader
	hosts   []conversation.Host
	project string
}

func (t tools) server(version string) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "depthwatch", Version: version}, &mcp.ServerOptions{Instructions: instructions})
	reads := &mcp.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)}
	adds := &mcp.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(false)}
	add(server, t.store, t.look, &mcp.Tool{
		Name: "look", Annotations: reads,
		Description: "What the depth camera sees now: the free way ahead, beside and behind, whether the robot can turn round, " +
			"the people in view, the waypoint and advice. Use it before moving, in place of raw depth frames.",
	})
	add(server, t.store, t.way, &mcp.Tool{
		Name: "way", Annotations: reads, InputSchema: schemaOf[wayInput](),
		Description: "Whether the robot can get to a stop or a place, how far it is, and what is in the way. " +
			"Parts that it only remembers are dated, and may have changed.",
	})
	add(server, t.store, t.history, &mcp.Tool{
		Name: "history", Annotations: reads, InputSchema: schemaOf[historyInput](),
		Description: "What happened where, with ages: what has changed since earlier tours, where drops were found, " +
			"whether a place has been blocked before, and other events.",
	})
	add(server, t.store, t.doubleCheck, &mcp.Tool{
		Name: "double_check", Annotations: reads,
		Description: "Compare the last saved state with the robot now, and list the user's rules, decisions, open tasks and plan. " +
			"[x] is confirmed by fresh data, [!] has changed, [ ] cannot be checked.",
	})
	add(server, t.store, t.remember, &mcp.Tool{
		Name: "remember", Annotations: adds,
		Description: "Make something outlast compaction and restarts. Whenever the user gives a rule, limit or preference that is meant to " +
			"last beyond the task at hand, in any language, call this with their exact words as quote: it becomes a standing rule. " +
			"Do not quote what was meant for one turn. Give a finding of your own as text: it is shown as your note, never as the user's words.",
	})
	add(server, t.store, t.withdraw, &mcp.Tool{
		Name: "withdraw", Annotations: &mcp.ToolAnnotations{OpenWorldHint: new(false)},
		Description: "Take back a note, a pin or a quote that you stored with remember. The user's own pins and rules cannot be removed.",
	})
	add(server, t.store, t.recall, &mcp.Tool{
		Name: "recall", Annotations: reads,
		Description: "Search what is remembered, or list one kind: all that the user wrote in this project, word for word, and pins, rules, " +
			"decisions, tasks, the plan, robot events and your notes, each with its age.",
	})
	add(server, t.store, t.report, &mcp.Tool{
		Name: "report", Annotations: adds, InputSchema: schemaOf[reportInput](),
		Description: "Record where you believe the robot is, or what you decided. It is shown as your own word, confirms nothing, " +
			"and does not move the robot.",
	})
	return server
}

// add registers a tool that answers in text, followed by the store's warnings.
func add[Input any](server *mcp.Server, store *snapshot.Store, run func(context.Context, Input) (string, error), tool *mcp.Tool) {
	mcp.AddTool(server, tool, func(ctx context.Context, _ *mcp.CallToolRequest, input Input) (*mcp.CallToolResult, any, error) {
		text, err := run(ctx, input)
		if err != nil {
			text = err.Error()
		}
		lines := []string{text}
		for _, warning := range store.Warnings() {
			lines = append(lines, "Note: "+inert.Text(warning, snapshot.MaxText))
		}
		content := &mcp.TextContent{Text: redact.String(strings.Join(lines, "\n"))}
		return &mcp.CallToolResult{Content: []mcp.Content{content}, IsError: err != nil}, nil, nil
	})
}
