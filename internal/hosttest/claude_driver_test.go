//go:build linux

package hosttest

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/depthwatch/depthwatch/internal/testenv"
)

// patience is how long a host may run on a loaded machine.
const patience = 5 * time.Minute

// claudeCommand returns the real client, to be run in a folder as the given user and with none of
// depthwatch's variables.
func claudeCommand(t *testing.T, user *testenv.User, folder string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	command := exec.CommandContext(ctx, testenv.Variable(t, "TEST_CLAUDE"), args...)
	command.Dir = folder
	command.WaitDelay = 10 * time.Second
	command.Env = []string{
		"PATH=/usr/bin:/bin", "HOME=" + user.Home, "TMPDIR=" + user.Home,
		"ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
	}
	return command
}

// claude is one running Claude Code, headless, with a mock API of its own.
type claude struct {
	t       *testing.T
	api     *mockAPI
	command *exec.Cmd
	stdin   io.WriteCloser
	stdout  *bufio.Reader
	stderr  strings.Builder

	session string // its id, as of the last turn
	shown   string // every string of its output so far
}

// startClaude starts a conversation in the robot's project.
func startClaude(t *testing.T, r *robot, args ...string) *claude {
	t.Helper()
	c := &claude{t: t, api: newMockAPI(t, func(r request) bool {
		return strings.Contains(r.Get(`messages.#(role=="user")#|@reverse|0`).Raw, "<summary> block")
	})}
	c.command = claudeCommand(t, r.User, r.project, append([]string{
		"--print", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose", "--permission-mode", "manual",
		"--allowedTools", "Bash,Agent,Write,mcp__depthwatch,mcp__plugin_depthwatch_depthwatch,mcp__camera",
	}, args...)...)
	c.command.Env = append(c.command.Env,
		"ANTHROPIC_BASE_URL="+c.api.url, "CLAUDE_CODE_ENABLE_TODO_TOOLS=1", "CLAUDE_CODE_AUTO_COMPACT_WINDOW=100000",
		"CLAUDE_CODE_SESSIONEND_HOOKS_TIMEOUT_MS=60000")
	c.command.Env = append(c.command.Env, r.hostEnv...)
	c.command.Stderr = &c.stderr
	stdin, err := c.command.StdinPipe()
	must(t, err)
	stdout, err := c.command.StdoutPipe()
	must(t, err)
	must(t, c.command.Start())
	c.stdin, c.stdout = stdin, bufio.NewReader(stdout)
	t.Cleanup(c.exit)
	return c
}

// say sends a prompt, has the model give the scripted replies, and returns the turn's requests.
func (c *claude) say(prompt string, script ...reply) []request {
	c.t.Helper()
	return c.api.during(func() {
		fmt.Fprintf(c.stdin, `{"type":"user","message":{"role":"user","content":%q}}`+"\n", prompt)
		for {
			line, err := c.stdout.ReadString('\n')
			if err != nil {
				c.exit()
				c.t.Fatalf("Claude Code ended during %q: %s", prompt, &c.stderr)
			}
			output := gjson.Parse(line)
			c.shown += flatten(output)
			if output.Get("type").Str == "result" {
				c.session = output.Get("session_id").Str
				return
			}
		}
	}, script...)
}

// exit ends the conversation as the end of its input does.
func (c *claude) exit() {
	if c.command.ProcessState == nil {
		c.stdin.Close()
		_, _ = io.Copy(io.Discard, c.stdout)
		_ = c.command.Wait() // what it sent is what counts
	}
}
