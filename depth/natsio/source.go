package natsio

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/depthwatch/depthwatch/depth"
)

// hdFrameSize is more than a stock server lets through.
const hdFrameSize = 1280 * 720 * 2

// source is the receiving end of some of an entity's subjects.
type source struct {
	*depth.Mailbox
	conn          *Conn
	subscriptions []*nats.Subscription
	shortcuts     []func() // each removes one
	backlog       backlog  // an outside server's
	reports       *backlog

	open    context.Context // ends with Close
	stop    context.CancelFunc
	workers sync.WaitGroup
}

// Open returns the main camera's frames and the robot reports that are published for the entity.
// Closing the source leaves the connection open.
func (c *Conn) Open(calibration depth.Calibration) (depth.LiveSource, error) {
	return c.OpenSensors(map[string]depth.Calibration{"": calibration})
}

// OpenReports returns the entity's robot reports alone, for a sidecar whose frames come another way.
func (c *Conn) OpenReports() (depth.LiveSource, error) { return c.OpenSensors(nil) }

// OpenSensors returns the robot reports, and the frames or scans of the sensors with these names. The
// main camera's name is empty.
func (c *Conn) OpenSensors(sensors map[string]depth.Calibration) (depth.LiveSource, error) {
	s := &source{Mailbox: depth.NewMailbox(), conn: c}
	s.SetMaxLag(c.maxLag)
	s.reports = s.backlogOf(c.prefix + robotSubject)
	s.open, s.stop = context.WithCancel(context.Background())
	s.workers.Go(func() { s.Clock().Watch(s.open) })
	if c.embedded == nil && c.maxLag > 0 && len(sensors) > 0 {
		s.workers.Go(func() { s.backlog.watch(s.open, c) })
	}
	handlers := map[string]nats.MsgHandler{c.prefix + robotSubject: s.onReport}
	for name, calibration := range sensors {
		more, err := s.addSensor(name, calibration)
		if err != nil {
			return nil, errors.Join(err, s.Close())
		}
		maps.Copy(handlers, more)
	}
	for subject, handler := range handlers {
		subscription, err := c.client.Subscribe(subject, handler)
		if err != nil {
			return nil, errors.Join(err, s.Close())
		}
		s.subscriptions = append(s.subscriptions, subscription)
		s.shortcut(subject, handler)
	}
	// So that nothing published from now on is missed. A server that is away is told when it is back.
	_ = c.Flush()
	return s, nil
}

// addSensor returns the handlers of a sensor's subjects.
func (s *source) addSensor(name string, calibration depth.Calibration) (map[string]nats.MsgHandler, error) {
	c := s.conn
	if err := checkSensorName(name); err != nil {
		return nil, err
	}
	r := newReceiver(s, name, calibration)
	silence := fmt.Errorf("no frame has been published to %s yet", r.subject)
	if limit := c.client.MaxPayload(); c.Problem() == nil && limit < hdFrameSize {
		silence = fmt.Errorf("%w; this server's max_payload of %d bytes is too small for 1280x720", silence, limit)
	}
	r.slot.SetProblem(silence)
	handlers := map[string]nats.MsgHandler{c.subject(cameraSubject, name): r.onCamera, c.subject(clockSubject, name): s.onClock}
	if c.embedded != nil {
		return handlers, s.tap(r.subject, r.take)
	}
	handlers[r.subject] = r.onFrame
	return handlers, nil
}

// tap takes a subject from the embedded server, until the source is closed or the server stops.
func (s *source) tap(subject string, handle nats.MsgHandler) error {
	t, err := s.conn.openTap(subject)
	if err != nil {
		return err
	}
	s.shortcut(subject, handle)
	s.workers.Go(func() {
		// The server cuts off a subscriber that was long starved of CPU, and admits none once it has stopped.
		for err := error(nil); err == nil; t, err = s.conn.openTap(subject) {
			if _ = t.run(s.open, handle); s.open.Err() != nil {
				return
			}
		}
	})
	return nil
}

// shortcut lets the embedded server's door call the handler of a subscription, until the source is closed.
func (s *source) shortcut(subject string, handle nats.MsgHandler) {
	if door := s.conn.embedded; door != nil {
		s.shortcuts = append(s.shortcuts, door.shortcuts.add(&interest{subject: subject, handle: handle}))
	}
}

func (s *source) onClock(message *nats.Msg) {
	headers := headerReader{header: message.Header}
	s.Clock().Date(message.Subject, headers.time(), time.Now())
}

// onReport also answers a sender that asks, since a refusal is otherwise seen only in the log.
func (s *source) onReport(message *nats.Msg) {
	answer := "ok"
	if report, err := depth.ParseReport(message.Data); err != nil {
		answer = err.Error()
		s.conn.log.Warn("a robot report was refused", "subject", message.Subject, "error", err)
	} else {
		if waited := s.reports.beyond(s.conn.maxLag); waited > 0 && report.Stamp == 0 {
			report.Time = time.Now().Add(-waited)
		}
		s.PutReport(report)
	}
	if message.Reply != "" {
		_ = message.Respond([]byte(answer)) // the sender's request times out
	}
}

// Health implements [depth.LiveSource].
func (s *source) Health() depth.Health { return s.SensorHealth("") }

// SensorHealth returns the health of the sensor with that name.
func (s *source) SensorHealth(name string) depth.Health {
	health := s.Mailbox.SensorHealth(name)
	if err := s.conn.Problem(); err != nil {
		health.Problem = err.Error()
	}
	return health
}

// Close implements [depth.Source].
func (s *source) Close() error {
	for _, remove := range s.shortcuts {
		remove()
	}
	for _, subscription := range s.subscriptions {
		_ = subscription.Unsubscribe() // fails only when it has ended already
	}
	s.stop()
	s.workers.Wait()
	return nil
}
