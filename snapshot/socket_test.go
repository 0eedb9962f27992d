package snapshot_test

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/snapshot"
)

// shortDir returns a folder whose path leaves room for a socket's name.
func shortDir(t *testing.T) string {
	dir := must(os.MkdirTemp("/tmp", "dw")) //nolint:usetesting // a test's own folder may be too deep
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

func TestSidecarIsReachedOnItsSocket(t *testing.T) {
	for name, depthOfFolder := range map[string]int{"short": 0, "deep": 30} {
		t.Run(name, func(t *testing.T) {
			opts := machine(t, "")
			opts.StateDir = filepath.Join(shortDir(t), strings.Repeat("folder/", depthOfFolder))
			robot := startSidecar(t, opts)
			robot.listen(t)
			robot.arrive("3")

			alias := beside(t, opts) // the same folder by another name
			check(t, os.Symlink(opts.StateDir, alias.StateDir))
			reader := open(t, alias)
			check(t, reader.Report(t.Context(), depth.Report{Decision: "paused"}))
			live := reader.Live(t.Context())
			equal(t, "state", []string{live.Via, live.Robot.Decision.Value}, []string{"socket", "paused"})
			equal(t, "events", waypoints(must(reader.Events(t.Context(), time.Hour))), []string{"3"})

			opts.Entity = "rover"
			equal(t, "another entity", open(t, opts).Live(t.Context()).Condition, snapshot.SidecarDown)
		})
	}
}

func TestServiceIsTriedOnlyFromTheDefaultFolder(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", shortDir(t))
	service := machine(t, "")
	service.SocketDir = shortDir(t)
	startSidecar(t, service).listen(t)

	person := snapshot.DefaultOptions()
	person.ServiceDir = service.SocketDir
	equal(t, "with no sidecar of their own", open(t, person).Live(t.Context()).Via, "service")
	equal(t, "listed", len(open(t, person).Fleet(t.Context())), 1)
	equal(t, "from another folder", open(t, beside(t, person)).Live(t.Context()).Condition, snapshot.SidecarDown)
	startSidecar(t, person).listen(t)
	equal(t, "with their own", open(t, person).Live(t.Context()).Via, "socket")
}

func TestHungSidecarIsDown(t *testing.T) {
	store := open(t, machine(t, ""))
	listener := must(net.Listen("unix", must(store.SocketPath())))
	defer listener.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	live := store.Live(ctx)
	equal(t, "condition", live.Condition, snapshot.SidecarDown)
	contains(t, live.Detail, "did not answer")
}
