package accuracy

import (
	"errors"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/depth/sim"
)

func TestTheBlockTellsTravelFromChange(t *testing.T) {
	var scores Compactions
	for hall := range 2 { // one for each camera, of two seeds
		some, err := compact(t.Context(), new(sim.Renderer), uint64(1+hall), hall, CompactionsPerHall)
		if err != nil {
			t.Fatal(err)
		}
		scores.All = append(scores.All, some...)
	}
	var table strings.Builder
	if err := errors.Join(scores.WriteText(&table), scores.Check()); err != nil {
		t.Errorf("%v\n%s", err, &table)
	}
}

func TestThingsThatAreEasilyMissedAreNamed(t *testing.T) {
	for name, c := range map[string]struct {
		seed   uint64
		number int
	}{
		"one in the place of another that left the way": {88123, 143},
		"one beside what is left of another":            {374165, 208},
		"a child who is seen from the side":             {374165, 421},
		"a low box with the track of something taller":  {349127, 226},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if got, err := OneCompaction(t.Context(), c.seed, c.number); err != nil || got.Happening != PutInTheWay || !got.Right {
				t.Errorf("%v\n%s", err, got)
			}
		})
	}
}

// The score means something only if a line that leaves out a blockage fails it.
func TestABlockageThatIsLeftOutFails(t *testing.T) {
	h, _ := newHall(1, 0)
	for i := range h.frames {
		if h.frames[i].free = 5; i >= 100 && i < 200 || i >= 300 && i < 350 {
			h.frames[i].free = 0.3
		}
	}
	for line, want := range map[string][2]int{
		"drove 3.0 m; blocked for 10 s and 5.2 s near 2 by an obstacle; reached 3, 9.0 s ago.": {2, 0},
		"blocked for 12 s by an obstacle, then for 5.0 s by a wall.":                           {1, 1},
		"blocked for 10 s by an obstacle.":                                                     {1, 0},
		"blocked for 30 s and 10 s and 5.0 s by an obstacle.":                                  {2, 1},
		"blocked for 10 s and 5.0 s and 30 s by an obstacle.":                                  {2, 1},
		"reached 3, 5.0 s ago.":                                                                {0, 0},
	} {
		c := Compaction{from: 50, to: 400}
		if h.judgeBlockages(&c, line); c.Blockages != 2 || [2]int{c.Told, c.Invented} != want {
			t.Errorf("%s: got %+v, want told and invented %v", line, c, want)
		}
	}
}
