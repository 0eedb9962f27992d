package api

import (
	"context"
	"net"
	"net/http"
	"slices"
	"sync"
)

// maxStrangers is how many connections may be open that have not shown the token.
const maxStrangers = 256

// strangers bounds the connections that have not shown the token. The oldest makes room for the newest,
// so that slow clients can neither fill the memory nor keep others out.
type strangers struct {
	mu    sync.Mutex
	conns []net.Conn // oldest first
}

type connKey struct{}

// watch has a server keep to the bound.
func (s *strangers) watch(server *http.Server) {
	server.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.conns = append(s.conns, conn); len(s.conns) > maxStrangers {
			s.conns[0].Close()
			s.conns = slices.Delete(s.conns, 0, 1)
		}
		return context.WithValue(ctx, connKey{}, conn)
	}
	server.ConnState = func(conn net.Conn, state http.ConnState) {
		if state == http.StateClosed {
			s.forget(conn)
		}
	}
}

// admit takes a request's connection off the list.
func (s *strangers) admit(r *http.Request) {
	conn, _ := r.Context().Value(connKey{}).(net.Conn)
	s.forget(conn)
}

func (s *strangers) forget(conn net.Conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.conns = slices.DeleteFunc(s.conns, func(c net.Conn) bool { return c == conn })
}
