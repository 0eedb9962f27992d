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
	"github.com/depthwatch/depthwatch/snapshot/client"
	"github.com/depthwatch/depthwatch/snapshot/live"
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
			check(t, client.New(reader).Report(t.Context(), depth.Report{Decision: "paused"}))
			state := client.New(reader).Live(t.Context())
			equal(t, "state", []string{state.Via, state.Robot.Decision.Value}, []string{"socket", "paused"})
			equal(t, "events", waypoints(must(client.New(reader).Events(t.Context(), time.Hour))), []string{"3"})

			opts.Entity = "rover"
			equal(t, "another entity", client.New(open(t, opts)).Live(t.Context()).Condition, live.SidecarDown)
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
	equal(t, "with no sidecar of their own", client.New(open(t, person)).Live(t.Context()).Via, "service")
	equal(t, "listed", len(client.New(open(t, person)).Fleet(t.Context())), 1)
	equal(t, "from another folder", client.New(open(t, beside(t, person))).Live(t.Context()).Condition, live.SidecarDown)
	startSidecar(t, person).listen(t)
	equal(t, "with their own", client.New(open(t, person)).Live(t.Context()).Via, "socket")
}

func TestHungSidecarIsDown(t *testing.T) {
	store := open(t, machine(t, ""))
	listener := must(net.Listen("unix", must(client.New(store).SocketPath())))
	defer listener.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	state := client.New(store).Live(ctx)
	equal(t, "condition", state.Condition, live.SidecarDown)
	contains(t, state.Detail, "did not answer")
}
