package snapshot

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/depthwatch/depthwatch/snapshot/internal/disk"
	"github.com/depthwatch/depthwatch/snapshot/redact"
)

// upgradedFile is there once the conversations of the first release are listed as later ones are.
const upgradedFile = "upgraded"

// upgrade offers, once, the conversations that the first release left untaken, and notes that their
// rules are not records yet.
func (s *Store) upgrade() error {
	if _, err := os.Stat(s.disk.Path(upgradedFile)); err == nil {
		return nil
	}
	if _, err := os.Stat(s.disk.Path(conversationsDir)); err != nil {
		return nil // there are none, and reading makes no folder
	}
	outlines, err := s.Outlines()
	conversations := slices.Collect(outlines)
	for _, c := range conversations {
		c.Project = unredacted(c.Project)
		err = errors.Join(err, disk.Touch(s.leftoverPath(c), disk.Cached))
	}
	for _, c := range withoutTaken(conversations) {
		err = errors.Join(err, disk.Touch(s.disk.Path(handoverDir, handoverOf(c).name()), disk.Cached))
	}
	if err != nil {
		return err
	}
	return disk.Touch(s.disk.Path(upgradedFile), disk.Flushed)
}

// unredacted finds the folder whose random-looking name the first release redacted, if only one fits.
func unredacted(project string) string {
	if !strings.Contains(project, redact.Mark) {
		return project
	}
	paths, _ := filepath.Glob(strings.ReplaceAll(project, redact.Mark, "*")) // a bad pattern fits none
	if paths = slices.DeleteFunc(paths, func(path string) bool { return redact.String(path) != project }); len(paths) == 1 {
		return paths[0]
	}
	return project
}
