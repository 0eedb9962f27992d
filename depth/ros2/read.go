package ros2

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/topics"
	"github.com/depthwatch/depthwatch/depth/ros"
	"github.com/depthwatch/depthwatch/depth/ros2/internal/cyclone"
)

func (s *session) read(t *topic) {
	for w, reader := range t.readers {
		for n := 0; n < history && reader.Take(&s.sample); n++ {
			// A reader that asks for less also gets what the others do.
			if writer, known := s.participant.Writers[s.sample.Writer]; known && s.matching(t, writer) != w {
				continue
			}
			t.swapped = restoreOrder(t.typeName, s.sample.Data, t.swapped)
			if t.first == nil && !t.asked.IsZero() {
				t.first, t.firstCame = append([]byte{}, s.sample.Data...), time.Now()
				s.undecided = cmp.Or(s.undecided, time.Now())
			}
			if t.planned && !s.take(t, w) {
				return
			}
			if t.isSensor() {
				break // the other topics have their turn
			}
		}
	}
}

// take uses the sample in hand. It returns false if it has ended the topic's readers.
func (s *session) take(t *topic, w cyclone.Writer) bool {
	now, m := time.Now(), t.message(s.sample.Data)
	if s.isStatus(t) {
		s.takeStatus(m)
	}
	capture, isSensor := s.live.Take(s.mailbox, m, func(series string, stamp time.Time) depth.Capture {
		if t.isSensor() {
			// The time of writing shows how long the driver took, though it has taken as long from its first reading on.
			s.mailbox.Clock().Date(series+" written", s.sample.Written, now)
			stamp = cmp.Or(stamp, s.sample.Written)
		}
		return s.mailbox.Clock().Date(series, stamp, now)
	})
	if !isSensor || t.isPicture() && now.Sub(t.taken) < s.options.Throttle {
		return true
	}
	if t.taken.IsZero() {
		s.noteSensor(t, w)
	}
	t.taken = now
	s.live.Put(s.mailbox, m, capture)
	if s.mailbox.Health().Received > 0 {
		s.request.Image = s.plan.Sensors[0].Topic // a camera that starts later does not take its place
	}
	if capture.Queued <= s.options.MaxLag || now.Sub(s.dropped) < patience {
		return true
	}
	// A new reader starts from the present. If the stamps stay behind, the clock learns that no queue is to blame.
	t.unsubscribe()
	s.mailbox.Clock().Reconnected()
	s.dropped, s.undecided = now, cmp.Or(s.undecided, now)
	return false
}

func (s *session) noteSensor(t *topic, w cyclone.Writer) {
	sensor, reliability := s.plan.Sensors[s.sensorIndex(t.name)], "best effort"
	if w.Reliable {
		reliability = "reliable"
	}
	text := fmt.Sprintf("%s from %s (%s)", cmp.Or(sensor.Name, "depth"), t.name, reliability)
	if sensor.CameraInfo != "" {
		text += fmt.Sprintf(", with the intrinsics of %s", sensor.CameraInfo)
	}
	s.live.Note(text)
}

func (s *session) sensorIndex(topic string) int {
	return slices.IndexFunc(s.plan.Sensors, func(sensor topics.Sensor) bool { return sensor.Topic == topic })
}

const stringType = "std_msgs/String"

// takeStatus reads a String. DDS does not carry the definitions of a robot's own types.
func (s *session) takeStatus(m topics.Message) {
	var text ros.String
	if m.Type != stringType || m.Decode(&text) != nil {
		s.live.Warn(m.Topic, errors.New("ros2.status takes only std_msgs/String: for another type, use rosbridge"))
		return
	}
	var fields any = map[string]any{"data": text.Data}
	if data := bytes.TrimSpace([]byte(text.Data)); json.Valid(data) && data[0] == '{' {
		_ = json.Unmarshal(data, &fields) // it is valid
	}
	report, err := s.options.Status.Report(fields)
	if err != nil {
		s.live.Warn(m.Topic, err)
	}
	if report != (depth.Report{}) {
		s.mailbox.PutReport(report)
	}
}
