package configs

import (
	"cmp"
	"errors"
	"fmt"
	"net"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/gocv"
	"github.com/depthwatch/depthwatch/depth/intrinsics"
	"github.com/depthwatch/depthwatch/depth/natsio"
	"github.com/depthwatch/depthwatch/depth/realsense"
	"github.com/depthwatch/depthwatch/depth/ros"
	"github.com/depthwatch/depthwatch/depth/ros2"
	"github.com/depthwatch/depthwatch/depth/rosbridge"
	"github.com/depthwatch/depthwatch/depth/rtsp"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/hooks"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/summarize"
)

// Settings is everything that a user can set. docs/settings.md describes each key.
type Settings struct {
	// Source is what `run` and `publish` read when their command line names nothing.
	Source string `yaml:"source"`
	// Route is the route file.
	Route string `yaml:"route"`
	// Sensors are the further cameras and lidars.
	Sensors Sensors `yaml:"sensors"`
	// Frames names the robot's frames in tf.
	Frames ros.Frames `yaml:"frames"`
	// UseSimTime says that the senders' stamps are a simulation's, which runs at any pace.
	UseSimTime bool `yaml:"use_sim_time"`

	Store   snapshot.Options  `yaml:",inline"`
	Summary summarize.Options `yaml:",inline"`
	Camera  Camera            `yaml:"camera"`
	HTTP    HTTP              `yaml:"http"`
	NATS    natsio.Options    `yaml:"nats"`
	Sim     sim.Options       `yaml:"sim"`
	Hooks   hooks.Options     `yaml:"hooks"`

	ROS2      ros2.Options      `yaml:"ros2"`
	Rosbridge rosbridge.Options `yaml:"rosbridge"`
	RealSense realsense.Options `yaml:"realsense"`
	GoCV      gocv.Options      `yaml:"gocv"`
	RTSP      rtsp.Options      `yaml:"rtsp"`

	// Files are the settings files that were read, in order.
	Files []string `yaml:"-"`

	overrides []Override
}

// Camera is what the user says about the frames, where their source does not.
type Camera struct {
	// Model names a camera whose nominal intrinsics serve where there are no others.
	Model string `yaml:"model"`
	// Intrinsics is "fx,fy,cx,cy" in pixels, or a calibration file. It replaces the source's.
	Intrinsics string `yaml:"intrinsics"`
	// DepthUnit is the metres in one count of depth. It replaces the source's.
	DepthUnit float64 `yaml:"depth_unit"`
	// Topic is the depth topic of a recording that has several.
	Topic string `yaml:"topic"`
	// PoseTopic is the pose topic of a recording that has several, or "none".
	PoseTopic string `yaml:"pose_topic"`
	// NeedsMount refuses to summarise until the mount is given, for a camera that sees no floor.
	NeedsMount bool `yaml:"needs_mount"`
}

// HTTP is where the API and the live view are served.
type HTTP struct {
	// Listen is HOST:PORT. Port 0 takes any free port.
	Listen string `yaml:"listen"`
	// Hosts are the names that requests may use, besides localhost and IP addresses.
	Hosts []string `yaml:"hosts"`
}

// Defaults returns the settings of a user who has given none.
func Defaults() *Settings {
	return &Settings{
		Store:   snapshot.DefaultOptions(),
		Summary: summarize.DefaultOptions(),
		HTTP:    HTTP{Listen: "127.0.0.1:8640"},
		NATS:    natsio.DefaultOptions(),
		Sim:     sim.DefaultOptions(),
		Hooks:   hooks.DefaultOptions(),

		ROS2:      ros2.DefaultOptions(),
		Rosbridge: rosbridge.DefaultOptions(),
		RealSense: realsense.DefaultOptions(),
		GoCV:      gocv.DefaultOptions(),
		RTSP:      rtsp.DefaultOptions(),
	}
}

// Validate reports the first setting that cannot work. It opens no file.
func (s *Settings) Validate() error {
	return cmp.Or(
		s.Store.Validate(),
		s.Summary.Validate(),
		s.Camera.validate(),
		s.Sensors.validate(),
		s.HTTP.validate(),
		s.NATS.Validate(),
		s.Sim.Validate(),
		s.Hooks.Validate(),
		s.ROS2.Validate(),
		s.Rosbridge.Validate(),
		s.RealSense.Validate(),
		s.GoCV.Validate(),
		s.RTSP.Validate(),
	)
}

func (c Camera) validate() error {
	if !(c.DepthUnit >= 0 && c.DepthUnit <= 1) {
		return fmt.Errorf("--depth-unit is %g: give the metres in one count, such as 0.001 for millimetres or 0.0002 for 5000 a metre", c.DepthUnit)
	}
	return nil
}

// Calibration reads the intrinsics that the settings name.
func (c Camera) Calibration() (calibration depth.Calibration, err error) {
	calibration.Unit = c.DepthUnit
	if c.Model != "" {
		if calibration.Nominal, err = intrinsics.Preset(c.Model); err != nil {
			return calibration, err
		}
	}
	file, err := intrinsics.ParseFile(c.Intrinsics)
	calibration.Intrinsics, calibration.Rectified = file.Intrinsics, file.Rectified
	return calibration, err
}

func (h HTTP) validate() error {
	if _, _, err := net.SplitHostPort(h.Listen); err != nil {
		return errors.New("http.listen (--http) must be HOST:PORT, such as 127.0.0.1:8640")
	}
	return nil
}

// SummaryOptions returns the options of the summary, with the sensors and the stops of the route file.
func (s *Settings) SummaryOptions() (summarize.Options, error) {
	if s.Camera.NeedsMount && s.Summary.Mount.Height == 0 {
		return s.Summary, errors.New("this camera sees no floor, so measure its mount: give --mount HEIGHT,PITCH[,ROLL] " +
			"or mount: in the settings, in metres and degrees (a pitch of -90 faces straight up)")
	}
	options := s.Summary
	options.Sensors = make(map[string]summarize.Sensor)
	for name, sensor := range s.Sensors.All() {
		if sensor.Camera.NeedsMount && sensor.Mount.Height == 0 {
			return options, fmt.Errorf("the sensor %s sees no floor, so measure its mount: give sensors.%[1]s.mount in the settings, in metres and degrees", name)
		}
		options.Sensors[name] = sensor.Sensor
	}
	var err error
	if s.Route != "" {
		options.Stops, err = ReadRoute(s.Route)
	}
	return options, err
}
