package accuracy

import (
	"errors"
	"slices"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

// Each of these drives goes wrong without the rule that names it.
func TestDrivesThatNeedARule(t *testing.T) {
	for rule, c := range map[string]struct {
		seed         uint64
		scene, poses string
		run          int
		fault        Fault
		allowed      int // frames
	}{
		"the holes of a blink are no things":                 {14, "blinking", withOdometry, 0, NotThere, 10},
		"a stray is marked only until the next frame":        {15, "blinking", withOdometry, 4, Understated, 6},
		"a void begins where its nearest lanes lose floor":   {15, "black-box", withOdometry, 2, NotThere, 5},
		"a far low thing that may be ground ends the sight":  {11, "ramp-down", withOdometry, 3, Overstated, 2},
		"the sight ends on the far side of a ramp down":      {15, "ramp-down", withOdometry, 2, Overstated, 0},
		"a far edge does not lengthen the sight":             {519615, "ramp-up", withOdometry, 1, Overstated, 8},
		"a chair that seems to move is no walker":            {529150, "chair", "sparse", 5, OverstatedNear, 0},
		"the floor behind a low thing slopes as that beside": {14, "ramp-down", withOdometry, 5, NotThere, 12},
		"a crest may be anywhere under the view":             {13, "ramp-up", withOdometry, 0, FalseStop, 0},
		"a person's marks reach from head to foot":           {13, "crowd", withOdometry, 1, FalseStop, 2},
		"a walker who is first seen by a foot moves":         {244949, "passer-by", withOdometry, 0, Understated, 5},
		"the leg that stands does not hold a walker back":    {40, "crowd", withOdometry, 42, FalseStop, 5},
		"a top that slides out of view has not moved":        {264575, "table", "late", 2, OverstatedNear, 0},
		"a chair whose seat leaves the view keeps its marks": {1001, "chair", withOdometry, 1, OverstatedNear, 0},
		"a low box that seems to move keeps its marks":       {244949, "second-camera", "sparse", 5, OverstatedNear, 0},
		"a correction counts the doubt of its own step":      {223606, "black-box", "sparse", 3, OverstatedNear, 0},
		"an arm at the top of the view hides no motion":      {1003, "crowd", withOdometry, 2, FalseStop, 5},
		"a row of chairs is no part of a passer-by":          {1004, "blinking", withOdometry, 5, OverstatedNear, 0},
		"a wide table that seems to leap keeps its marks":    {1003, "blinking", withoutPoses, 5, OverstatedNear, 0},
		"the last piece of a rail is furniture still":        {547722, "rail", "late", 4, OverstatedNear, 0},
		"a counter is no row of people":                      {716, "counter", "exact", 2, OverstatedNear, 0},
		"a match allows for the noise of its key":            {809, "box", withoutPoses, 3, Understated, 5},
		"a robot that has lost its way does not rest":        {565685, "stairs-up", withoutPoses, 1, OverstatedNear, 0},
		"an arm swings beyond the edge of a leg":             {813, "passer-by", "exact", 4, OverstatedNear, 0},
		"no robot brakes by a jolt":                          {813, "stairs-down", withoutPoses, 1, OverstatedNear, 0},
		"a wall with a corner in it says little":             {825, "black-box", "sparse", 1, OverstatedNear, 0},
		"a step that falls short may be noise":               {811, "black-box", "sparse", 1, OverstatedNear, 0},
		"legs close by may step into the way":                {805, "crowd", "exact", 4, OverstatedNear, 0},
		"far walls hold a robot that has stopped":            {803, "stairs-up", "sparse", 3, OverstatedNear, 0},
		"level surfaces are no landmarks":                    {801, "black-box", withoutPoses, 0, OverstatedNear, 0},
		"a rope that shrinks out of view is no child":        {809, "rope", withOdometry, 5, OverstatedNear, 0},
		"what is seen between furniture has not left":        {803, "flying-pixels", "axle", 2, OverstatedNear, 0},
		"legs carry a body":                                  {13, "passer-by", withOdometry, 4, OverstatedNear, 0},
		"the speed holds across a jump":                      {12, "stairs-down", "jumping", 3, Understated, 5},
		"a jump does not reach a further sensor":             {12, "second-camera", "jumping", 4, NotThere, 5},
		"a turn puts what was in doubt to one side":          {15, "second-camera", withoutPoses, 5, OverstatedNear, 0},
		"the middle of a level top is no landmark":           {11, "black-box", withoutPoses, 5, OverstatedNear, 0},
		"what may have left the view is not cleared":         {14, "rail", withoutPoses, 5, OverstatedNear, 0},
		"a ramp that falls is no higher level":               {1002, "ramp-down", withOdometry, 4, FalseStop, 0},
		"what begins before the view is as remembered":       {1002, "black-box", "sparse", 2, OverstatedNear, 0},
	} {
		t.Run(rule, func(t *testing.T) {
			t.Parallel()
			var wrong []Moment
			_, err := Plan{Seed: c.seed, Scenes: []string{c.scene}, Poses: []string{c.poses}}.Show(c.run, func(m Moment, _ *Trial) error {
				if slices.Contains(m.Faults, c.fault) {
					wrong = append(wrong, m)
				}
				return nil
			})
			if err != nil {
				t.Fatal(err)
			}
			if len(wrong) > c.allowed {
				t.Errorf("%d frames are %s, from %v", len(wrong), c.fault, wrong[0])
			}
		})
	}
}

// In each of these rooms the robot hits something without the rule that names it.
func TestRoomsThatNeedARule(t *testing.T) {
	for rule, c := range map[string]struct {
		seed uint64
		room int
	}{
		"steering keeps to checked floor":                {223606, 436},
		"what slides out of view has not left its place": {331662, 676},
		"a rope does not reach down with its post":       {331662, 132},
		"someone who leaves the view may be waiting":     {387298, 744},
		"so may someone who had stood until then":        {502, 784},
		"unchecked floor by a drop may be a part of it":  {538516, 136},
		"and likewise by a void":                         {538516, 716},
		"the post of a rope has a hidden side":           {574456, 227},
	} {
		t.Run(rule, func(t *testing.T) {
			t.Parallel()
			trip, err := NewCourse(c.seed, c.room).Drive(new(sim.Renderer), withOdometry, func(depth.Pose, *Trial) error { return nil })
			if err != nil || trip.Ending == HitSeen {
				t.Errorf("got %v, %v", trip, err)
			}
		})
	}
}

// In each of these rooms the robot is stuck without the rule that names it.
func TestRoomsThatNeedARuleToGetThrough(t *testing.T) {
	for rule, c := range map[string]struct {
		seed  uint64
		room  int
		poses string
	}{
		"a path that cannot be followed is given up": {622, 902, withoutPoses},
		"the floor behind a door's posts is no risk": {642, 391, withoutPoses},
		"what is run into is not cramped as well":    {622, 416, withoutPoses},
		"a heading allows for the turn to it":        {642, 391, withoutPoses},
		"the rim of the view is no gap to make for":  {642, 537, withoutPoses},
		"the end of a wall has no toes":              {641, 93, withOdometry},
	} {
		t.Run(rule, func(t *testing.T) {
			t.Parallel()
			trip, err := NewCourse(c.seed, c.room).Drive(new(sim.Renderer), c.poses, func(depth.Pose, *Trial) error { return nil })
			if err != nil || trip.Ending != GotPast {
				t.Errorf("got %v, %v", trip, err)
			}
		})
	}
}

// A thing that is taken for a walker takes its marks along, also those that are out of view.
func TestWhatStandsStillKeepsItsMarksAsItIsPassed(t *testing.T) {
	for name, room := range map[string]int{"a box whose middle is seen through": 141, "a rope whose post is lost": 402, "a rope that joins a chair": 37} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			course, marked := NewCourse(641, room), map[int]int{}
			_, err := course.Drive(new(sim.Renderer), withOdometry, func(at depth.Pose, trial *Trial) error {
				points := trial.Summarizer.View(trial.Frame).Points
				for i, thing := range course.Room.Things {
					thing, count := thing.SeenFrom(at), 0
					for _, p := range points {
						if p.Class == summarize.ClassObstacle && thing.Distance(float64(p.X), float64(p.Y)) < 0.15 {
							count++
						}
					}
					if thing.Distance(0, 0) < 1.5 && count < marked[i]/3 && count < marked[i]-8 {
						t.Errorf("at %+v, %v has %d marks of %d", at, thing, count, marked[i])
					}
					marked[i] = count
				}
				return nil
			})
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}

// With no poses there is no goal, and a robot that forgot its course would go back the way it came.
func TestTheCourseOutlastsATurnRightRound(t *testing.T) {
	for _, room := range []int{36, 204} {
		trip, err := NewCourse(509901, room).Drive(new(sim.Renderer), withoutPoses, func(depth.Pose, *Trial) error { return nil })
		if err != nil || trip.Ending != GotPast {
			t.Errorf("got %v, %v", trip, err)
		}
	}
}

func TestABoxThatIsPassedDoesNotSeemToMove(t *testing.T) {
	_, err := NewCourse(331662, 150).Drive(new(sim.Renderer), withOdometry, func(at depth.Pose, trial *Trial) error {
		if slices.ContainsFunc(trial.Summary.Obstacles, func(o summarize.Obstacle) bool { return o.Motion != "" }) {
			t.Errorf("at %+v: %s", at, trial.Summary.Sentence)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// The estimated pose lags as the robot sets off, so that the chair seems to come towards it.
func TestAChairThatSeemedToMoveIsNobodyOnceItRests(t *testing.T) {
	_, err := Plan{Seed: 811, Scenes: []string{"chair"}, Poses: []string{withoutPoses}}.Show(4, func(m Moment, trial *Trial) error {
		if m.Frame < 60 && m.Truth.Free < 1 && slices.ContainsFunc(trial.Summary.Obstacles, func(o summarize.Obstacle) bool { return o.PersonSized }) {
			return errors.New(m.String())
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}
