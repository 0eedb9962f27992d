//go:build linux

package hosttest

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/internal/testenv"
)

// TestOwnLoop runs the manual's example.
func TestOwnLoop(t *testing.T) {
	interpreter, err := exec.Command(testenv.Program(t, "python3"), "-c", "import sys; print(sys.executable, end='')").Output() // past any shim
	must(t, err)
	script, err := filepath.Abs("../../hooks/example/loop.py")
	must(t, err)
	r, api := newRobot(t), newMockAPI(t, func(request) bool { return false })
	run := func(prompts string, replies ...reply) []request {
		return api.during(func() {
			loop := exec.CommandContext(t.Context(), string(interpreter), script)
			loop.Dir, loop.Stdin = r.project, strings.NewReader(prompts)
			loop.Env = slices.Concat(r.Env, []string{
				"PATH=" + filepath.Dir(testenv.Binary(t)), "ANTHROPIC_BASE_URL=" + api.url, "ANTHROPIC_API_KEY=dummy", "MODEL=mock", "MAX_MESSAGES=6",
			})
			if output, err := loop.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
		}, replies...)
	}

	requests := run("Plan the east wing tour. "+rule+"\n"+agreement+"\nWhere are we?\n",
		reply{text: plan}, reply{tool: "move", input: `{"waypoint":"3"}`}, reply{text: "- [ ] Visit the meteorite case"})
	wantMatches(t, requests[0].text(), "Live state")
	wantMatches(t, requests[2].toolResult(), "arrived at 3")
	if compacted := last(t, requests); len(compacted.Get("messages").Array()) != 1 {
		t.Error("the loop did not compact")
	}
	wantRecovery(t, last(t, requests).text())

	wantMatches(t, block(t, last(t, run("Hello again.\n")).text(), "## Working Memory (Resuming)"), rule, "Where are we")
}
