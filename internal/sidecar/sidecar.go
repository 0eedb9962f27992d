// Package sidecar wires a source, the hot loop, the store and the servers into one process.
package sidecar

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/depthwatch/depthwatch/depth/natsio"
	"github.com/depthwatch/depthwatch/internal/api"
	"github.com/depthwatch/depthwatch/internal/liveview"
	"github.com/depthwatch/depthwatch/internal/source"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/atlas"
	"github.com/depthwatch/depthwatch/snapshot/client"
	"github.com/depthwatch/depthwatch/snapshot/upkeep"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/places"
)

// Sidecar is a sidecar that holds its lock, its ports and its source, and is ready to run.
type Sidecar struct {
	// Addresses is where it can be reached.
	Addresses client.Addresses

	log      *slog.Logger
	feeds    source.Feeds
	overNATS []string // the names of those sensors
	store    *snapshot.Store
	pipeline *pipeline
	atlas    *atlas.Keeper
	api      *api.Server
	socket   net.Listener
	http     net.Listener
	held     []io.Closer
}

// Open claims all that the sidecar needs, so that whatever can be refused is refused here.
func Open(spec source.Spec) (*Sidecar, error) {
	s := &Sidecar{log: spec.Log}
	if err := s.open(spec); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Sidecar) open(spec source.Spec) error {
	settings := spec.Settings
	options, err := spec.SummaryOptions()
	if err != nil {
		return err
	}
	store, err := snapshot.Open(settings.Store)
	if err := s.hold(store, err); err != nil {
		return err
	}
	if err := s.hold(claim(store)); err != nil {
		return err
	}
	options.Learnt = earlierMounts(spec, store)
	summarizer, err := summarize.New(options)
	if err != nil {
		return err
	}
	token, err := store.Token()
	if err != nil {
		return err
	}
	if s.http, err = listenHTTP(settings.HTTP.Listen); s.hold(s.http, err) != nil {
		return err
	}
	natsOptions := settings.NATS
	natsOptions.Logger = s.log
	conn, err := natsio.Host(natsOptions, store.Entity(), token)
	if s.hold(conn, err) != nil {
		return err
	}
	if s.feeds, err = spec.Live(conn); s.hold(s.feeds, err) != nil {
		return err
	}
	if s.socket, err = listenSocket(store); s.hold(s.socket, err) != nil {
		return err
	}

	s.Addresses = client.Addresses{Source: spec.Kind(), LiveView: "http://" + reachable(s.http) + "/?token=" + token, NATS: conn.URL()}
	if natsOptions.URL == "" {
		s.Addresses.NATSToken = token
	}
	s.store, s.overNATS = store, spec.OverNATS()
	s.pipeline = &pipeline{
		summarizer: summarizer,
		isCamera:   make(map[string]bool),
		tracker:    upkeep.NewTracker(store, nil, options.Stops...),
		clock:      s.feeds[0].Clock,
		out:        json.NewEncoder(summarySubject{conn}),
		wanted:     conn.SummaryWanted,
		looks:      make(chan look),
	}
	s.pipeline.tracker.OutlookFrom(summarizer.Outlook, &s.pipeline.mu)
	for _, feed := range s.feeds {
		for name, health := range feed.Sensors {
			s.pipeline.tracker.AddSensor(name, health)
		}
	}
	if s.atlas, err = atlas.Open(store, places.New(options)); err != nil {
		s.log.Warn("the saved places cannot be read, so none will be saved; `depthwatch map forget` removes them", "error", err)
	}
	s.pipeline.surveyor = newSurveyor(s.pipeline, s.atlas.Map)
	s.api = api.New(api.Options{
		Places: s.atlas.Map, Nearby: s.pipeline.surveyor.nearby, Forget: s.atlas.Forget,
		Settings: settings, Token: token, Addresses: s.Addresses, Log: s.log,
		Store: store, Tracker: s.pipeline.tracker, Report: s.pipeline.receive,
		Camera: liveview.NewCamera(s.pipeline.look), Stops: options.Stops,
	})
	s.pipeline.observe, s.pipeline.tracker.Answer = s.api.ObserveLatency, s.api.Answer
	s.log.Info("sidecar ready", "entity", store.Entity(), "source", spec.Kind(), "kernel", summarizer.Kernel(),
		"http", s.http.Addr().String(), "nats", conn.URL())
	return nil
}

// hold keeps what was just opened for Close, and passes on the error of opening it.
func (s *Sidecar) hold(opened io.Closer, err error) error {
	if err == nil {
		s.held = append(s.held, opened)
	}
	return err
}

// Close releases what Open claimed.
func (s *Sidecar) Close() error {
	var failures []error
	for _, held := range slices.Backward(s.held) {
		if err := held.Close(); !errors.Is(err, net.ErrClosed) {
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}

// Run works until ctx ends, and then returns nil. It fails only with a source that never can work.
func (s *Sidecar) Run(ctx context.Context) error {
	group, running := errgroup.WithContext(ctx)
	for _, feed := range s.feeds {
		group.Go(func() error { return s.watch(running, feed) })
	}
	group.Go(func() error { return s.api.ServeSocket(running, s.socket) })
	group.Go(func() error { return s.api.ServeNetwork(running, s.http) })
	group.Go(func() error {
		s.pipeline.tracker.Run(running, s.log, s.pipeline.receive)
		return nil
	})
	group.Go(func() error {
		s.pipeline.surveyor.run(running)
		return nil
	})
	group.Go(func() error {
		s.atlas.Run(running, s.log, s.pipeline.surveyor.nearby)
		return nil
	})
	group.Go(func() error {
		upkeep.KeepMounts(running, s.store, s.log, func() []summarize.LearntMount { return s.pipeline.learnt(s.overNATS) })
		return nil
	})
	group.Go(func() error {
		logChanges(running, s.log, "depth", func() string {
			return describe(s.pipeline.tracker.Live())
		})
		return nil
	})
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	s.log.Info("sidecar stopped")
	return nil
}

// watch outlives a recording, so that its last state can still be asked for, as stale.
func (s *Sidecar) watch(ctx context.Context, feed source.Feed) error {
	err := s.pipeline.drain(ctx, feed)
	if !source.Ended(err) {
		return err
	}
	if !errors.Is(err, io.EOF) {
		s.log.Warn(err.Error())
	}
	s.log.Info("the recording has ended, so depth is stale from now on; --loop would repeat it")
	return nil
}

// summarySubject publishes each write as one message.
type summarySubject struct{ conn *natsio.Conn }

func (s summarySubject) Write(line []byte) (int, error) {
	s.conn.PublishSummary(line[:len(line)-1]) // without the encoder's line break
	return len(line), nil
}
