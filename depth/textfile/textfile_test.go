package textfile_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"unicode/utf16"

	"github.com/depthwatch/depthwatch/depth/internal/fixture"
	"github.com/depthwatch/depthwatch/depth/textfile"
)

func read(t *testing.T, content []byte) ([]byte, error) {
	t.Helper()
	return textfile.Read(filepath.Join(fixture.Files{"file.txt": content}.Write(t), "file.txt"))
}

func TestEveryEditorGivesTheSameText(t *testing.T) {
	const want, windows = "name: café\nx: 1\n", "\ufeffname: café\r\nx: 1\r\n"
	for editor, content := range map[string][]byte{
		"plain":       []byte(want),
		"Notepad":     []byte(windows),
		"classic Mac": []byte("name: café\rx: 1\r"),
		"PowerShell":  fixture.Binary(binary.LittleEndian, utf16.Encode([]rune(windows))),
		"UTF-16BE":    fixture.Binary(binary.BigEndian, utf16.Encode([]rune(windows))),
	} {
		if got, err := read(t, content); err != nil || string(got) != want {
			t.Errorf("%s: got %q, %v", editor, got, err)
		}
	}
}

func TestWhatIsNoSmallTextIsRefused(t *testing.T) {
	_, err := read(t, []byte("a\x00:\x00"))
	fixture.WantError(t, err, "file.txt", "UTF-8")
	_, err = read(t, bytes.Repeat([]byte("x"), textfile.MaxSize+1))
	fixture.WantError(t, err, "file.txt", "16 MB")
}

func ExampleRead() {
	_, err := textfile.Read("absent.yaml")
	fmt.Println(errors.Is(err, os.ErrNotExist))
	// Output: true
}
