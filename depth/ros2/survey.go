package ros2

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/topics"
	"github.com/depthwatch/depthwatch/depth/ros"
	"github.com/depthwatch/depthwatch/depth/ros2/internal/cyclone"
)

// firstPatience is how long the choice of a camera waits for a topic's first message.
const firstPatience = 2 * time.Second

// A topic is one that has a writer. Its names are ROS's.
type topic struct {
	name, typeName string
	writers        []cyclone.Writer // one of each QoS
	readers        map[cyclone.Writer]*cyclone.Reader

	asked     time.Time // when its first message was, for the survey
	first     []byte
	firstCame time.Time
	taken     time.Time // when its last frame was
	// planned says that its messages are used.
	planned bool

	swapped bool // its last message was big-endian
}

// rosNames turns rt/scan and sensor_msgs::msg::dds_::LaserScan_ into /scan and sensor_msgs/LaserScan.
func rosNames(w cyclone.Writer) (name, typeName string, isTopic bool) {
	name, isTopic = strings.CutPrefix(w.Topic, "rt/")
	isPlain := !strings.ContainsFunc(name+w.Type, func(r rune) bool { return r <= ' ' || r > '~' })
	return "/" + name, strings.Replace(strings.TrimSuffix(w.Type, "_"), "::msg::dds_::", "/", 1), isTopic && isPlain
}

func (t *topic) message(data []byte) topics.Message {
	return topics.Message{Topic: t.name, Type: t.typeName, Decode: func(into ros.Message) error {
		if data == nil {
			return errors.New("no message has come")
		}
		return ros.Unmarshal(ros.CDR, data, into)
	}}
}

func (t *topic) isPicture() bool {
	return t.typeName == ros.ImageType || t.typeName == ros.CompressedImageType || t.typeName == ros.PointCloud2Type
}

func (t *topic) isSensor() bool { return t.isPicture() || t.typeName == ros.LaserScanType }

// survey returns the topics that have a bearing on the choice, those of them whose first message is
// wanted, and whether a camera's may still come. Subscribing makes a driver work, so pictures that
// cannot be what is looked for are left alone.
func (s *session) survey(now time.Time) (firsts []topics.Message, wanted []*topic, waiting bool) {
	for _, t := range s.topics {
		if !topics.Bears(t.typeName) || t.isPicture() && !s.mayBeSensor(t) {
			continue
		}
		tellsNothing := t.typeName == ros.TFMessageType || t.typeName == ros.LaserScanType
		if t.first == nil && !tellsNothing {
			if wanted = append(wanted, t); t.asked.IsZero() {
				t.asked = now
			}
			waiting = waiting || t.isPicture() && now.Sub(t.asked) < firstPatience
		}
		// A topic of poses may be silent because it is not the robot's; a silent camera is still the camera.
		if t.first != nil || ros.NewLocator(t.typeName) == nil {
			firsts = append(firsts, t.message(t.first))
		}
	}
	return firsts, wanted, waiting
}

func (s *session) mayBeSensor(t *topic) bool {
	is := func(name string) bool { return name != "" && topics.Absolute(name) == t.name }
	raw, content := s.topics[ros.BaseTopic(t.name)], depth.ContentOf(t.name)
	switch {
	case is(s.request.Image) || slices.ContainsFunc(s.request.Sensors, func(sensor ros.Sensor) bool { return is(sensor.Topic) }):
		return true
	case s.request.Image != "" && s.topics[topics.Absolute(s.request.Image)] != nil, raw != nil && raw != t:
		return false
	case t.typeName == ros.PointCloud2Type:
		return !s.hasDepthImage()
	}
	return content == depth.NamedDepth || content == depth.Unnamed
}

func (s *session) hasDepthImage() bool {
	for _, t := range s.topics {
		if t.typeName == ros.ImageType && depth.ContentOf(t.name) == depth.NamedDepth &&
			!slices.ContainsFunc(s.request.Sensors, func(sensor ros.Sensor) bool { return topics.Absolute(sensor.Topic) == t.name }) {
			if image := new(ros.Image); t.message(t.first).Decode(image) != nil || image.Check() == nil {
				return true
			}
		}
	}
	return false
}
