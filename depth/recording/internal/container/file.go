package container

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
)

// File is an open file and its length in bytes.
type File struct {
	Content interface {
		io.ReaderAt
		io.Closer
	}
	Size int64
}

// Close closes the file.
func (f File) Close() error { return f.Content.Close() }

// Read returns a stretch of the file in old's memory. It checks the size before it allocates.
func (f File) Read(old []byte, offset, size int64) ([]byte, error) {
	switch {
	case offset < 0 || size < 0 || size > f.Size-offset:
		return old[:0], io.ErrUnexpectedEOF
	case size > MaxChunk:
		return old[:0], errTooLong
	}
	data := slices.Grow(old[:0], int(size))[:size]
	if n, err := f.Content.ReadAt(data, offset); n < len(data) {
		return data[:0], fmt.Errorf("reading: %v", err) //nolint:errorlint // an io.EOF must not pass for a recording's end
	}
	return data, nil
}

// WithoutZeroTail returns the file without the blocks of zeros that a power loss can leave in place of
// its last data. Read as pixels, they would make a torn frame look whole.
func (f File) WithoutZeroTail() File {
	const sector, stride = 512, 4 << 20
	end := f.endOfData(max(f.Size-MaxChunk, 0), f.Size)
	if end < 0 {
		// More zeros than any chunk holds: samples find about where they begin.
		near := f.Size - MaxChunk
		for near > 0 && f.endOfData(max(near-MaxHeader, 0), near) < 0 {
			near -= stride
		}
		end = max(f.endOfData(0, min(near+MaxChunk, f.Size)), 0)
	}
	if f.Size-end >= sector {
		f.Size = end
	}
	return f
}

// endOfData returns the offset after the last byte of a stretch that is not zero, or -1. What cannot
// be read counts as data.
func (f File) endOfData(start, end int64) int64 {
	const step = 64 << 10
	var data []byte
	for ; end > start; end -= step {
		var err error
		from := max(end-step, start)
		if data, err = f.Read(data, from, end-from); err != nil {
			return end
		}
		if bytes.Count(data, []byte{0}) < len(data) {
			return from + int64(len(bytes.TrimRight(data, "\x00")))
		}
	}
	return -1
}

// Window reads the headers of a file's records with few system calls.
type Window struct {
	File   File
	data   []byte
	offset int64
}

// MaxHeader is the most that a [Window] shows at once, in bytes.
const MaxHeader = 4 << 10

// At returns the fields from an offset on: MaxHeader/2 bytes at least, unless the file ends sooner.
func (w *Window) At(offset int64) Fields {
	if offset < w.offset || offset+MaxHeader/2 > w.offset+int64(len(w.data)) {
		var err error
		w.offset = offset
		if w.data, err = w.File.Read(w.data, offset, min(MaxHeader, w.File.Size-offset)); err != nil {
			return Fields{Short: true}
		}
	}
	return Fields{Rest: w.data[offset-w.offset:]}
}

// Fields reads little-endian fields in turn. Past the end it gives zeros and sets Short.
type Fields struct {
	Rest  []byte
	Short bool
}

// Take returns the next size bytes.
func (f *Fields) Take(size uint64) []byte {
	if f.Short || size > uint64(len(f.Rest)) {
		f.Short = true
		return nil
	}
	taken := f.Rest[:size]
	f.Rest = f.Rest[size:]
	return taken
}

// Uint reads an unsigned integer of up to eight bytes.
func (f *Fields) Uint(size uint64) uint64 {
	var word [8]byte
	copy(word[:], f.Take(size))
	return binary.LittleEndian.Uint64(word[:])
}

// Bytes reads a 32-bit length and as many bytes.
func (f *Fields) Bytes() []byte { return f.Take(f.Uint(4)) }
