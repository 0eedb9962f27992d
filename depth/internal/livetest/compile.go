package livetest

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// Compile builds a C file of testdata with the given flags, and returns the result's path.
// It skips the test where there is no C compiler.
func Compile(tb testing.TB, name string, flags ...string) string {
	tb.Helper()
	compiler, err := exec.LookPath("cc")
	if err != nil {
		tb.Skip("cc is not on PATH")
	}
	result := filepath.Join(tb.TempDir(), name+".out")
	arguments := append([]string{"-o", result, filepath.Join("testdata", name)}, flags...)
	if output, err := exec.Command(compiler, arguments...).CombinedOutput(); err != nil {
		tb.Fatalf("compiling %s: %v\n%s", name, err, output)
	}
	return result
}
