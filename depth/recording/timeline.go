package recording

import "time"

// maxDelay is the most by which two messages may differ in how long they took to be recorded, and
// still be taken to have stamps of one clock.
const maxDelay = 3 * time.Second

// A timeline dates a bag's messages by their stamps, which say when they were captured. It keeps to the
// recorder's date, as stamps may count from a simulation's start or a camera's boot. A message whose
// stamp is missing, stands still, or is not of the main camera's clock goes by when it was recorded.
type timeline struct {
	main   timing
	others map[string]timing // by topic
}

// timing is that of a topic's last message.
type timing struct {
	stamp, recorded, time time.Time
	byStamp               bool
	epoch                 int // counts the breaks in the main camera's stamps
}

func (t timing) delay() time.Duration { return t.recorded.Sub(t.stamp) }

// continues reports whether t's stamp is a later one of the same clock.
func (t timing) continues(last timing) bool {
	return !last.stamp.IsZero() && t.stamp.After(last.stamp) && (t.delay()-last.delay()).Abs() < maxDelay
}

// lead returns the time of a frame of the main camera.
func (l *timeline) lead(stamp, recorded time.Time) time.Time {
	last, now := l.main, timing{stamp: stamp, recorded: recorded, time: recorded, byStamp: !stamp.IsZero() && !stamp.Equal(l.main.stamp)}
	switch {
	case now.continues(last):
		now.time, now.epoch = last.time.Add(stamp.Sub(last.stamp)), last.epoch
	case !last.recorded.IsZero():
		now.time, now.epoch = last.time.Add(recorded.Sub(last.recorded)), last.epoch+1
	case now.byStamp && now.delay().Abs() < maxDelay:
		now.time = stamp
	}
	l.main = now
	return now.time
}

// follow returns the time of a message of another topic, recorded within seconds of the last frame.
func (l *timeline) follow(topic string, stamp, recorded time.Time) time.Time {
	const maxLatency = time.Second // of a camera; a stamp that is older has more likely another clock
	if l.others == nil {
		l.others = map[string]timing{}
	}
	last, now := l.others[topic], timing{stamp: stamp, recorded: recorded, time: recorded}
	// A script that writes a bag in haste records it at another pace than its stamps go.
	sameClock := (now.delay()-l.main.delay()).Abs() < maxDelay || last.byStamp && now.continues(last) && last.epoch == l.main.epoch
	now.byStamp, now.epoch = l.main.byStamp && !stamp.IsZero() && !stamp.Equal(last.stamp) && sameClock, l.main.epoch
	switch late := l.main.recorded.Sub(l.main.time); {
	case now.byStamp:
		now.time = l.main.time.Add(stamp.Sub(l.main.stamp))
	case late < 0 || late > maxLatency:
		now.time = recorded.Add(-late)
	}
	l.others[topic] = now
	return now.time
}
