package api

import (
	"bytes"
	"context"
	"net/http"
	"slices"

	"github.com/depthwatch/depthwatch/internal/ask"
	"github.com/depthwatch/depthwatch/snapshot/client"
)

// Answer replies to a question that came through Redis. It serves only those whose answers a
// reader of Redis could work out itself, and returns nil for any other, and for any error.
func (s *Server) Answer(ctx context.Context, target string) []byte {
	relayed := []string{ask.WayRoute, ask.ChangesRoute, ask.HistoryRoute, ask.MapRoute, client.EventsRoute}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target, nil)
	if err != nil || !slices.Contains(relayed, request.URL.Path) {
		return nil
	}
	var reply bodyOnly
	for _, route := range s.routes() {
		if route.pattern == "GET "+request.URL.Path && route.handle(&reply, request) == nil {
			return reply.Bytes()
		}
	}
	return nil
}

// bodyOnly keeps a reply's body.
type bodyOnly struct{ bytes.Buffer }

func (*bodyOnly) Header() http.Header { return http.Header{} }
func (*bodyOnly) WriteHeader(int)     {}
