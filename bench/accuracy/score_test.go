package accuracy

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/depth/sim"
)

func TestQuickSubsetMeetsTheTargets(t *testing.T) {
	const count = 400
	scores, err := Score(t.Context(), 1, count, func(*Trial) error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	var table strings.Builder
	if err := errors.Join(scores.WriteText(&table), scores.Check()); err != nil {
		t.Errorf("%v\n%s", err, &table)
	}
	if total := scores.Total; total.Scored != count || total.Drawn != count+total.ThingUnseen+total.LittleFloor {
		t.Errorf("the counts do not add up: %+v", total)
	}
	for _, kind := range scores.Kinds {
		if kind.Scored == 0 {
			t.Errorf("no scene of the kind %q was scored", kind.Kind)
		}
	}
}

func TestScoreStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := Score(ctx, 1, 100_000, func(*Trial) error {
		cancel()
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestEdgesThatFewLanesMeetAreNotPassed(t *testing.T) {
	for index, what := range map[int]string{
		35: "a black thing whose foot only ends the lanes", 1022: "a step under a floor that is assumed", 1282: "a far step at a slant",
	} {
		trial, err := Try(new(sim.Renderer), 31415, index)
		if err != nil {
			t.Fatal(err)
		}
		if trial.Verdict.Overstated {
			t.Errorf("%s: %v", what, trial.Verdict)
		}
	}
}

func TestASliverOfFloorIsNoWay(t *testing.T) {
	for _, index := range []int{2433, 5110} {
		if trial, err := Try(new(sim.Renderer), 223606, index); err != nil || trial.Verdict.Overstated {
			t.Errorf("got %v, %v", trial, err)
		}
	}
}
