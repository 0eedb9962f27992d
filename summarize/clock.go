package summarize

import "time"

const (
	// frameInterval is what a reading without a time is taken to follow the last by.
	frameInterval = time.Second / 30
	// setBack is how much earlier than the last a reading must be for its clock to have been set back,
	// as when a recording starts again. Less is one sensor being later than another.
	setBack = 1500 * time.Millisecond
	// longestPause keeps a leap of the clock from costing the seconds their precision.
	longestPause = 24 * time.Hour
)

// clock turns the readings' times into seconds that start at 1 and never run far backwards.
type clock struct {
	stamp   time.Time // of the newest reading
	now     float64   // likewise, in seconds
	started bool
}

// seconds returns those of a time near the newest reading.
func (c *clock) seconds(t time.Time) float64 {
	if !c.started {
		c.stamp, c.now, c.started = t, 1, true
	}
	return c.now + t.Sub(c.stamp).Seconds()
}

// tick takes a reading's time, which may be zero, and returns its seconds.
func (c *clock) tick(t time.Time) (seconds float64, wasSetBack bool) {
	if t.IsZero() {
		t = c.stamp.Add(frameInterval)
	}
	seconds = c.seconds(t)
	switch since := t.Sub(c.stamp); {
	case since < -setBack || since > longestPause:
		wasSetBack = since < 0
		if seconds = c.now + longestPause.Seconds(); wasSetBack {
			seconds = c.now + frameInterval.Seconds()
		}
	case since < 0:
		return seconds, false
	}
	c.stamp, c.now = t, seconds
	return seconds, wasSetBack
}
