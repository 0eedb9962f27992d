package ros

import (
	"math"

	"github.com/depthwatch/depthwatch/depth"
)

// Locator is a message that says where the robot is.
type Locator interface {
	Message
	// Planar returns the place and heading on the map's plane.
	Planar() depth.Pose
}

// NewLocator returns an empty message of a type in either ROS's spelling, or nil if it is no pose.
func NewLocator(typeName string) Locator {
	switch TypeName(typeName) {
	case "geometry_msgs/Pose2D":
		return new(Pose2D)
	case "geometry_msgs/Pose":
		return new(Pose)
	case "geometry_msgs/PoseStamped":
		return new(PoseStamped)
	case "geometry_msgs/PoseWithCovarianceStamped":
		return new(PoseWithCovarianceStamped)
	case "nav_msgs/Odometry":
		return new(Odometry)
	}
	return nil
}

// Pose2D is geometry_msgs/Pose2D.
type Pose2D depth.Pose

func (m *Pose2D) read(w wire) wire {
	*m = Pose2D{X: w.float64(), Y: w.float64(), Theta: w.float64()}
	return w
}

// Planar implements [Locator].
func (m *Pose2D) Planar() depth.Pose { return depth.Pose(*m) }

// Point is geometry_msgs/Point, in metres.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
	Z float64 `json:"z"`
}

// Quaternion is geometry_msgs/Quaternion.
type Quaternion struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
	Z float64 `json:"z"`
	W float64 `json:"w"`
}

// Pose is geometry_msgs/Pose.
type Pose struct {
	Position    Point      `json:"position"`
	Orientation Quaternion `json:"orientation"`
}

func (m *Pose) read(w wire) wire {
	m.Position = Point{X: w.float64(), Y: w.float64(), Z: w.float64()}
	m.Orientation = Quaternion{X: w.float64(), Y: w.float64(), Z: w.float64(), W: w.float64()}
	return w
}

// Planar implements [Locator]. The quaternion need not be of unit length.
func (m *Pose) Planar() depth.Pose {
	q := m.Orientation
	return depth.Pose{X: m.Position.X, Y: m.Position.Y, Theta: math.Atan2(2*(q.W*q.Z+q.X*q.Y), q.W*q.W+q.X*q.X-q.Y*q.Y-q.Z*q.Z)}
}

// PoseStamped is geometry_msgs/PoseStamped.
type PoseStamped struct {
	Header Header `json:"header"`
	Pose   Pose   `json:"pose"`
}

func (m *PoseStamped) read(w wire) wire {
	w.header(&m.Header)
	return m.Pose.read(w)
}

// Planar implements [Locator].
func (m *PoseStamped) Planar() depth.Pose { return m.Pose.Planar() }

// PoseWithCovariance is geometry_msgs/PoseWithCovariance.
type PoseWithCovariance struct {
	Pose Pose `json:"pose"`
}

// PoseWithCovarianceStamped is geometry_msgs/PoseWithCovarianceStamped.
type PoseWithCovarianceStamped struct {
	Header Header             `json:"header"`
	Pose   PoseWithCovariance `json:"pose"`
}

func (m *PoseWithCovarianceStamped) read(w wire) wire {
	w.header(&m.Header)
	return m.Pose.Pose.read(w)
}

// Planar implements [Locator].
func (m *PoseWithCovarianceStamped) Planar() depth.Pose { return m.Pose.Pose.Planar() }

// Odometry is nav_msgs/Odometry.
type Odometry struct {
	Header       Header             `json:"header"`
	ChildFrameID string             `json:"child_frame_id"`
	Pose         PoseWithCovariance `json:"pose"`
}

func (m *Odometry) read(w wire) wire {
	w.header(&m.Header)
	w.string(&m.ChildFrameID)
	return m.Pose.Pose.read(w)
}

// Planar implements [Locator].
func (m *Odometry) Planar() depth.Pose { return m.Pose.Pose.Planar() }
