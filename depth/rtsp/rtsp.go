// Package rtsp receives depth over RTSP, as GStreamer's rtpgstpay sends it in GRAY16_LE.
//
// Video codecs cannot carry 16-bit depth exactly, so every other stream is refused. The connection
// is TCP, and a frame that lost a packet on the sender's side is dropped, never patched.
package rtsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/bluenviron/gortsplib/v4"
	"github.com/bluenviron/gortsplib/v4/pkg/base"
	"github.com/bluenviron/gortsplib/v4/pkg/description"
	"github.com/bluenviron/gortsplib/v4/pkg/format"
	"github.com/bluenviron/gortsplib/v4/pkg/liberrors"
	"github.com/pion/rtp"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/redial"
)

// Options holds what the URL does not say.
type Options struct {
	// User signs in, in place of a user:password@ in the URL, which others can see on a command line.
	User string `yaml:"user"`
	// Password goes with User.
	Password string `yaml:"password"`
	// Timeout is how long the sender may be silent before the connection is made anew.
	Timeout time.Duration `yaml:"timeout"`
}

// DefaultOptions signs in only if the URL says so.
func DefaultOptions() Options { return Options{Timeout: 10 * time.Second} }

// Validate reports the first setting that cannot work.
func (o Options) Validate() error {
	switch {
	case o.Password != "" && o.User == "":
		return errors.New("rtsp.password needs rtsp.user")
	case o.Timeout < time.Second:
		return errors.New("rtsp.timeout must be at least 1s")
	}
	return nil
}

// Open receives the stream at an rtsp:// or rtsps:// URL, and connects again whenever it is lost.
// A stream that is not depth, or refused credentials, make Next fail unless frames came before.
func Open(address string, options Options, calibration depth.Calibration) (depth.LiveSource, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	// The parser's own error quotes the password. A bare / in one makes the part before it the host.
	u, err := base.ParseURL(address)
	if err != nil || u.Hostname() == "" || u.User == nil && strings.Contains(address, "@") {
		return nil, errors.New("the RTSP source must be like rtsp://USER:PASSWORD@HOST:8554/PATH, with any punctuation in the password percent-encoded")
	}
	if options.User != "" {
		u.User = url.UserPassword(options.User, options.Password)
	}
	s := &stream{url: u, timeout: options.Timeout, calibration: calibration}
	name := u.Scheme + "://" + u.Host + u.Path // a query may hold a token
	return redial.Start("connecting to "+name, func(ctx context.Context, mailbox *depth.Mailbox) error {
		return fmt.Errorf("%s: %w", name, explain(s.play(ctx, mailbox)))
	}), nil
}

type stream struct {
	url         *base.URL
	timeout     time.Duration
	calibration depth.Calibration
	scene       depth.SceneCheck
}

func (s *stream) play(ctx context.Context, mailbox *depth.Mailbox) error {
	client := &gortsplib.Client{
		Scheme:       s.url.Scheme,
		Host:         s.url.Host,
		Transport:    new(gortsplib.TransportTCP),
		ReadTimeout:  s.timeout,
		WriteTimeout: s.timeout,
		UserAgent:    "depthwatch",
		// These would print to the standard logger. The depacketiser notices the gaps itself.
		OnPacketsLost: func(uint64) {},
		OnDecodeError: func(error) {},
	}
	if err := client.Start2(); err != nil {
		return err
	}
	defer client.Close()
	defer context.AfterFunc(ctx, client.Close)()

	session, _, err := client.Describe(s.url)
	if err != nil {
		return err
	}
	media, payload, unpacker, err := findDepth(session)
	if err != nil {
		return redial.Hopeless(err)
	}
	if _, err := client.Setup(session.BaseURL, media, 0, 0); err != nil {
		return err
	}
	// A delay that is there from the first packet on does not show in the timestamps.
	asked := time.Now()
	if _, err := client.Options(s.url); err == nil && time.Since(asked) > depth.DefaultMaxLag {
		return backlogError{fmt.Errorf("the sender takes over %s to answer, so the link is too slow for frames", depth.DefaultMaxLag)}
	}
	receiver := &receiver{stream: s, mailbox: mailbox, feed: redial.NewFeed(mailbox), unpacker: unpacker, rate: payload.ClockRate()}
	playing, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	defer context.AfterFunc(playing, client.Close)()
	client.OnPacketRTP(media, payload, func(packet *rtp.Packet) {
		if err := receiver.receive(packet); err != nil {
			stop(backlogError{err})
		}
	})
	if _, err := client.Play(nil); err != nil {
		return cmp.Or(context.Cause(playing), err)
	}
	err = client.Wait()
	return cmp.Or(context.Cause(playing), err)
}

// A backlogError ends a session in order to drop what has queued in it.
type backlogError struct{ error }

// findDepth picks the depth among a session's streams, or says what they are instead.
func findDepth(session *description.Session) (*description.Media, format.Format, *depacketiser, error) {
	refusal := notDepth("empty")
	for _, media := range session.Medias {
		for _, payload := range media.Formats {
			name, _, _ := strings.Cut(payload.RTPMap(), "/")
			if !strings.EqualFold(name, "X-GST") {
				refusal = notDepth(strings.TrimSpace(name + " " + string(media.Type)))
				continue
			}
			unpacker, err := newDepacketiser(payload.FMTP())
			if err == nil {
				return media, payload, unpacker, nil
			}
			refusal = err
		}
	}
	return nil, nil, nil, refusal
}

func notDepth(what string) error {
	return fmt.Errorf("%w: the stream is %.60q, and only GRAY16_LE is exact; end the sender's pipeline with "+
		"`rawvideoparse format=gray16-le width=W height=H ! rtpgstpay name=pay0 pt=96 mtu=60000 config-interval=1`", depth.ErrNotDepth, what)
}

// explain adds the mend to the errors that have one.
func explain(err error) error {
	if status, ok := errors.AsType[liberrors.ErrClientBadStatusCode](err); ok {
		switch status.Code {
		case base.StatusUnauthorized, base.StatusForbidden:
			return redial.Hopeless(errors.New("the sender refuses the credentials: give rtsp.user and rtsp.password, or USER:PASSWORD@ in the URL"))
		case base.StatusNotFound:
			return errors.New("the sender has no stream at this path: check the URL")
		case base.StatusServiceUnavailable:
			return errors.New("the sender's pipeline did not start: check its camera, and that it ends in rtpgstpay")
		}
	}
	if _, ok := errors.AsType[backlogError](err); ok {
		return err
	}
	if _, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Errorf("%w: is the sender running?", redial.Cause(err))
	}
	return fmt.Errorf("the stream was lost: %w", err)
}
