package history_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/history"
)

func TestTheLogIsBoundedAndOutlivesACutLine(t *testing.T) {
	opts := snapshot.DefaultOptions()
	opts.StateDir = filepath.Join(t.TempDir(), "state")
	store, err := snapshot.Open(opts)
	must(t, err)
	defer store.Close()
	c := &conversation.Record{Key: conversation.Key{Conversation: "a"}, Project: "/tour"}
	say := func(text string) { must(t, history.Append(store, c, []conversation.Entry{{Text: text}})) }
	for i := range 700 {
		say(fmt.Sprint(i, strings.Repeat(" word", 2000)))
	}
	paths, err := filepath.Glob(store.Folder().Path("history", "*.jsonl"))
	must(t, err)
	info, err := os.Stat(paths[0])
	must(t, err)
	must(t, os.Truncate(paths[0], info.Size()-20))
	say("The end.")

	lines, err := history.Read(store, c.Project)
	must(t, err)
	n := len(lines)
	if n < 200 || n > 420 || !strings.HasPrefix(lines[n-2].Text, "698 ") || lines[n-1].Text != "The end." {
		t.Errorf("%d lines, which end in %.10q and %.10q", n, lines[n-2].Text, lines[n-1].Text)
	}
	if other, _ := history.Read(store, "/other"); len(other) > 0 {
		t.Error("another project has the messages")
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
