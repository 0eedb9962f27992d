package sidecar

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/internal/liveview"
	"github.com/depthwatch/depthwatch/snapshot/upkeep"
	"github.com/depthwatch/depthwatch/summarize"
)

// A pipeline is the hot loop: it takes readings to summaries and to the live state.
// Nothing in it waits for a disk, a network or a client.
type pipeline struct {
	tracker *upkeep.Tracker
	out     *json.Encoder       // takes every summary
	observe func(time.Duration) // takes each frame's time from arrival to summary out
	looks   chan chan<- *liveview.Sight

	mu         sync.Mutex // reports come from several goroutines
	summarizer *summarize.Summarizer
}

// published is a summary as it goes out, naming a recording or the simulator as such.
type published struct {
	*summarize.Summary
	Origin depth.Origin `json:"origin"`
}

// drain takes the source's readings until it fails or ctx ends.
func (p *pipeline) drain(ctx context.Context, source depth.Source) error {
	for {
		reading, err := source.Next(ctx)
		if err != nil {
			return err
		}
		if reading.Report != nil {
			p.report(*reading.Report)
		} else if err := p.frame(reading.Frame); err != nil {
			return err
		}
	}
}

func (p *pipeline) frame(f *depth.Frame) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	summary, err := p.summarizer.Frame(f)
	if err != nil {
		return err
	}
	p.tracker.Frame(summary, f.Origin, p.summarizer.Frozen(), p.summarizer.Events())
	if err := p.out.Encode(published{summary, f.Origin}); err != nil {
		return err
	}
	p.observe(time.Since(f.Time))

	select {
	case reply := <-p.looks:
		reply <- &liveview.Sight{Frame: f.Clone(), View: p.summarizer.View(f), Summary: summary.Clone()}
	default:
	}
	return nil
}

func (p *pipeline) report(report depth.Report) {
	if report.Time.IsZero() {
		report.Time = time.Now()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.summarizer.Report(report)
	p.tracker.Report(report, p.summarizer.Position(), p.summarizer.Events())
}

// look waits for the next frame, and returns it with what was made of it. Only then does the hot
// loop pay for a copy.
func (p *pipeline) look(ctx context.Context) (*liveview.Sight, error) {
	reply := make(chan *liveview.Sight, 1)
	select {
	case p.looks <- reply:
		return <-reply, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
