package accuracy

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

func TestRobotThatFollowsTheAdviceGetsPastUnharmed(t *testing.T) {
	trips, err := Drive(t.Context(), Plan{Seed: 1, Rooms: 6}, func(Trip, *Trial, int) error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	var table strings.Builder
	if err := errors.Join(trips.WriteText(&table, 6), trips.Check()); err != nil {
		t.Errorf("%v\n%s", err, &table)
	}
}

// The score means something only if bad advice fails it.
func TestBadAdviceFails(t *testing.T) {
	for decision, want := range map[summarize.Decision]Ending{summarize.Proceed: HitSeen, summarize.Stop: Stuck} {
		course := NewCourse(1, 0)
		course.Camera = sim.NewCamera(106, 60, course.Camera.Mount)
		trip, err := course.Drive(new(sim.Renderer), withOdometry, func(_ depth.Pose, trial *Trial) error {
			trial.Summary.Decision, trial.Summary.Steer = decision, summarize.Steer{}
			return nil
		})
		if err != nil || trip.Ending != want || !trip.Failed() || (Trips{trip}).Check() == nil {
			t.Errorf("always told to %s: got %v, %v", decision, trip, err)
		}
	}
}

func TestRobotTurnsAboutItsCentre(t *testing.T) {
	var base depth.Pose
	for range 20 {
		base = obey(base, &summarize.Summary{Decision: summarize.TurnLeft})
	}
	if math.Abs(base.X)+math.Abs(base.Y)+math.Abs(base.Theta-math.Pi/2) > 1e-9 {
		t.Errorf("after a quarter turn, the base is at %+v", base)
	}
}

func TestWayIsDecidedByTheGeometry(t *testing.T) {
	for width, want := range map[float64]bool{0.5: false, 0.68: false, 0.8: true} {
		course := NewCourse(1, 0)
		course.Room.Things = append(sim.Walls(-2, -3, 9, 3), sim.Doorway(3, 1.5, width, 2, 5)...)
		if got := course.hasWay(); got != want {
			t.Errorf("with a door of %g m: got %t", width, got)
		}
	}
}

func TestTripTargets(t *testing.T) {
	good := slices.Repeat(Trips{{HasWay: true, Ending: GotPast}}, 97)
	stuck := Trip{HasWay: true, Ending: Stuck}
	for name, c := range map[string]struct {
		more Trips
		met  bool
	}{
		"three stuck, and one with no way": {Trips{stuck, stuck, stuck, {Ending: Stuck}}, true},
		"four stuck":                       {Trips{stuck, stuck, stuck, stuck}, false},
		"a hit where there is no way":      {Trips{{Ending: HitSeen}}, false},
		"a lone box":                       {Trips{{Kind: loneBox, HasWay: true, Ending: Stuck}}, false},
		"stuck with other poses":           {Trips{{Poses: withoutPoses, HasWay: true, Ending: Stuck}}, false},
	} {
		if err := slices.Concat(good, c.more).Check(); (err == nil) != c.met {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// In this room the robot turns back from a table, and its arc passes a tall box that is by then behind it.
func TestRobotThatTurnsRoundRemembersWhatIsBehindIt(t *testing.T) {
	course := NewCourse(1, 1)
	course.Camera.Mount = sim.Mount{Height: 0.49, Pitch: 20.3, Roll: 2.4}
	course.Options.Mount = summarize.Mount{Height: 0.47, Pitch: 20.8, Roll: 1.9}
	course.Room.Things = slices.Concat(sim.Walls(-2, -3.45, 9, 2.34), sim.Table(2.96, 0.03, 0.7, 1.2, 0.75), []sim.Thing{
		sim.Box(2.15, -0.26, 0.43, 0.69, 0.62), sim.Box(4.09, 1.51, 0.32, 0.23, 0.79).Turned(11),
		{Shape: sim.Pit, X: 4.65, Y: 1.76, Length: 1.12, Width: 0.77, Bottom: -0.17},
	})
	trip, err := course.Drive(new(sim.Renderer), "exact", func(depth.Pose, *Trial) error { return nil })
	if err != nil || trip.Ending == HitSeen {
		t.Errorf("got %v, %v", trip, err)
	}
}
