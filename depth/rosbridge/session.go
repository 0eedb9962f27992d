package rosbridge

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/sync/errgroup"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/redial"
	"github.com/depthwatch/depthwatch/depth/ros"
)

const (
	pingInterval = 250 * time.Millisecond
	// timeout ends a connection that cannot be made, or over which nothing at all comes.
	timeout = 10 * time.Second
)

// A bridge is what outlasts a connection.
type bridge struct {
	options Options
	log     *slog.Logger
	images  imageReader
	camera  atomic.Pointer[camera]
}

// camera is what the last CameraInfo gave.
type camera struct {
	intrinsics depth.Intrinsics
	err        error
}

func newBridge(options Options, calibration depth.Calibration) *bridge {
	options.CameraInfo = options.cameraInfoTopic()
	b := &bridge{options: options, log: cmp.Or(options.Logger, slog.New(slog.DiscardHandler)), images: imageReader{calibration: calibration}}
	b.camera.Store(&camera{err: fmt.Errorf("nothing has come on %s: check rosbridge.camera_info", options.CameraInfo)})
	return b
}

// A session is one connection. One goroutine empties the socket as fast as it fills, and another
// decodes only the newest frame, so that a backlog never forms on this side.
type session struct {
	*bridge
	conn          *websocket.Conn
	mailbox       *depth.Mailbox
	subscriptions []*subscription

	newest chan waitingImage
	spare  chan *bytes.Buffer
	joiner fragments

	heard    atomic.Pointer[time.Time] // when anything last came
	caughtUp atomic.Pointer[time.Time] // all that the server wrote before this has come
}

type waitingImage struct {
	message
	buffer *bytes.Buffer // that the message lies in
}

func (b *bridge) session(ctx context.Context, address string, mailbox *depth.Mailbox) error {
	dialling, cancel := context.WithTimeout(ctx, timeout)
	conn, _, err := websocket.Dial(dialling, address, nil)
	cancel()
	if err != nil {
		if request, ok := errors.AsType[*url.Error](err); ok {
			err = request.Err // without the URL
		}
		return fmt.Errorf("%w: is rosbridge_websocket running?", redial.Cause(err))
	}
	defer func() { _ = conn.CloseNow() }() // it may be closed already
	conn.SetReadLimit(maxMessageSize)
	s := b.newSession(conn, mailbox)
	group, ctx := errgroup.WithContext(ctx)
	for _, task := range []func(context.Context) error{s.read, s.decodeImages, s.subscribe, s.ping} {
		group.Go(func() error { return task(ctx) })
	}
	return group.Wait()
}

func (b *bridge) newSession(conn *websocket.Conn, mailbox *depth.Mailbox) *session {
	s := &session{
		bridge: b, conn: conn, mailbox: mailbox, subscriptions: b.options.subscriptions(),
		newest: make(chan waitingImage, 1),
		spare:  make(chan *bytes.Buffer, 3), // one being read, one waiting, one being decoded
	}
	for range cap(s.spare) {
		s.spare <- new(bytes.Buffer)
	}
	now := time.Now()
	s.heard.Store(&now)
	s.caughtUp.Store(&now)
	return s
}

func (s *session) read(ctx context.Context) error {
	for {
		buffer := <-s.spare
		buffer.Reset()
		kind, body, err := s.conn.Reader(ctx)
		if err == nil {
			_, err = io.Copy(buffer, body)
		}
		if errors.Is(err, io.EOF) {
			return errors.New("the server hung up")
		} else if err != nil {
			return fmt.Errorf("the connection was lost: %w", redial.Cause(err))
		}
		s.heard.Store(new(time.Now()))
		s.dispatch(buffer, kind == websocket.MessageBinary)
	}
}

