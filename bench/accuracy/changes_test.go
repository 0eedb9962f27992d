package accuracy

import (
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/summarize/places"
)

// So few halls cannot hold a share to 90%, so the misses and the false ones may each be a fifth. `bench changes` has the targets.
func TestChangesBetweenLapsAreFound(t *testing.T) {
	var all Changes
	for seed, runs := range map[uint64][]int{11: {0, 5}, 12: {1, 2}, 13: {6}} {
		changes, err := FindChanges(t.Context(), seed, runs, func(Laps, *places.Map) error { return nil })
		if err != nil {
			t.Fatal(err)
		}
		all.Laps = append(all.Laps, changes.Laps...)
	}
	if got := all.tally(""); got.stillRuns != 2 || got.stillEvents > 0 || 5*got.found < 4*max(got.made, got.listed, 1) {
		var text strings.Builder
		_ = all.WriteText(&text)
		t.Error(text.String())
	}
}
