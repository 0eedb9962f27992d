package snapshot

import (
	"os"
	"path/filepath"
	"strings"
)

// Repository returns the main work tree of the git repository that a folder is in, or else the
// folder. A repository at the home folder holds a person's settings, and makes no project of all below it.
func Repository(folder string) string {
	home, _ := os.UserHomeDir() // then no folder is that
	for dir := folder; filepath.IsAbs(dir) && dir != home && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		git := filepath.Join(dir, ".git")
		if info, err := os.Stat(git); err == nil && info.IsDir() {
			return dir
		} else if err == nil && info.Mode().IsRegular() {
			return mainTree(dir, git)
		}
	}
	return folder
}

// mainTree follows the .git file of a linked work tree. That of a submodule leads to no other tree.
func mainTree(dir, gitFile string) string {
	own, found := pathIn(gitFile, "gitdir:")
	if !found {
		return dir
	}
	common, found := pathIn(filepath.Join(own, "commondir"), "")
	if !found {
		return dir
	}
	return strings.TrimSuffix(common, string(filepath.Separator)+".git")
}

// pathIn reads the path that a file holds after a prefix, which may be relative to that file.
func pathIn(file, prefix string) (string, bool) {
	data, err := os.ReadFile(file)
	path, found := strings.CutPrefix(string(data), prefix)
	if path = strings.TrimSpace(path); !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(file), path)
	}
	return filepath.Clean(path), err == nil && found
}
