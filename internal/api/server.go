// Package api serves the sidecar's HTTP API, which openapi.yaml describes: on the network behind
// the token, and on the Unix socket behind the file's permissions.
package api

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/depthwatch/depthwatch/configs"
	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/lobby"
	"github.com/depthwatch/depthwatch/internal/ask"
	"github.com/depthwatch/depthwatch/internal/liveview"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/client"
	"github.com/depthwatch/depthwatch/snapshot/upkeep"
	"github.com/depthwatch/depthwatch/summarize/places"
	"github.com/depthwatch/depthwatch/summarize/route"
)

const (
	// clientPatience is how long a client may take to send a request, or to take a write.
	clientPatience = 30 * time.Second
	// stopPatience is how long requests under way may hold up a stop.
	stopPatience   = 2 * time.Second
	maxHeaderBytes = 16 << 10
)

// Options is what the API serves.
type Options struct {
	Settings  *configs.Settings
	Token     string
	Addresses client.Addresses
	Store     *snapshot.Store
	Tracker   *upkeep.Tracker
	// Report takes in a robot report, and returns once the live state shows it.
	Report func(depth.Report)
	// Camera and Stops are what the live view shows beside the state.
	Camera *liveview.Camera
	Stops  []route.Stop
	Log    *slog.Logger
	// Places is what the robot has seen, Nearby gives its surroundings or nil, and Forget empties the places.
	Places *places.Map
	Nearby func() *places.Nearby
	Forget func(context.Context) error
}

// Server answers the API's routes.
type Server struct {
	Options
	metrics *sidecarMetrics
	started time.Time
	lobby   lobby.Lobby
	streams chan struct{} // holds a value for each open event stream
}

// New returns a server that listens nowhere yet.
func New(options Options) *Server {
	return &Server{Options: options, started: time.Now(), metrics: newMetrics(options.Store.Entity()), streams: make(chan struct{}, maxStreams)}
}

// Who may use a route.
type access int

const (
	withToken access = iota
	anyone
	socketOnly
)

type endpoint struct {
	pattern string
	access  access
	handle  handler
}

func (s *Server) routes() []endpoint {
	return []endpoint{
		{"POST /context/snapshot", withToken, s.saveSnapshot},
		{"GET /context/snapshot", withToken, s.latestSnapshot},
		{"GET /context/snapshot/{id}", withToken, s.oneSnapshot},
		{"GET /context/window", withToken, s.window},
		{"GET /context/diff", withToken, s.diff},
		{"GET /context/check", withToken, s.check},
		{"GET " + client.StateRoute, withToken, s.state},
		{"GET /events", withToken, s.streamEvents},
		{"GET " + client.EventsRoute, withToken, s.recentEvents},
		{"POST " + client.ReportRoute, withToken, s.report},
		{"GET " + ask.LookRoute, withToken, s.look},
		{"GET " + ask.WayRoute, withToken, s.way},
		{"GET " + ask.ChangesRoute, withToken, s.changes},
		{"GET " + ask.HistoryRoute, withToken, s.history},
		{"GET " + ask.MapRoute, withToken, s.placesMap},
		{"GET /map.png", withToken, s.placesPicture},
		{"DELETE " + ask.MapRoute, withToken, s.forgetPlaces},
		{"GET /{$}", withToken, servePage},
		{"GET /assets/{name}", anyone, serveAsset},
		{"GET /view/state", withToken, s.viewState},
		{"GET /view/frame", withToken, s.viewFrame},
		{"GET /view/floor", withToken, s.viewFloor},
		{"GET /view/journal", withToken, s.viewJournal},
		{"GET /view/window", withToken, s.viewWindow},
		{"GET /healthz", anyone, s.health},
		{"GET /metrics", anyone, s.writeMetrics},
		{"GET /openapi.yaml", withToken, serveOpenAPI},
		{"GET " + client.AddressesRoute, socketOnly, s.addresses},
	}
}

// ServeSocket serves those whom the socket's permissions admit, until ctx ends.
func (s *Server) ServeSocket(ctx context.Context, listener net.Listener) error {
	mux := http.NewServeMux()
	for _, route := range s.routes() {
		mux.Handle(route.pattern, route.handle)
	}
	return s.serve(ctx, listener, withJSONErrors(mux))
}

// ServeNetwork serves those who have the token, until ctx ends.
func (s *Server) ServeNetwork(ctx context.Context, listener net.Listener) error {
	mux := http.NewServeMux()
	for _, route := range s.routes() {
		switch route.access {
		case withToken:
			mux.Handle(route.pattern, s.requireToken(route.handle))
		case anyone:
			mux.Handle(route.pattern, route.handle)
		case socketOnly:
		}
	}
	return s.serve(ctx, listener, s.requireOwnHost(withJSONErrors(mux)))
}

func (s *Server) serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler:        handler,
		BaseContext:    func(net.Listener) context.Context { return ctx },
		ReadTimeout:    clientPatience,
		WriteTimeout:   clientPatience,
		MaxHeaderBytes: maxHeaderBytes,
		ErrorLog:       slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
	}
	if listener.Addr().Network() != "unix" {
		s.boundStrangers(server)
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopPatience)
	defer cancel()
	if err := server.Shutdown(stopping); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}
