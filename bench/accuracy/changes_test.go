package accuracy

import (
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/summarize/places"
)

// `bench changes` holds many more halls to the same targets.
func TestChangesBetweenLapsAreFound(t *testing.T) {
	var all Changes
	for seed, runs := range map[uint64][]int{11: {0, 5}, 12: {1, 2}, 13: {6}, 161803: {10}} {
		changes, err := FindChanges(t.Context(), seed, runs, func(Laps, *places.Map) error { return nil })
		if err != nil {
			t.Fatal(err)
		}
		all.Laps = append(all.Laps, changes.Laps...)
	}
	if got := all.tally(""); got.stillRuns != 2 || got.made == 0 || all.Check() != nil {
		var text strings.Builder
		_ = all.WriteText(&text)
		t.Error(text.String())
	}
}
