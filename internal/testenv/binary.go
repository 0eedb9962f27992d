package testenv

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/gofrs/flock"
)

// Binary returns the path of a depthwatch built from this checkout.
func Binary(tb testing.TB) string {
	tb.Helper()
	path, err := buildOnce()
	if err != nil {
		tb.Fatal(err)
	}
	return path
}

// buildOnce builds into the checkout's ignored dist folder, where the tests of every package find
// it up to date and do not pay for linking again.
var buildOnce = sync.OnceValues(func() (string, error) {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("finding the checkout: %w", err)
	}
	root := filepath.Dir(string(module))
	path := filepath.Join(root, "dist", "test", "depthwatch")
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-o", path, "./cmd/depthwatch")
	build.Dir = root
	build.Env = append(startingEnvironment, "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building depthwatch: %w\n%s", err, output)
	}
	return path, nil
})

// startingEnvironment still has the real home, and so Go's caches, after a test has replaced it.
var startingEnvironment = os.Environ()

// User runs the built binary as a person with a scratch home, whose sidecar takes free ports.
type User struct {
	Home, StateDir string
	Env            []string // the whole environment; append to it as needed
	Binary         string   // if set, it is run in place of [Binary]
	tb             testing.TB
}

// NewUser returns a user who has never run depthwatch.
func NewUser(tb testing.TB) *User {
	tb.Helper()
	home := tb.TempDir()
	state := filepath.Join(home, "state")
	return &User{Home: home, StateDir: state, tb: tb, Env: []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "DEPTHWATCH_STATE_DIR=" + state,
		"DEPTHWATCH_HTTP=127.0.0.1:0", "DEPTHWATCH_NATS_LISTEN=127.0.0.1:0",
	}}
}

// Token returns the secret of the user's sidecar.
func (u *User) Token() string {
	u.tb.Helper()
	token, err := os.ReadFile(filepath.Join(u.StateDir, "token"))
	if err != nil {
		u.tb.Fatal(err)
	}
	return strings.TrimSpace(string(token))
}

// Command returns an unstarted depthwatch command in the user's home.
func (u *User) Command(args ...string) *exec.Cmd {
	u.tb.Helper()
	command := exec.Command(cmp.Or(u.Binary, Binary(u.tb)), args...)
	command.Dir, command.Env = u.Home, u.Env
	return command
}

// Result is what a finished command left.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Try runs a command to its end, with stdin as its input.
func (u *User) Try(stdin string, args ...string) Result {
	u.tb.Helper()
	var stdout, stderr strings.Builder
	command := u.Command(args...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		u.tb.Fatal(err)
	}
	return Result{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// Run returns the output of a command that must succeed.
func (u *User) Run(args ...string) string {
	u.tb.Helper()
	result := u.Try("", args...)
	if result.Code != 0 {
		u.tb.Fatalf("depthwatch %s: exit code %d\n%s%s", strings.Join(args, " "), result.Code, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

// Process is a command running in the background.
type Process struct {
	*exec.Cmd
	mu     sync.Mutex
	output bytes.Buffer
}

// Start runs a command until it is stopped or the test ends.
func (u *User) Start(args ...string) *Process {
	u.tb.Helper()
	p := &Process{Cmd: u.Command(args...)}
	p.Stdout, p.Stderr = p, p
	if err := p.Start(); err != nil {
		u.tb.Fatal(err)
	}
	u.tb.Cleanup(func() {
		p.Stop()
		if u.tb.Failed() {
			u.tb.Logf("depthwatch %s:\n%s", strings.Join(args, " "), p.Printed())
		}
	})
	return p
}

// Sidecar starts `depthwatch run` with the given arguments and waits until it is serving.
func (u *User) Sidecar(args ...string) *Process {
	u.tb.Helper()
	p := u.Start(append([]string{"run"}, args...)...)
	Eventually(u.tb, "the sidecar is serving", func() bool { return strings.Contains(p.Printed(), "Live view:") })
	return p
}

// Stop sends SIGTERM and returns the exit code.
func (p *Process) Stop() int {
	if p.ProcessState == nil {
		_ = p.Process.Signal(syscall.SIGTERM) // it may have ended by itself
		_ = p.Wait()                          // the exit code tells
	}
	return p.ProcessState.ExitCode()
}

// Pause suspends the process until resume is called or the test ends.
func (p *Process) Pause(tb testing.TB) (resume func()) {
	tb.Helper()
	if err := p.Process.Signal(syscall.SIGSTOP); err != nil {
		tb.Fatal(err)
	}
	resume = func() { _ = p.Process.Signal(syscall.SIGCONT) } // it may have ended since
	tb.Cleanup(resume)
	return resume
}

// Write collects the process's output.
func (p *Process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(data)
}

// Printed returns what the process has written so far, to either stream.
func (p *Process) Printed() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}
