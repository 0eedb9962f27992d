package db3

import (
	"io"
	"io/fs"
	"time"
)

// pagesName is the only file of a [pages].
const pagesName = "bag"

// pages shows SQLite the whole pages of a file, and nothing beside it. Left to itself, SQLite would
// fill a page that is cut off with zeros, and so hand over a frame with wrong pixels.
type pages struct {
	content io.ReaderAt
	size    int64
}

func (p pages) Open(name string) (fs.File, error) {
	if name != pagesName {
		return nil, fs.ErrNotExist
	}
	return pagesFile{io.NewSectionReader(p.content, 0, p.size)}, nil
}

// pagesFile is an [fs.File], and its own [fs.FileInfo].
type pagesFile struct{ *io.SectionReader }

func (f pagesFile) Stat() (fs.FileInfo, error) { return f, nil }
func (pagesFile) Close() error                 { return nil }
func (pagesFile) Name() string                 { return pagesName }
func (pagesFile) Mode() fs.FileMode            { return 0o400 }
func (pagesFile) ModTime() time.Time           { return time.Time{} }
func (pagesFile) IsDir() bool                  { return false }
func (pagesFile) Sys() any                     { return nil }
