package livetest

import (
	"io"
	"net"
	"sync/atomic"
	"testing"
)

// A Relay gives a sender one address across its restarts. A port that was freed and taken again could
// meanwhile go to another test.
type Relay struct {
	Address string
	target  atomic.Pointer[string]
}

// NewRelay listens on loopback until the test ends. It hangs up on callers until it has a target.
func NewRelay(tb testing.TB) *Relay {
	tb.Helper()
	r := new(Relay)
	r.To("")
	r.Address = listen(tb, r.forward)
	return r
}

// listen serves each caller on a free loopback port until the test ends, and returns the address.
func listen(tb testing.TB, serve func(net.Conn)) string {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { listener.Close() })
	go func() {
		for {
			caller, err := listener.Accept()
			if err != nil {
				return
			}
			go serve(caller)
		}
	}()
	return listener.Addr().String()
}

// To sends new connections to an address, or nowhere when that is empty.
func (r *Relay) To(address string) { r.target.Store(&address) }

func (r *Relay) forward(caller net.Conn) {
	defer caller.Close()
	address := *r.target.Load()
	if address == "" {
		return
	}
	sender, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(sender, caller) // either end may hang up
		sender.Close()
	}()
	_, _ = io.Copy(caller, sender)
}
