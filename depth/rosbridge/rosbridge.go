// Package rosbridge takes depth, scans, tf, poses and the robot's status from a rosbridge server, on ROS 1 or 2.
//
// The one operation that it ever sends is subscribe: it publishes nothing and calls no service.
// It leaves each topic's type to the server, and tells the messages apart by their fields.
package rosbridge

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/redial"
	"github.com/depthwatch/depthwatch/depth/internal/topics"
)

// Open subscribes at a ws:// or wss:// URL, and connects again whenever the link is lost.
// On a link that is too slow it lowers the rate of frames.
func Open(address string, options Options, calibration depth.Calibration) (depth.LiveSource, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	// The parser's own error quotes the password. A bare / in one makes the part before it the host.
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "ws" && u.Scheme != "wss" || u.Hostname() == "" || u.User == nil && strings.Contains(address, "@") {
		return nil, errors.New("the rosbridge source must be like ws://HOST:9090")
	}
	name := "rosbridge at " + u.Scheme + "://" + u.Host // a path or query may hold a token
	// A status is said once. On a connection of its own it neither waits behind frames, nor is dropped with their backlog.
	var beside []redial.Session
	if options.Status.Topic != "" {
		status := newBridge(name, options, topics.Plan{}, calibration)
		beside = append(beside, func(ctx context.Context, mailbox *depth.Mailbox) error { return status.session(ctx, address, mailbox) })
		options.Status = Status{}
	}
	b := newBridge(name, options, topics.Assume(options.request()), calibration)
	return redial.Start("connecting to "+name, func(ctx context.Context, mailbox *depth.Mailbox) error {
		return fmt.Errorf("%s: %w", name, b.session(ctx, address, mailbox))
	}, beside...), nil
}
