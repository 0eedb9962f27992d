package ros2

import (
	"maps"
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/topics"
	"github.com/depthwatch/depthwatch/depth/ros"
	"github.com/depthwatch/depthwatch/depth/ros2/internal/cyclone"
)

func (s *session) listTopics() {
	for _, t := range s.topics {
		t.writers = nil
	}
	for _, w := range s.participant.Writers {
		name, typeName, isTopic := rosNames(w)
		if !isTopic {
			continue
		}
		if s.topics[name] == nil {
			s.topics[name] = &topic{name: name, typeName: typeName, readers: map[cyclone.Writer]*cyclone.Reader{}}
		}
		if t := s.topics[name]; t.typeName == typeName && !slices.Contains(t.writers, s.matching(t, w)) {
			t.writers = append(t.writers, s.matching(t, w))
		}
	}
	maps.DeleteFunc(s.topics, func(_ string, t *topic) bool {
		if t.writers == nil {
			t.unsubscribe()
		}
		return t.writers == nil
	})
}

// matching returns how a writer is read. A sensor's latched message would be an old one that looks new.
func (s *session) matching(t *topic, w cyclone.Writer) cyclone.Writer {
	if t.isSensor() {
		w.Latched, w.Reliable = false, w.Reliable && !s.options.BestEffort
	}
	return w
}

func (s *session) inPlan(t *topic) bool {
	return slices.Contains(s.plan.TF, t.name) || slices.Contains(s.plan.Poses, t.name) || s.isStatus(t) ||
		slices.ContainsFunc(s.plan.Sensors, func(sensor topics.Sensor) bool { return sensor.Topic == t.name || sensor.CameraInfo == t.name })
}

func (s *session) isStatus(t *topic) bool {
	return s.options.Status.Topic != "" && topics.Absolute(s.options.Status.Topic) == t.name
}

// subscribe gives a topic that is needed a reader for each QoS of its writers.
func (s *session) subscribe(t *topic, surveyed bool) {
	planned := s.inPlan(t)
	if planned && !t.planned && t.first != nil && !t.isSensor() && (t.typeName == ros.CameraInfoType || time.Since(t.firstCame) < patience+mostSettling) {
		// The survey has taken a message that may not come again.
		s.live.Take(s.mailbox, t.message(t.first), func(string, time.Time) depth.Capture { return depth.Capture{Time: t.firstCame} })
	}
	t.planned = planned
	for w, reader := range t.readers {
		if !planned && !surveyed || !slices.Contains(t.writers, w) {
			reader.Close()
			delete(t.readers, w)
		}
	}
	kept := history
	if t.isSensor() {
		kept = 1
	}
	for _, w := range t.writers {
		if t.readers[w] != nil || !planned && !surveyed {
			continue
		}
		if reader, err := s.participant.Subscribe(w, kept); err != nil {
			s.live.Warn(t.name, err)
		} else {
			t.readers[w] = reader
		}
	}
}

func (t *topic) unsubscribe() {
	for _, reader := range t.readers {
		reader.Close()
	}
	clear(t.readers)
}
