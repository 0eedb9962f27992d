//go:build linux

package hosttest

import (
	"os"
	"testing"

	"github.com/depthwatch/depthwatch/internal/testenv"
)

// isolated runs a top-level test's body in a network namespace that has only loopback.
func isolated(t *testing.T, body func(t *testing.T)) {
	t.Helper()
	testenv.Binary(t) // while modules can still be downloaded
	testenv.Isolated(t, os.Getenv("HOSTTEST_ONLY"), body)
}
