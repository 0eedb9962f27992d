// Package testenv finds what integration tests need, and skips them with the reason when it is absent.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// Data returns a path under $TEST_DATA, the folder of real recordings and host fixtures.
func Data(tb testing.TB, elements ...string) string {
	tb.Helper()
	return filepath.Join(Variable(tb, "TEST_DATA"), filepath.Join(elements...))
}

// Variable returns the value of an environment variable that names a file or folder.
func Variable(tb testing.TB, name string) string {
	tb.Helper()
	value := os.Getenv(name)
	if value == "" {
		tb.Skipf("%s is not set", name)
	}
	return value
}

// Program returns the path of a program on PATH.
func Program(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		tb.Skipf("%s is not on PATH", name)
	}
	return path
}

// Eventually polls until holds is true. Its patience is for a loaded machine, not a claim about speed.
func Eventually(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting until %s", what)
		}
	}
}
