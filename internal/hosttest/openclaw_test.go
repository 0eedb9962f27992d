//go:build linux && openclaw

package hosttest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/internal/testenv"
)

// gatewaySettings takes the mock's address and the workspace. The default port is free in the namespace.
const gatewaySettings = `// JSON5, as people write it
{
  gateway: { mode: "local", bind: "loopback", auth: { mode: "token", token: "dummy" } },
  update: { checkOnStart: false },
  logging: { file: "~/openclaw.log" },
  models: {
    mode: "replace",
    catalogRefresh: { enabled: false },
    providers: {
      mock: {
        baseUrl: %q, apiKey: "dummy", api: "anthropic-messages",
        models: [{ id: "model", name: "model", contextWindow: 200000, maxTokens: 8000 }],
      },
    },
  },
  agents: {
    defaults: {
      workspace: %q, skipBootstrap: true, model: { primary: "mock/model" }, heartbeat: { every: "0m" },
      compaction: { mode: "default", keepRecentTokens: 50, memoryFlush: { enabled: false } },
    },
  },
  tools: { toolSearch: false }, // so that the mock can call a tool by its name
  plugins: { allow: ["memory-core"] },
}
`

// gateway is a real OpenClaw whose agent works in the robot's project.
type gateway struct {
	t     *testing.T
	robot *robot
	api   *mockAPI
}

func newGateway(t *testing.T, r *robot) *gateway {
	g := &gateway{t, r, newMockAPI(t, func(r request) bool { return len(r.Get("tools").Array()) == 0 })}
	must(t, os.Mkdir(filepath.Join(r.Home, ".openclaw"), 0o700))
	must(t, os.WriteFile(filepath.Join(r.Home, ".openclaw", "openclaw.json"), fmt.Appendf(nil, gatewaySettings, g.api.url, r.project), 0o600))
	return g
}

func (g *gateway) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 3*patience)
	g.t.Cleanup(cancel)
	node := testenv.Variable(g.t, "TEST_OPENCLAW_NODE")
	command := exec.CommandContext(ctx, node, append([]string{testenv.Variable(g.t, "TEST_OPENCLAW")}, args...)...)
	command.Dir, command.WaitDelay = g.robot.project, 10*time.Second
	command.Env = []string{
		"PATH=" + filepath.Dir(node) + ":/usr/bin:/bin", "HOME=" + g.robot.Home, "TMPDIR=" + g.robot.Home,
		"OPENCLAW_DISABLE_BONJOUR=1", "OPENCLAW_NO_AUTO_UPDATE=1", "OPENCLAW_SKIP_CHANNELS=1",
	}
	return command
}

// start runs the Gateway until stop is called or the test ends.
func (g *gateway) start() (stop func()) {
	p := &testenv.Process{Cmd: g.command("gateway", "run")}
	p.Stdout, p.Stderr, p.SysProcAttr = p, p, &syscall.SysProcAttr{Setpgid: true}
	must(g.t, p.Start())
	stop = func() {
		if p.ProcessState == nil {
			_ = syscall.Kill(-p.Process.Pid, syscall.SIGTERM) // with the children that it may have left
			p.Stop()
			wantAbsent(g.t, p.Printed(), "depthwatch failed", `Plugin "depthwatch"`, "duplicate plugin")
			if g.t.Failed() {
				g.t.Logf("the Gateway printed:\n%s", p.Printed())
			}
		}
	}
	g.t.Cleanup(stop)
	for deadline := time.Now().Add(patience); !strings.Contains(p.Printed(), "[gateway] ready"); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			g.t.Fatal("the Gateway did not start")
		}
	}
	return stop
}

func (g *gateway) run(args ...string) {
	g.t.Helper()
	if output, err := g.command(args...).CombinedOutput(); err != nil {
		g.t.Fatalf("openclaw %s: %v\n%s", args, err, output)
	}
}

func (g *gateway) say(message string, script ...reply) []request {
	g.t.Helper()
	return g.api.during(func() { g.run("agent", "--agent", "main", "--message", message) }, script...)
}

func TestOpenClaw(t *testing.T) {
	testenv.Variable(t, "TEST_OPENCLAW")
	isolated(t, func(t *testing.T) {
		r := newRobot(t)
		g := newGateway(t, r)
		r.Run("install", "openclaw", "--project", r.project)
		stop := g.start()
		chatter := reply{text: strings.Repeat("The hall is quiet today. ", 40)} // all that a compaction keeps

		g.say("Plan the east wing tour. "+rule, reply{text: plan})
		g.say(agreement, reply{text: "- [x] Greet the visitors\n- [ ] Visit the meteorite case"})
		requests := g.say("What do you see?", reply{tool: "depthwatch__look"}, chatter)
		wantMatches(t, last(t, requests).toolResult(), "recording")
		g.run("sessions", "compact", "agent:main:main")

		stop() // the recovery that is due outlasts a restart
		g.start()
		wantRecovery(t, last(t, g.say("Where are we?", chatter)).text())
		later := last(t, g.say("And now?", chatter)).text()
		wantMatches(t, later, rule, "Visit the meteorite case")
		wantAbsent(t, later, "## Recovery Check")

		overflow := reply{refusal: "prompt is too long: 210000 tokens > 200000 maximum"}
		retried := last(t, g.say("Go on.", reply{tool: "session_status"}, overflow, chatter)).text()
		wantRecovery(t, retried)
		wantMatches(t, retried, "snapshot .*automatic")
		wantAbsent(t, block(t, retried, "## Recovery Check"), "Do not restart") // OpenClaw's own words for a retry

		g.say("/new")
		wantMatches(t, block(t, last(t, g.say("Hello again.")).text(), "## Working Memory (Resuming)"),
			rule, "(?i)checkpoint", "Visit the meteorite case", "Current waypoint: 3", boxAhead)
		wantMatches(t, last(t, g.say("And now?")).text(), rule)

		for _, pattern := range []string{"critical-context.md", "critical-context-snapshot.json", "daily-snapshots/*-snapshot.json"} {
			paths, _ := filepath.Glob(filepath.Join(r.project, "memory", pattern))
			if len(paths) == 0 {
				t.Fatalf("memory/%s was not written", pattern)
			}
			text, err := os.ReadFile(paths[0])
			must(t, err)
			wantMatches(t, string(text), rule)
		}
	})
}
