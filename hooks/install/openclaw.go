package install

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/depthwatch/depthwatch/hooks/install/internal/jsonedit"
	"github.com/depthwatch/depthwatch/hooks/internal/userfile"
	"github.com/depthwatch/depthwatch/hooks/openclaw"
)

// openClaw puts the plugin in a workspace or in OpenClaw's own folder, and names and enables it in
// the Gateway's settings.
type openClaw struct {
	target   Target
	home     string // OpenClaw's own folder
	plugin   string // the plugin's folder
	settings settingsFile
}

func newOpenClaw(target Target) (openClaw, error) {
	userHome, err := os.UserHomeDir()
	folder := ".openclaw"
	if profile := os.Getenv("OPENCLAW_PROFILE"); profile != "" && profile != "default" {
		folder += "-" + profile
	}
	home := cmp.Or(os.Getenv("OPENCLAW_STATE_DIR"), filepath.Join(cmp.Or(os.Getenv("OPENCLAW_HOME"), userHome), folder))
	root := home
	if target.Project != "" {
		root = filepath.Join(target.Project, ".openclaw")
	}
	settings := cmp.Or(os.Getenv("OPENCLAW_CONFIG_PATH"), filepath.Join(home, "openclaw.json"))
	return openClaw{
		target:   target,
		home:     home,
		plugin:   expandHome(filepath.Join(root, "extensions", name)),
		settings: settingsFile{path: expandHome(settings), mode: 0o600, folders: 1, json5: true},
	}, err
}

// expandHome resolves a leading ~, as OpenClaw does in its settings and variables.
func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(os.Getenv("HOME"), rest)
	}
	return path
}

var (
	openClawEntry   = jsonedit.Path{"plugins", "entries", name}
	openClawEnabled = openClawEntry.To("enabled")
	openClawAccess  = openClawEntry.To("hooks", "allowConversationAccess")
	openClawAllowed = jsonedit.Path{"plugins", "allow"}
	openClawPaths   = jsonedit.Path{"plugins", "load", "paths"}
	openClawServer  = jsonedit.Path{"mcp", "servers", name}
)

// eachPluginFile visits the files of the plugin's folder, with what depthwatch would put in them.
func (o openClaw) eachPluginFile(p *plan, launch openclaw.Launch, visit func(f *file, text []byte)) error {
	open := func(name string, text []byte) error {
		const folders = 3 // .openclaw/extensions/depthwatch
		f, err := p.open(filepath.Join(o.plugin, name), 0o600, folders)
		if err == nil {
			visit(f, text)
		}
		return err
	}
	text, err := json.MarshalIndent(launch, "", "  ")
	if err != nil {
		return err
	}
	return cmp.Or(open(openclaw.LaunchFile, append(text, '\n')),
		fs.WalkDir(openclaw.Plugin, ".", func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			text, err := openclaw.Plugin.ReadFile(path)
			return cmp.Or(err, open(entry.Name(), text))
		}))
}

func (o openClaw) add(p *plan, setup Setup) error {
	launch := openclaw.Launch{
		Command: setup.Command.Binary, Args: setup.Command.args(openclaw.Subcommand),
		TimeoutMS: 1000 * setup.timeoutSeconds(), Workspace: o.target.Project,
	}
	if err := o.eachPluginFile(p, launch, func(f *file, text []byte) { f.after = text }); err != nil {
		return err
	}
	return p.edit(o.settings, func(s *settings) {
		if other := o.otherCopy(s); other != "" {
			p.note("OpenClaw loads only one copy of depthwatch, and has another in %s: uninstall one of them. --user serves every workspace.", other)
		}
		// OpenClaw would find the folder by itself, but take the plugin for a package that has gone missing.
		if !slices.Contains(s.Texts(openClawPaths), o.plugin) {
			s.push(openClawPaths, o.plugin)
		}
		s.set(openClawEnabled, true)
		s.set(openClawAccess, true)
		if isLeftOut(s) {
			s.push(openClawAllowed, name)
		}
		if s.setServer(openClawServer, setup.Command) && o.target.Project != "" {
			s.set(openClawServer.To("cwd"), o.target.Project)
		}
		if s.Raw(jsonedit.Path{"$include"}) != "" || s.Raw(jsonedit.Path{"plugins", "$include"}) != "" {
			p.note("%s includes other files. If one of them sets plugins.allow, add %q to it.", s.file.path, name)
		}
		if obstacle := o.obstacle(s); obstacle != "" {
			p.note("The plugin will not run yet: %s.", obstacle)
		}
	})
}

