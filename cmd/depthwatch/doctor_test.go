package main

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/internal/testenv"
)

func TestDoctorGivesTheMountLines(t *testing.T) {
	got := testenv.NewUser(t).Try("", "doctor", "sim", "--mount", "1.4,0")
	if got.Code != exitFinding || !strings.Contains(got.Stdout, "but the mount says 1.40 m") || !strings.Contains(got.Stdout, "\nmount:\n  height: 0.") {
		t.Errorf("got %+v", got)
	}
}

func TestDoctorGoesOnPastBadSettings(t *testing.T) {
	got := testenv.NewUser(t).Try("", "doctor", "--set", "colour=red")
	if got.Code != exitFinding || !strings.Contains(got.Stdout, `unknown key "colour"`) || !strings.Contains(got.Stdout, "hooks") {
		t.Errorf("got %+v", got)
	}
}

func TestDoctorTriesTheHooksAndLeavesTheStateAlone(t *testing.T) {
	user := testenv.NewUser(t)
	user.Run("install", "claude", "--set", "hooks.deadline=20s")
	user.Run("pin", "Keep out of the loading dock.")
	contents := func() map[string]string {
		files := map[string]string{}
		if err := filepath.WalkDir(user.Home, func(path string, _ fs.DirEntry, err error) error {
			content, _ := os.ReadFile(path) // a folder counts by its name
			files[path] = string(content)
			return err
		}); err != nil {
			t.Fatal(err)
		}
		return files
	}
	before := contents()
	if printed := user.Run("doctor"); !strings.Contains(printed, "a rule came back after a compaction") {
		t.Errorf("doctor printed:\n%s", printed)
	}
	if after := contents(); !maps.Equal(before, after) {
		t.Errorf("the user's files were %q, and are %q", before, after)
	}

	t.Log("hooks that an earlier release did not install are missed")
	settings := filepath.Join(user.Home, ".claude", "settings.json")
	if err := os.WriteFile(settings, []byte(strings.Replace(before[settings], "SubagentStart", "Notification", 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	if printed := user.Run("doctor"); !strings.Contains(printed, "has no hook for SubagentStart\n") {
		t.Errorf("doctor printed:\n%s", printed)
	}
}
