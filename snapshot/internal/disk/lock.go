package disk

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"os"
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

// LeaveNote adds a line for whoever next changes the file at path. It goes into that file's lock,
// which costs far less than replacing the file.
func LeaveNote(ctx context.Context, path string, line []byte) error {
	unlock, err := lock(ctx, path)
	if err != nil {
		return err
	}
	defer unlock()
	return writeInto(path+LockSuffix, os.O_APPEND, append(line, '\n'))
}

// Notes returns the lines that were left for a file, to the holder of its lock. They stay until forget is called.
func Notes(path string) (lines iter.Seq[[]byte], forget func()) {
	data, _ := os.ReadFile(path + LockSuffix) // then there are none
	return bytes.Lines(data), func() {
		if len(data) > 0 {
			_ = os.Truncate(path+LockSuffix, 0) // else they are read again
		}
	}
}
