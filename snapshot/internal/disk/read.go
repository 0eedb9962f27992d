package disk

import (
	"bytes"
	"io/fs"
	"math"
	"os"
	"slices"
	"syscall"

	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
)

// readEnds returns a file's first bytes, and its last ones. It takes half the system calls of [os.ReadFile],
// which offers every file to the poller.
func readEnds(path string, headSize, tailSize int64) (head, tail []byte, err error) {
	fd := -1
	for err = syscall.EINTR; err == syscall.EINTR; { //nolint:errorlint // it is not wrapped
		fd, err = syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	}
	if err != nil {
		return nil, nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	file := os.NewFile(uintptr(fd), path)
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, nil, err
	}
	size := info.Size()
	head = make([]byte, min(size, headSize))
	if _, err = file.ReadAt(head, 0); err == nil {
		tail = make([]byte, min(size, tailSize))
		_, err = file.ReadAt(tail, size-int64(len(tail)))
	}
	return head, tail, err
}

func readFile(path string) ([]byte, error) {
	data, _, err := readEnds(path, math.MaxInt64, 0)
	return data, err
}

// LoadOutline is [Folder.Load] for a snapshot or a conversation up to its memory, which is most of it. It reads only
// the file's two ends, and returns that much, with the stamp that a record ends with.
func (f Folder) LoadOutline(path string, value any) ([]byte, error) {
	const headSize, tailSize = 8 << 10, 256
	if head, tail, err := readEnds(path, headSize, tailSize); err == nil {
		head, _, found := bytes.Cut(head, []byte(`,"memory":`))
		if found && bytes.HasSuffix(tail, []byte("}")) && codec.Decode(append(slices.Clip(head), '}'), value) == nil {
			if at := bytes.LastIndex(tail, []byte(`,"stamp":`)); at >= 0 {
				return append(head, tail[at:]...), nil
			}
			return append(head, '}'), nil
		}
	}
	return f.Load(path, value)
}
