package recording

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/topics"
	"github.com/depthwatch/depthwatch/depth/intrinsics"
	"github.com/depthwatch/depthwatch/depth/recording/internal/container"
	"github.com/depthwatch/depthwatch/depth/ros"
)

// A sensorPass reads one sensor's frames or scans, and the topics that describe it.
type sensorPass struct {
	*pass
	sensor   ros.Sensor
	camera   *cameraReader
	timeline *timeline
	shift    time.Duration // from recorded times to the wall clock

	header ros.Header // of the current message
	time   time.Time  // likewise
}

// advance goes on to the next frame or scan.
func (s *sensorPass) advance() {
	for s.pull() && s.message.Topic.Name != s.sensor.Topic {
		s.camera.read(s.message)
	}
	if !s.more {
		return
	}
	if s.unmarshal(s.message, &s.header) != nil { // decoding will report it
		s.header.Stamp = time.Time{}
	}
	stamp := s.header.Stamp
	if topics.SDKSensor(s.sensor.Topic) != "" { // the SDK records each frame at the time of its capture
		stamp = time.Time{}
	}
	if s.sensor.Name == "" {
		s.time = s.timeline.lead(stamp, s.message.Time).Add(s.shift)
	} else {
		s.time = s.timeline.follow(s.sensor.Topic, stamp, s.message.Time).Add(s.shift)
	}
}

// task returns what it takes to decode the current message.
func (s *sensorPass) task(robot *topics.Robot) task {
	t := task{stated: s.camera.stated, sensor: s.sensor, topic: s.message.Topic, time: s.time}
	view := topics.Camera
	switch t.topic.Type {
	case ros.LaserScanType:
		view = topics.Lidar
	case ros.PointCloud2Type:
		t.intrinsics, view = s.camera.lens.Of(s.wrap(s.message))
	}
	t.placement = robot.Place(s.sensor.Topic, s.header, view)
	return t
}

// cameraReader follows what a bag states about the camera behind a depth topic.
type cameraReader struct {
	stated
	messageReader
	topic string
	info  ros.CameraInfo
	lens  topics.Lens
}

// read takes a CameraInfo, or the intrinsics or unit as the RealSense SDK writes them. A message that
// cannot be used leaves the last good values.
func (c *cameraReader) read(m container.Message) {
	var (
		number ros.Float32
		text   ros.String
		in     depth.Intrinsics
		err    error
	)
	switch {
	case m.Topic.Type == ros.CameraInfoType:
		if err = c.unmarshal(m, &c.info); err == nil {
			in, err = c.info.Intrinsics(c.topic)
		}
	case m.Topic.Type == float32Type:
		if c.unmarshal(m, &number) == nil {
			c.unit = cmp.Or(depth.Decimal(number.Data), c.unit)
		}
	case c.unmarshal(m, &text) != nil:
	case strings.HasSuffix(m.Topic.Name, "/camera_info"):
		in, err = intrinsics.ParsePairs(text.Data).Intrinsics()
	case strings.HasSuffix(m.Topic.Name, "/metadata"):
		c.unit = cmp.Or(intrinsics.ParsePairs(text.Data).Number("depth_units"), c.unit)
	default:
		if unit, err := strconv.ParseFloat(text.Data, 32); err == nil {
			c.unit = cmp.Or(depth.Decimal(float32(unit)), c.unit)
		}
	}
	if err != nil {
		c.noIntrinsics = fmt.Errorf("%s: %w", m.Topic.Name, err)
	}
	c.intrinsics = cmp.Or(in, c.intrinsics)
}
