package ros

import "math"

// Locator is a message that says where the robot is.
type Locator interface {
	Message
	// Locate returns the pose as tf would state it. What the message does not name is empty.
	Locate() TransformStamped
}

// NewLocator returns an empty message of a type in either ROS's spelling, or nil if it is no pose.
func NewLocator(typeName string) Locator {
	switch TypeName(typeName) {
	case Pose2DType:
		return new(Pose2D)
	case PoseType:
		return new(Pose)
	case PoseStampedType:
		return new(PoseStamped)
	case PoseWithCovarianceStampedType:
		return new(PoseWithCovarianceStamped)
	case OdometryType:
		return new(Odometry)
	}
	return nil
}

// Point is geometry_msgs/Point or Vector3, in metres.
type Point struct {
	X Number `json:"x"`
	Y Number `json:"y"`
	Z Number `json:"z"`
}

func (w *wire) point() Point { return Point{X: w.number(), Y: w.number(), Z: w.number()} }

// Quaternion is geometry_msgs/Quaternion.
type Quaternion struct {
	X Number `json:"x"`
	Y Number `json:"y"`
	Z Number `json:"z"`
	W Number `json:"w"`
}

func (w *wire) quaternion() Quaternion {
	return Quaternion{X: w.number(), Y: w.number(), Z: w.number(), W: w.number()}
}

// Transform is geometry_msgs/Transform.
type Transform struct {
	Translation Point      `json:"translation"`
	Rotation    Quaternion `json:"rotation"`
}

// TransformStamped is geometry_msgs/TransformStamped: where the child frame is in the header's.
type TransformStamped struct {
	Header       Header    `json:"header"`
	ChildFrameID string    `json:"child_frame_id"`
	Transform    Transform `json:"transform"`
}

// TFMessage is tf2_msgs/TFMessage.
type TFMessage struct {
	Transforms []TransformStamped `json:"transforms"`
}

func (m *TFMessage) read(w wire) wire {
	m.Transforms = m.Transforms[:0]
	for count := w.uint32(); count > 0 && !w.short; count-- {
		var t TransformStamped
		w.header(&t.Header)
		w.string(&t.ChildFrameID)
		t.Transform = Transform{Translation: w.point(), Rotation: w.quaternion()}
		m.Transforms = append(m.Transforms, t)
	}
	return w
}

// Pose2D is geometry_msgs/Pose2D.
type Pose2D struct {
	X     Number `json:"x"`
	Y     Number `json:"y"`
	Theta Number `json:"theta"`
}

func (m *Pose2D) read(w wire) wire {
	*m = Pose2D{X: w.number(), Y: w.number(), Theta: w.number()}
	return w
}

// Locate implements [Locator].
func (m *Pose2D) Locate() TransformStamped {
	sin, cos := math.Sincos(float64(m.Theta) / 2)
	return TransformStamped{Transform: Transform{Point{X: m.X, Y: m.Y}, Quaternion{Z: Number(sin), W: Number(cos)}}}
}

// Pose is geometry_msgs/Pose.
type Pose struct {
	Position    Point      `json:"position"`
	Orientation Quaternion `json:"orientation"`
}

func (m *Pose) read(w wire) wire {
	*m = Pose{Position: w.point(), Orientation: w.quaternion()}
	return w
}

// Locate implements [Locator].
func (m *Pose) Locate() TransformStamped { return m.stamped(Header{}, "") }

func (m *Pose) stamped(header Header, child string) TransformStamped {
	return TransformStamped{Header: header, ChildFrameID: child, Transform: Transform{m.Position, m.Orientation}}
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

// Locate implements [Locator].
func (m *PoseStamped) Locate() TransformStamped { return m.Pose.stamped(m.Header, "") }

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

// Locate implements [Locator].
func (m *PoseWithCovarianceStamped) Locate() TransformStamped {
	return m.Pose.Pose.stamped(m.Header, "")
}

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

// Locate implements [Locator].
func (m *Odometry) Locate() TransformStamped { return m.Pose.Pose.stamped(m.Header, m.ChildFrameID) }
