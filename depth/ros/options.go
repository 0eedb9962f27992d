package ros

import "github.com/depthwatch/depthwatch/depth"

// Frames names the robot's frames in tf. An empty name is that of REP 105.
type Frames struct {
	// Base is the frame that poses describe. If empty, it is base_footprint, or else base_link.
	Base string `yaml:"base"`
	// Odom is the frame of odometry.
	Odom string `yaml:"odom"`
	// Map is the localiser's frame.
	Map string `yaml:"map"`
}

// Sensor is a depth camera or a planar lidar beside the main camera.
type Sensor struct {
	Name        string // for [depth.Frame.Sensor] or [depth.Scan.Sensor]
	Topic       string // of depth or of LaserScan
	Calibration depth.Calibration
}
