package install

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/depthwatch/depthwatch/hooks/internal/userfile"
)

// A plan is a set of changes to files, held in memory until all of them are known to be possible.
type plan struct {
	files []*file
	notes []string

	// The receipt lists the folders, files and JSON values that were there but empty before
	// depthwatch came, with their text. Whatever else a removal leaves empty was made by the
	// installation, and goes too. It is kept in the state folder, receiptDir.
	receipt    map[string]string
	receiptDir string
}

// A file is what a path holds now and what it is to hold. Nil means that there is no file.
type file struct {
	path          string
	before, after []byte
	mode          fs.FileMode // if it is new
	folders       int         // how many levels of the folders above it exist for its sake
}

func (p *plan) note(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf(format, args...))
}

// open reads a file, once. Up to the given number of folders above it come and go with it.
func (p *plan) open(path string, mode fs.FileMode, folders int) (*file, error) {
	if i := slices.IndexFunc(p.files, func(f *file) bool { return f.path == path }); i >= 0 {
		return p.files[i], nil
	}
	text, err := userfile.Read(path)
	if err != nil {
		return nil, err
	}
	f := &file{path: path, before: text, after: text, mode: mode, folders: folders}
	p.files = append(p.files, f)
	return f, nil
}

// record notes in the receipt that something is about to be filled, or that it is about to be made.
func (p *plan) record(what, text string, exists bool) {
	if !exists {
		delete(p.receipt, what)
		return
	}
	if p.receipt == nil {
		p.receipt = map[string]string{}
	}
	p.receipt[what] = text
}

// redeem returns the text that something had before it was filled, if it was there at all.
func (p *plan) redeem(what string) (string, bool) {
	text, ok := p.receipt[what]
	delete(p.receipt, what)
	return text, ok
}

// vacate deals with a file that holds nothing but what is left of depthwatch's entries.
func (p *plan) vacate(f *file) {
	switch text, existed := p.redeem(f.path); {
	case existed:
		f.after = append([]byte{}, text...)
	case !userfile.IsLink(f.path):
		f.after = nil
	}
}

func receiptPath(stateDir string) string { return filepath.Join(stateDir, "installed.json") }

// takeReceipt reads the receipt. Without one, no more is lost than something that was empty.
func (p *plan) takeReceipt(stateDir string) {
	p.receiptDir = stateDir
	if text, err := os.ReadFile(receiptPath(stateDir)); err == nil && stateDir != "" {
		_ = json.Unmarshal(text, &p.receipt)
	}
}

func (p *plan) saveReceipt() error {
	if p.receiptDir == "" {
		return nil
	}
	if len(p.receipt) == 0 {
		return os.RemoveAll(receiptPath(p.receiptDir))
	}
	text, err := json.MarshalIndent(p.receipt, "", "  ")
	if err != nil {
		return err
	}
	return userfile.Write(receiptPath(p.receiptDir), text, 0o600)
}

// carryOut writes the files that have changed.
func (p *plan) carryOut() (Result, error) {
	for _, f := range p.files {
		// A running host rewrites its own files.
		if now, err := userfile.Read(f.path); err != nil || !bytes.Equal(now, f.before) {
			return Result{}, fmt.Errorf("%s has just been changed by another program: try again", f.path)
		}
	}
	result := Result{Notes: p.notes}
	for _, f := range p.files {
		var err error
		switch {
		case f.after == nil && f.before != nil:
			result.Removed, err = append(result.Removed, f.path), p.remove(f)
		case f.after != nil && (f.before == nil || !bytes.Equal(f.before, f.after)):
			result.Written, err = append(result.Written, f.path), p.write(f)
		}
		if err != nil {
			return Result{}, fmt.Errorf("changing %s: %w", f.path, err)
		}
	}
	return result, p.saveReceipt()
}

func (f *file) ownFolders() []string {
	folders := []string{f.path}
	for range f.folders {
		folders = append(folders, filepath.Dir(folders[len(folders)-1]))
	}
	return folders[1:]
}

func (p *plan) remove(f *file) error {
	if err := os.Remove(f.path); err != nil {
		return err
	}
	for _, folder := range f.ownFolders() {
		if entries, _ := os.ReadDir(folder); len(entries) == 0 {
			if _, existed := p.redeem(folder); !existed {
				_ = syscall.Rmdir(folder) // refuses a link, which is the user's
			}
		}
	}
	return nil
}

func (p *plan) write(f *file) error {
	for _, folder := range f.ownFolders() {
		if entries, err := os.ReadDir(folder); len(entries) == 0 {
			p.record(folder, "", err == nil)
		}
	}
	return userfile.Write(f.path, f.after, f.mode)
}
