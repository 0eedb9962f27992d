package sim

import (
	"math"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
)

// drive goes 10 m along x in 10 s, and calls check with each report and how long it took to arrive.
func drive(poses Poses, check func(report depth.Report, trueX float64, late time.Duration)) (reports int) {
	reporter, start := NewReporter(poses, 1), time.Unix(100, 0)
	for step := range 101 {
		now := start.Add(time.Duration(step) * 100 * time.Millisecond)
		for _, report := range reporter.Move(now, depth.Pose{X: float64(step) / 10, Z: 1}) {
			check(report, report.Time.Sub(start).Seconds(), now.Sub(report.Time))
			reports++
		}
	}
	return reports
}

func TestReportsAreTrueOfTheirTime(t *testing.T) {
	for poses, want := range map[Poses]int{
		{}:                                    0,
		{Map: true, Tilt: true}:               101,
		{Map: true, Period: time.Second / 25}: 251,
		{Map: true, Delay: time.Second / 2}:   96,
		{Map: true, Travel: 0.25, Turn: 0.2}:  34,
		{Map: true, Odom: true, Drift: 1}:     101,
	} {
		got := drive(poses, func(report depth.Report, trueX float64, late time.Duration) {
			if !near(report.Pose.X, trueX, 1e-9) || late < poses.Delay || (report.Pose.Z == 1) != poses.Tilt || (report.Odom != nil) != poses.Odom {
				t.Fatalf("%+v: got %+v after %v, at %g m", poses, *report.Pose, late, trueX)
			}
		})
		if got != want {
			t.Errorf("%+v: got %d reports, want %d", poses, got, want)
		}
	}
}

func TestOdometryDriftsSmoothlyWhileTheMapPoseJumps(t *testing.T) {
	var odom, onMap depth.Pose
	jumps := 0
	drive(Poses{Map: true, Odom: true, Drift: 1, JumpEvery: time.Second}, func(report depth.Report, _ float64, _ time.Duration) {
		if step := offset(odom, *report.Odom); math.Hypot(step.X, step.Y) > 0.11 {
			t.Errorf("the odometry leapt by %+v", step)
		}
		if step := offset(onMap, *report.Pose); math.Hypot(step.X-0.1, step.Y)+math.Abs(step.Theta) > 0.15 {
			jumps++
		}
		odom, onMap = *report.Odom, *report.Pose
	})
	if drift := math.Hypot(odom.X-10, odom.Y); drift < 0.01 || drift > 1.2 || jumps < 4 {
		t.Errorf("got a drift of %.2f m and %d jumps", drift, jumps)
	}
}
