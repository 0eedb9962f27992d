package sidecar

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/natsio"
	"github.com/depthwatch/depthwatch/internal/source"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/client"
)

// startPatience is how long Publish waits for a server or a sidecar that may have been started with it.
const startPatience = 5 * time.Second

// Publish sends the readings of a source and of the further sensors to NATS at their own pace, until they or ctx end.
// Where the settings name no server, they go to this user's sidecar.
func Publish(ctx context.Context, spec source.Spec) error {
	if spec.Kind() == source.NATS {
		return errors.New("publish sends to NATS: name a source of frames, such as a recording or a camera")
	}
	var conn *natsio.Conn
	err := retry(ctx, func() (err error) {
		conn, err = connect(ctx, spec)
		return err
	})
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := retry(ctx, conn.Problem); err != nil {
		return err
	}
	feeds, err := spec.Live(nil)
	if err != nil {
		return err
	}
	defer feeds.Close()
	group, ctx := errgroup.WithContext(ctx)
	for _, feed := range feeds {
		for name, health := range feed.Sensors {
			go logChanges(ctx, spec.Log, strings.TrimSuffix("no frames from "+name, " from "), func() string { return health().Problem })
		}
		group.Go(func() error { return relay(ctx, feed, conn, spec.Log) })
	}
	return group.Wait()
}

// relay has one frame on its way at a time. Its source meanwhile keeps only the newest. A live source's times
// are this machine's even where it plays a recording, so each reading goes with its whole age.
func relay(ctx context.Context, frames depth.Source, conn *natsio.Conn, log *slog.Logger) error {
	for {
		reading, err := frames.Next(ctx)
		switch {
		case ctx.Err() != nil:
			return nil
		case errors.Is(err, io.EOF):
			return conn.Flush()
		case err != nil:
			return errors.Join(err, conn.Flush())
		case reading.Frame != nil:
			reading.Frame.Lag = time.Since(reading.Time())
			err = conn.PublishFrame(reading.Frame)
		case reading.Scan != nil:
			reading.Scan.Lag = time.Since(reading.Time())
			err = conn.PublishScan(reading.Scan)
		default:
			reading.Report.Stamp = depth.UnixTimeOf(reading.Time())
			err = conn.PublishReport(*reading.Report)
		}
		if errors.Is(err, natsio.ErrAway) {
			log.Warn("frames are being dropped", "cause", err)
		} else if err != nil {
			return err
		}
	}
}

func connect(ctx context.Context, spec source.Spec) (*natsio.Conn, error) {
	options := spec.Settings.NATS
	options.Logger = spec.Log
	if options.URL == "" {
		store, err := snapshot.Open(spec.Settings.Store)
		if err != nil {
			return nil, err
		}
		defer store.Close()
		addresses, err := client.New(store).Addresses(ctx)
		if err != nil {
			return nil, fmt.Errorf("%w for %s: start `depthwatch run nats`, or name a server with --nats", err, store.Entity())
		}
		if addresses.Source != source.NATS {
			spec.Log.Warn("the sidecar takes its frames from another source, and will ignore these", "source", addresses.Source)
		}
		options.URL = addresses.NATS
		if addresses.NATSToken != "" {
			options.Token = addresses.NATSToken
		}
	}
	return natsio.Connect(options, spec.Settings.Store.Entity)
}

// retry calls try until it succeeds or startPatience has passed, and returns its last error.
func retry(ctx context.Context, try func() error) error {
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	for {
		err := try()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(50 * time.Millisecond):
		}
	}
}
