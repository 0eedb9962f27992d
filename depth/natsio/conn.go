package natsio

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/nats-io/nats.go"

	"github.com/depthwatch/depthwatch/depth/internal/redial"
)

const (
	connectTimeout = 5 * time.Second
	reconnectWait  = 250 * time.Millisecond
	// A server that has gone silent is given up after three pings, or one write that takes this long.
	pingInterval = 5 * time.Second
	writeTimeout = 10 * time.Second
	// maxWaitingSummaries bounds what waits for a slow server: four seconds' worth at 30 fps.
	maxWaitingSummaries = 128
)

// ErrAway marks the errors of a connection whose server cannot be reached just now. It keeps trying.
var ErrAway = errors.New("NATS is away")

// Conn is one entity's connection. It reconnects for ever, and keeps nothing back for a server that
// is away: an old frame must not arrive as a new one. It is safe for concurrent use.
type Conn struct {
	client         *nats.Conn
	embedded       *door // nil for an outside server
	url            string
	prefix         string // of the entity's subjects
	summarySubject string
	id             string // tells its frames from another publisher's
	maxLag         time.Duration
	log            *slog.Logger

	// problem is kept here because the client's own state is locked while a write is stuck.
	problem   atomic.Pointer[error]
	toldTime  sync.Map // by sensor, when its clock subject was last published to
	summaries chan []byte
	closed    chan struct{}
	closeOnce sync.Once
	sender    sync.WaitGroup
}

// Connect connects to the server at options.URL. Refused credentials and certificates are errors.
// A server that is not there yet is none, as robots boot in any order: see [Conn.Problem].
func Connect(options Options, entity string) (*Conn, error) {
	return connect(options, entity)
}

func connect(options Options, entity string, extra ...nats.Option) (*Conn, error) {
	if entity == "" || strings.ContainsFunc(entity, escapesSubject) {
		return nil, fmt.Errorf("the entity %q cannot be part of a NATS subject: use letters, digits, - and _", entity)
	}
	hosts, err := options.hosts()
	if err != nil {
		return nil, err
	}
	signIn, err := options.signIn()
	if err != nil {
		return nil, err
	}
	c := &Conn{
		url:            hosts,
		prefix:         subjectRoot + entity + ".",
		summarySubject: subjectRoot + entity + "." + summarySubject,
		id:             rand.Text()[:8],
		maxLag:         options.MaxLag,
		log:            cmp.Or(options.Logger, slog.New(slog.DiscardHandler)),
		summaries:      make(chan []byte, maxWaitingSummaries),
		closed:         make(chan struct{}),
	}
	all := append(append(c.clientOptions(entity), signIn...), extra...)
	c.client, err = nats.Connect(options.URL, all...)
	if unreachable(err) {
		c.lost(err)
		c.client, err = nats.Connect(options.URL, append(all, nats.RetryOnFailedConnect(true))...)
	}
	if err != nil {
		return nil, fmt.Errorf("NATS at %s: %w", hosts, explain(err))
	}
	c.sender.Go(c.sendSummaries)
	return c, nil
}

// subject returns one of a sensor's subjects. The main camera's name is empty.
func (c *Conn) subject(kind, sensor string) string {
	if sensor == "" {
		return c.prefix + kind
	}
	return c.prefix + kind + "." + sensor
}

func checkSensorName(name string) error {
	if strings.ContainsFunc(name, escapesSubject) {
		return fmt.Errorf("the sensor %q cannot be part of a NATS subject: use letters, digits, - and _", name)
	}
	return nil
}

func escapesSubject(r rune) bool {
	return strings.ContainsRune(".*>", r) || unicode.IsSpace(r) || unicode.IsControl(r)
}

func (c *Conn) clientOptions(entity string) []nats.Option {
	found := func(*nats.Conn) {
		if c.problem.Swap(nil) != nil {
			c.log.Info("NATS is back", "url", c.url)
		}
	}
	lost := func(_ *nats.Conn, err error) { c.lost(err) }
	return []nats.Option{
		nats.Name("depthwatch " + entity),
		nats.Timeout(connectTimeout),
		nats.MaxReconnects(-1),
		nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(reconnectWait),
		nats.ReconnectBufSize(-1),
		nats.PingInterval(pingInterval),
		nats.FlusherTimeout(writeTimeout),
		nats.NoCallbacksAfterClientClose(),
		nats.ConnectHandler(found),
		nats.ReconnectHandler(found),
		nats.DisconnectErrHandler(lost),
		nats.ReconnectErrHandler(lost),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			c.log.Warn("NATS reports an error", "url", c.url, "error", explain(err))
		}),
	}
}

func (c *Conn) lost(cause error) {
	problem := fmt.Errorf("%w at %s: %w", ErrAway, c.url, explain(redial.Cause(cmp.Or(cause, io.EOF))))
	if c.problem.Swap(&problem) == nil {
		c.log.Warn("NATS is away; trying until it is back", "url", c.url, "error", cause)
	}
}

// unreachable tells a server that may yet come from one that has said no.
func unreachable(err error) bool {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Op != "remote error" // a TLS alert
	}
	return errors.Is(err, nats.ErrNoServers) || errors.Is(err, io.EOF)
}

// explain adds the mend to the errors that have one.
func explain(err error) error {
	switch {
	case errors.Is(err, nats.ErrAuthorization):
		return fmt.Errorf("%w: check the credentials in the URL or the nats settings (a sidecar's own server takes the file token in its state folder)", err)
	case errors.Is(err, nats.ErrTLS):
		return fmt.Errorf("%w: check nats.ca_file, nats.cert_file and nats.key_file", err)
	}
	return err
}

// URL returns the server's address without credentials. For an embedded server it has the real port.
func (c *Conn) URL() string { return c.url }

// Problem returns nil while connected, and otherwise an [ErrAway] with the cause. It never blocks.
func (c *Conn) Problem() error {
	if problem := c.problem.Load(); problem != nil {
		return *problem
	}
	return nil
}

// Close ends the connection, and stops the server if it is embedded.
func (c *Conn) Close() error {
	c.closeOnce.Do(func() {
		close(c.closed)
		c.client.Close()
		c.sender.Wait()
		if c.embedded != nil {
			c.embedded.close()
		}
	})
	return nil
}
