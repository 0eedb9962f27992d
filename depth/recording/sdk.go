package recording

import (
	"slices"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/depth/intrinsics"
	"github.com/depthwatch/depthwatch/depth/recording/internal/container"
	"github.com/depthwatch/depthwatch/depth/ros"
)

// sdkSensor returns the "/device_0/sensor_0/" that begins a topic of the RealSense SDK, or "".
func sdkSensor(topic string) string {
	parts := strings.SplitAfterN(topic, "/", 4)
	if len(parts) == 4 && strings.HasPrefix(parts[1], "device_") && strings.HasPrefix(parts[2], "sensor_") {
		return strings.TrimSuffix(topic, parts[3])
	}
	return ""
}

// sdkStates reports whether the RealSense SDK puts a depth unit or intrinsics on a topic, in a form of its own.
func sdkStates(t container.Topic) bool {
	if t.Type != float32Type && t.Type != stringType || sdkSensor(t.Name) == "" {
		return false
	}
	return slices.ContainsFunc([]string{"/option/Depth Units/value", "/option/Depth_Units/value", "/camera_info", "/image/metadata"},
		func(suffix string) bool { return strings.HasSuffix(t.Name, suffix) })
}

// sdkShift dates a recording of the RealSense SDK, which counts from zero. The first frame's stamp is
// a date unless it is the camera's own clock, and in a .db3 its metadata hold the computer's time.
func sdkShift(s stream, camera []container.Message) time.Duration {
	isDate := func(at time.Time) bool { return at.Year() >= 2010 && at.Year() < 2100 }
	if sdkSensor(s.Name) == "" || isDate(s.recorded) {
		return 0
	}
	if isDate(s.header.Stamp) {
		return s.header.Stamp.Sub(s.recorded)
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
