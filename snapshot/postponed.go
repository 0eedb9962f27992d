package snapshot

import (
	"errors"
	"os"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/internal/disk"
)

// maxUntold is how many listeners may have lines waiting for them.
const maxUntold = 50

// Postpone keeps lines that cannot be shown now, until [Store.Postponed] is asked with the same
// listener, which is any text. It takes no lock, and on a full disk it leaves an empty file, which
// needs no room and still tells that something failed.
func (s *Store) Postpone(listener string, lines []string) error {
	if err := disk.MakeDir(s.disk.Path(untoldDir)); err != nil {
		return err
	}
	file, err := os.OpenFile(s.disk.Path(untoldDir, codec.Digest(listener)), os.O_WRONLY|os.O_APPEND|os.O_CREATE, disk.PrivateFile)
	if err != nil {
		return err
	}
	_, err = file.WriteString(s.Redact(strings.Join(lines, "\n")) + "\n")
	return errors.Join(err, file.Close(), s.disk.Prune(untoldDir, func(rank int, _ time.Duration) bool { return rank < maxUntold }))
}

// Postponed returns, and forgets, the last lines that wait for a listener.
func (s *Store) Postponed(listener string) []string {
	path := s.disk.Path(untoldDir, codec.Digest(listener))
	data, err := os.ReadFile(path)
	if err != nil || os.Remove(path) != nil { // there are none, or another process has them
		return nil
	}
	if len(data) == 0 {
		return []string{"an earlier save failed, and there was no room on the disk to note why"}
	}
	lines := strings.Split(strings.TrimSpace(string(data)), "\n")
	return lines[max(0, len(lines)-maxWarnings):]
}
