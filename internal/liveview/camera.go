package liveview

import (
	"context"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize"
)

const (
	// framePeriod is the least time between two looks, however many people watch.
	framePeriod = 200 * time.Millisecond
	// framePatience is how long a frame is waited for: the longest that depth counts as fresh.
	framePatience = 3 * time.Second
)

// Sight is one frame with what was made of it. It shares no memory with the hot loop.
type Sight struct {
	Frame   *depth.Frame
	View    *summarize.View
	Summary *summarize.Summary
}

// Camera draws frames for the page. It has no goroutine, and looks only when a page asks.
type Camera struct {
	look func(context.Context) (*Sight, error)
	last chan taken // whoever holds its one value may look
}

type taken struct {
	frame *Frame
	at    time.Time
}

// NewCamera returns a camera whose look waits for the hot loop's next frame.
func NewCamera(look func(context.Context) (*Sight, error)) *Camera {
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
	sight, err := c.look(ctx)
	if err != nil {
		return nil, nil //nolint:nilerr // a look fails only when ctx ends
	}
	at := time.Now()
	frame, err := newFrame(sight)
	if err == nil {
		last = taken{frame, at}
	}
	return frame, err
}
