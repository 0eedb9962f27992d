package natsio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats.go"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/ros"
)

// hdFrameSize is more than a stock server lets through.
const hdFrameSize = 1280 * 720 * 2

// source is the receiving end of some of an entity's subjects.
type source struct {
	*depth.Mailbox
	conn          *Conn
	calibration   depth.Calibration
	subscriptions []*nats.Subscription
	backlog       backlog
	scene         depth.SceneCheck
	camera        atomic.Pointer[camera]

	open    context.Context // ends with Close
	stop    context.CancelFunc
	workers sync.WaitGroup
}

// camera is what the last message on the camera subject gave.
type camera struct {
	intrinsics depth.Intrinsics
	err        error
}

func (c *Conn) newSource(calibration depth.Calibration) *source {
	s := &source{Mailbox: depth.NewMailbox(), conn: c, calibration: calibration}
	s.open, s.stop = context.WithCancel(context.Background())
	s.camera.Store(new(camera))
	return s
}

// Open returns the frames and robot reports that are published for the entity.
// Closing the source leaves the connection open.
func (c *Conn) Open(calibration depth.Calibration) (depth.LiveSource, error) {
	s := c.newSource(calibration)
	silence := fmt.Errorf("no frame has been published to %s yet", c.prefix+framesSubject)
	if limit := c.client.MaxPayload(); c.Problem() == nil && limit < hdFrameSize {
		silence = fmt.Errorf("%w; this server's max_payload of %d bytes is too small for 1280x720", silence, limit)
	}
	s.SetProblem(silence)
	handlers := map[string]nats.MsgHandler{cameraSubject: s.onCamera, robotSubject: s.onReport}
	if c.embedded != nil {
		if err := s.tapFrames(); err != nil {
			return nil, err
		}
		return s.subscribe(handlers)
	}
	if c.maxLag > 0 {
		s.workers.Go(func() { s.backlog.watch(s.open, c) })
	}
	handlers[framesSubject] = s.onFrame
	return s.subscribe(handlers)
}

// tapFrames takes the frames from the embedded server, until the source is closed or the server stops.
func (s *source) tapFrames() error {
	subject := s.conn.prefix + framesSubject
	t, err := s.conn.openTap(subject)
	if err != nil {
		return err
	}
	s.workers.Go(func() {
		// The server cuts off a subscriber that was long starved of CPU, and admits none once it has stopped.
		for err := error(nil); err == nil; t, err = s.conn.openTap(subject) {
			if _ = t.run(s.open, s.takeFrame); s.open.Err() != nil {
				return
			}
		}
	})
	return nil
}

// OpenReports returns the entity's robot reports alone, for a sidecar whose frames come another way.
func (c *Conn) OpenReports() (depth.LiveSource, error) {
	s := c.newSource(depth.Calibration{})
	return s.subscribe(map[string]nats.MsgHandler{robotSubject: s.onReport})
}

func (s *source) subscribe(handlers map[string]nats.MsgHandler) (depth.LiveSource, error) {
	for subject, handler := range handlers {
		subscription, err := s.conn.client.Subscribe(s.conn.prefix+subject, handler)
		if err != nil {
			return nil, errors.Join(err, s.Close())
		}
		s.subscriptions = append(s.subscriptions, subscription)
	}
	// So that nothing published from now on is missed. A server that is away is told when it is back.
	_ = s.conn.Flush()
	return s, nil
}

func (s *source) onFrame(message *nats.Msg) {
	// NATS keeps the old and drops the new when its reader lags. The count includes this message.
	if pending, _, _ := message.Sub.Pending(); pending > 1 {
		s.Skip()
	} else if err := s.backlog.check(s.conn.maxLag); err != nil {
		s.Refuse(err)
	} else {
		s.takeFrame(message)
	}
}

func (s *source) takeFrame(message *nats.Msg) {
	s.PutFrame(func(f *depth.Frame) error {
		camera := s.camera.Load()
		err := decodeFrame(f, message, camera.intrinsics, s.calibration)
		switch {
		case errors.Is(err, depth.ErrNoIntrinsics):
			return cmp.Or(camera.err, fmt.Errorf("%w; or send an Intrinsics header, or a CameraInfo to %s", err, s.conn.prefix+cameraSubject))
		case err != nil:
			return err
		}
		return s.scene.Check(f)
	})
}

func (s *source) onCamera(message *nats.Msg) {
	var info ros.CameraInfo
	var c camera
	if c.err = ros.Unmarshal(ros.CDR, message.Data, &info); c.err == nil {
		headers := headerReader{header: message.Header}
		c.intrinsics, c.err = info.Intrinsics(headers.text(topicHeader))
	}
	s.camera.Store(&c)
}

// onReport also answers a sender that asks, since a refusal is otherwise seen only in the log.
func (s *source) onReport(message *nats.Msg) {
	answer := "ok"
	if report, err := depth.ParseReport(message.Data); err != nil {
		answer = err.Error()
		s.conn.log.Warn("a robot report was refused", "subject", message.Subject, "error", err)
	} else {
		s.PutReport(report)
	}
	if message.Reply != "" {
		_ = message.Respond([]byte(answer)) // the sender's request times out
	}
}

// Health implements [depth.LiveSource].
func (s *source) Health() depth.Health {
	health := s.Mailbox.Health()
	if err := s.conn.Problem(); err != nil {
		health.Problem = err.Error()
	}
	return health
}

// Close implements [depth.Source].
func (s *source) Close() error {
	for _, subscription := range s.subscriptions {
		_ = subscription.Unsubscribe() // fails only when it has ended already
	}
	s.stop()
	s.workers.Wait()
	return nil
}
