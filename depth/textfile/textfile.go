// Package textfile reads the small text files that people edit by hand, however their editor saved them.
package textfile

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the longest text that [Read] accepts, in bytes.
const MaxSize = 16 << 20

// Read returns a file as UTF-8 with "\n" line ends and no byte order mark. A file with such a mark
// may be UTF-16. Errors name the path, and that of a missing file matches [os.ErrNotExist].
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), MaxSize+1))
	switch {
	case err != nil:
		return nil, err
	case bytes.IndexByte(text, 0) >= 0:
		return nil, fmt.Errorf("%s is not text: check the path, or save the file as UTF-8", path)
	case len(text) > MaxSize:
		return nil, fmt.Errorf("%s is longer than the limit of %d MB: check the path", path, MaxSize>>20)
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(text, []byte("\r"), []byte("\n")), nil
}
