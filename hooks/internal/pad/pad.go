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
	"github.com/depthwatch/depthwatch/hooks/internal/userfile"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/inert"
	"github.com/depthwatch/depthwatch/snapshot/redact"
)

const (
	sharedName = "scratch_pad.md"
	// partPattern names a copy that is still being written.
	partPattern = "scratch_pad.part~*.md"
	// maxSize is above the size in bytes of any copy that is written.
	maxSize = 4 << 20
)

// Patterns match every name that a copy may have.
func Patterns() []string { return []string{sharedName, "scratch_pad.*.md"} }

// Write copies the plan into the project, and keeps it out of git. It replaces only a copy that this
// conversation wrote and nobody has changed, and never follows a link.
func Write(c *conversation.Record) error {
	if c.Memory.Plan == nil || c.Project == "" {
		return Remove(c)
	}
	text := render(c)
	if old, seal := read(filepath.Join(c.Project, c.Pad.Name)); old == text && seal == sealOf(c, text) {
		return nil
	}
	tidyErr := errors.Join(Remove(c), sweep(c.Project, func(s seal) bool { return s.writer == writerOf(c.Key) }), exclude(c.Project))
	name, err := create(c.Project, text+sealOf(c, text).String(), sharedName, ownName(c.Key, ""), ownName(c.Key, "-"+digest(text)[:6]))
	if errors.Is(err, fs.ErrNotExist) { // the project may be on another machine
		return nil
	} else if err == nil {
		c.Pad = conversation.Pad{Name: name, Digest: digest(text)}
	}
	return errors.Join(err, tidyErr)
}

// create writes a whole file under the first of some names that is free, and returns that.
func create(dir, text string, names ...string) (name string, err error) {
	file, err := os.CreateTemp(dir, partPattern)
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	for _, name = range names {
		if err = os.Link(file.Name(), filepath.Join(dir, name)); !errors.Is(err, fs.ErrExist) {
			break
		}
	}
	return name, err
}

// exclude lists the copies in the exclude file of the project's repository, which is not itself committed.
func exclude(project string) error {
	if file, found := snapshot.ExcludeFile(project); found {
		return userfile.AddLines(file, Patterns()...)
	}
	return nil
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
	if c.Pad.Name == "" {
		return false
	}
	text, _ := read(filepath.Join(c.Project, c.Pad.Name))
	return digest(text) == c.Pad.Digest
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
	if redact.String(id) != id { // it would not be stored as it is
		id = digest(id)[:16]
	}
	return "scratch_pad." + id[:min(len(id), longest)] + suffix + ".md"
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
