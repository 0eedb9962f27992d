package disk

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/gofrs/flock"
)

// LockSuffix ends the name of a file's lock.
const LockSuffix = ".lock"

// lock keeps other processes and goroutines from the file at path until unlock is called or this
// process dies. It waits in the kernel's queue, not by polling, and no longer than ctx allows.
func lock(ctx context.Context, path string) (unlock func(), err error) {
	if err := MakeDir(filepath.Dir(path)); err != nil {
		return nil, err
	}
	file := flock.New(path+LockSuffix, flock.SetPermissions(PrivateFile))
	release := func() { _ = file.Close() } // closing a lock file loses nothing
	if free, err := file.TryLock(); free || err != nil {
		return release, err
	}
	taken := make(chan error)
	go func() {
		select {
		case taken <- file.Lock():
		case <-ctx.Done():
			release()
		}
	}()
	select {
	case err := <-taken:
		return release, err
	case <-ctx.Done():
		return nil, fmt.Errorf("another process still holds %s: %w", filepath.Base(path), ctx.Err())
	}
}
