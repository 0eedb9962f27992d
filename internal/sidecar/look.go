package sidecar

import (
	"context"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
)

// A look is the live view's wish for the next reading. Only then does the hot loop pay for a copy.
type look struct {
	into     *summarize.Moment
	captured chan time.Time // takes a value once the copy is made
}

// look implements the live view's Look.
func (p *pipeline) look(ctx context.Context, into *summarize.Moment) (time.Time, error) {
	wish := look{into, make(chan time.Time, 1)}
	select {
	case p.looks <- wish:
		return <-wish.captured, nil
	case <-ctx.Done():
		return time.Time{}, ctx.Err()
	}
}

// show answers a waiting look with the main camera's frame. While that camera is silent, any sensor's reading will do, with no picture.
func (p *pipeline) show(picture *depth.Frame, captured time.Time) {
	if picture == nil && captured.Sub(p.pictured) < live.MinStaleAfter*2/3 {
		return
	}
	select {
	case wish := <-p.looks:
		p.summarizer.CopyMoment(wish.into, picture)
		wish.captured <- captured
	default:
	}
}
