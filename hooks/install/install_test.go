package install_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/depthwatch/depthwatch/hooks/install"
	"github.com/depthwatch/depthwatch/internal/testenv"
)

// A tree is the files of a home folder, by relative path. A path that ends in / is a folder.
type tree map[string]string

// home is a scratch home with a project, which is also OpenClaw's default workspace.
type home struct {
	t            *testing.T
	dir, project string
	setup        install.Setup
}

func newHome(t *testing.T, files tree) *home {
	h := &home{t: t, dir: t.TempDir()}
	h.project = filepath.Join(h.dir, "tour")
	h.setup = install.Setup{
		Command:  install.Command{Binary: "/opt/my robot/dw", Settings: []string{"--state-dir", t.TempDir(), "--entity", "bot"}},
		Events:   []string{"SessionStart", "PreCompact", "PostToolUse"},
		Deadline: time.Second,
	}
	t.Setenv("HOME", h.dir)
	t.Setenv("OPENCLAW_WORKSPACE_DIR", h.project)
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(h.dir, ".gitconfig"))
	for name := range strings.FieldsSeq("XDG_CONFIG_HOME CLAUDE_CONFIG_DIR OPENCLAW_HOME OPENCLAW_STATE_DIR OPENCLAW_CONFIG_PATH OPENCLAW_PROFILE") {
		t.Setenv(name, "")
	}
	h.write(tree{"tour/": ""})
	h.write(files)
	return h
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (h *home) write(files tree) {
	for name, text := range files {
		folder, file := filepath.Split(h.dir + "/" + name)
		must(h.t, os.MkdirAll(folder, 0o755))
		if file != "" {
			must(h.t, os.WriteFile(folder+file, []byte(text), 0o644))
		}
	}
}

func (h *home) read() tree {
	files := tree{}
	must(h.t, fs.WalkDir(os.DirFS(h.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			files[name+"/"] = ""
			return err
		}
		text, err := os.ReadFile(filepath.Join(h.dir, name))
		files[name] = string(text)
		return err
	}))
	return files
}

func (h *home) want(files tree) {
	h.t.Helper()
	if diff := cmp.Diff(files, h.read()); diff != "" {
		h.t.Errorf("files (-want +got):\n%s", diff)
	}
}

func (h *home) install(target install.Target) install.Result {
	h.t.Helper()
	result, err := install.Install(target, h.setup)
	must(h.t, err)
	return result
}

func (h *home) uninstall(target install.Target) {
	h.t.Helper()
	_, err := install.Uninstall(target)
	must(h.t, err)
}

func (h *home) claude() install.Target {
	return install.Target{Host: install.Claude, Project: h.project}
}

func (h *home) targets() []install.Target {
	return []install.Target{h.claude(), {Host: install.Claude}, {Host: install.OpenClaw, Project: h.project}, {Host: install.OpenClaw}}
}

// everywhere returns a tree with the given texts in each file that any target would change.
func everywhere(settings, servers, gateway, ignore string) tree {
	return tree{
		"tour/.claude/settings.json": settings, ".claude/settings.json": settings,
		"tour/.mcp.json": servers, ".claude.json": servers, ".openclaw/openclaw.json": gateway,
		"tour/.gitignore": ignore, ".config/git/ignore": ignore,
	}
}

const (
	guarded = `{
    "z": 1.50,
    "hooks": {
        "PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "guard && echo \u00e7 <ok>"}]}],
        "SessionStart": [
            {"hooks": [{"type": "command", "command": "/opt/depthwatch/other", "args": ["hook", "--state-dir", "x"]}]},
            {"hooks": [{"type": "command", "command": "depthwatch status"}]}
        ],
        "Stop": []
    },
    "a": 12345678901234567890
}
`
	servers = "{\n\t\"mcpServers\": {\n\t\t\"robot\": {\"command\": \"robot\"}\n\t}\n}"
	gateway = `// mine
{
  gateway: { port: 18789 }, // not the default
  plugins: {
    allow: ['voice'],
    entries: {
      voice: { enabled: true },
    },
  },
}
`
)

func windows(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }

