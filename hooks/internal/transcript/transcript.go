// Package transcript reads a Claude Code transcript from an offset, in bounded memory.
//
// Most of a transcript is bookkeeping and tool output. A row is left as soon as it proves to be
// that, and nothing is decoded that the [Listener] will not be given.
package transcript

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"
	"unsafe"

	"github.com/tidwall/gjson"
)

const (
	// chunk is small enough to stay in the CPU's cache between the read and the search.
	chunk = 256 << 10
	// maxRow is how much of one row is read. The rest of a longer one is passed over.
	maxRow = 32 << 20
	// minRead is read however late it is, so that every call gets on.
	minRead = 1 << 20
	// far is how many bytes from the end a message may be [Message.Skipped].
	far = 1 << 20
)

// Position is how far a transcript has been read, in bytes.
type Position struct {
	Offset int64 // the start of the first row not yet given to a listener
	Size   int64 // of the file
	Unread int64 // left for lack of time; a half-written last row does not count
}

// Read gives the listener the rows from offset on, until the file or the time is at an end. A file
// that is missing is empty, and one that has shrunk is read again from its start.
func Read(path string, offset int64, until time.Time, listener Listener) (Position, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Position{Offset: offset, Size: offset}, nil
	case err != nil:
		return Position{Offset: offset}, err
	case !info.Mode().IsRegular():
		return Position{Offset: offset}, fmt.Errorf("%s is not a file", path)
	case info.Size() < offset:
		offset = 0
	}
	position := Position{Offset: offset, Size: info.Size()}
	if offset == position.Size {
		return position, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return position, err
	}
	defer file.Close()
	r := reader{file: file, Position: position, row: row{listener: listener}, buffer: make([]byte, min(chunk, position.Size-offset))}
	for more := true; more && err == nil; more, err = r.next() {
		if r.Offset-offset >= minRead && time.Now().After(until) {
			r.Unread = r.Size - r.Offset
			break
		}
	}
	return r.Position, err
}

// TextAt returns the text of the assistant's row at an offset, or "" if that cannot be read.
func TextAt(path string, offset int64) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	line, _ := bufio.NewReader(io.NewSectionReader(file, offset, maxRow)).ReadString('\n') // what there is of it
	var blocks []string
	content := gjson.Get(line, "message.content")
	for _, block := range content.Get("#.text").Array() {
		blocks = append(blocks, block.Str)
	}
	return content.Str + strings.Join(blocks, "\n\n")
}

type reader struct {
	Position
	file   *os.File
	row    row
	buffer []byte
	large  []byte // for rows that the buffer cannot hold
}

// next handles the whole rows in one buffer, and reports whether there may be more.
func (r *reader) next() (more bool, err error) {
	data, err := r.read(r.buffer, r.Offset)
	if err != nil {
		return false, err
	}
	if bytes.IndexByte(data, '\n') < 0 {
		return r.longRow()
	}
	for line := range bytes.Lines(data[:bytes.LastIndexByte(data, '\n')+1]) {
		r.give(line, int64(len(line)))
	}
	return r.Offset < r.Size, nil
}

// longRow handles a row that is longer than the buffer or has no line break after it.
func (r *reader) longRow() (more bool, err error) {
	length, ended := int64(0), false
	for !ended && r.Offset+length < r.Size {
		data, err := r.read(r.buffer, r.Offset+length)
		if err != nil || len(data) == 0 {
			return false, err
		}
		if end := bytes.IndexByte(data, '\n'); end >= 0 {
			data, ended = data[:end+1], true
		}
		length += int64(len(data))
	}
	head, err := r.read(r.buffer, r.Offset)
	if err != nil {
		return false, err
	}
	if ended && !r.row.parse(text(head), false) {
		r.Offset += length
		return true, nil
	}
	if r.large == nil {
		r.large = make([]byte, min(r.Size-r.Offset, maxRow)) // only the pages that are used become resident
	}
	line, err := r.read(r.large[:min(length, maxRow)], r.Offset)
	if err != nil || !ended && !json.Valid(line) { // which limits the depth, as gjson does not
		return false, err // its writer has not finished
	}
	r.give(line, length)
	return ended, nil
}

func (r *reader) read(buffer []byte, offset int64) ([]byte, error) {
	n, err := r.file.ReadAt(buffer[:min(int64(len(buffer)), r.Size-offset)], offset)
	if err == io.EOF {
		err = nil
	}
	return buffer[:n], err
}

func (r *reader) give(line []byte, length int64) {
	if r.row.parse(text(line), r.Size-r.Offset > far) {
		r.row.tell(r.Offset)
	}
	r.Offset += length
}

// text views the buffer as a string, which is why a listener must copy what it keeps.
func text(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }
