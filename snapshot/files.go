package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Files and folders are the user's alone.
const (
	privateFile = 0o600
	privateDir  = 0o700
)

// durability is what a finished write survives. Every write survives the death of its process.
type durability bool

const (
	cached  durability = false // a power cut may lose it
	flushed durability = true  // on the medium: one fsync for the content and one for the name
)

// writeFile replaces the file at path in one step, making its folder if need be.
func (s *Store) writeFile(path string, data []byte, how durability) error {
	if err := makeDir(filepath.Dir(path)); err != nil {
		return err
	}
	temp, err := writeTemp(s.path(tempDir), data, how)
	if err != nil {
		return err
	}
	if err := os.Rename(temp, path); err != nil {
		_ = os.Remove(temp) // pruning gets it otherwise
		return err
	}
	if how == flushed {
		return syncDir(filepath.Dir(path))
	}
	return nil
}

// writeTemp writes a new private file in dir and returns its path.
func writeTemp(dir string, data []byte, how durability) (string, error) {
	if err := makeDir(dir); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(dir, ".part-")
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	if err == nil && how == flushed {
		err = file.Sync()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		_ = os.Remove(file.Name()) // pruning gets it otherwise
		return "", err
	}
	return file.Name(), nil
}

// makeDir is [os.MkdirAll] for folders that must still be there after a power cut.
func makeDir(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := makeDir(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.Mkdir(dir, privateDir); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return syncDir(filepath.Dir(dir))
}

func syncDir(dir string) error {
	file, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer file.Close()
	return file.Sync()
}

// readDir returns the names in a folder, in no order. One that was never made is empty.
func readDir(dir string) ([]string, error) {
	folder, err := os.Open(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.Readdirnames(0)
}

const lockSuffix = ".lock"

// lock keeps other processes and goroutines from the file at path until unlock is called or this
// process dies. It waits in the kernel's queue, not by polling, and no longer than ctx allows.
func lock(ctx context.Context, path string) (unlock func(), err error) {
	if err := makeDir(filepath.Dir(path)); err != nil {
		return nil, err
	}
	file := flock.New(path+lockSuffix, flock.SetPermissions(privateFile))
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
