package rosbridge

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"time"

	"github.com/coder/websocket/wsjson"

	"github.com/depthwatch/depthwatch/depth/internal/redial"
	"github.com/depthwatch/depthwatch/depth/internal/topics"
)

const (
	// askAgain is how often a silent topic is asked for. The server refuses one that has no publisher
	// yet, as at boot, and says so only in its own log. It is longer than the longest throttle.
	askAgain = 3 * time.Second

	cameraInfoThrottle = time.Second
	poseThrottle       = 50 * time.Millisecond
	scanThrottle       = 100 * time.Millisecond

	// longQueue is for topics of which every message counts: tf has several publishers, and a brief
	// "arrived" must not be lost while frames fill the link.
	longQueue = 100

	asCBOR, asJSON = "cbor", "none" // as the protocol's compression
)

// A request is the protocol's subscribe operation. Sent again under its id, it replaces itself.
type request struct {
	Op           string `json:"op"`
	ID           string `json:"id"`
	Topic        string `json:"topic"`
	ThrottleRate int64  `json:"throttle_rate"` // milliseconds
	QueueLength  int    `json:"queue_length"`
	Compression  string `json:"compression"`
}

// A subscription is a topic on one connection.
type subscription struct {
	request
	sent     request
	heard    bool
	optional bool // nobody named it, so the robot may well have none
	isCamera bool
}

// newSubscriptions has the sensors last, so that what describes them comes before their first frames.
func (b *bridge) newSubscriptions() (all []*subscription) {
	add := func(topic string, throttle time.Duration, compression string) *subscription {
		s := &subscription{request: request{"subscribe", "depthwatch:" + topic, topic, throttle.Milliseconds(), 1, compression}}
		if topic != "" && !slices.ContainsFunc(all, func(other *subscription) bool { return other.Topic == topic }) {
			all = append(all, s)
		}
		return s
	}
	// Only sensors gain from CBOR, and some ROS 2 servers cannot encode CameraInfo's fixed arrays in it.
	for _, sensor := range b.plan.Sensors {
		add(sensor.CameraInfo, cameraInfoThrottle, asJSON)
	}
	add(b.options.Status.Topic, 0, asJSON).QueueLength = longQueue
	for _, topic := range b.plan.TF {
		s := add(topic, 0, asJSON)
		s.QueueLength, s.optional = longQueue, true
	}
	for _, topic := range b.plan.Poses {
		add(topic, poseThrottle, asJSON).optional = topic != b.options.Pose
	}
	for _, sensor := range b.plan.Sensors {
		compression := asCBOR
		if b.options.Encoding == "json" || b.needsJSON[sensor.Topic] {
			compression = asJSON
		}
		if topics.NamesScan(sensor.Topic) {
			add(sensor.Topic, min(b.options.Throttle, scanThrottle), compression)
		} else {
			add(sensor.Topic, b.pacer.throttle, compression).isCamera = true
		}
	}
	return all
}

// heardOn notes a message. When frames have come only as JSON, its form shows whether CBOR was to blame.
func (s *session) heardOn(m message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.subscriptions, func(sub *subscription) bool { return sub.Topic == m.Topic })
	if i < 0 || s.subscriptions[i].heard {
		return
	}
	sub := s.subscriptions[i]
	if sub.heard = true; !sub.isCamera {
		return
	}
	s.cameraCame = true
	if _, tried := s.needsJSON[m.Topic]; sub.Compression == asJSON && s.options.Encoding == "cbor" && !m.isCBOR {
		if s.needsJSON[m.Topic] = tried || m.inFragments; !s.needsJSON[m.Topic] {
			sub.Compression, sub.heard = asCBOR, false // the camera was only late
		} else if !tried {
			s.log.Info("frames are over the server's max_message_size, so they come as JSON: raise it, to spare both ends", "topic", m.Topic)
		}
	}
	s.wake()
}

// setThrottle changes the cameras' rate on the open connection.
func (s *session) setThrottle(throttle time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, sub := range s.subscriptions {
		if sub.isCamera {
			sub.ThrottleRate = throttle.Milliseconds()
		}
	}
	s.wake()
}

func (s *session) wake() {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

// due returns the requests to send: those that have changed, and in each round those of silent topics.
func (s *session) due(round int, isNew bool) (requests []request) {
	const rarely = int(mostPatience / askAgain) // rounds; each refusal is a line in the robot's log
	s.mu.Lock()
	defer s.mu.Unlock()
	cameraCame := s.cameraCame && round > 0 // and perhaps the rest of the robot with it
	for _, sub := range s.subscriptions {
		again := isNew && !sub.heard
		if sub.optional {
			again = again && (bits.OnesCount(uint(round)) == 1 && round < rarely || round%rarely == 0) || !sub.heard && cameraCame
		} else if again && round == 1 {
			s.live.Warn(sub.Topic, errors.New("nothing has come on it; asking until something does"))
		}
		// A server drops CBOR that is over its max_message_size without a word, and sends JSON in fragments.
		if again && round > 0 && sub.isCamera && s.options.Encoding == "cbor" {
			sub.Compression = map[string]string{asCBOR: asJSON, asJSON: asCBOR}[sub.Compression]
		}
		if again || sub.request != sub.sent {
			sub.sent, requests = sub.request, append(requests, sub.request)
		}
	}
	s.cameraCame = false
	return requests
}

// subscribe asks for each topic until it has been heard, and tells when a sensor has stopped.
func (s *session) subscribe(ctx context.Context) error {
	rounds := time.NewTicker(askAgain)
	defer rounds.Stop()
	var silence time.Duration
	for round, isNew := 0, true; ; {
		for _, request := range s.due(round, isNew) {
			if err := wsjson.Write(ctx, s.conn, request); err != nil {
				return fmt.Errorf("the connection was lost: %w", redial.Cause(err))
			}
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-s.changed:
			isNew = false
			continue
		case <-rounds.C:
			round, isNew = round+1, true
		}
		problem := s.checkSensors()
		if silence += askAgain; problem == nil {
			silence, s.silentFor = 0, leastSilence
		}
		// A ROS 2 server that subscribed before a best-effort camera started never matches it. Only a new connection helps.
		if silence >= s.silentFor {
			s.silentFor = min(2*s.silentFor, mostPatience)
			return problem
		}
	}
}

// leastSilence is how long a sensor is waited for on the first connection: a round for CBOR, and one for JSON.
const leastSilence = 2 * askAgain

// checkSensors gives each silent sensor its problem, and returns one of them.
func (s *session) checkSensors() (problem error) {
	if s.receivingSince.Load() != nil && time.Since(*s.receivingSince.Load()) > askAgain/2 {
		s.mailbox.SetProblem(errors.New("one frame takes seconds to come, so the link is too slow for them: use the compressedDepth topic"))
		return nil
	}
	for _, sensor := range s.live.Silent() {
		key := "rosbridge.image"
		if sensor.Name != "" {
			key = "sensors." + sensor.Name + ".camera.topic"
		}
		problem = fmt.Errorf("it answers, but nothing comes on %s: check %s, and that the sensor's driver runs", sensor.Topic, key)
		s.mailbox.Sensor(sensor.Name).SetProblem(fmt.Errorf("%s: %w", s.name, problem))
	}
	return problem
}
