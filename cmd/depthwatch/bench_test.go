package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/depthwatch/depthwatch/bench/speed"
	"github.com/depthwatch/depthwatch/internal/testenv"
)

func TestBenchOnARealBag(t *testing.T) {
	bag, user := testenv.Data(t, "recordings", "sdk-bag-lab", "lab.bag"), testenv.NewUser(t)
	table := user.Run("bench", bag, "--loops", "2")
	for _, want := range []string{"20 frames of 640x480", "portable kernel", "read limit", "  floor ", "allocations a frame", "bytes in"} {
		if !strings.Contains(table, want) {
			t.Errorf("no %q in:\n%s", want, table)
		}
	}
	only := gjson.Parse(user.Run("bench", bag, "--only", "summarize", "--loops", "3", "--json"))
	for _, field := range []string{"kernel", "allocs_per_frame", "summarize_us.min", "summarize_us.p50", "summarize_us.p99"} {
		if !only.Get(field).Exists() || only.Get("frames").Int() != 20 || only.Get("stages").Exists() {
			t.Errorf("want %s, 20 frames and no stages in %s", field, only.Raw)
		}
	}
}

func TestBenchComparesWithASavedRun(t *testing.T) {
	user, bench := testenv.NewUser(t), []string{"bench", "--render", "212x120", "--frames", "3", "--loops", "2"}
	var saved speed.Result
	if err := json.Unmarshal([]byte(user.Run(append(bench, "--json")...)), &saved); err != nil {
		t.Fatal(err)
	}
	// The saved figures are set far from any real ones, so that the machine's speed does not matter.
	for microseconds, want := range map[float64]int{1e9: 0, 0.001: exitFinding} {
		saved.Summarize.Min, saved.AllocsPerFrame = microseconds, 1e6
		data, _ := json.Marshal(saved)
		if err := os.WriteFile(filepath.Join(user.Home, "saved.json"), data, 0o600); err != nil {
			t.Fatal(err)
		}
		got := user.Try("", append(bench, "--compare", "saved.json")...)
		if got.Code != want || !strings.Contains(got.Stdout, "whole summary") || !strings.Contains(got.Stderr, "regression") {
			t.Errorf("against %g µs: got %+v, want exit code %d", microseconds, got, want)
		}
	}
}

func TestBenchRefusals(t *testing.T) {
	user := testenv.NewUser(t)
	for arguments, want := range map[string]string{
		"":                                 "either a recording or --render",
		"a.bag --render 848x480":           "either a recording or --render",
		"--render 848":                     "WIDTHxHEIGHT",
		"--render 9000x9000":               "limits",
		"--render 64x64 --loops 0":         "from 1 to",
		"--render 64x64 --only floor":      "summarize",
		"--render 64x64 --compare no.json": "no.json",
		"realsense":                        "live source",
		"missing.bag":                      "missing.bag",
		"drive --scene lift":               "rope",
		"drive --poses axle --only rooms":  "odometry",
		"drive --only all":                 "frames and rooms",
		"sim --scenes -1":                  "from 1 to",
	} {
		got := user.Try("", strings.Fields("bench "+arguments)...)
		if got.Code == 0 || !strings.Contains(got.Stderr, want) || strings.Count(got.Stderr, "\n") != 1 {
			t.Errorf("bench %s: got %+v, want one line with %q", arguments, got, want)
		}
	}
}

func TestBenchSimIsRepeatable(t *testing.T) {
	user := testenv.NewUser(t)
	first := user.Try("", "bench", "sim", "--scenes", "20", "--json").Stdout
	again := user.Try("", "bench", "sim", "--scenes", "20", "--json", "--seed", gjson.Get(first, "seed").Raw).Stdout
	if first != again || gjson.Get(first, "total.scored").Int() != 20 {
		t.Errorf("the seed that was printed gave\n%s\nafter\n%s", again, first)
	}
	user.Run("bench", "sim", "--seed", "1", "--show", "3", "--png", "pictures")
	if _, err := os.Stat(filepath.Join(user.Home, "pictures", "scene-3.png")); err != nil {
		t.Error(err)
	}
}

func TestBenchDriveScoresAndShowsOneKind(t *testing.T) {
	user, drive := testenv.NewUser(t), strings.Fields("bench drive --seed 1 --scene doorway --poses late --json")
	scores := gjson.Parse(user.Try("", append(drive, "--runs", "1")...).Stdout)
	shown := gjson.Parse(user.Run(append(drive, "--show", "0")...))
	frames := scores.Get("frames.total.frames").Int()
	if frames == 0 || shown.Get("frames.#").Int() != frames || scores.Get("trips").Exists() || !shown.Get("frames.0.truth.most").Exists() {
		t.Errorf("scored %s\nand showed %s", scores.Raw, shown.Raw)
	}
}