// dispatch acts on the message in buffer. It gives the buffer back, or passes it on with an image.
func (s *session) dispatch(buffer *bytes.Buffer, isCBOR bool) {
	m, err := parseMessage(buffer.Bytes(), isCBOR)
	if err == nil && m.Op == "fragment" {
		var whole []byte
		if whole, err = s.joiner.add(m); whole != nil {
			m, err = parseMessage(whole, false)
		}
	}
	switch {
	case err != nil:
		s.mailbox.Refuse(fmt.Errorf("a message from rosbridge is unreadable: %w", err))
	case m.Op == "status":
		s.log.Warn("rosbridge says", "message", fmt.Sprintf("%.300s", m.Msg))
	case m.Op == "publish":
		s.markHeard(m.Topic)
		if m.Topic == s.options.Image {
			s.offer(waitingImage{m, buffer})
			return
		}
		s.takeSmall(m)
	}
	s.spare <- buffer
}

// offer puts an image in the place of any that still waits.
func (s *session) offer(image waitingImage) {
	select {
	case overtaken := <-s.newest:
		s.mailbox.Skip()
		s.spare <- overtaken.buffer
	default:
	}
	s.newest <- image
}

// takeSmall handles the other topics. Pose and status may share one.
func (s *session) takeSmall(m message) {
	put := func(topic string, report depth.Report, err error) {
		if err != nil {
			s.log.Warn("a message from rosbridge cannot be used", "topic", topic, "error", err)
		}
		if report != (depth.Report{}) {
			s.mailbox.PutReport(report)
		}
	}
	if m.Topic == s.options.CameraInfo {
		var info ros.CameraInfo
		var c camera
		if c.err = m.unmarshal(&info); c.err == nil {
			c.intrinsics, c.err = info.Intrinsics(s.options.Image)
		}
		s.camera.Store(&c)
	}
	if topic := s.options.Pose; topic != "" && m.Topic == topic {
		report, err := poseReport(m)
		put(topic, report, err)
	}
	if topic := s.options.Status.Topic; topic != "" && m.Topic == topic {
		report, err := s.options.Status.report(m)
		put(topic, report, err)
	}
}

func (s *session) decodeImages(ctx context.Context) error {
	var meter lagMeter
	for {
		select {
		case image := <-s.newest:
			err := s.takeImage(image.message, &meter)
			s.spare <- image.buffer
			if err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// takeImage fails only when the link lags. A frame that waited in the server's buffers would
// otherwise arrive looking new. Two witnesses must agree: stamps alone also fall behind in a slow
// simulation, and pings alone go unanswered by some relays.
func (s *session) takeImage(m message, meter *lagMeter) error {
	arrived := time.Now()
	picture, stamp, err := s.images.read(m)
	if err != nil {
		s.mailbox.Refuse(err)
		return nil
	}
	if lag := min(meter.add(stamp, arrived), arrived.Sub(*s.caughtUp.Load())); lag > s.options.MaxLag {
		return fmt.Errorf("frames are over %s late, so the link is too slow for them: raise rosbridge.throttle, or use the compressedDepth topic", s.options.MaxLag)
	}
	s.mailbox.PutFrame(func(f *depth.Frame) error {
		camera := s.camera.Load()
		err := s.images.decode(f, picture, camera.intrinsics)
		if errors.Is(err, depth.ErrNoIntrinsics) && camera.err != nil {
			return fmt.Errorf("%w (%w)", err, camera.err)
		}
		return err
	})
	return nil
}

// ping finds a dead link, and measures the backlog: the answer waits behind all that was written before it.
func (s *session) ping(ctx context.Context) error {
	for {
		sent := time.Now()
		waiting, cancel := context.WithTimeout(ctx, timeout)
		err := s.conn.Ping(waiting)
		cancel()
		switch {
		case err == nil:
			s.caughtUp.Store(&sent)
			s.heard.Store(new(time.Now()))
		case time.Since(*s.heard.Load()) >= timeout:
			return fmt.Errorf("the server has been silent for %s", timeout)
		}
		if err := sleep(ctx, pingInterval); err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
