package live

import (
	"math"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/snapshot/clock"
)

const (
	// A localiser speaks after some motion: AMCL after 0.25 m along either axis, or 0.2 rad. So the robot
	// may come to rest this far from its last map pose, in metres and radians.
	restingDistance = 0.4
	restingTurn     = 0.5
	// pairedWithin is how near in time odometry must come to a map pose to be taken for the same place.
	pairedWithin = 2 * time.Second
)

// standstill tells by odometry whether the last map pose is still true.
type standstill struct {
	odom           depth.Pose  // the latest
	odomAt, poseAt clock.Stamp // when it came, and the map pose
	anchor         depth.Pose  // the odometry that went with the map pose
	anchored       bool
	waiting        bool // for the first odometry after the map pose
}

// take reports whether a report is of odometry which shows the robot at its last map pose.
func (s *standstill) take(report depth.Report, now clock.Stamp) bool {
	if report.Odom != nil {
		s.odom, s.odomAt = *report.Odom, now
	}
	if report.Pose != nil {
		s.poseAt, s.anchored, s.waiting = now, false, true
	}
	if s.waiting && s.odomAt.Sub(s.poseAt).Abs() <= pairedWithin {
		s.anchor, s.anchored, s.waiting = s.odom, true, false
	}
	s.anchored = s.anchored && math.Hypot(s.odom.X-s.anchor.X, s.odom.Y-s.anchor.Y) <= restingDistance &&
		math.Abs(math.Remainder(s.odom.Theta-s.anchor.Theta, 2*math.Pi)) <= restingTurn
	return s.anchored && report.Pose == nil && report.Odom != nil
}
