package summarize

import (
	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize/internal/floor"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/objects"
	"github.com/depthwatch/depthwatch/summarize/internal/sense"
)

// A sensor is stale after three of its intervals, within these seconds.
const leastStaleAfter, mostStaleAfter = 1.0, 3.0

// blinkTime is the seconds for which a frame still speaks for the floor that the next one misses.
const blinkTime = 0.21

// usualLidarHeight is taken for a lidar whose height is not known, in metres.
const usualLidarHeight = 0.2

// sensor is a camera or a lidar, as its readings turn out to be.
type sensor struct {
	sense.Sensor // nil until the first
	camera       *camera
	lidar        *sense.Lidar

	name     string
	layer    int
	settings Sensor
	stated   depth.Placement // with the last reading
	place    geom.Pose       // from the robot's front edge

	last, interval float64 // seconds
	frozen         bool
	edge           geom.Pose // of the robot's front edge in the world, at the last reading
	doorways       []objects.Doorway
}

// camera is what only a depth camera needs.
type camera struct {
	*sense.Camera
	frame  depth.Frame // shares the caller's pixels
	ground ground
	freeze freeze
}

func (s *sensor) asCamera(of *Summarizer) *camera {
	if s.camera == nil {
		mask := s.settings.masked()
		s.camera = &camera{
			Camera: sense.NewCamera(of.robot, mask, of.reduce),
			ground: newGround(s.name, floor.Options{Slope: of.options.MaxSlope * geom.Degree, Ignore: mask}, of.options.Learnt),
		}
		s.Sensor, s.lidar, s.doorways = s.camera.Camera, nil, make([]objects.Doorway, 0, objects.MaxDoorways)
	}
	return s.camera
}

func (s *sensor) asLidar(of *Summarizer) *sense.Lidar {
	if s.lidar == nil {
		s.lidar = sense.NewLidar(of.robot)
		s.Sensor, s.camera, s.frozen, s.doorways = s.lidar, nil, false, make([]objects.Doorway, 0, objects.MaxDoorways)
	}
	return s.lidar
}

// heard notes a reading at a time in seconds.
func (s *sensor) heard(now float64) {
	if s.last > 0 {
		// One gap must not make a fast sensor pass for a slow one.
		s.interval = min(now-s.last, 2*s.interval+leastStaleAfter/3)
	}
	s.last = now
}

// isCurrent reports whether the sensor's last reading speaks for a time in seconds.
func (s *sensor) isCurrent(now float64) bool {
	return s.Sensor != nil && !s.frozen && now-s.last <= geom.Clamp(3*s.interval, leastStaleAfter, mostStaleAfter)
}

// mount places a sensor for a reading. If its source has only now stated the mount, or has corrected it, what the
// sensor showed before is in the wrong place, and may lie where it never looks again.
func (s *Summarizer) mount(from *sensor, stated depth.Placement) {
	if stated.Known && (!from.stated.Known || stated.Corrections != from.stated.Corrections) {
		s.grid.Forget(from.layer)
	}
	from.stated, from.place = stated, from.placeOn(s.options.Robot, stated)
}

// placeOn returns the sensor's place from the robot's front edge. A setting outranks the source's word.
func (s *sensor) placeOn(robot Robot, stated depth.Placement) geom.Pose {
	if offset := s.settings.Offset; offset != (Offset{}) || !stated.Known {
		return geom.NewPose(offset.Forward, offset.Left, offset.Yaw*geom.Degree)
	}
	place := geom.NewPose(stated.X-robot.footprint().Front, stated.Y, stated.Yaw*geom.Degree)
	// Unless the front edge is given, it is no further back than the main camera. One that is put
	// right on the base is a placeholder for one that was never measured.
	if s.layer == 0 && robot.Front == nil && robot.Length == 0 && (place.At.X > 0 || stated.X == 0 && stated.Y == 0) {
		place.At.X = 0
	}
	return place
}

// scanPlane returns a lidar's height and tilt.
func (s *sensor) scanPlane(robot *sense.Robot, stated depth.Placement) floor.Plane {
	mount := s.settings.Mount
	if mount.Height == 0 {
		mount = Mount{Height: stated.Z, Pitch: stated.Pitch, Roll: stated.Roll}
	}
	if mount.Height <= robot.Step {
		mount.Height = min(robot.Step+usualLidarHeight, robot.Height)
	}
	// A lidar on the robot's top sees what it would run into.
	mount.Height = min(mount.Height, robot.Height-robot.Step/2)
	return mount.plane()
}
