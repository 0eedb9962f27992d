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
	options = Options{URL: localURL(embedded.listener), Token: token, MaxLag: options.MaxLag, Logger: options.Logger}
	conn, err := connect(options, entity, nats.InProcessServer(embedded.server))
	if err != nil {
		embedded.close()
		return nil, err
	}
	conn.embedded = embedded
	return conn, nil
}

func serve(options Options, token string) (*door, error) {
	host, err := options.listenHost()
	if err != nil {
		return nil, err
	}
	if token == "" {
		return nil, errors.New("the embedded NATS server needs a token")
	}
	embedded, err := server.NewServer(&server.Options{
		DontListen:       true,
		Authorization:    token,
		AuthTimeout:      connectTimeout.Seconds(),
		MaxPayload:       maxPayload,
		MaxPending:       maxPending,
		MaxClosedClients: 1, // remembered for a monitoring port, which this server lacks
		NoSigs:           true,
		NoSystemAccount:  true,
	})
	if err != nil {
		return nil, fmt.Errorf("embedded NATS: %w", err)
	}
	listener, err := net.Listen("tcp", options.Listen)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("the NATS port %s is taken: use the server that is there with --nats URL, or move ours with --nats-listen %s",
			options.Listen, net.JoinHostPort(host, "0"))
	} else if err != nil {
		return nil, fmt.Errorf("embedded NATS cannot listen on %s: check --nats-listen: %w", options.Listen, err)
	}
	embedded.Start()
	return openDoor(embedded, listener, token), nil
}

// localURL is where programs on this machine reach the server.
func localURL(listener net.Listener) string {
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return "nats://" + address.String()
}
