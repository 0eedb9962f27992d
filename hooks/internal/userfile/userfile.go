// Package userfile reads and rewrites files that belong to the user and not to depthwatch.
package userfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"
)

// maxSize leaves room for Claude Code's .claude.json, which grows with use.
const maxSize = 256 << 20

// Read returns a text file's exact bytes, or nil if there is no such file.
func Read(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && IsLink(path):
		return nil, fmt.Errorf("%s is a link to nothing: mend or remove it", path)
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular() || info.Size() > maxSize:
		return nil, fmt.Errorf("%s is not a plain file of at most %d MB", path, maxSize>>20)
	}
	text, err := os.ReadFile(path)
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, fmt.Errorf("%s is UTF-16 or not text: save it as UTF-8", path)
	}
	return text, err
}

// IsLink reports whether a path is a symbolic link.
func IsLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

// Newline returns the line end that a text uses.
func Newline(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// Write gives a file new contents at one stroke. Its mode, its owner and a link to it stay.
// A new file gets the given mode, and new folders above it are open to those who can read it.
func Write(path string, text []byte, mode fs.FileMode) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := os.MkdirAll(filepath.Dir(path), mode|mode>>2&0o111); err != nil {
			return err
		}
		return renameio.WriteFile(path, text, mode, renameio.WithTempDir(filepath.Dir(path)))
	} else if err != nil {
		return err
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return err
	}
	pending, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithExistingPermissions())
	if err != nil {
		return err
	}
	defer func() { _ = pending.Cleanup() }()
	owner := info.Sys().(*syscall.Stat_t)
	_ = pending.Chown(int(owner.Uid), int(owner.Gid)) // needed under sudo, and possible only there
	if _, err := pending.Write(text); err != nil {
		return err
	}
	return pending.CloseAtomicallyReplace()
}

// AddLines appends to a list, such as git's of files to ignore, the lines that it lacks.
func AddLines(path string, lines ...string) error {
	old, err := Read(path)
	if err != nil {
		return err
	}
	text, newline := string(old), Newline(old)
	for _, line := range lines {
		if slices.Contains(strings.Split(text, newline), line) {
			continue
		}
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += newline
		}
		text += line + newline
	}
	if len(text) == len(old) {
		return nil
	}
	return Write(path, []byte(text), 0o600)
}
