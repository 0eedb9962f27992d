package summarize

import (
	"math"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/pose"
)

// takePoses records a report's poses, and returns where on its map that puts the robot, or nil if
// it has none. The result is valid until the next call.
func (s *Summarizer) takePoses(report *depth.Report) *depth.Pose {
	if report.Pose == nil && report.Odom == nil || report.Validate() != nil {
		return nil
	}
	s.hearPoses(report)
	main := s.sensors[0]
	for frame, reported := range [...]*depth.Pose{pose.Odom: report.Odom, pose.Map: report.Pose} {
		if reported == nil {
			continue
		}
		base := geom.NewPose(reported.X, reported.Y, reported.Theta)
		if report.OfCamera {
			place := main.placeOn(s.options.Robot, depth.Placement{})
			place.At.X += s.robot.Front
			base = base.Then(place.Inverse())
			main.asCamera(s).ground.held = *reported
		}
		if report.Time.IsZero() {
			s.untimed[frame] = base
			s.poses.Note(pose.Frame(frame), s.clock.now, base)
		} else {
			s.poses.Report(pose.Frame(frame), s.clock.seconds(report.Time), base)
		}
	}
	if at := report.Pose; at != nil {
		// Odometry stands in until a localiser speaks, and may have another origin.
		if s.chart.MapPoses == 1 && math.Hypot(at.X-s.located.X, at.Y-s.located.Y) > s.options.Route.ArrivalRadius {
			s.route.Reframe()
		}
		return at
	}
	latest := s.poses.Latest()
	s.located = depth.Pose{X: latest.At.X, Y: latest.At.Y, Theta: latest.Heading.Angle()}
	return &s.located
}

// locate finds the robot's pose at a reading. One sensor leads, and the others take their pose from its.
func (s *Summarizer) locate(from *sensor, now float64) (step pose.Step) {
	if from != s.leader() {
		s.base = s.poses.At(now)
		return step
	}
	step = s.poses.Advance(now, func() *pose.View { return s.landmarks(from) }, s.survey.Room())
	if s.correction = step.Correction; s.correction != (pose.Correction{}) {
		s.grid.Correct(&s.correction, s.correction.Left)
		s.tracker.Shift(s.correction.Shift)
		step.Doubt = min(step.Doubt, s.correction.Left)
	}
	s.base = s.poses.At(now)
	return step
}

// leader returns the current sensor that tells the robot's motion best: a lidar, or else the first camera.
func (s *Summarizer) leader() (best *sensor) {
	for _, other := range s.sensors {
		if other.isCurrent(s.clock.now) && (best == nil || other.lidar != nil && best.lidar == nil) {
			best = other
		}
	}
	return best
}

// describePose returns the robot's pose in the best frame that is known.
func (s *Summarizer) describePose() Pose {
	frame, toWorld := s.poses.Outside()
	at := toWorld.StepTo(s.base)
	return Pose{
		X: centimetres(at.At.X), Y: centimetres(at.At.Y), Theta: rounded(at.Heading.Angle(), 1000),
		Frame: [...]PoseFrame{pose.Odom: InOdom, pose.Map: InMap, pose.World: Estimated}[frame],
	}
}
