package redial

import (
	"errors"
	"time"

	"github.com/depthwatch/depthwatch/depth"
)

// A backlog has stopped growing when it has gained less than leastGrowth in settleTime.
const (
	leastGrowth = 100 * time.Millisecond
	settleTime  = 2 * time.Second
)

// A Feed dates and delivers the frames of one session whose timestamps start anew with it.
type Feed struct {
	mailbox *depth.Mailbox
	peak    time.Duration // of the backlog
	peakAt  time.Time
}

// NewFeed starts a session's feed, and has the mailbox's clock forget the last one's timestamps.
func NewFeed(mailbox *depth.Mailbox) *Feed {
	mailbox.Clock().Reset()
	return &Feed{mailbox: mailbox}
}

// Put offers a frame that has just come, with its stamp or a zero one. It fails when the session is to
// end, to drop a backlog that no longer grows. While one does, a new session would only fill again.
func (f *Feed) Put(stamp time.Time, fill func(*depth.Frame) error) error {
	now := time.Now()
	capture := f.mailbox.Clock().Date("frames", stamp, now)
	f.mailbox.Sensor("").PutFrame(capture, fill)
	switch {
	case capture.Queued <= depth.DefaultMaxLag:
		f.peak = 0
	case capture.Queued > f.peak+leastGrowth:
		f.peak, f.peakAt = capture.Queued, now
	case now.Sub(f.peakAt) >= settleTime:
		return errors.New(f.mailbox.Health().Problem)
	}
	return nil
}
