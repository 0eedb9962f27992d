package snapshot

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
)

// ProjectID returns what a project's rules and open work are filed under. The folders and work trees of
// one git repository are one project.
func ProjectID(folder string) string { return codec.Digest(Repository(folder)) }

// Repository returns the main work tree of the git repository that a folder is in, or else the
// folder. A repository at the home folder holds a person's settings, and makes no project of all below it.
func Repository(folder string) string {
	home, _ := os.UserHomeDir() // then no folder is that
	switch tree, git := findRepository(folder); {
	case tree == "" || tree == home:
		return folder
	case git.isLinked:
		return strings.TrimSuffix(git.common, string(filepath.Separator)+".git")
	default:
		return tree
	}
}

// ExcludeFile returns the list of files that git ignores in a folder's repository, which is not itself committed.
func ExcludeFile(folder string) (path string, found bool) {
	if target, err := filepath.EvalSymlinks(folder); err == nil {
		folder = target
	}
	tree, git := findRepository(folder)
	return filepath.Join(git.common, "info", "exclude"), tree != "" && git.common != ""
}

// gitDir is where git keeps what all the work trees of a repository share.
type gitDir struct {
	common   string // empty if that cannot be told
	isLinked bool   // it is another work tree's
}

// findRepository returns the work tree that a folder is in, or "". It starts no process, as every hook asks.
func findRepository(folder string) (tree string, git gitDir) {
	for dir := folder; filepath.IsAbs(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		path := filepath.Join(dir, ".git")
		info, err := os.Stat(path)
		switch {
		case err != nil:
		case info.IsDir():
			return dir, gitDir{common: path}
		case info.Mode().IsRegular(): // a linked work tree, or a submodule
			own := pathIn(path, "gitdir:")
			if common := pathIn(filepath.Join(own, "commondir"), ""); own != "" && common != "" {
				return dir, gitDir{common, true}
			}
			return dir, gitDir{common: own}
		}
	}
	return "", gitDir{}
}

// pathIn returns the path that a file holds after a prefix, which may be relative to that file, or "".
func pathIn(file, prefix string) string {
	data, err := os.ReadFile(file)
	path, found := strings.CutPrefix(string(data), prefix)
	if err != nil || !found {
		return ""
	}
	if path = strings.TrimSpace(path); !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(file), path)
	}
	return filepath.Clean(path)
}
