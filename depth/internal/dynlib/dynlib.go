// Package dynlib finds the C libraries that sources load at run time.
package dynlib

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

// Paths lists the dynamic linker's name for a library such as libddsc, then the copies that lie under
// root. Run-time packages have only versioned files, and ROS keeps its own outside the linker's path.
func Paths(root, library string) []string {
	name := library + ".so"
	if runtime.GOOS == "darwin" {
		name = library + ".dylib"
	}
	prefixes := []string{"usr/local", "usr", "opt/homebrew", "opt/ros/*"}
	if conda := os.Getenv("CONDA_PREFIX"); conda != "" {
		prefixes = slices.Insert(prefixes, 0, conda)
	}
	paths := []string{name}
	for _, prefix := range prefixes {
		for _, folder := range []string{"lib", "lib64", "lib/*-linux-gnu"} {
			found, _ := filepath.Glob(filepath.Join(root, prefix, folder, name+"*")) // a bad pattern finds nothing
			slices.Reverse(found)                                                    // newer versions and ROS releases first
			paths = append(paths, found...)
		}
	}
	return paths
}
