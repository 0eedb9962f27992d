package snapshot

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/internal/disk"
	"github.com/depthwatch/depthwatch/snapshot/redact"
)

// upgradedFile is there once the conversations of the first release are listed as later ones are.
// Its time is that of the last one that was looked at.
const upgradedFile = "upgraded"

// upgrade lists the conversations of the first release, unless that has been done.
func (s *Store) upgrade() error {
	if _, err := os.Stat(s.disk.Path(upgradedFile)); err == nil {
		return nil
	}
	if _, err := os.Stat(s.disk.Path(conversationsDir)); err != nil {
		return nil // there are none, and reading makes no folder
	}
	files, err := disk.NewestFiles(s.disk.Path(conversationsDir), ".json")
	if err != nil {
		return err
	}
	return s.upgradeAmong(files)
}

// upgradeAmong offers the conversations that the first release left untaken, and notes that their rules
// are not records yet. Its hooks run until `install` names another binary, so there may be new ones at
// any time. Files are all the conversations', the last changed first.
func (s *Store) upgradeAmong(files []fs.FileInfo) error {
	path := s.disk.Path(upgradedFile)
	mark, noMark := os.Stat(path)
	handovers, err := s.handovers()
	listed := subjectsOf(handovers)
	var changed []*conversation.Record
	for _, file := range files {
		if noMark == nil && !file.ModTime().After(mark.ModTime()) {
			break
		} else if noMark == nil && slices.Contains(listed, strings.TrimSuffix(file.Name(), ".json")) {
			continue
		}
		c := new(conversation.Record)
		if _, err := s.disk.LoadOutline(s.disk.Path(conversationsDir, file.Name()), c); err != nil {
			s.warnUnlessMissing(err)
		} else if c.Agent == "" {
			changed = append(changed, c)
		}
	}
	isOld := func(c *conversation.Record) bool { return noMark != nil || c.Clock.Time.IsZero() } // later ones have a clock
	for _, c := range changed {
		if isOld(c) {
			c.Project = unredacted(c.Project)
			err = errors.Join(err, disk.Touch(s.leftoverPath(c), disk.Cached))
		}
	}
	for _, c := range withoutTaken(changed) {
		if noMark != nil { // none is listed yet, and there may be hundreds
			err = errors.Join(err, disk.Touch(s.disk.Path(handoverDir, handoverOf(c).name()), disk.Cached))
		} else if isOld(c) {
			err = errors.Join(err, s.offer(c))
		}
	}
	if err == nil && noMark != nil {
		err = disk.Touch(path, disk.Flushed)
	}
	if err != nil || len(changed) == 0 {
		return err
	}
	return os.Chtimes(path, time.Time{}, files[0].ModTime())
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
