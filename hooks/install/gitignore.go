package install

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/depthwatch/depthwatch/hooks/internal/pad"
	"github.com/depthwatch/depthwatch/hooks/internal/userfile"
	"github.com/depthwatch/depthwatch/snapshot"
)

// ignoreLines keep a plan's copy, under either of its names, out of git. Each host has its own,
// so that removing one host leaves the other's.
func ignoreLines(target Target) []string {
	if target.Local {
		return slices.Concat([]string{"# Added by `depthwatch install " + string(target.Host) + " --local`"}, pad.Patterns(), []string{"**/" + localSettings})
	}
	return append([]string{"# Added by `depthwatch install " + string(target.Host) + "`"}, pad.Patterns()...)
}

// findIgnoreLines returns where the lines are, without their last line end, or nil.
func findIgnoreLines(text []byte, target Target) []int {
	lines := regexp.QuoteMeta(strings.Join(ignoreLines(target), "\n"))
	return regexp.MustCompile(strings.ReplaceAll(lines, "\n", `\r?\n`)).FindIndex(text)
}

// openIgnoreFile opens the project's .gitignore, or the one that git applies to all of the user's repositories.
// For a local target it is the repository's own list, which is never committed, or nil outside a repository.
func openIgnoreFile(p *plan, target Target) (*file, error) {
	if target.Local {
		if path, found := snapshot.ExcludeFile(target.Project); found {
			return p.open(path, 0o644, 1)
		}
		return nil, nil
	}
	if target.Project != "" {
		return p.open(filepath.Join(target.Project, ".gitignore"), 0o644, 0)
	}
	// This fails when the key is not set.
	if chosen, err := exec.Command("git", "config", "--global", "--includes", "--path", "core.excludesFile").Output(); err == nil {
		return p.open(strings.TrimSpace(string(chosen)), 0o644, 0)
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	return p.open(filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "ignore"), 0o644, 2)
}

func ignoreScratchPads(p *plan, target Target) error {
	f, err := openIgnoreFile(p, target)
	if f == nil || findIgnoreLines(f.before, target) != nil {
		return err
	}
	newline := userfile.Newline(f.before)
	lines := strings.Join(ignoreLines(target), newline)
	switch {
	case len(f.before) == 0:
		p.record(f.path, "", f.before != nil)
		lines += newline
	case bytes.HasSuffix(f.before, []byte("\n")):
		lines += newline
	default:
		lines = newline + lines // the file still has no last line end, so removal can tell
	}
	f.after = slices.Concat(f.before, []byte(lines))
	return nil
}

func unignoreScratchPads(p *plan, target Target) error {
	f, err := openIgnoreFile(p, target)
	if f == nil {
		return err
	}
	at := findIgnoreLines(f.before, target)
	if at == nil {
		return nil
	}
	head, tail := f.before[:at[0]], f.before[at[1]:]
	if len(tail) == 0 {
		head = bytes.TrimSuffix(bytes.TrimSuffix(head, []byte("\n")), []byte("\r"))
	}
	tail = bytes.TrimPrefix(bytes.TrimPrefix(tail, []byte("\r")), []byte("\n"))
	if f.after = append(slices.Clone(head), tail...); len(f.after) == 0 {
		p.vacate(f)
	}
	return nil
}
