// Package topics decides which of a ROS robot's topics to take, and what their messages mean. Bags,
// rosbridge and DDS differ only in how they list topics and carry messages.
package topics

import (
	"fmt"
	"slices"
	"strings"

	"github.com/depthwatch/depthwatch/depth/ros"
)

// Message is one message, not yet decoded.
type Message struct {
	Topic string
	Type  string // as [ros.TypeName] spells it
	// Decode fills a message of that type, or its [ros.Header].
	Decode func(into ros.Message) error
}

// None is the [Request.Pose] that asks for no poses.
const None = "none"

// Request is what the user has said. Whatever is empty is found.
type Request struct {
	Image      string // the main sensor's topic
	CameraInfo string
	Pose       string // or [None]
	Frames     ros.Frames
	Sensors    []ros.Sensor
	// ImageKey and PoseKey are the flags or settings that give Image and Pose, for messages.
	ImageKey, PoseKey string
}

// Plan is the topics to read.
type Plan struct {
	Sensors []Sensor // the main one first
	TF      []string
	Poses   []string
	Notes   []string // on what was chosen for the user, or passed over
}

// Sensor is a camera or a lidar, and its topics.
type Sensor struct {
	ros.Sensor        // with no name for the main one
	CameraInfo string // empty for none
}

// IsStatic reports whether a topic of transforms is the latched one.
func IsStatic(topic string) bool { return strings.HasSuffix(topic, "tf_static") }

// Absolute returns a topic's name with a slash before it, and none after.
func Absolute(topic string) string { return "/" + strings.Trim(topic, "/") }

func same(a, b string) bool { return Absolute(a) == Absolute(b) }

// Prefer keeps the items that are good, or all if none is.
func Prefer[T any](items []T, good func(T) bool) []T {
	if !slices.ContainsFunc(items, good) {
		return items
	}
	return slices.DeleteFunc(items, func(item T) bool { return !good(item) })
}

// Some lists names in a message, as many as a line can take.
func Some(names []string) string {
	const most = 8
	text := strings.Join(names[:min(len(names), most)], ", ")
	if len(names) > most {
		text += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return strings.Map(func(r rune) rune { return max(r, ' ') }, text)
}

func (m Message) topic() string { return m.Topic }

func names[T interface{ topic() string }](items []T) []string {
	list := make([]string, len(items))
	for i, item := range items {
		list[i] = item.topic()
	}
	return list
}

// says reports whether a name holds any of the words.
func says(name string, words ...string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
}
