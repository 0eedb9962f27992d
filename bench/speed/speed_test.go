package speed

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/depthwatch/depthwatch/summarize"
)

func rendered(t *testing.T, frames int) *Clip {
	t.Helper()
	clip, err := Render(t.Context(), 212, 120, frames)
	if err != nil {
		t.Fatal(err)
	}
	return clip
}

func measured(t *testing.T, plan Plan) *Result {
	t.Helper()
	plan.Summary = summarize.DefaultOptions()
	result, err := Measure(t.Context(), rendered(t, 4), plan, func(_, _ int64) {})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestOnlySummaryMakesExactlyThePassesAskedFor(t *testing.T) {
	for _, loops := range []int{1, 2, 7, 45} {
		frames, options := 0, summarize.DefaultOptions()
		options.OnStage = func(stage summarize.Stage) {
			if stage == summarize.StageKernel {
				frames++
			}
		}
		result, err := Measure(t.Context(), rendered(t, 3), Plan{Summary: options, Loops: loops, OnlySummary: true}, func(_, _ int64) {})
		if err != nil || frames != 3*loops || result.Frames != 3 || result.Stages != nil {
			t.Errorf("%d loops summarised %d frames, and gave %+v, %v", loops, frames, result, err)
		}
	}
}

func TestFullRunHasEveryFigure(t *testing.T) {
	result := measured(t, Plan{Loops: 3})
	for _, timing := range []Timing{result.Summarize, result.SingleFrame, result.Portable, result.ReadLimit, result.Encode} {
		if !(0 < timing.Min && timing.Min <= timing.P50 && timing.P50 <= timing.P99) {
			t.Errorf("%+v is no spread", timing)
		}
	}
	if len(result.Stages) == 0 || result.BytesIn != 2*212*120 || result.BytesOut <= result.SentenceBytes || result.SentenceBytes == 0 {
		t.Errorf("got %+v", result)
	}
}

func TestTimingTakesRanks(t *testing.T) {
	s := newSamples(200)
	for i := range 200 {
		s.add(time.Duration(200-i) * time.Microsecond)
	}
	if got, want := s.timing(2), (Timing{0.5, 50, 99}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAllocationsAreCountedAfterTheFirstPass(t *testing.T) {
	var kept [][]byte
	timer := newTimer(rendered(t, 2), 5, nil)
	timer.work = func(int) error {
		kept = [][]byte{make([]byte, 64)}
		return nil
	}
	if err := timer.runUntil(5); err != nil || timer.countedFrames != 8 || timer.allocations < 16 || kept == nil {
		t.Errorf("%d allocations in %d frames, %v; want at least 16 in 8", timer.allocations, timer.countedFrames, err)
	}
}

func TestPassesGoToAndFroWhileTimeRunsOn(t *testing.T) {
	for _, poses := range []Poses{Recorded, NoPoses} {
		clip := rendered(t, 3)
		clip.Poses = poses
		summarizer, err := summarize.New(summarize.DefaultOptions())
		if err != nil {
			t.Fatal(err)
		}
		p, last := player{clip: clip, summarizer: summarizer}, clip.Frames[0].Time.Add(-usualInterval)
		for _, want := range []int{0, 1, 2, 2, 1, 0, 0, 1} {
			summary, err := p.next()
			if err != nil || &p.frame.Pix[0] != &clip.Frames[want].Pix[0] || (summary.Timestamp.Sub(last)-usualInterval).Abs() > time.Millisecond {
				t.Fatalf("want frame %d an interval after %v; got %+v, %v", want, last, summary, err)
			}
			last = summary.Timestamp
		}
		if moved := clip.Pose(2).X - clip.Pose(0).X; moved < 0.03 || moved > 0.05 {
			t.Errorf("%s poses move by %g m in two frames", poses, moved)
		}
	}
}

func TestEstimatedPosesFollowTheFrames(t *testing.T) {
	clip, err := Render(t.Context(), 424, 240, 30)
	if err != nil {
		t.Fatal(err)
	}
	travel := func() float64 { return math.Hypot(clip.Pose(29).X-clip.Pose(0).X, clip.Pose(29).Y-clip.Pose(0).Y) }
	recorded := travel()
	clear(clip.reports)
	if err := clip.estimatePoses(); err != nil || math.Abs(travel()-recorded) > 0.1 {
		t.Errorf("%g m, want %g; %v", travel(), recorded, err)
	}
}

func TestMeasureStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := Measure(ctx, rendered(t, 1), Plan{Summary: summarize.DefaultOptions(), Loops: 40}, func(_, _ int64) { cancel() })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestCompare(t *testing.T) {
	saved := &Result{Summarize: Timing{Min: 50}}
	for _, c := range []struct {
		time, allocations float64
		want              bool
	}{{30, 0, false}, {54, 0.01, false}, {56, 0, true}, {50, 1, true}} {
		now := &Result{Summarize: Timing{Min: c.time}, AllocsPerFrame: c.allocations}
		if description, regressed := now.Compare(saved, 0.1); regressed != c.want {
			t.Errorf("%s: regressed is %t", description, regressed)
		}
	}
}

func TestSavedRun(t *testing.T) {
	result, path := measured(t, Plan{Loops: 2}), filepath.Join(t.TempDir(), "run.json")
	read := func(content string) (*Result, error) {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return ReadResult(path, rendered(t, 4))
	}
	data, err := json.Marshal(result)
	if err != nil {
		t.Fatal(err)
	}
	saved, err := read("\ufeff" + string(data) + "\r\n")
	if diff := cmp.Diff(result, saved); err != nil || diff != "" {
		t.Fatal(err, diff)
	}
	if _, err := ReadResult(path, rendered(t, 5)); err == nil {
		t.Error("a run on other frames was accepted")
	}
	for _, content := range []string{"", "{}", "µs a frame", string(data[:40])} {
		if _, err := read(content); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("%q: got %v", content, err)
		}
	}
}
