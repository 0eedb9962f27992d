package source

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/depthwatch/depthwatch/configs"
	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/ros"
)

// Of returns the spec that has a further sensor in the main camera's place, and nothing else.
func (s Spec) Of(sensor *configs.Sensor) Spec {
	settings := *s.Settings
	settings.Source, settings.Camera, settings.Sensors = sensor.Source, sensor.Camera, nil
	settings.Camera.PoseTopic = "none"
	settings.Summary.Mount, settings.Summary.Offset, settings.Summary.Mask = sensor.Mount, sensor.Offset, sensor.Mask
	bridge, dds := &settings.Rosbridge, &settings.ROS2
	bridge.Image, bridge.CameraInfo, bridge.Pose, bridge.Status = sensor.Camera.Topic, "", "none", ros.Status{}
	dds.Image, dds.CameraInfo, dds.Pose, dds.Status = sensor.Camera.Topic, "", "none", ros.Status{}
	return Spec{Settings: &settings, Loop: s.Loop, Log: s.Log}
}

// sharing names the sensors that come through the main camera's source.
func (s Spec) sharing() (names []string) {
	for name, sensor := range s.Settings.Sensors.All() {
		if sensor.Source == "" || sensor.Source == s.Name() && isROS(sensor.Source) {
			names = append(names, name)
		}
	}
	return names
}

// topics returns the sensors that share the main camera's ROS connection or recording.
func (s Spec) topics() (sensors []ros.Sensor, err error) {
	for _, name := range s.sharing() {
		sensor := s.Settings.Sensors[name]
		if sensor.Camera.Topic == "" {
			return nil, fmt.Errorf("give sensors.%s.camera.topic, or a source of its own", name)
		}
		calibration, err := s.Of(sensor).calibration()
		if err != nil {
			return nil, fmt.Errorf("sensors.%s: %w", name, err)
		}
		sensors = append(sensors, ros.Sensor{Name: name, Topic: sensor.Camera.Topic, Calibration: calibration})
	}
	return sensors, nil
}

// isROS reports whether a SOURCE is a connection with many topics.
func isROS(source string) bool {
	kind, _, _ := strings.Cut(strings.ToLower(source), ":")
	return kind == "ros2" || kind == "ws" || kind == "wss"
}

// IsPlayed reports whether a sensor's source is a recording or the simulator. The main camera's name is empty.
func (s Spec) IsPlayed(sensor string) bool {
	source := s.Name()
	if further := s.Settings.Sensors[sensor]; further != nil {
		source = cmp.Or(further.Source, source)
	}
	return source == Sim || configs.IsRecording(source)
}

func isRecorded(sensor *configs.Sensor) bool {
	return sensor.Source != "" && configs.IsRecording(sensor.Source)
}

// named is a further sensor's own source. Its main readings get the sensor's name, and its reports are left out.
type named struct {
	depth.Source
	name string
}

func (n named) Next(ctx context.Context) (depth.Reading, error) {
	for {
		switch reading, err := n.Source.Next(ctx); {
		case err != nil:
			return reading, fmt.Errorf("sensors.%s: %w", n.name, err)
		case reading.Frame != nil:
			reading.Frame.Sensor = cmp.Or(reading.Frame.Sensor, n.name)
			return reading, nil
		case reading.Scan != nil:
			reading.Scan.Sensor = cmp.Or(reading.Scan.Sensor, n.name)
			return reading, nil
		}
	}
}
