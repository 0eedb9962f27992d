//go:build soak

package soak

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/depthwatch/depthwatch/hooks"
	"github.com/depthwatch/depthwatch/hooks/recall"
	"github.com/depthwatch/depthwatch/internal/testenv"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

// A call is one use of an interface.
type call struct {
	name string
	do   func()
}

// TestInterfaces times every command that reads the store, every HTTP route and every MCP tool: on a
// store with one conversation, and on one at its bounds. It prints the fastest of twenty turns.
func TestInterfaces(t *testing.T) {
	small, large := calls(t, 1), calls(t, 500)
	for i := range small {
		fastest := [2]time.Duration{math.MaxInt64, math.MaxInt64}
		for range 20 {
			for size, c := range []call{small[i], large[i]} {
				started := time.Now()
				c.do()
				fastest[size] = min(fastest[size], time.Since(started))
			}
		}
		t.Logf("%-32s %7.2f ms %7.2f ms", small[i].name, 1000*fastest[0].Seconds(), 1000*fastest[1].Seconds())
	}
}

// fill gives a user's store that many conversations, each with rules, tasks and a compaction, and as
// many pins and notes as it takes.
func fill(t *testing.T, user *testenv.User, conversations int) {
	options := snapshot.DefaultOptions()
	options.StateDir = user.StateDir
	store := must[*snapshot.Store](t)(snapshot.Open(options))
	defer store.Close()
	handler := hooks.New(store, hooks.DefaultOptions())
	for i := range conversations {
		var rules, tasks strings.Builder
		for j := range min(conversations, 20) {
			fmt.Fprintf(&rules, "Never enter room %d of wing %d. ", j, i)
			fmt.Fprintf(&tasks, "- [ ] Visit case %d of wing %d\n", j, i)
		}
		for _, event := range []hooks.Event{
			{Name: hooks.UserPromptSubmit, Prompt: rules.String()},
			{Name: hooks.Stop, Reply: tasks.String()},
			{Name: hooks.PreCompact, Trigger: hooks.Auto},
			{Name: hooks.SessionStart, Source: hooks.Compact},
		} {
			event.Key, event.Project = conversation.Key{Conversation: fmt.Sprint("conversation-", i)}, user.Home
			if answer := handler.Handle(t.Context(), event); len(answer.Problems) > 0 {
				t.Fatal(answer.Problems)
			}
		}
		if i < snapshot.MaxPins-1 {
			must[*snapshot.Pin](t)(store.Pin(t.Context(), fmt.Sprint("Keep clear of door ", i), false))
			must[*snapshot.Note](t)(recall.New(store).Remember(t.Context(), conversation.Key{}, user.Home, fmt.Sprint("The light is out in case ", i), 0.7))
		}
	}
}

func calls(t *testing.T, conversations int) (all []call) {
	user := testenv.NewUser(t)
	fill(t, user, conversations)
	user.Run("snapshot", "save")
	printed := user.Sidecar("sim").Printed()

	for _, line := range []string{
		"version", "status", "check", "events", "pin --list", "pin Slowly", "report --progress 0.5",
		"snapshot list", "snapshot show", "snapshot diff", "snapshot export", "snapshot save",
	} {
		all = append(all, call{line, func() { user.Run(strings.Fields(line)...) }})
	}

	address, token := find(t, `Live view: (http://[^/]+)`, printed), user.Token()
	for _, line := range []string{
		"GET /state", "GET /healthz", "GET /metrics", "GET /events/recent", "POST /robot", "GET /", "GET /view/state", "GET /view/window",
		"GET /context/check", "GET /context/snapshot", "GET /context/window", "POST /context/snapshot",
	} {
		method, path, _ := strings.Cut(line, " ")
		all = append(all, call{line, func() {
			request := must[*http.Request](t)(http.NewRequest(method, address+path, strings.NewReader("{}")))
			request.Header.Set("Authorization", "Bearer "+token)
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				t.Fatal(err)
			}
			defer response.Body.Close()
			if body, err := io.ReadAll(response.Body); err != nil || response.StatusCode >= http.StatusMultipleChoices {
				t.Fatalf("%s: %s %s (%v)", line, response.Status, body, err)
			}
		}})
	}

	client := mcp.NewClient(&mcp.Implementation{Name: "soak"}, nil)
	session := must[*mcp.ClientSession](t)(client.Connect(t.Context(), &mcp.CommandTransport{Command: user.Command("mcp")}, nil))
	t.Cleanup(func() { session.Close() })
	for _, tool := range []mcp.CallToolParams{
		{Name: "look"},
		{Name: "double_check"},
		{Name: "recall", Arguments: map[string]string{"query": "case"}},
		{Name: "report", Arguments: map[string]string{"decision": "wait"}},
		{Name: "remember", Arguments: map[string]string{"text": "The lift is slow."}},
	} {
		all = append(all, call{"MCP " + tool.Name, func() {
			if result, err := session.CallTool(t.Context(), &tool); err != nil || result.IsError {
				t.Fatalf("%s: %+v (%v)", tool.Name, result, err)
			}
		}})
	}
	return all
}
