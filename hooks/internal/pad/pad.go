// Package pad keeps a copy of a conversation's plan in its project.
package pad

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/hooks/internal/capture"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/inert"
)

const (
	sharedName = "scratch_pad.md"
	// maxSize is above the size in bytes of any copy that is written.
	maxSize = 4 << 20
)

// Write copies the plan into the project. It replaces only a copy that this conversation wrote
// and nobody has changed, and never follows a link.
func Write(c *conversation.Record) error {
	if IsCurrent(c) {
		return nil
	}
	removeErr := Remove(c)
	if c.Memory.Plan == nil || c.Project == "" {
		return removeErr
	}
	text := render(c)
	var err error
	for _, name := range []string{sharedName, ownName(c.Key, ""), ownName(c.Key, "-"+digest(text)[:6])} {
		if err = createFile(filepath.Join(c.Project, name), text); !errors.Is(err, fs.ErrExist) {
			if err == nil {
				c.Pad = conversation.Pad{Name: name, Digest: digest(text)}
			}
			break
		}
	}
	if errors.Is(err, fs.ErrNotExist) { // the project may be on another machine
		err = nil
	}
	return errors.Join(removeErr, err)
}

// Remove removes a conversation's copy of its plan, unless a person has changed it.
func Remove(c *conversation.Record) (err error) {
	if isUnchanged(c) {
		err = os.Remove(filepath.Join(c.Project, c.Pad.Name))
	}
	c.Pad = conversation.Pad{}
	return err
}

// IsCurrent reports whether the project has an unchanged copy of the plan as it is now.
func IsCurrent(c *conversation.Record) bool {
	return c.Pad.Name != "" && c.Memory.Plan != nil && c.Pad.Digest == digest(render(c)) && isUnchanged(c)
}

func isUnchanged(c *conversation.Record) bool {
	path := filepath.Join(c.Project, c.Pad.Name)
	if info, err := os.Lstat(path); c.Pad.Name == "" || err != nil || !info.Mode().IsRegular() || info.Size() > maxSize {
		return false
	}
	text, err := os.ReadFile(path)
	return err == nil && digest(string(text)) == c.Pad.Digest
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// ownName returns scratch_pad.ID.md, with what is safe in a file's name of the conversation's id.
func ownName(key conversation.Key, suffix string) string {
	const longest = 80
	id := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_' {
			return r
		}
		return '-'
	}, strings.TrimSuffix(key.Conversation+"-"+key.Agent, "-"))
	return "scratch_pad." + id[:min(len(id), longest)] + suffix + ".md"
}

func createFile(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// render returns the plan under a header, and after it its YAML and code blocks once more.
func render(c *conversation.Record) string {
	plan := c.Memory.Plan
	var yaml, code strings.Builder
	for _, fence := range capture.Lines(plan.Text) {
		blocks := &code
		if fence.IsYAML() {
			blocks = &yaml
		}
		if fence.Opens {
			blocks.WriteString("\n")
		}
		if fence.Inside {
			blocks.WriteString(strings.TrimSuffix(fence.Raw, "\n") + "\n")
		}
	}
	text := fmt.Sprintf("# Working context\n\n- Conversation: %s\n- Time: %s\n\n"+
		"depthwatch wrote this copy of the assistant's plan, and removes it when the conversation ends unless it was changed.\n\n---\n\n%s\n",
		inert.Text(strings.TrimSuffix(c.Conversation+"/"+c.Agent, "/"), 200), plan.Time.UTC().Format(time.RFC3339), plan.Text)
	if yaml.Len() > 0 {
		text += "\n---\n\n## YAML blocks\n" + yaml.String()
	}
	if code.Len() > 0 {
		text += "\n---\n\n## Code blocks\n" + code.String()
	}
	return text
}
