package export_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/depthwatch/depthwatch/hooks"
	"github.com/depthwatch/depthwatch/hooks/export"
	"github.com/depthwatch/depthwatch/hooks/recall"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

type world struct {
	t       *testing.T
	store   *snapshot.Store
	handler *hooks.Handler
	project string
}

func newWorld(t *testing.T) world {
	storeOptions, hookOptions := snapshot.DefaultOptions(), hooks.DefaultOptions()
	storeOptions.StateDir, hookOptions.Deadline = t.TempDir(), time.Minute
	start, noon := time.Now(), time.Date(2027, 3, 4, 12, 0, 0, 0, time.Local) // never at midnight
	storeOptions.Clock = func() clock.Stamp { return clock.Stamp{Time: noon.Add(time.Since(start))} }
	store, err := snapshot.Open(storeOptions)
	must(t, err)
	return world{t, store, hooks.New(store, hookOptions), t.TempDir()}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// agree has the user agree to a proposal, in a conversation named after its project.
func (w world) agree(project, proposal, answer string) {
	key := conversation.Key{Conversation: project}
	w.handler.Handle(w.t.Context(), hooks.Event{Name: hooks.Stop, Key: key, Project: project, Reply: proposal})
	w.handler.Handle(w.t.Context(), hooks.Event{Name: hooks.UserPromptSubmit, Key: key, Project: project, Prompt: answer})
}

func (w world) export() error {
	saved, decisions, err := export.Current(w.t.Context(), w.store, recall.New(w.store), w.project)
	must(w.t, err)
	_, err = export.Write(w.t.Context(), w.store, saved, decisions, w.project)
	return err
}

func (w world) read(name string) string {
	text, err := os.ReadFile(filepath.Join(w.project, name))
	must(w.t, err)
	return string(text)
}

const today = "memory/daily-snapshots/2027-03-04-snapshot.json"

var files = []string{"memory/critical-context.md", "memory/critical-context-snapshot.json", today, "decisions.yaml"}

func TestAProjectGetsItsOwnMemoryOnce(t *testing.T) {
	w := newWorld(t)
	secret := "sk-ant-" + "api03-" + strings.Repeat("Zq7", 12)
	w.agree(w.project, "I suggest the ramp to the waypoint. Shall I use the key "+secret+"?", "Yes. Never enter the loading dock.")
	w.agree(t.TempDir(), "Shall I take the lift?", "Yes.")
	must(t, w.export())
	for _, name := range files {
		text := w.read(name)
		must(t, w.export())
		info, err := os.Stat(filepath.Join(w.project, name))
		must(t, err)
		if !strings.Contains(text, "Shall I use") || strings.Contains(text, "lift") || strings.Contains(text, secret) || w.read(name) != text || info.Mode() != 0o600 {
			t.Errorf("%s, of mode %v, holds:\n%s\nand after another export:\n%s", name, info.Mode(), text, w.read(name))
		}
	}
	for _, want := range []string{"This is history", "camera: sidecar down", `The user said: "Never enter the loading dock."`, "Themes: ", "- user: Yes."} {
		if text := w.read(files[0]); !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%s", want, text)
		}
	}

	w.agree(w.project, "Shall I slow down?", "Tamam.")
	must(t, w.export())
	if text := w.read("decisions.yaml"); strings.Count(text, "- id:") != 2 || !strings.Contains(text, "Tamam.") {
		t.Errorf("decisions.yaml holds:\n%s", text)
	}
}

func TestADayKeepsItsLastTwentyThoughExportsRace(t *testing.T) {
	w := newWorld(t)
	var exports sync.WaitGroup
	for i := range 25 {
		saved, err := w.store.Save(t.Context(), snapshot.Snapshot{Note: fmt.Sprint(i)})
		must(t, err)
		exports.Go(func() {
			if _, err := export.Write(t.Context(), w.store, saved, nil, w.project); err != nil {
				t.Error(err)
			}
		})
	}
	exports.Wait()
	if got := fmt.Sprint(gjson.Get(w.read(today), "#.note").Array()); got != "[5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24]" {
		t.Errorf("the day holds %s", got)
	}
}

func TestAPersonsFileIsLeftAlone(t *testing.T) {
	for _, name := range files {
		w := newWorld(t)
		w.agree(w.project, "Shall I take the ramp?", "Yes.")
		path := filepath.Join(w.project, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte("my own notes"), 0o644))
		if err := w.export(); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: the error is %v", name, err)
		}
		for _, other := range files {
			if isPersons := w.read(other) == "my own notes"; isPersons != (other == name) {
				t.Errorf("with a person's %s, %s holds %q", name, other, w.read(other))
			}
		}
	}
}
