// Package install registers depthwatch with an agent host, and takes it out again.
//
// Only depthwatch's own entries are touched. Every file is read and parsed before the first is
// written, so one that does not parse leaves them all as they were.
package install

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// name is what depthwatch is called in a host's settings.
const name = "depthwatch"

// Host is a program that runs an agent.
type Host string

// The hosts.
const (
	Claude   Host = "claude"
	OpenClaw Host = "openclaw"
)

// NextStep says what makes the host use a new installation.
func (h Host) NextStep() string {
	if h == OpenClaw {
		return "restart the Gateway"
	}
	return "start Claude Code again, and approve the MCP server if it asks"
}

// Target is a place to install to.
type Target struct {
	Host Host
	// Project is a Claude Code project or an OpenClaw workspace. Empty means all of the user's.
	Project string
	// Local keeps a Claude Code project's installation to this user, and out of the files that others share.
	Local bool
}

// String returns the target as the arguments of the install command.
func (t Target) String() string {
	if t.Project == "" {
		return fmt.Sprint(t.Host, " --user")
	}
	if t.Local {
		return fmt.Sprint(t.Host, " --local --project ", t.Project)
	}
	return fmt.Sprint(t.Host, " --project ", t.Project)
}

// Command is how a host starts depthwatch.
type Command struct {
	Binary   string   // an absolute path
	Settings []string // the flags that follow the name of a subcommand
}

func (c Command) args(subcommand string) []string {
	return append([]string{subcommand}, c.Settings...)
}

// stateDir returns the state folder that the command names, if it does.
func (c Command) stateDir() string {
	if i := slices.Index(c.Settings, "--state-dir"); i >= 0 && i+1 < len(c.Settings) {
		return c.Settings[i+1]
	}
	return ""
}

// Executable returns the path of the running program, provided that it will still be there later.
func Executable() (string, error) {
	path, err := os.Executable()
	if strings.Contains(path, "/go-build") {
		return "", errors.New("`go run` keeps its program only for a while, and hooks need it for good: " +
			"run `go install ./cmd/depthwatch` and install with that")
	}
	return path, err
}

// Setup is what is registered with a host.
type Setup struct {
	Command Command
	// Events are the Claude Code events to register.
	Events []string
	// Deadline is the time that a hook allows itself. The host is told to wait a little longer.
	Deadline time.Duration
}

// timeoutSeconds is how long a host should wait for a hook.
func (s Setup) timeoutSeconds() int {
	const slowStart = 4 * time.Second // a cold binary on an SD card
	return int((s.Deadline + slowStart).Round(time.Second).Seconds())
}

// Result is what an installation or a removal did.
type Result struct {
	Written, Removed []string // files
	Notes            []string // what the user should know or still do
}

// Installation is depthwatch as a host's settings have it.
type Installation struct {
	Target  Target
	File    string // the one that holds the command
	Command Command
	// Events are those that Claude Code runs it for.
	Events []string
	// Obstacle says why the host will not run the command, if its settings show a reason.
	Obstacle string
}

// A registrar edits one host's files for one target.
type registrar interface {
	add(*plan, Setup) error
	remove(*plan) error
	find(*plan) (*Installation, error) // nil if depthwatch is not there
}

func (t Target) registrar() (registrar, error) {
	if t.Local && (t.Host != Claude || t.Project == "") {
		return nil, errors.New("only a project of Claude Code's has local settings")
	}
	switch t.Host {
	case Claude:
		return newClaude(t)
	case OpenClaw:
		return newOpenClaw(t)
	}
	return nil, fmt.Errorf("%q is not a host: give %s or %s", t.Host, Claude, OpenClaw)
}

// resolve makes the project's path absolute.
func (t Target) resolve() (Target, error) {
	if t.Project == "" {
		return t, nil
	}
	if info, err := os.Stat(t.Project); err != nil || !info.IsDir() {
		return t, fmt.Errorf("the project %s is not a folder", t.Project)
	}
	var err error
	t.Project, err = filepath.Abs(t.Project)
	return t, err
}

// Install registers the hooks and the MCP server, in place of any that an earlier call registered,
// and has git ignore the scratch pads.
func Install(target Target, setup Setup) (Result, error) {
	return change(target, setup.Command.stateDir(), func(p *plan, t Target, r registrar) error {
		return cmp.Or(r.add(p, setup), ignoreScratchPads(p, t))
	})
}

// Uninstall undoes [Install]. What depthwatch has remembered stays in its state folder.
func Uninstall(target Target) (Result, error) {
	return change(target, "", func(p *plan, t Target, r registrar) error {
		return cmp.Or(r.remove(p), unignoreScratchPads(p, t))
	})
}

func change(target Target, stateDir string, edit func(*plan, Target, registrar) error) (Result, error) {
	target, err := target.resolve()
	if err != nil {
		return Result{}, err
	}
	registrar, err := target.registrar()
	if err != nil {
		return Result{}, err
	}
	p := new(plan)
	if earlier, _ := registrar.find(p); earlier != nil { // edit reports a file that cannot be read
		stateDir = cmp.Or(stateDir, earlier.Command.stateDir())
	}
	p.takeReceipt(stateDir)
	if err := edit(p, target, registrar); err != nil {
		return Result{}, fmt.Errorf("%w; nothing was changed", err)
	}
	return p.carryOut()
}

// Find returns the installations that apply in a project: its own and the user's, for every host.
// An error names the files that could not be read, and comes with what the others hold.
func Find(project string) ([]Installation, error) {
	here, err := Target{Project: project}.resolve()
	if err != nil {
		return nil, err
	}
	var found []Installation
	var failures []error
	for _, target := range []Target{
		{Host: Claude, Project: here.Project},
		{Host: Claude, Project: here.Project, Local: true},
		{Host: Claude},
		{Host: OpenClaw, Project: here.Project},
		{Host: OpenClaw},
	} {
		registrar, err := target.registrar()
		if err != nil {
			return nil, err
		}
		installation, err := registrar.find(new(plan))
		failures = append(failures, err)
		// In the home folder, the project's file is the user's.
		if installation != nil && !slices.ContainsFunc(found, func(i Installation) bool { return i.File == installation.File }) {
			found = append(found, *installation)
		}
	}
	return found, errors.Join(failures...)
}
