package natsio

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/redial"
)

// clockInterval is how often a sensor's publisher tells the time in a message too small to be held up.
// Without that, a link that is slow from the first frame on would pass for a clock that is behind.
const clockInterval = time.Second

// PublishFrame sends a frame on its sensor's subject, with its time, calibration, placement and origin.
// It returns once the server has it, so that frames never queue on a slow link: publish the newest
// one next. While the server is away the frame is dropped, with an [ErrAway].
func (c *Conn) PublishFrame(f *depth.Frame) error {
	if err := f.Validate(); err != nil {
		return err
	}
	err := c.publishSensor(f.Sensor, frameHeader(f), depth.Bytes(f.Pix[:(f.Height-1)*f.Stride+f.Width]))
	if errors.Is(err, nats.ErrMaxPayload) {
		return fmt.Errorf("a %dx%d frame is %d bytes, and NATS at %s takes %d a message: put max_payload: 8MB in that server's configuration",
			f.Width, f.Height, 2*f.Stride*f.Height, c.url, c.client.MaxPayload())
	}
	return err
}

// PublishScan is [Conn.PublishFrame] for a scan, which must name its sensor.
func (c *Conn) PublishScan(s *depth.Scan) error {
	if s.Sensor == "" {
		return errors.New("a scan needs the name of its sensor")
	}
	data, err := binary.Append(nil, binary.LittleEndian, s.Ranges)
	if err = cmp.Or(s.Validate(), err); err != nil {
		return err
	}
	return c.publishSensor(s.Sensor, scanHeader(s), data)
}

func (c *Conn) publishSensor(name string, header nats.Header, data []byte) error {
	if err := checkSensorName(name); err != nil {
		return err
	}
	if told, ok := c.toldTime.Load(name); !ok || time.Since(told.(time.Time)) >= clockInterval {
		if err := c.publish(&nats.Msg{Subject: c.subject(clockSubject, name), Header: timeHeaderOf(time.Now())}); err != nil {
			return err
		}
		c.toldTime.Store(name, time.Now())
	}
	header.Set(senderHeader, c.id)
	if err := c.publish(&nats.Msg{Subject: c.subject(framesSubject, name), Header: header, Data: data}); err != nil {
		return err
	}
	return c.Flush()
}

// PublishReport sends a robot report, with its Stamp or else its time of capture. While the server is away
// it is dropped, with an [ErrAway].
func (c *Conn) PublishReport(report depth.Report) error {
	report.Stamp = cmp.Or(report.Stamp, depth.UnixTimeOf(captured(report.Time, 0, report.Origin)))
	if err := report.Validate(); err != nil {
		return err
	}
	data, err := json.Marshal(report)
	if err != nil {
		return err
	}
	return c.publish(&nats.Msg{Subject: c.prefix + robotSubject, Data: data})
}

// SummaryWanted reports whether a summary may have a subscriber. Only of the embedded server is that known.
func (c *Conn) SummaryWanted() bool {
	return c.embedded == nil || c.embedded.shortcuts.wanted(c.summarySubject)
}

// PublishSummary sends a copy of a summary's JSON. It never waits, so the hot loop may call it:
// what a slow or absent server cannot take is dropped.
func (c *Conn) PublishSummary(summary []byte) {
	if c.embedded != nil && c.embedded.shortcuts.send(c.summarySubject, summary) {
		return
	}
	select {
	case c.summaries <- bytes.Clone(summary):
	default:
	}
}

func (c *Conn) sendSummaries() {
	for {
		select {
		case summary := <-c.summaries:
			_ = c.client.Publish(c.summarySubject, summary) // fails only while away, which Problem tells
		case <-c.closed:
			return
		}
	}
}

// Flush waits until the server has taken the frames, reports and subscriptions sent so far.
func (c *Conn) Flush() error {
	if err := c.Problem(); err != nil {
		return err
	}
	return c.away(c.client.FlushTimeout(writeTimeout))
}

func (c *Conn) publish(message *nats.Msg) error {
	if err := c.Problem(); err != nil {
		return err
	}
	err := c.client.PublishMsg(message)
	if errors.Is(err, nats.ErrMaxPayload) {
		return err
	}
	return c.away(err)
}

// away marks the failure of a write, which can come before the client has noticed the loss.
func (c *Conn) away(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w at %s: %w", ErrAway, c.url, redial.Cause(err))
}
