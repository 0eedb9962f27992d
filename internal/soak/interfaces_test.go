//go:build soak

package soak

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sys/unix"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/natsio"
	"github.com/depthwatch/depthwatch/hooks"
	"github.com/depthwatch/depthwatch/hooks/recall"
	"github.com/depthwatch/depthwatch/internal/testenv"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

// A call is one use of an interface. It returns the CPU time of all of depthwatch's processes.
type call struct {
	name string
	do   func() time.Duration
}

// TestInterfaces times every command that reads the store, every HTTP route that answers at once and every MCP tool: on
// a store with one conversation, and on one at its bounds, with a full journal. It prints the median of nine turns.
func TestInterfaces(t *testing.T) {
	small, large := calls(t, 1), calls(t, 500)
	for i := range small {
		var onSmall, onLarge [9]time.Duration
		for turn := range onSmall {
			onSmall[turn], onLarge[turn] = small[i].do(), large[i].do()
		}
		a, b := medianMilliseconds(onSmall[:]), medianMilliseconds(onLarge[:])
		t.Logf("%-24.24s %7.2f ms %7.2f ms %5.1f times", small[i].name, a, b, b/a)
	}
}

func medianMilliseconds(times []time.Duration) float64 {
	slices.Sort(times)
	return 1000 * times[len(times)/2].Seconds()
}

// fill gives a user's store that many conversations, each with rules, tasks and a compaction, and as
// many pins and notes as it takes.
func fill(t *testing.T, user *testenv.User, conversations int) {
	store := openStore(t, user)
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
	if fill(t, user, conversations); conversations > 1 {
		fillJournal(t, user)
	}
	saved := strings.TrimSpace(user.Run("snapshot", "save"))
	sidecar := user.Sidecar("nats")
	token := user.Token()
	keepFresh(t, publisher(t, find(t, `nats=(\S+)`, sidecar.Printed()), token, "robot"), depth.Pose{})
	server := user.Command("mcp")
	session := must[*mcp.ClientSession](t)(mcp.NewClient(&mcp.Implementation{Name: "soak"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil))
	t.Cleanup(func() { session.Close() })

	used := func() time.Duration {
		var ended unix.Rusage
		_ = unix.Getrusage(unix.RUSAGE_CHILDREN, &ended) // which cannot fail
		return time.Duration(ended.Utime.Nano()+ended.Stime.Nano()) + cpuTime(t, sidecar.Process.Pid) + cpuTime(t, server.Process.Pid)
	}
	add := func(name string, do func()) {
		all = append(all, call{name, func() time.Duration {
			before := used()
			do()
			time.Sleep(2 * time.Millisecond) // another process's clock lacks the time of a thread that is still running
			return used() - before
		}})
	}

	address := find(t, `Live view: (http://[^/]+)`, sidecar.Printed())
	for _, line := range []string{
		"GET /context/snapshot/" + saved, "GET /context/diff?from=" + saved + "&to=" + saved, "GET /state", "GET /healthz", "GET /metrics", "GET /events/recent", "POST /robot", "GET /", "GET /openapi.yaml",
		"GET /look", "GET /way?to=1,0", "GET /changes", "GET /history", "GET /map", "GET /map.png",
		"GET /view/state", "GET /view/window", "GET /view/floor", "GET /view/journal",
		"GET /context/check", "GET /context/snapshot", "GET /context/window", "POST /context/snapshot",
	} {
		method, path, _ := strings.Cut(line, " ")
		add(line, func() {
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
		})
	}

	var pinned []string
	for _, line := range []string{
		"version", "status", "check", "events", "events --since 24h", "look", "look --bearing 10", "way 1,0", "changes", "map --json", "map --png map.png",
		"map --export map", "report --progress 0.5", "snapshot list", "snapshot show", "snapshot diff", "snapshot export", "snapshot save", "pin --list",
	} {
		add(line, func() { user.Run(strings.Fields(line)...) })
	}
	add("pin --agent TEXT", func() {
		pinned = append(pinned, strings.TrimSpace(user.Run("pin", "--agent", fmt.Sprint("Door ", len(pinned)))))
	})
	add("unpin", func() { user.Run("unpin", pinned[0]); pinned = pinned[1:] })

	use := func(tool string, arguments map[string]string) string {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
		if err != nil || result.IsError {
			t.Fatalf("%s: %+v (%v)", tool, result, err)
		}
		return result.Content[0].(*mcp.TextContent).Text
	}
	for _, c := range []struct {
		tool      string
		arguments map[string]string
	}{
		{"look", nil},
		{"way", map[string]string{"to": "1,0"}},
		{"history", nil},
		{"double_check", nil},
		{"recall", map[string]string{"query": "case"}},
		{"report", map[string]string{"decision": "wait"}},
	} {
		add("MCP "+c.tool, func() { use(c.tool, c.arguments) })
	}
	var noted []string
	add("MCP remember", func() {
		noted = append(noted, find(t, `(n-\w+)`, use("remember", map[string]string{"text": fmt.Sprint("Lift ", len(noted), " is slow.")})))
	})
	add("MCP withdraw", func() { use("withdraw", map[string]string{"id": noted[0]}); noted = noted[1:] })
	return all
}

// keepFresh publishes just enough of a still robot's frames, until the test ends.
func keepFresh(t *testing.T, conn *natsio.Conn, pose depth.Pose) {
	var feeding sync.WaitGroup
	t.Cleanup(feeding.Wait)
	scene := frames(424, 240, 2)
	feeding.Go(func() {
		for i, tick := 0, time.Tick(300*time.Millisecond); t.Context().Err() == nil; i++ {
			if err := errors.Join(conn.PublishReport(depth.Report{Pose: &pose}), conn.PublishFrame(scene[i%len(scene)])); err != nil {
				t.Error(err)
			}
			<-tick
		}
	})
}
