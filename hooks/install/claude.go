package install

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/depthwatch/depthwatch/hooks/install/internal/jsonedit"
	"github.com/depthwatch/depthwatch/snapshot"
)

// claude registers with Claude Code, in the files of its project, local or user scope.
type claude struct {
	target         Target
	hooks, servers settingsFile
	server         jsonedit.Path // in servers
}

func newClaude(target Target) (claude, error) {
	project, server := target.Project, jsonedit.Path{"mcpServers", name}
	if project != "" && !target.Local {
		return claude{
			target: target, server: server,
			hooks:   settingsFile{path: filepath.Join(project, ".claude", "settings.json"), mode: 0o644, folders: 1},
			servers: settingsFile{path: filepath.Join(project, ".mcp.json"), mode: 0o644},
		}, nil
	}
	home, err := os.UserHomeDir()
	moved := os.Getenv("CLAUDE_CONFIG_DIR")
	c := claude{
		target: target, server: server,
		hooks:   settingsFile{path: filepath.Join(cmp.Or(moved, filepath.Join(home, ".claude")), "settings.json"), mode: 0o600, folders: 1},
		servers: settingsFile{path: filepath.Join(cmp.Or(moved, home), ".claude.json"), mode: 0o600},
	}
	if target.Local { // the host files a project's own servers under the real path of its repository
		resolved, _ := filepath.EvalSymlinks(project) // the project has been seen to be there
		c.hooks.path = filepath.Join(project, filepath.FromSlash(localSettings))
		c.server = append(jsonedit.Path{"projects", snapshot.Repository(resolved)}, server...)
	}
	return c, err
}

const localSettings = ".claude/settings.local.json"

type claudeGroup struct {
	Hooks []claudeHook `json:"hooks"`
}

type claudeHook struct {
	Type    string   `json:"type"`
	Command string   `json:"command"`
	Args    []string `json:"args"`    // with these there is no shell, so nothing needs quoting
	Timeout int      `json:"timeout"` // seconds
	// Status is shown while the hook runs. It also marks the hook as ours whatever the binary is called.
	Status string `json:"statusMessage"`
}

var claudeHooks = jsonedit.Path{"hooks"}

func (c claude) add(p *plan, setup Setup) error {
	hook := claudeHook{"command", setup.Command.Binary, setup.Command.args("hook"), setup.timeoutSeconds(), name}
	err := p.edit(c.hooks, func(s *settings) {
		wanted := slices.Clone(setup.Events)
		for _, path := range slices.Backward(ourHooks(s)) {
			if i := slices.Index(wanted, path[1]); i >= 0 {
				wanted = slices.Delete(wanted, i, i+1)
				s.set(path, hook)
			} else {
				dropHook(s, path)
			}
		}
		for _, event := range wanted {
			s.push(claudeHooks.To(event), claudeGroup{[]claudeHook{hook}})
		}
		if obstacle := claudeObstacle(s); obstacle != "" {
			p.note("The hooks will not run yet: %s.", obstacle)
		}
	})
	if err != nil {
		return err
	}
	c.noteSecondInstallation(p)
	return p.edit(c.servers, func(s *settings) {
		if s.setServer(c.server, setup.Command) {
			s.set(c.server.To("alwaysLoad"), true) // or the agent must search for the tools first
		}
	})
}

func (c claude) noteSecondInstallation(p *plan) {
	others := []Target{{Host: Claude}}
	if c.target.Project != "" {
		others = append(others, Target{Host: Claude, Project: c.target.Project, Local: !c.target.Local})
	}
	for _, target := range others {
		scope, err := newClaude(target)
		if err != nil || scope.hooks.path == c.hooks.path {
			continue
		}
		if other, _ := scope.find(new(plan)); other != nil {
			p.note("%s has depthwatch's hooks too, and both sets may run here: keep one, or run `depthwatch uninstall %s`.", other.File, other.Target)
		}
	}
}

func (c claude) remove(p *plan) error {
	return cmp.Or(
		p.edit(c.hooks, func(s *settings) {
			for _, path := range slices.Backward(ourHooks(s)) {
				dropHook(s, path)
			}
		}),
		p.edit(c.servers, func(s *settings) { s.dropServer(c.server) }),
	)
}

func (c claude) find(p *plan) (*Installation, error) {
	s, err := p.read(c.hooks)
	if err != nil {
		return nil, err
	}
	hooks := ourHooks(s)
	if len(hooks) == 0 {
		return nil, nil
	}
	command, _ := s.command(hooks[0], "hook")
	found := &Installation{Target: c.target, File: c.hooks.path, Command: command, Obstacle: claudeObstacle(s)}
	for _, hook := range hooks {
		found.Events = append(found.Events, hook[1])
	}
	return found, nil
}

// ourHooks returns the paths, all of the form hooks.EVENT.N.hooks.N, of the hooks that run depthwatch.
func ourHooks(s *settings) []jsonedit.Path {
	var ours []jsonedit.Path
	for _, event := range s.Children(claudeHooks) {
		for _, group := range s.Children(event) {
			for _, hook := range s.Children(group.To("hooks")) {
				command, ok := s.command(hook, "hook")
				if ok && (filepath.Base(command.Binary) == name || s.Text(hook.To("statusMessage")) == name) {
					ours = append(ours, hook)
				}
			}
		}
	}
	return ours
}

// dropHook removes a hook, and its group unless a person has put another hook in it.
func dropHook(s *settings, hook jsonedit.Path) {
	if len(s.Children(hook.Parent())) == 1 {
		hook = hook.Parent().Parent()
	}
	s.drop(hook)
}

func claudeObstacle(s *settings) string {
	if s.Raw(jsonedit.Path{"disableAllHooks"}) == "true" {
		return s.file.path + " sets disableAllHooks"
	}
	for _, event := range []string{"PreCompact", "SessionStart"} {
		if !slices.ContainsFunc(ourHooks(s), func(hook jsonedit.Path) bool { return hook[1] == event }) {
			return s.file.path + " has lost the " + event + " hook"
		}
	}
	return ""
}
