package summarize_test

import (
	"encoding/json"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize"
)

func newSummarizer(tb testing.TB, changes ...func(*summarize.Options)) *summarize.Summarizer {
	tb.Helper()
	options := summarize.DefaultOptions()
	for _, change := range changes {
		change(&options)
	}
	s, err := summarize.New(options)
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

// summarise returns a frame's summary, having checked what holds for every summary.
func summarise(tb testing.TB, s *summarize.Summarizer, frame *depth.Frame) *summarize.Summary {
	tb.Helper()
	got, err := s.Frame(frame)
	if err != nil {
		tb.Fatal(err)
	}
	encoded, err := json.Marshal(got)
	if err != nil {
		tb.Fatal(err)
	}
	for rule, holds := range map[string]bool{
		"at most 2 KB":     len(encoded) <= 2048,
		"a short sentence": utf8.Valid(got.Sentence) && utf8.RuneCount(got.Sentence) <= summarize.MaxSentence,
		"lists, not null":  got.Obstacles != nil && got.Gaps != nil,
		"few obstacles":    len(got.Obstacles) <= summarize.MaxObstacles,
		"nearest first": slices.IsSortedFunc(got.Obstacles, func(a, b summarize.Obstacle) int {
			return int(1000 * (a.Distance - b.Distance))
		}),
		"what ends the way is listed": slices.ContainsFunc(got.Obstacles, inTheWay) ||
			got.Ahead.Until == summarize.UntilRange || got.Ahead.Until == summarize.UntilUnknown,
		"no haste without a floor": got.Ahead.Blind > 0 || got.Decision != summarize.Proceed,
	} {
		if !holds {
			tb.Fatalf("want %s: %s", rule, encoded)
		}
	}
	return got.Clone()
}

func inTheWay(o summarize.Obstacle) bool { return o.Direction == summarize.InTheWay }

// ahead returns the nearest obstacle in the robot's way.
func ahead(tb testing.TB, summary *summarize.Summary) summarize.Obstacle {
	tb.Helper()
	i := slices.IndexFunc(summary.Obstacles, inTheWay)
	if i < 0 {
		tb.Fatalf("nothing is ahead: %s %+v", summary.Sentence, summary.Obstacles)
	}
	return summary.Obstacles[i]
}
