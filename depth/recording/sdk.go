package recording

import (
	"slices"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/topics"
	"github.com/depthwatch/depthwatch/depth/intrinsics"
	"github.com/depthwatch/depthwatch/depth/recording/internal/container"
	"github.com/depthwatch/depthwatch/depth/ros"
)

const (
	float32Type = "std_msgs/Float32"
	stringType  = "std_msgs/String"
)

// sdkStates reports whether the RealSense SDK puts a depth unit or intrinsics on a topic, in a form of its own.
func sdkStates(t container.Topic) bool {
	if t.Type != float32Type && t.Type != stringType || topics.SDKSensor(t.Name) == "" {
		return false
	}
	return slices.ContainsFunc([]string{"/option/Depth Units/value", "/option/Depth_Units/value", "/camera_info", "/image/metadata"},
		func(suffix string) bool { return strings.HasSuffix(t.Name, suffix) })
}

// sdkDescribes reports whether the SDK states on a topic the unit or intrinsics of a depth topic.
func sdkDescribes(t container.Topic, image string) bool {
	return sdkStates(t) && topics.SDKSensor(t.Name) == topics.SDKSensor(image) && depth.ContentOf(t.Name) == depth.NamedDepth
}

// sdkShift dates a recording of the RealSense SDK, which counts from zero. The first frame's stamp is
// a date unless it is the camera's own clock, and in a .db3 its metadata hold the computer's time.
func sdkShift(frame container.Message, camera []container.Message) time.Duration {
	isDate := func(at time.Time) bool { return at.Year() >= 2010 && at.Year() < 2100 }
	if topics.SDKSensor(frame.Topic.Name) == "" || isDate(frame.Time) {
		return 0
	}
	var header ros.Header
	if new(messageReader).unmarshal(frame, &header) == nil && isDate(header.Stamp) {
		return header.Stamp.Sub(frame.Time)
	}
	for _, first := range camera {
		var text ros.String
		if first.Topic.Type == stringType && new(messageReader).unmarshal(first, &text) == nil {
			if at := time.UnixMilli(int64(intrinsics.ParsePairs(text.Data).Number("system_time"))); isDate(at) {
				return at.Sub(first.Time)
			}
		}
	}
	return 0
}
