package testenv

import (
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Proxy stands between clients and a server on loopback as a bad wireless link would.
type Proxy struct {
	Addr string

	target  string
	delay   time.Duration
	dropped atomic.Bool
	trips   atomic.Int64

	mu    sync.Mutex
	conns map[net.Conn]bool // nil once the test has ended
}

// NewProxy starts a proxy to the address target that delays every byte, in each direction.
func NewProxy(tb testing.TB, target string, delay time.Duration) *Proxy {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	p := &Proxy{Addr: listener.Addr().String(), target: target, delay: delay, conns: make(map[net.Conn]bool)}
	var workers sync.WaitGroup
	workers.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			workers.Go(func() { p.serve(client) })
		}
	})
	tb.Cleanup(func() {
		listener.Close()
		p.cut(nil)
		workers.Wait()
	})
	return p
}

// DropOut makes the proxy swallow all that is sent, until restore is called. That ends the
// connections of the meantime.
func (p *Proxy) DropOut() (restore func()) {
	p.dropped.Store(true)
	return func() {
		p.cut(make(map[net.Conn]bool))
		p.dropped.Store(false)
	}
}

// Requests returns how many times a client has begun to send, first or after an answer: its round trips.
func (p *Proxy) Requests() int { return int(p.trips.Load()) }

func (p *Proxy) cut(next map[net.Conn]bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for conn := range p.conns {
		conn.Close()
	}
	p.conns = next
}

func (p *Proxy) track(conn net.Conn) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.conns != nil {
		p.conns[conn] = true
	}
	return p.conns != nil
}

func (p *Proxy) serve(client net.Conn) {
	defer client.Close()
	server, err := net.Dial("tcp", p.target)
	if err != nil {
		return
	}
	defer server.Close()
	if !p.track(client) || !p.track(server) {
		return
	}
	var asking atomic.Bool
	var both sync.WaitGroup
	both.Go(func() {
		p.relay(server, client, func() {
			if !asking.Swap(true) {
				p.trips.Add(1)
			}
		})
	})
	p.relay(client, server, func() { asking.Store(false) })
	both.Wait()
}

// relay copies until either side ends, calling heard for each piece as it is read.
func (p *Proxy) relay(to, from net.Conn, heard func()) {
	type piece struct {
		data []byte
		due  time.Time
	}
	pieces := make(chan piece, 1024)
	go func() {
		defer close(pieces)
		for {
			data := make([]byte, 64<<10)
			n, err := from.Read(data)
			if err != nil {
				return
			}
			if heard(); !p.dropped.Load() {
				pieces <- piece{data[:n], time.Now().Add(p.delay)}
			}
		}
	}()
	for piece := range pieces {
		time.Sleep(time.Until(piece.due))
		_, _ = to.Write(piece.data) // the other relay sees the end
	}
	to.Close()
}
