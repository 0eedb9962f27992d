package accuracy

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

func TestRobotThatFollowsTheAdviceGetsPastUnharmed(t *testing.T) {
	trips, err := Drive(t.Context(), 1, 6, func(Trip, *Trial) error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	var table strings.Builder
	if err := errors.Join(trips.WriteText(&table), trips.Check()); err != nil {
		t.Errorf("%v\n%s", err, &table)
	}
}

// The score means something only if bad advice fails it.
func TestBadAdviceFails(t *testing.T) {
	for decision, want := range map[summarize.Decision]Ending{summarize.Proceed: HitSeen, summarize.Stop: Stuck} {
		course := NewCourse(1, 0)
		course.Camera = sim.NewCamera(106, 60, course.Camera.Mount)
		trip, err := course.Drive(new(sim.Renderer), func(_ depth.Pose, trial *Trial) error {
			trial.Summary.Decision, trial.Summary.Steer = decision, summarize.Steer{}
			return nil
		})
		if err != nil || trip.Ending != want || !trip.Failed() {
			t.Errorf("always told to %s: got %v, %v", decision, trip, err)
		}
	}
}

func TestRobotTurnsAboutItsCentre(t *testing.T) {
	var pose depth.Pose
	for range 20 {
		pose = follow(pose, &summarize.Summary{Decision: summarize.TurnLeft}, 0.3)
	}
	if math.Abs(pose.X+0.3)+math.Abs(pose.Y-0.3)+math.Abs(pose.Theta-math.Pi/2) > 1e-9 {
		t.Errorf("after a quarter turn, the front is at %+v", pose)
	}
}

// In this room the robot turns back from a table, and its arc passes a tall box that is by then behind it.
func TestRobotThatTurnsRoundRemembersWhatIsBehindIt(t *testing.T) {
	trip, err := NewCourse(20270102, 5).Drive(new(sim.Renderer), func(depth.Pose, *Trial) error { return nil })
	if err != nil || trip.Ending == HitSeen {
		t.Errorf("got %v, %v", trip, err)
	}
}
