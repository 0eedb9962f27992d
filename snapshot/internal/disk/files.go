// Package disk keeps private files that survive a killed writer.
package disk

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
)

// Files and folders are the user's alone.
const (
	PrivateFile = 0o600
	PrivateDir  = 0o700
)

// Durability is what a finished write survives. Every write survives the death of its process.
type Durability bool

// The durabilities.
const (
	Cached  Durability = false // a power cut may lose it
	Flushed Durability = true  // on the medium: one fsync for the content and one for the name
)

// WriteTemp writes a new private file in dir and returns its path.
func WriteTemp(dir string, data []byte, how Durability) (string, error) {
	if err := MakeDir(dir); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(dir, ".part-")
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	if err == nil && how == Flushed {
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

// MakeDir is [os.MkdirAll] for folders that must still be there after a power cut.
func MakeDir(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := MakeDir(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.Mkdir(dir, PrivateDir); err != nil && !errors.Is(err, fs.ErrExist) {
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

// ReadDir returns the names in a folder, in no order. One that was never made is empty.
func ReadDir(dir string) ([]string, error) {
	folder, err := os.Open(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.Readdirnames(0)
}

// NewestFiles lists the files in dir whose names end in suffix, the last changed first.
func NewestFiles(dir, suffix string) ([]fs.FileInfo, error) {
	names, err := ReadDir(dir)
	var files []fs.FileInfo
	for _, name := range names {
		if strings.HasSuffix(name, suffix) {
			if info, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				files = append(files, info)
			}
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int {
		return cmp.Or(b.ModTime().Compare(a.ModTime()), strings.Compare(a.Name(), b.Name()))
	})
	return files, err
}

// RemoveRecord spares a file of a newer format, which is not this version's to judge.
func RemoveRecord(path string) error {
	if IsNewerFile(path) {
		return nil
	}
	return Remove(path)
}

// IsNewerFile reports whether a file is of a later format than this version knows.
func IsNewerFile(path string) bool {
	data, _ := os.ReadFile(path) // one that cannot be read has no version
	return codec.IsNewer(data)
}

// Remove is content if another process was quicker.
func Remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Touch makes an empty file, which needs no room on the disk.
func Touch(path string, how Durability) error {
	if err := MakeDir(filepath.Dir(path)); err != nil {
		return err
	}
	if err := os.WriteFile(path, nil, PrivateFile); err != nil || how == Cached {
		return err
	}
	return syncDir(filepath.Dir(path))
}
