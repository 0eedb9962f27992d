package rosbridge

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/topics"
	"github.com/depthwatch/depthwatch/depth/ros"
)

// Options names the topics to subscribe to.
type Options struct {
	// Image is the depth topic: an Image, a CompressedImage such as compressedDepth, or an organised PointCloud2.
	Image string `yaml:"image"`
	// CameraInfo is the calibration's topic. When it is empty, it is camera_info beside Image.
	CameraInfo string `yaml:"camera_info"`
	// Pose is a topic of Pose2D, Pose, PoseStamped, PoseWithCovarianceStamped or Odometry, or "none".
	// When it is empty, poses come from /tf, or else from /odom and /amcl_pose.
	Pose string `yaml:"pose"`
	// Status maps a topic of any type to robot reports.
	Status Status `yaml:"status"`
	// Throttle is the least time between frames, which the server keeps to. Zero takes every frame.
	// It is raised for as long as the link cannot keep up.
	Throttle time.Duration `yaml:"throttle"`
	// Encoding is how frames travel: cbor, or json, which is a third larger and slower for both ends.
	Encoding string `yaml:"encoding"`
	// MaxLag is how late a frame may be. Later ones are refused.
	MaxLag time.Duration `yaml:"max_lag"`

	// Frames names the robot's frames in tf.
	Frames ros.Frames `yaml:"-"`
	// Sensors are further topics to subscribe to.
	Sensors []ros.Sensor `yaml:"-"`
	// Logger hears of what was chosen, of silent topics, and of messages that cannot be used. Nil discards them.
	Logger *slog.Logger `yaml:"-"`
}

// Status says which fields of a message make a robot report.
type Status = ros.Status

// DefaultOptions takes ten frames a second from realsense-ros on ROS 2.
func DefaultOptions() Options {
	return Options{Image: "/camera/camera/depth/image_rect_raw", Throttle: 100 * time.Millisecond, Encoding: "cbor", MaxLag: depth.DefaultMaxLag}
}

// Validate reports the first setting that cannot work.
func (o Options) Validate() error {
	switch content := depth.ContentOf(o.Image); {
	case o.Image == "":
		return errors.New("rosbridge.image must name the depth topic")
	case content == depth.NamedInfrared || content == depth.NamedByproduct:
		return fmt.Errorf("rosbridge.image is %s, which by its name is not depth: name the depth topic", o.Image)
	case slices.Contains([]string{o.CameraInfo, o.Pose, o.Status.Topic}, o.Image):
		return errors.New("rosbridge.image must not be the topic of camera_info, pose or status as well")
	case slices.ContainsFunc(o.Sensors, func(s ros.Sensor) bool { return s.Topic == o.Image }):
		return errors.New("rosbridge.image must not be the topic of a further sensor as well")
	case o.Encoding != "cbor" && o.Encoding != "json":
		return errors.New("rosbridge.encoding must be cbor or json")
	case o.Throttle < 0 || o.Throttle > slowestThrottle:
		return errors.New("rosbridge.throttle must be from 0s to 2s, as older depth is stale")
	case o.MaxLag < pingInterval*2:
		return fmt.Errorf("rosbridge.max_lag must be at least %s", pingInterval*2)
	}
	return o.Status.Validate("rosbridge.status")
}

func (o Options) request() topics.Request {
	return topics.Request{Image: o.Image, CameraInfo: o.CameraInfo, Pose: o.Pose, Frames: o.Frames, Sensors: o.Sensors, PoseKey: "rosbridge.pose"}
}
