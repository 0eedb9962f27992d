package natsio

import (
	"errors"
	"fmt"
	"net"
	"syscall"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/depthwatch/depthwatch/depth"
)

const (
	// maxPayload lets the largest 16-bit frame pass with its headers, and floats of half as many pixels.
	maxPayload = 2*depth.MaxPixels + 64<<10
	// maxPending bounds what waits for one subscriber, and so the memory and delay that a flood can cause.
	maxPending = 3 * maxPayload / 2
	// maxClients bounds the memory that clients can take while they have yet to sign in.
	maxClients = 256
)

// Host gives the sidecar its connection: to the server at options.URL or, when that is empty, to an
// embedded server that admits only clients with the token. Closing the connection stops that server.
func Host(options Options, entity, token string) (*Conn, error) {
	if options.URL != "" {
		return Connect(options, entity)
	}
	embedded, err := serve(options, token)
	if err != nil {
		return nil, err
	}
	options = Options{URL: localURL(embedded), Token: token, MaxLag: options.MaxLag, Logger: options.Logger}
	conn, err := connect(options, entity, nats.InProcessServer(embedded))
	if err != nil {
		embedded.Shutdown()
		return nil, err
	}
	conn.embedded = embedded
	return conn, nil
}

func serve(options Options, token string) (*server.Server, error) {
	host, port, err := options.listenAddress()
	if err != nil {
		return nil, err
	}
	if token == "" {
		return nil, errors.New("the embedded NATS server needs a token")
	}
	if port == 0 {
		port = server.RANDOM_PORT
	}
	embedded, err := server.NewServer(&server.Options{
		Host:            host,
		Port:            port,
		Authorization:   token,
		AuthTimeout:     connectTimeout.Seconds(),
		MaxPayload:      maxPayload,
		MaxPending:      maxPending,
		MaxConn:         maxClients,
		NoSigs:          true,
		NoSystemAccount: true,
	})
	if err != nil {
		return nil, fmt.Errorf("embedded NATS: %w", err)
	}
	var log startLog
	embedded.SetLogger(&log, false, false)
	embedded.Start()
	embedded.SetLogger(nil, false, false)
	if embedded.Addr() != nil {
		return embedded, nil
	}
	embedded.Shutdown()
	if errors.Is(log.cause, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("the NATS port %s is taken: use the server that is there with --nats URL, or move ours with --nats-listen %s",
			options.Listen, net.JoinHostPort(host, "0"))
	}
	return nil, fmt.Errorf("embedded NATS cannot listen on %s: check --nats-listen: %w", options.Listen, log.cause)
}

// localURL is where programs on this machine reach the server.
func localURL(embedded *server.Server) string {
	address := *embedded.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return "nats://" + address.String()
}

// startLog catches why a server did not start, which the server tells only to its logger.
type startLog struct{ cause error }

func (l *startLog) Fatalf(format string, values ...any) {
	l.cause = fmt.Errorf(format, values...)
	for _, value := range values {
		if err, ok := value.(error); ok {
			l.cause = err
		}
	}
}

func (*startLog) Noticef(string, ...any) {}
func (*startLog) Warnf(string, ...any)   {}
func (*startLog) Errorf(string, ...any)  {}
func (*startLog) Debugf(string, ...any)  {}
func (*startLog) Tracef(string, ...any)  {}