// isLeftOut reports whether there is a list of allowed plugins that lacks ours. An empty list allows all.
func isLeftOut(s *settings) bool {
	allowed := s.Texts(openClawAllowed)
	return len(allowed) > 0 && !slices.Contains(allowed, name)
}

func (o openClaw) remove(p *plan) error {
	if err := o.eachPluginFile(p, openclaw.Launch{}, func(f *file, _ []byte) { f.after = nil }); err != nil {
		return err
	}
	return p.edit(o.settings, func(s *settings) {
		s.dropText(openClawPaths, o.plugin)
		if o.otherCopy(s) == "" {
			s.dropServer(openClawServer)
			s.dropText(openClawAllowed, name)
			s.drop(openClawEntry)
		}
	})
}

// otherCopy returns the folder of a plugin that was installed for another target, if there is one.
func (o openClaw) otherCopy(s *settings) string {
	for _, folder := range s.Texts(openClawPaths) {
		if _, err := os.Stat(filepath.Join(folder, openclaw.LaunchFile)); err == nil && folder != o.plugin && filepath.Base(folder) == name {
			return folder
		}
	}
	return ""
}

func (o openClaw) find(p *plan) (*Installation, error) {
	path := filepath.Join(o.plugin, openclaw.LaunchFile)
	text, err := userfile.Read(path)
	if text == nil || err != nil {
		return nil, err
	}
	var launch openclaw.Launch
	if json.Unmarshal(text, &launch) != nil || len(launch.Args) == 0 {
		return nil, fmt.Errorf("%s is damaged: run `depthwatch install %s` again", path, o.target)
	}
	s, err := p.read(o.settings)
	if err != nil {
		return nil, err
	}
	return &Installation{Target: o.target, File: path, Command: Command{launch.Command, launch.Args[1:]}, Obstacle: o.obstacle(s)}, nil
}

func (o openClaw) obstacle(s *settings) string {
	switch {
	case s.Raw(jsonedit.Path{"plugins", "enabled"}) == "false":
		return s.file.path + " turns all plugins off"
	case isLeftOut(s) || slices.Contains(s.Texts(jsonedit.Path{"plugins", "deny"}), name):
		return s.file.path + " keeps it out by plugins.allow or plugins.deny"
	case s.Raw(openClawEnabled) != "true" || s.Raw(openClawAccess) != "true":
		return s.file.path + " does not enable it with access to the conversation"
	case o.target.Project != "" && !o.isWorkspace(s):
		return fmt.Sprintf("%s names no workspace at %s (give an agent's workspace as --project, or use --user)", s.file.path, o.target.Project)
	}
	return ""
}

// isWorkspace reports whether the project is the default workspace, an agent's own, or an agent's
// folder in the default one.
func (o openClaw) isWorkspace(s *settings) bool {
	shared := cmp.Or(s.Text(jsonedit.Path{"agents", "defaults", "workspace"}), os.Getenv("OPENCLAW_WORKSPACE_DIR"), filepath.Join(o.home, "workspace"))
	workspaces := []string{shared}
	for _, agent := range s.Children(jsonedit.Path{"agents", "entries"}) {
		workspaces = append(workspaces, cmp.Or(s.Text(agent.To("workspace")), filepath.Join(shared, agent[len(agent)-1])))
	}
	return slices.ContainsFunc(workspaces, func(workspace string) bool {
		return openclaw.SameFolder(expandHome(os.ExpandEnv(workspace)), o.target.Project)
	})
}