func TestInstallingTwiceThenUninstallingLeavesEveryByte(t *testing.T) {
	for name, files := range map[string]tree{
		"nothing":       {},
		"empty folders": {"tour/.claude/": "", ".claude/": "", "tour/.openclaw/extensions/": "", ".config/": ""},
		"blank files":   everywhere("", "\n", "", ""),
		"empty objects": everywhere("{}", "{ }\n", "// to do\n{}\n", "\n"),
		"empty values":  everywhere(`{"hooks":{"PreCompact":[ ]}}`, "{\n  \"mcpServers\": {}\n}\n", "{plugins: {allow: [], entries: {}}}", "*.o"),
		"in use":        everywhere(guarded, servers, gateway, "*.o\n"),
		"from Windows":  everywhere(windows(guarded), windows(servers), windows(gateway), windows("*.o\n*.a")),
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t, files)
			before := h.read()
			for _, target := range h.targets() {
				h.uninstall(target)
				h.want(before)
				if result := h.install(target); len(result.Notes) > 0 {
					t.Errorf("%s: notes %q", target, result.Notes)
				}
				found, err := install.Find(h.project)
				must(t, err)
				if len(found) != 1 || found[0].Target != target || !cmp.Equal(found[0].Command, h.setup.Command) || found[0].Obstacle != "" {
					t.Errorf("%s: found %+v", target, found)
				}
				if again := h.install(target); len(again.Written) > 0 {
					t.Errorf("%s: a second installation wrote %q", target, again.Written)
				}
				h.uninstall(target)
				h.want(before)
			}
			if left, _ := os.ReadDir(h.setup.Command.Settings[1]); len(left) > 0 {
				t.Errorf("the state folder still holds %v", left)
			}
		})
	}
}

func TestWhatClaudeIsTold(t *testing.T) {
	h := newHome(t, everywhere(guarded, servers, "", ""))
	h.setup.Command.Settings = []string{"--entity", "bot"}
	h.install(h.claude())
	files := h.read()
	const hook = `[{"type":"command","command":"/opt/my robot/dw","args":["hook","--entity","bot"],"timeout":5,"statusMessage":"depthwatch"}]`
	for _, test := range []struct{ file, path, want string }{
		{"tour/.claude/settings.json", "hooks.SessionStart.2", `{"hooks":` + hook + `}`},
		{"tour/.claude/settings.json", "hooks.PostToolUse", `[{"hooks":` + hook + `}]`},
		{"tour/.mcp.json", "mcpServers.depthwatch", `{"command":"/opt/my robot/dw","args":["mcp","--entity","bot"],"alwaysLoad":true}`},
	} {
		if got := gjson.Get(files[test.file], test.path+"|@ugly").Raw; got != test.want {
			t.Errorf("%s in %s:\n got %s\nwant %s", test.path, test.file, got, test.want)
		}
	}
}

func TestANewInstallationReplacesTheOld(t *testing.T) {
	h := newHome(t, everywhere(guarded, servers, gateway, ""))
	before := h.read()
	for _, target := range h.targets() {
		h.setup.Command.Binary, h.setup.Events[2] = "/old/dw", "old"
		h.install(target)
		h.setup.Command.Binary, h.setup.Events[2] = "/new/dw", "new"
		h.install(target)
		for name, text := range h.read() {
			if strings.Contains(text, "/old/dw") || strings.Contains(text, `"old"`) {
				t.Errorf("%s: %s still holds the old installation:\n%s", target, name, text)
			}
		}
		h.uninstall(target)
		h.want(before)
	}
}

func TestLaterEditsSurvive(t *testing.T) {
	h := newHome(t, nil)
	h.install(h.claude())
	files := h.read()
	h.write(tree{
		"tour/.claude/settings.json": strings.Replace(files["tour/.claude/settings.json"], `"hooks": [`, `"hooks": [{"command": "guard"},`, 1),
		"tour/.mcp.json":             strings.Replace(files["tour/.mcp.json"], `"command"`, `"env": {"A": "1"}, "command"`, 1),
		"tour/.gitignore":            files["tour/.gitignore"] + "*.o\n",
	})
	edited := h.read()
	h.install(h.claude())
	h.want(edited)
	h.uninstall(h.claude())
	files = h.read()
	if got := gjson.Get(files["tour/.claude/settings.json"], "@ugly").Raw; got != `{"hooks":{"SessionStart":[{"hooks":[{"command":"guard"}]}]}}` {
		t.Errorf("the settings are %s", got)
	}
	if got := files["tour/.gitignore"]; got != "*.o\n" {
		t.Errorf(".gitignore is %q", got)
	}
}

func TestAFileThatIsNotUnderstoodStopsEverything(t *testing.T) {
	for _, test := range []struct{ file, text, want string }{
		{"tour/.claude/settings.json", "{\n\"a\": 1,\n}", "settings.json does not parse (line 3"},
		{"tour/.claude/settings.json", "// note\n{}", "settings.json does not parse (line 1"},
		{"tour/.claude/settings.json", `{"hooks": [{"hookName": "x"}]}`, "expected hooks to begin with {"},
		{"tour/.claude/settings.json", `{"hooks": {"PreCompact": "x"}}`, "expected hooks.PreCompact to begin with ["},
		{"tour/.mcp.json", `{"mcpServers": {`, ".mcp.json does not parse"},
		{"tour/.mcp.json", "\xff\xfe{\x00}\x00", "UTF-16"},
		{"tour/.gitignore/", "", "not a plain file"},
	} {
		h := newHome(t, tree{test.file: test.text})
		before := h.read()
		if _, err := install.Install(h.claude(), h.setup); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%q gave %v, want %q", test.text, err, test.want)
		}
		_, _ = install.Uninstall(h.claude()) // it may have nothing to refuse
		h.want(before)
	}
}

