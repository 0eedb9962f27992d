package summarize_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/recording"
	"github.com/depthwatch/depthwatch/internal/testenv"
	"github.com/depthwatch/depthwatch/summarize"
)

// replay returns the summary of each frame of a recording that was not made by this project's simulator.
func replay(t *testing.T, name string, calibration depth.Calibration, changes ...func(*summarize.Options)) (summaries []*summarize.Summary) {
	t.Helper()
	source, err := recording.Open(testenv.Data(t, "findings", "depth", name), recording.Options{Calibration: calibration})
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	s := newSummarizer(t, changes...)
	for {
		switch reading, err := source.Next(t.Context()); {
		case errors.Is(err, io.EOF):
			return summaries
		case err != nil:
			t.Fatal(err)
		case reading.Report != nil:
			s.Report(*reading.Report)
		case reading.Frame != nil:
			summaries = append(summaries, summarise(t, s, reading.Frame))
		}
	}
}

func TestHardDrivesAndFrames(t *testing.T) {
	low, high := summarize.Mount{Height: 0.3}, summarize.Mount{Height: 1.1, Pitch: 25}
	calibration := depth.Calibration{Intrinsics: depth.Intrinsics{Fx: 223.4, Fy: 223.4, Cx: 211.5, Cy: 119.5}, Unit: depth.Millimetre}
	for name, c := range map[string]struct {
		mount summarize.Mount
		right func(*summarize.Summary) bool
	}{
		"follow": {low, func(s *summarize.Summary) bool {
			return near(s.Ahead.Free, 1.03, 0.15) && s.Decision == summarize.SlowDown
		}},
		"passer-by":        {low, func(s *summarize.Summary) bool { return s.Ahead.Free > 5.5 && s.Decision == summarize.Proceed }},
		"ramp":             {low, func(s *summarize.Summary) bool { return !hasDrop(s) && goesOn(s) }},
		"one-person.png":   {high, func(s *summarize.Summary) bool { return people(s) == 1 }},
		"three-people.png": {high, func(s *summarize.Summary) bool { return people(s) == 3 }},
		"door-50cm.png": {high, func(s *summarize.Summary) bool {
			return len(s.Doorways) == 1 && near(s.Doorways[0].Width, 0.5, 0.1) && !s.Doorways[0].Fits &&
				!slices.ContainsFunc(s.Gaps, func(gap summarize.Gap) bool { return gap.Width > 1 })
		}},
		"door-90cm.png": {high, func(s *summarize.Summary) bool {
			return len(s.Doorways) == 1 && near(s.Doorways[0].Width, 0.9, 0.1) && s.Doorways[0].Fits &&
				near(s.Doorways[0].Bearing, 20, 3) && near(s.Doorways[0].Distance, 2.7, 0.2) &&
				!slices.ContainsFunc(s.Gaps, func(gap summarize.Gap) bool { return !near(gap.Bearing, 20, 8) })
		}},
		"flying-pixels.png": {low, func(s *summarize.Summary) bool { return s.Ahead.Free > 3.5 }},
		"sill.png": {low, func(s *summarize.Summary) bool {
			return near(s.Ahead.Free, 0.8, 0.1) && s.Ahead.Until == summarize.UntilObstacle && !hasDrop(s)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			all := replay(t, name, calibration, func(o *summarize.Options) { o.Width, o.Height, o.Mount = 0.55, 1.3, c.mount })
			if got := all[len(all)-1]; !c.right(got) {
				t.Errorf("got %+v, %s: %s %+v %+v %+v", got.Ahead, got.Decision, got.Sentence, got.Obstacles, got.Doorways, got.Gaps)
			}
		})
	}
}

func TestHardBagsWithNoSettings(t *testing.T) {
	for name, right := range map[string]func(*summarize.Summary) bool{
		"too-close.mcap":    func(s *summarize.Summary) bool { return s.Decision == summarize.Stop },
		"d405.mcap":         func(s *summarize.Summary) bool { return s.Decision != summarize.Proceed },
		"on-its-side.mcap":  func(s *summarize.Summary) bool { return near(s.Ahead.Free, 1.2, 0.08) },
		"emitter.mcap.zstd": func(s *summarize.Summary) bool { return near(s.Ahead.Free, 3, 0.2) },
		"cloud-only.mcap":   func(s *summarize.Summary) bool { return near(s.Ahead.Free, 1.2, 0.08) },
	} {
		t.Run(name, func(t *testing.T) {
			all := replay(t, name, depth.Calibration{})
			if got := all[len(all)-1]; !right(got) {
				t.Errorf("got %+v, %s: %s", got.Ahead, got.Decision, got.Sentence)
			}
		})
	}
}

func TestAHandHeldCameraKeepsTheFloor(t *testing.T) {
	const sequence = "tum-fr3-cabinet"
	truths, err := os.Open(testenv.Data(t, "findings", "depth", sequence, "truth.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	defer truths.Close()
	lines := bufio.NewScanner(truths)
	for _, got := range replay(t, sequence, depth.Calibration{}) {
		var want struct {
			Floor      struct{ Height, Pitch float64 }
			FreeAtMost *float64 `json:"free_at_most"`
		}
		if lines.Scan(); json.Unmarshal(lines.Bytes(), &want) != nil {
			t.Fatalf("no truth in %q", lines.Text())
		}
		if !near(got.Floor.Height, want.Floor.Height, 0.08) || !near(got.Floor.Pitch, want.Floor.Pitch, 3) || hasDrop(got) ||
			want.FreeAtMost != nil && got.Ahead.Free > 1.04**want.FreeAtMost+0.08 {
			t.Errorf("got %+v and %+v for %s", got.Floor, got.Ahead, lines.Text())
		}
	}
}
