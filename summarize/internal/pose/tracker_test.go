package pose

import (
	"math"
	"testing"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

// face is an upright surface across the robot's way, at some heights.
type face struct {
	x      float64
	slices uint16
}

// viewOf returns what a robot sees that has come some metres towards faces, which are listed from near to far.
func viewOf(travel float64, faces ...face) func() *View {
	view := new(View)
	for sector := geom.Ahead - 20; sector <= geom.Ahead+20; sector++ {
		heading := geom.Headings()[sector]
		for _, f := range faces {
			view.Add(sector, Point{At: heading.Scale((f.x - travel) / heading.X), Slices: f.slices, Deviation: 0.01})
		}
	}
	return func() *View { return view }
}

func TestWhatMovesTheRobot(t *testing.T) {
	const speed, readings = 0.5, 20 // metres a second, at ten a second
	wall := []face{{3, 0xffff}}
	steadily := func(frame Frame, offset func(time float64) float64) func(*Tracker, float64) {
		return func(tracker *Tracker, time float64) {
			tracker.Report(frame, time, geom.NewPose(speed*time+offset(time), 0, 0))
		}
	}
	leap := func(time float64) float64 { return 0.8 * math.Floor(time/1.05) }
	for name, c := range map[string]struct {
		faces         []face
		report        func(*Tracker, float64)
		travel, doubt float64
	}{
		"odometry":                   {report: steadily(Odom, func(float64) float64 { return 7 }), travel: 1},
		"the view":                   {faces: wall, travel: 1, doubt: slip},
		"the view, across a leap":    {faces: wall, report: steadily(Map, leap), travel: 1},
		"nothing, so it is in doubt": {doubt: leastSpeed * readings / 10},
	} {
		tracker, doubt := NewTracker(), 0.0
		for i := range readings + 1 {
			time := float64(i) / 10
			if c.report != nil {
				c.report(tracker, time)
			}
			doubt += tracker.Advance(time, viewOf(speed*time, c.faces...), math.Inf(1)).Doubt
		}
		if got := tracker.At(readings / 10).At.X; math.Abs(got-c.travel) > 0.02 || math.Abs(doubt-c.doubt) > 0.02 {
			t.Errorf("%s: %.2f m with %.2f m of doubt, want %g and %g", name, got, doubt, c.travel, c.doubt)
		}
	}
}

func TestOneStairIsNotTakenForTheNext(t *testing.T) {
	stairs, tracker := []face{{2, 1}, {2.25, 2}, {2.5, 4}}, NewTracker()
	tracker.Advance(1, viewOf(0, stairs...), math.Inf(1))
	tracker.Advance(1.3, viewOf(0.2, stairs...), math.Inf(1))
	if got := tracker.At(1.3).At.X; math.Abs(got-0.2) > 0.01 {
		t.Errorf("came %.2f m, want 0.2", got)
	}
}
