package snapshot

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/internal/disk"
	"github.com/depthwatch/depthwatch/snapshot/redact"
)

const tokenFile = "token"

// Token returns the secret that guards HTTP and the embedded NATS server: the content of the state
// folder's file "token", which the first caller makes.
func (s *Store) Token() (string, error) {
	path := filepath.Join(s.opts.StateDir, tokenFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = createToken(path); err == nil {
			data, err = os.ReadFile(path)
		}
	}
	if err != nil {
		return "", fmt.Errorf("no token: %w", err)
	}
	token := string(bytes.TrimSpace(data))
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", fmt.Errorf("%s does not hold one word of ASCII: delete it, and a new token is made", path)
	}
	return token, nil
}

// HasToken reports whether there is a token, as there is once a sidecar has run with this state folder.
func (s *Store) HasToken() bool {
	_, err := os.Stat(filepath.Join(s.opts.StateDir, tokenFile))
	return !errors.Is(err, fs.ErrNotExist)
}

// createToken links where others would rename, so that of two first callers only one wins.
func createToken(path string) error {
	temp, err := disk.WriteTemp(filepath.Dir(path), []byte(redact.Token(codec.RandomHex(28))+"\n"), disk.Flushed)
	if err != nil {
		return err
	}
	defer os.Remove(temp)
	if err := os.Link(temp, path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// Redact takes the secrets out of a text, as the store does with all that it writes.
func (s *Store) Redact(text string) string { return s.disk.Conceal(redact.String(text)) }

// existingToken returns the token if there is one. One that a person chose, or the first release
// made, has no shape to be known by.
func (s *Store) existingToken() string {
	data, _ := os.ReadFile(filepath.Join(s.opts.StateDir, tokenFile)) // then there is none to leak
	return string(bytes.TrimSpace(data))
}
