package api

import (
	"context"
	"net"
	"net/http"
)

type connKey struct{}

// boundStrangers keeps a server's connections in the lobby until they show the token.
func (s *Server) boundStrangers(server *http.Server) {
	server.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		s.lobby.Enter(conn)
		return context.WithValue(ctx, connKey{}, conn)
	}
	server.ConnState = func(conn net.Conn, state http.ConnState) {
		if state == http.StateClosed {
			s.lobby.Leave(conn)
		}
	}
}

// admit takes a request's connection out of the lobby.
func (s *Server) admit(r *http.Request) {
	conn, _ := r.Context().Value(connKey{}).(net.Conn)
	s.lobby.Leave(conn)
}
