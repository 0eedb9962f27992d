package sidecar

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"

	"github.com/gofrs/flock"

	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/client"
)

// claim makes this process the only sidecar of the entity in this state folder. The kernel lifts
// the lock however the process ends.
func claim(store *snapshot.Store) (*flock.Flock, error) {
	dir, err := store.Dir()
	if err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, "sidecar.lock"))
	held, err := lock.TryLock()
	if err == nil && !held {
		err = fmt.Errorf("a sidecar for %s is already running on this state folder: stop it, or give this one another --entity or --state-dir", store.Entity())
	}
	return lock, err
}

// listenSocket replaces the socket of an earlier run. In the state folder only the user can reach
// it; in the packaged service's folder, so can the group.
func listenSocket(store *snapshot.Store) (net.Listener, error) {
	path, err := client.New(store).SocketPath()
	if err != nil {
		return nil, err
	}
	if conn, err := net.Dial("unix", path); err == nil {
		conn.Close()
		return nil, fmt.Errorf("another sidecar listens on %s: stop it, or give this one another --entity", path)
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, err
	}
	mode := fs.FileMode(0o600)
	if folder, err := os.Stat(filepath.Dir(path)); err == nil && folder.Mode()&0o010 != 0 {
		mode = 0o660
	}
	if err := os.Chmod(path, mode); err != nil {
		listener.Close()
		return nil, err
	}
	return listener, nil
}

func listenHTTP(address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("%s is taken: stop what listens there, or give another address with --http", address)
	} else if err != nil {
		return nil, fmt.Errorf("--http: %w", err)
	}
	return listener, nil
}

// reachable returns a listener's address as a browser on this machine can use it.
func reachable(listener net.Listener) string {
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return address.String()
}
