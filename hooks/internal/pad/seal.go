package pad

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/hooks/process"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

// A seal is a copy's last line. By it alone a copy is known to be depthwatch's, unchanged and left
// behind, since a hook that is killed, or has no room, may never note that it wrote one.
type seal struct {
	conversation, writer string // digests: of the conversation's id, and of that with the sub-agent's
	content              string // the digest of all above the seal
	host                 conversation.Host
}

const (
	sealStart  = "\n<!-- depthwatch "
	sealFormat = sealStart + "%s %s %s %d %d %q -->\n"
)

func (s seal) String() string {
	return fmt.Sprintf(sealFormat, s.conversation, s.writer, s.content, s.host.PID, s.host.Start, s.host.Boot)
}

func sealOf(c *conversation.Record, text string) seal {
	s := seal{conversation: digest(c.Conversation)[:8], writer: writerOf(c.Key), content: digest(text)}
	if n := len(c.Hosts); n > 0 {
		s.host = c.Hosts[n-1]
	}
	return s
}

func writerOf(key conversation.Key) string { return digest(key.Conversation + "/" + key.Agent)[:8] }

// read returns a plain file's text and, if that is as it was sealed, its seal apart from it.
func read(path string) (text string, s seal) {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxSize {
		return "", seal{}
	}
	data, _ := os.ReadFile(path) // then it is nobody's copy
	text = string(data)
	if at := strings.LastIndex(text, sealStart); at >= 0 {
		_, _ = fmt.Sscanf(text[at:], sealFormat, &s.conversation, &s.writer, &s.content, &s.host.PID, &s.host.Start, &s.host.Boot) // compared below
		if text[at:] == s.String() && s.content == digest(text[:at]) {
			return text[:at], s
		}
	}
	return text, seal{}
}

// Sweep removes from a conversation's project the unchanged copies whose host is gone, and once the
// conversation has ended, its own and its sub-agents'.
func Sweep(c *conversation.Record) error {
	own := digest(c.Conversation)[:8]
	return sweep(c.Project, func(s seal) bool {
		return c.Ended != nil && s.conversation == own || s.host.PID != 0 && !process.IsRunning([]conversation.Host{s.host})
	})
}

func sweep(project string, isLeft func(seal) bool) (err error) {
	const abandonedAfter = time.Minute
	entries, _ := os.ReadDir(project) // it may be on another machine
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), "scratch_pad.") {
			continue
		}
		path := filepath.Join(project, entry.Name())
		var left bool
		if isPart, _ := filepath.Match(partPattern, entry.Name()); isPart {
			info, err := entry.Info()
			left = err == nil && time.Since(info.ModTime()).Abs() > abandonedAfter
		} else if _, s := read(path); s != (seal{}) {
			left = isLeft(s)
		}
		if left {
			if failure := os.Remove(path); !errors.Is(failure, fs.ErrNotExist) {
				err = errors.Join(err, failure)
			}
		}
	}
	return err
}