func TestOneOfTwoOpenClawInstallationsCanGo(t *testing.T) {
	h := newHome(t, nil)
	h.install(install.Target{Host: install.OpenClaw})
	before := h.read()
	second := install.Target{Host: install.OpenClaw, Project: h.project}
	if notes := h.install(second).Notes; len(notes) != 1 || !strings.Contains(notes[0], "only one copy") {
		t.Errorf("the notes are %q", notes)
	}
	h.uninstall(second)
	h.want(before)
}

func TestLinksAndModesStay(t *testing.T) {
	h := newHome(t, tree{"dotfiles/claude.json": guarded, "tour/.claude/": ""})
	original, link := filepath.Join(h.dir, "dotfiles", "claude.json"), filepath.Join(h.project, ".claude", "settings.json")
	must(t, os.Chmod(original, 0o660))
	must(t, os.Symlink("../../dotfiles/claude.json", link))
	h.install(h.claude())
	info, err := os.Stat(original)
	must(t, err)
	if _, err := os.Readlink(link); err != nil || info.Mode() != 0o660 || info.Size() <= int64(len(guarded)) {
		t.Errorf("the link gives %v; its target has mode %v and %d bytes", err, info.Mode(), info.Size())
	}
}

func TestNotes(t *testing.T) {
	const remote = `{"mcpServers": {"depthwatch": {"command": "ssh", "args": ["robot", "depthwatch", "mcp"]}}}`
	for _, test := range []struct {
		host             install.Host
		file, text, want string
	}{
		{install.Claude, "tour/.mcp.json", remote, "another MCP server"},
		{install.Claude, "tour/.claude/settings.json", `{"disableAllHooks": true}`, "disableAllHooks"},
		{install.Claude, ".claude/settings.json", `{"hooks":{"Stop":[{"hooks":[{"command":"/bin/depthwatch","args":["hook"]}]}]}}`, "both sets"},
		{install.OpenClaw, ".openclaw/openclaw.json", `{agents: {defaults: {workspace: "~/other"}}}`, "names no workspace"},
		{install.OpenClaw, ".openclaw/openclaw.json", `{plugins: {deny: ["depthwatch"]}}`, "plugins.deny"},
		{install.OpenClaw, ".openclaw/openclaw.json", `{plugins: {$include: "./plugins.json5"}}`, "includes other files"},
	} {
		h := newHome(t, tree{test.file: test.text})
		before := h.read()
		target := install.Target{Host: test.host, Project: h.project}
		if notes := h.install(target).Notes; len(notes) != 1 || !strings.Contains(notes[0], test.want) {
			t.Errorf("%s gave the notes %q, want %q", test.text, notes, test.want)
		}
		h.uninstall(target)
		h.want(before)
	}
}

func TestGitIgnoresTheScratchPads(t *testing.T) {
	git := testenv.Program(t, "git")
	for name, files := range map[string]tree{"project": nil, "user": nil, "user's own list": {".gitconfig": "[core]\nexcludesFile = ~/ignored\n"}} {
		h := newHome(t, files)
		h.write(tree{"tour/scratch_pad.md": "", "tour/scratch_pad.1f2e.md": "", "tour/notes.md": ""})
		must(t, exec.Command(git, "init", "-q", h.project).Run())
		target := install.Target{Host: install.Claude}
		if name == "project" {
			target.Project = h.project
		}
		h.install(target)
		output, err := exec.Command(git, "-C", h.project, "ls-files", "--others", "--exclude-standard", "*.md").Output()
		if got := strings.Fields(string(output)); err != nil || !slices.Equal(got, []string{"notes.md"}) {
			t.Errorf("%s: git would add %q (%v)", name, got, err)
		}
	}
}

func TestALocalInstallationTouchesNoSharedFile(t *testing.T) {
	h := newHome(t, tree{"tour/.git/info/exclude": "*.bag\n", ".claude.json": `{"projects": {"/other": {}}}`})
	before, target := h.read(), install.Target{Host: install.Claude, Project: h.project, Local: true}
	_, err := install.Install(target, h.setup)
	must(t, err)
	files := h.read()
	for name, want := range map[string]string{
		"tour/.claude/settings.local.json": "PreCompact", "tour/.git/info/exclude": "settings.local.json", ".claude.json": `tour":{"mcpServers"`,
	} {
		if !strings.Contains(files[name], want) {
			t.Errorf("%s is:\n%s", name, files[name])
		}
	}
	if len(files) != len(before)+2 {
		t.Errorf("more than a folder and a file were made: %q", files)
	}
	if found, err := install.Find(h.project); err != nil || len(found) != 1 || found[0].Target != target {
		t.Errorf("found %v, %v", found, err)
	}
	_, err = install.Uninstall(target)
	must(t, err)
	if diff := cmp.Diff(before, h.read()); diff != "" {
		t.Error(diff)
	}
}
