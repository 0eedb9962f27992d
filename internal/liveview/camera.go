package liveview

import (
	"context"
	"time"

	"github.com/depthwatch/depthwatch/summarize"
)

const (
	// framePeriod is the least time between two looks, however many people watch.
	framePeriod = 200 * time.Millisecond
	// framePatience is how long a frame is waited for: the longest that depth counts as fresh.
	framePatience = 3 * time.Second
)

// A Look waits for the hot loop's next reading, has it copied into a moment, and returns when it was captured.
type Look func(context.Context, *summarize.Moment) (captured time.Time, err error)

// Camera draws frames for the page. It has no goroutine, and looks only when a page asks.
type Camera struct {
	look   Look
	last   chan taken // whoever holds its one value may look
	moment summarize.Moment
}

type taken struct {
	frame *Frame
	at    time.Time
}

// NewCamera returns a camera that has not looked yet.
func NewCamera(look Look) *Camera {
	c := &Camera{look: look, last: make(chan taken, 1)}
	c.last <- taken{}
	return c
}

// Next returns a frame that arrived after the call began, or nil if none comes in time. Callers who
// wait at the same time share one.
func (c *Camera) Next(ctx context.Context) (*Frame, error) {
	asked := time.Now()
	ctx, cancel := context.WithTimeout(ctx, framePatience)
	defer cancel()
	var last taken
	select {
	case last = <-c.last:
		defer func() { c.last <- last }()
	case <-ctx.Done():
		return nil, nil
	}
	if last.at.After(asked) {
		return last.frame, nil
	}
	time.Sleep(time.Until(last.at.Add(framePeriod)))
	captured, err := c.look(ctx, &c.moment)
	if err != nil {
		return nil, nil //nolint:nilerr // a look fails only when ctx ends
	}
	at := time.Now()
	frame, err := newFrame(&c.moment, captured)
	if err == nil {
		last = taken{frame, at}
	}
	return frame, err
}
