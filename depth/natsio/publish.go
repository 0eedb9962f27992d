package natsio

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/redial"
)

// PublishFrame sends a frame's pixels, calibration and origin. It waits while the server is slow.
// While the server is away the frame is dropped, with an [ErrAway].
func (c *Conn) PublishFrame(f *depth.Frame) error {
	if err := f.Validate(); err != nil {
		return err
	}
	err := c.publish(&nats.Msg{
		Subject: c.prefix + framesSubject,
		Header:  frameHeader(f),
		Data:    depth.Bytes(f.Pix[:(f.Height-1)*f.Stride+f.Width]),
	})
	if errors.Is(err, nats.ErrMaxPayload) {
		return fmt.Errorf("a %dx%d frame is %d bytes, and NATS at %s takes %d a message: put max_payload: 8MB in that server's configuration",
			f.Width, f.Height, 2*f.Stride*f.Height, c.url, c.client.MaxPayload())
	}
	return err
}

// PublishReport sends a robot report. While the server is away it is dropped, with an [ErrAway].
func (c *Conn) PublishReport(report depth.Report) error {
	if err := report.Validate(); err != nil {
		return err
	}
	data, err := json.Marshal(report)
	if err != nil {
		return err
	}
	return c.publish(&nats.Msg{Subject: c.prefix + robotSubject, Data: data})
}

// PublishSummary sends a copy of a summary's JSON. It never waits, so the hot loop may call it:
// what a slow or absent server cannot take is dropped.
func (c *Conn) PublishSummary(summary []byte) {
	select {
	case c.summaries <- bytes.Clone(summary):
	default:
	}
}

func (c *Conn) sendSummaries() {
	subject := c.prefix + summarySubject
	for {
		select {
		case summary := <-c.summaries:
			_ = c.client.Publish(subject, summary) // fails only while away, which Problem tells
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
