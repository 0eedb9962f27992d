package disk

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/redact"
)

const (
	tempDir    = "tmp" // files that are still being written, or whose writers were killed
	damagedDir = "damaged"

	maxDamaged = 20
	// A file still half-written after this long has lost its writer.
	abandonedAfter = time.Minute
)

// Folder is one entity's part of the state folder.
type Folder struct {
	Dir string
	// Warn is told of trouble that fails no call.
	Warn func(error)
	// Token returns the state folder's own secret, which is kept out of every file.
	Token func() string
}

// Conceal takes the folder's token out of a text, unless it is so short that it may be a word.
func (f Folder) Conceal(text string) string {
	const shortest = 16
	if token := f.Token(); len(token) >= shortest {
		return strings.ReplaceAll(text, token, redact.Mark)
	}
	return text
}

// Encode is [codec.Encode] for a file of this folder's.
func (f Folder) Encode(value any) ([]byte, error) {
	data, err := codec.Encode(value)
	return []byte(f.Conceal(string(data))), err
}

// Path returns the path of a file in the folder.
func (f Folder) Path(elements ...string) string {
	return filepath.Join(f.Dir, filepath.Join(elements...))
}

// Write replaces the file at path in one step, making its folder if need be.
func (f Folder) Write(path string, data []byte, how Durability) error {
	if err := MakeDir(filepath.Dir(path)); err != nil {
		return err
	}
	temp, err := WriteTemp(f.Path(tempDir), data, how)
	if err != nil {
		return err
	}
	if err := os.Rename(temp, path); err != nil {
		_ = os.Remove(temp) // pruning gets it otherwise
		return err
	}
	if how == Flushed {
		return syncDir(filepath.Dir(path))
	}
	return nil
}

// Load reads a file that has a version. A damaged one is set aside and then counts as missing, so
// that it can be fetched or written again.
func (f Folder) Load(path string, value any) ([]byte, error) {
	data, err := readFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, codec.ErrNotFound
	} else if err != nil {
		return nil, err
	}
	switch err := codec.Decode(data, value); {
	case errors.Is(err, codec.ErrDamaged):
		aside := f.Path(damagedDir, filepath.Base(path))
		_ = MakeDir(filepath.Dir(aside)) // failing this, the file is skipped where it is
		_ = os.Rename(path, aside)
		f.Warn(fmt.Errorf("a damaged record was set aside as %s", aside))
		_ = f.Prune(damagedDir, func(rank int, _ time.Duration) bool { return rank < maxDamaged })
		return nil, fmt.Errorf("%w: %w", codec.ErrNotFound, err)
	case err != nil:
		return nil, fmt.Errorf("%s was %w", path, err)
	}
	return data, nil
}

// Update changes a file under its lock. Change gets the file's value, or nil if there is none, and
// returns the value to write. Nothing is written if that fails or alters nothing.
func Update[T any](ctx context.Context, f Folder, path string, change func(*T) (*T, error)) error {
	unlock, err := lock(ctx, path)
	if err != nil {
		return err
	}
	defer unlock()
	value := new(T)
	before, err := f.Load(path, value)
	if errors.Is(err, codec.ErrNotFound) {
		value = nil
	} else if err != nil {
		return err
	}
	if value, err = change(value); err != nil {
		return err
	}
	after, err := f.Encode(value)
	if err != nil || bytes.Equal(after, before) {
		return err
	}
	if len(after) <= sector && slices.EqualFunc(before, after, isSameButDigits) {
		// Only figures change, as in the counters, so a reader that races with this finds others at worst.
		return writeInto(path, 0, after)
	}
	return f.Write(path, after, Cached)
}

// sector is how many bytes one write puts in place whole, whenever its process dies.
const sector = 512

func isSameButDigits(a, b byte) bool { return a == b || a-'0' < 10 && b-'0' < 10 }

// writeInto writes to a file that is there, at a fraction of the cost of a new one.
func writeInto(path string, flags int, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|flags, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// Prune removes the files of a folder that keep does not choose by their rank and age.
func (f Folder) Prune(dir string, keep func(rank int, age time.Duration) bool) error {
	files, err := NewestFiles(f.Path(dir), "")
	for rank, file := range files {
		if !keep(rank, time.Since(file.ModTime())) {
			err = errors.Join(err, Remove(f.Path(dir, file.Name())))
		}
	}
	return err
}

// Sweep removes what killed writers left.
func (f Folder) Sweep() error {
	return f.Prune(tempDir, func(_ int, age time.Duration) bool { return age < abandonedAfter })
}
