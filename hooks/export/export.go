// Package export writes what depthwatch remembers into a project, as files that any agent host or
// person can read. It never overwrites a file that it did not write.
package export

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/tidwall/gjson"

	"github.com/depthwatch/depthwatch/hooks/block"
	"github.com/depthwatch/depthwatch/hooks/internal/userfile"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/compare"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/inert"
)

// The files, relative to the project.
const (
	contextFile   = "memory/critical-context.md"
	snapshotFile  = "memory/critical-context-snapshot.json"
	dailyFolder   = "memory/daily-snapshots"
	decisionsFile = "decisions.yaml"
)

const (
	// perDay is how many snapshots a day's file holds.
	perDay = 20
	// signature begins the Markdown file, and tells it from a person's.
	signature = "<!-- Written by depthwatch, and replaced by its next export. -->"
)

// Write puts a snapshot in the project's memory folder: in words, as JSON, and among the last 20 of
// its day. It appends to decisions.yaml the given decisions that are not yet in it. It returns the
// paths of the files that are now up to date; one that fails does not stop the others.
func Write(ctx context.Context, store *snapshot.Store, saved *snapshot.Snapshot, decisions []conversation.Decision, project string) ([]string, error) {
	pins, err := store.Pins(ctx)
	if err != nil {
		return nil, err
	}
	timeless := *saved
	timeless.Age = 0 // it would be wrong a moment later
	record, err := json.MarshalIndent(timeless, "", "  ")
	if err != nil {
		return nil, err
	}
	unlock, err := lock(ctx, project)
	if err != nil {
		return nil, fmt.Errorf("exporting to %s: %w", project, err)
	}
	defer unlock()

	var paths []string
	failure := keepOutOfGit(project)
	write := func(name string, isOurs func([]byte) bool, change func(old []byte) ([]byte, error)) {
		path := filepath.Join(project, name)
		if err := update(path, isOurs, change); err != nil {
			failure = cmp.Or(failure, err)
		} else {
			paths = append(paths, path)
		}
	}
	daily := filepath.Join(dailyFolder, saved.Time.Local().Format(time.DateOnly)+"-snapshot.json")
	write(contextFile, isSigned, func([]byte) ([]byte, error) { return markdown(saved, pins), nil })
	write(snapshotFile, isSnapshot, func([]byte) ([]byte, error) { return append(record, '\n'), nil })
	write(daily, isDay, func(old []byte) ([]byte, error) { return addToDay(old, record) })
	if len(decisions) > 0 {
		write(decisionsFile, nil, func(old []byte) ([]byte, error) { return addDecisions(old, decisions) })
	}
	return paths, failure
}

// keepOutOfGit lists the memory folder's files, which quote the user, in a .gitignore there. The
// folder may be the host's own, so nothing else in it is listed.
func keepOutOfGit(project string) error {
	path := filepath.Join(project, filepath.Dir(contextFile), ".gitignore")
	lines := []string{"/" + filepath.Base(contextFile), "/" + filepath.Base(snapshotFile), "/" + filepath.Base(dailyFolder) + "/"}
	if _, err := os.Lstat(path); err != nil {
		lines = append(lines, "/.gitignore")
	}
	return userfile.AddLines(path, lines...)
}

// lock makes other exports to a project wait. It locks the folder itself, so that no file is left
// in it, and takes a free lock even when ctx has ended.
func lock(ctx context.Context, project string) (unlock func(), err error) {
	folder := flock.New(project, flock.SetFlag(os.O_RDONLY))
	locked, err := folder.TryLock()
	if !locked && err == nil {
		_, err = folder.TryLockContext(ctx, 5*time.Millisecond)
	}
	return func() { folder.Close() }, err
}

// update changes a file. With isOurs, the change does not keep the old text, which must then be depthwatch's own.
func update(path string, isOurs func([]byte) bool, change func(old []byte) ([]byte, error)) error {
	old, err := userfile.Read(path)
	if err != nil {
		return err
	}
	if len(old) > 0 && isOurs != nil && !isOurs(old) {
		return fmt.Errorf("%s is not depthwatch's, or is damaged: move it away", path)
	}
	text, err := change(old)
	if err != nil {
		return fmt.Errorf("%s was left as it is: %w", path, err)
	}
	if bytes.Equal(old, text) {
		return nil
	}
	return userfile.Write(path, text, 0o600)
}

func isSigned(text []byte) bool { return bytes.Contains(text, []byte(signature)) }

func isSnapshot(text []byte) bool {
	return gjson.GetBytes(text, "counter").Exists() && gjson.GetBytes(text, "live.entity").Exists()
}

func isDay(text []byte) bool {
	return json.Valid(text) && !slices.ContainsFunc(gjson.ParseBytes(text).Array(), func(entry gjson.Result) bool {
		return !isSnapshot([]byte(entry.Raw))
	})
}

// addToDay puts a snapshot in a day's list, which is oldest first and has each once.
func addToDay(day, record []byte) ([]byte, error) {
	added := gjson.ParseBytes(record)
	entries := slices.DeleteFunc(gjson.ParseBytes(day).Array(), func(entry gjson.Result) bool {
		return entry.Get("id").Str == added.Get("id").Str
	})
	entries = append(entries, added)
	slices.SortStableFunc(entries, func(a, b gjson.Result) int {
		return cmp.Or(a.Get("timestamp").Time().Compare(b.Get("timestamp").Time()), cmp.Compare(a.Get("counter").Uint(), b.Get("counter").Uint()))
	})
	var kept []json.RawMessage
	for _, entry := range entries[max(0, len(entries)-perDay):] {
		kept = append(kept, json.RawMessage(entry.Raw))
	}
	text, err := json.MarshalIndent(kept, "", "  ")
	return append(text, '\n'), err
}

// markdown tells a snapshot as history: the file may be read days later.
func markdown(saved *snapshot.Snapshot, pins []*snapshot.Pin) []byte {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n# Critical context\n\nSnapshot %s of %s, saved %s.\n", signature,
		inert.Text(saved.ID, snapshot.MaxText), inert.Text(saved.Live.Entity, snapshot.MaxText), saved.Time.Format(time.RFC3339))
	text.WriteString("This is history, and its ages count back from then. `depthwatch check` compares it with the robot now.\n")

	text.WriteString("\n## The robot, as it was\n\n")
	robot := snapshot.Snapshot{Note: saved.Note, Live: saved.Live}
	for _, section := range compare.Contents(&robot) {
		for _, line := range section.Lines {
			fmt.Fprintf(&text, "- %s: %s\n", section.Name, line)
		}
	}
	memory := block.Recovery("", block.Facts{Now: saved.Time, Saved: saved, Pins: pins, Memory: saved.Memory})
	if len(memory.Lines) > 0 {
		text.WriteString("\n## Rules and work\n\n")
	}
	for _, line := range memory.Lines {
		fmt.Fprintf(&text, "- %s\n", line.Text)
	}
	if memory.Omitted > 0 {
		fmt.Fprintf(&text, "- %d more are in %s\n", memory.Omitted, filepath.Base(snapshotFile))
	}
	if conv := block.Context(saved.Memory); conv != "" {
		fmt.Fprintf(&text, "\n## The conversation\n\n%s\n", conv)
	}
	return []byte(text.String())
}
