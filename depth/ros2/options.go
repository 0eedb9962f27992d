package ros2

import (
	"errors"
	"log/slog"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/topics"
	"github.com/depthwatch/depthwatch/depth/ros"
)

// Options names the topics to subscribe to. Those that are empty are found.
type Options struct {
	// Image is the depth topic: an Image, a CompressedImage such as compressedDepth, or an organised PointCloud2.
	Image string `yaml:"image"`
	// CameraInfo is the calibration's topic.
	CameraInfo string `yaml:"camera_info"`
	// Pose is a topic of Pose2D, Pose, PoseStamped, PoseWithCovarianceStamped or Odometry, or "none".
	Pose string `yaml:"pose"`
	// Status maps a topic of std_msgs/String to robot reports. Its field is data, or any of the JSON object in data.
	Status ros.Status `yaml:"status"`
	// Throttle is the least time between the frames that are used. Zero takes every frame.
	Throttle time.Duration `yaml:"throttle"`
	// MaxLag is how late a frame may be. Later ones are refused.
	MaxLag time.Duration `yaml:"max_lag"`
	// BestEffort never asks for a lost part of a frame again, which spares a weak link.
	BestEffort bool `yaml:"best_effort"`
	// LibraryFile is the path of libddsc.
	LibraryFile string `yaml:"library_file"`

	// Frames names the robot's frames in tf.
	Frames ros.Frames `yaml:"-"`
	// Sensors are further topics to subscribe to.
	Sensors []ros.Sensor `yaml:"-"`
	// Logger hears of what was found and chosen, and of messages that cannot be used. Nil discards them.
	Logger *slog.Logger `yaml:"-"`
}

// DefaultOptions finds every topic, and takes every frame.
func DefaultOptions() Options { return Options{MaxLag: depth.DefaultMaxLag} }

// Validate reports the first setting that cannot work.
func (o Options) Validate() error {
	switch {
	case o.Throttle < 0 || o.Throttle > 2*time.Second:
		return errors.New("ros2.throttle must be from 0s to 2s, as older depth is stale")
	case o.MaxLag < 500*time.Millisecond:
		return errors.New("ros2.max_lag must be at least 500ms")
	}
	return o.Status.Validate("ros2.status")
}

func (o Options) request() topics.Request {
	return topics.Request{
		Image: o.Image, CameraInfo: o.CameraInfo, Pose: o.Pose, Frames: o.Frames, Sensors: o.Sensors,
		ImageKey: "ros2.image", PoseKey: "ros2.pose",
	}
}
