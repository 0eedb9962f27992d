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
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/sync/errgroup"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/redial"
	"github.com/depthwatch/depthwatch/depth/internal/topics"
)

// timeout ends a connection that cannot be made, or over which nothing at all comes.
const timeout = 10 * time.Second

// A bridge is what outlasts a connection.
type bridge struct {
	name    string // for messages
	options Options
	log     *slog.Logger
	plan    topics.Plan
	live    *topics.Live

	pacer     pacer           // the reader's
	silentFor time.Duration   // how long a sensor may be silent before the connection is made anew
	needsJSON map[string]bool // by topic, once JSON was tried; under the session's lock
}

func newBridge(name string, options Options, plan topics.Plan, calibration depth.Calibration) *bridge {
	b := &bridge{
		name: name, options: options, log: cmp.Or(options.Logger, slog.New(slog.DiscardHandler)),
		plan: plan, live: topics.NewLive(options.request(), calibration, options.Logger),
		pacer: newPacer(options), silentFor: leastSilence, needsJSON: map[string]bool{},
	}
	b.live.Follow(b.plan)
	return b
}

// A session is one connection. One goroutine empties the socket as fast as it fills, and one for each
// sensor decodes only its newest message, so that a backlog never forms on this side.
type session struct {
	*bridge
	conn    *websocket.Conn
	mailbox *depth.Mailbox

	mu            sync.Mutex
	subscriptions []*subscription
	cameraCame    bool          // a camera has been heard for the first time
	changed       chan struct{} // a subscription has

	decoders       map[string]*decoder // by topic
	spare          chan *bytes.Buffer
	joiner         fragments
	link           link
	receivingSince atomic.Pointer[time.Time] // nil between messages
}

// A decoder is one sensor's.
type decoder struct {
	newest chan waiting
	pixels []byte
}

type waiting struct {
	topics.Message
	capture depth.Capture
	buffer  *bytes.Buffer // that the message lies in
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
	group.Go(func() error { return s.read(ctx) })
	group.Go(func() error { return s.subscribe(ctx) })
	group.Go(func() error { return s.link.ping(ctx, conn) })
	for _, d := range s.decoders {
		group.Go(func() error { return s.decode(ctx, d) })
	}
	return group.Wait()
}

func (b *bridge) newSession(conn *websocket.Conn, mailbox *depth.Mailbox) *session {
	s := &session{
		bridge: b, conn: conn, mailbox: mailbox, subscriptions: b.newSubscriptions(), changed: make(chan struct{}, 1),
		decoders: map[string]*decoder{},
		spare:    make(chan *bytes.Buffer, 1+2*len(b.plan.Sensors)), // one being read; for each sensor one waiting and one being decoded
	}
	for range cap(s.spare) {
		s.spare <- new(bytes.Buffer)
	}
	for _, sensor := range b.plan.Sensors {
		s.decoders[sensor.Topic] = &decoder{newest: make(chan waiting, 1)}
	}
	mailbox.SetMaxLag(b.options.MaxLag)
	b.live.Reconnected()
	s.link.heard.Store(new(time.Now()))
	return s
}

func (s *session) read(ctx context.Context) error {
	for {
		buffer := <-s.spare
		buffer.Reset()
		kind, body, err := s.conn.Reader(ctx)
		began := time.Now()
		if err == nil {
			s.receivingSince.Store(&began)
			_, err = io.Copy(buffer, s.link.watch(body))
			s.receivingSince.Store(nil)
		}
		if errors.Is(err, io.EOF) {
			return errors.New("the server hung up")
		} else if err != nil {
			return fmt.Errorf("the connection was lost: %w", redial.Cause(err))
		}
		if err := s.dispatch(buffer, kind == websocket.MessageBinary, began); err != nil {
			return err
		}
	}
}

// dispatch acts on the message in buffer, whose first byte came at a time. It gives the buffer back,
// or passes it on with a sensor's message. It fails only when the connection should be made anew.
func (s *session) dispatch(buffer *bytes.Buffer, isCBOR bool, began time.Time) error {
	m, err := parseMessage(buffer.Bytes(), isCBOR)
	if m.began = began; err == nil && m.Op == "fragment" {
		m, err = s.joiner.add(m)
	}
	switch {
	case err != nil:
		s.mailbox.Refuse(fmt.Errorf("a message from rosbridge is unreadable: %w", err))
	case m.Op == "status":
		s.live.Warn("", fmt.Errorf("rosbridge says %s", m.Msg))
	case m.Op == "publish":
		s.heardOn(m)
		if d := s.decoders[m.Topic]; d != nil {
			return s.offer(d, m, buffer)
		}
		s.takeSmall(m)
	}
	s.spare <- buffer
	return nil
}

// offer puts a sensor's message in the place of any that still waits.
func (s *session) offer(d *decoder, m message, buffer *bytes.Buffer) error {
	typed := m.typed(&d.pixels)
	capture, _ := s.live.Take(s.mailbox, typed, s.dater(m))
	select {
	case overtaken := <-d.newest:
		s.live.Slot(s.mailbox, m.Topic).Skip()
		s.spare <- overtaken.buffer
	default:
	}
	d.newest <- waiting{typed, capture, buffer}
	if capture.Slept || capture.Frozen || topics.NamesScan(m.Topic) && len(s.decoders) > 1 {
		return nil
	}
	before := s.pacer.throttle
	if s.pacer.frame(time.Now(), capture.Queued, time.Since(m.began)) {
		return fmt.Errorf("frames are over %s late, so the link is too slow for them: use the compressedDepth topic. "+
			"If their stamps are a simulation's, set use_sim_time", s.options.MaxLag)
	}
	if s.pacer.throttle != before {
		s.log.Info("fitting the rate of frames to the link", "throttle", s.pacer.throttle)
		s.setThrottle(s.pacer.throttle)
	}
	return nil
}

// takeSmall handles the other topics.
func (s *session) takeSmall(m message) {
	s.live.Take(s.mailbox, m.typed(new([]byte)), s.dater(m))
	if topic := s.options.Status.Topic; topic == "" || m.Topic != topic {
		return
	}
	var fields any
	_ = m.unmarshal(&fields) // one that is damaged lacks every field
	report, err := s.options.Status.Report(fields)
	if err != nil {
		s.live.Warn(m.Topic, err)
	}
	if report != (depth.Report{}) {
		report.Time = s.dater(m)("", time.Time{}).Time
		s.mailbox.PutReport(report)
	}
}

func (s *session) dater(m message) topics.Dater {
	return func(series string, stamp time.Time) depth.Capture {
		return s.link.date(s.mailbox.Clock(), series, stamp, m.began, s.decoders[m.Topic] != nil || m.Topic == "/tf" || m.Topic == "/odom")
	}
}

func (s *session) decode(ctx context.Context, d *decoder) error {
	for {
		select {
		case w := <-d.newest:
			s.live.Put(s.mailbox, w.Message, w.capture)
			s.spare <- w.buffer
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
