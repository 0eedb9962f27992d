package rosbridge

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/coder/websocket/wsjson"

	"github.com/depthwatch/depthwatch/depth/internal/redial"
)

const (
	// askAgain is how often a silent topic is asked for. The server refuses one that has no publisher
	// yet, as at boot, and says so only in its own log. It is longer than the longest throttle.
	askAgain = 3 * time.Second

	cameraInfoThrottle = time.Second
	poseThrottle       = 50 * time.Millisecond
)

// A subscription is the protocol's subscribe operation. Sent again under its id, it replaces itself.
type subscription struct {
	Op           string `json:"op"`
	ID           string `json:"id"`
	Topic        string `json:"topic"`
	ThrottleRate int64  `json:"throttle_rate"` // milliseconds
	QueueLength  int    `json:"queue_length"`
	Compression  string `json:"compression"`

	heard atomic.Bool
}

// subscriptions has the calibration first, so that it comes before the first frame.
func (o Options) subscriptions() []*subscription {
	var all []*subscription
	add := func(topic string, throttle time.Duration, encoding string) {
		if topic == "" || slices.ContainsFunc(all, func(s *subscription) bool { return s.Topic == topic }) {
			return
		}
		s := &subscription{Op: "subscribe", ID: "depthwatch:" + topic, Topic: topic, ThrottleRate: throttle.Milliseconds(), QueueLength: 1, Compression: "none"}
		if encoding == "cbor" {
			s.Compression = encoding
		}
		all = append(all, s)
	}
	// Only frames gain from CBOR, and some ROS 2 servers cannot encode CameraInfo's fixed arrays in it.
	add(o.CameraInfo, cameraInfoThrottle, "json")
	add(o.Status.Topic, 0, "json") // a brief "arrived" must not be missed
	add(o.Pose, poseThrottle, "json")
	add(o.Image, o.Throttle, o.Encoding)
	return all
}

func (s *session) markHeard(topic string) {
	for _, subscription := range s.subscriptions {
		if subscription.Topic == topic {
			subscription.heard.Store(true)
		}
	}
}

// subscribe asks for each topic until it has been heard, and tells when frames have stopped.
func (s *session) subscribe(ctx context.Context) error {
	for round := 0; ; round++ {
		for _, subscription := range s.subscriptions {
			if subscription.heard.Load() {
				continue
			}
			if round == 1 {
				s.log.Warn("nothing has come on a topic; asking until something does", "topic", subscription.Topic)
			}
			if err := wsjson.Write(ctx, s.conn, subscription); err != nil {
				return fmt.Errorf("the connection was lost: %w", redial.Cause(err))
			}
		}
		before := s.mailbox.Health()
		if err := sleep(ctx, askAgain); err != nil {
			return err
		}
		if now := s.mailbox.Health(); now.Received == before.Received && now.Refused == before.Refused {
			s.mailbox.SetProblem(fmt.Errorf("rosbridge answers, but nothing comes on %s: check rosbridge.image, and that the camera's driver runs", s.options.Image))
		}
	}
}
