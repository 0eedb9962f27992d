package sidecar

import (
	"cmp"
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/internal/source"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/snapshot/upkeep"
	"github.com/depthwatch/depthwatch/summarize"
)

// A pipeline is the hot loop: it takes readings to summaries and to the live state.
// Nothing in it waits for a disk, a network or a client.
type pipeline struct {
	tracker  *upkeep.Tracker
	clock    *depth.Clock        // of the robot's own programs, whether they use NATS, HTTP or Redis
	out      *json.Encoder       // takes every summary
	wanted   func() bool         // while somebody may be listening
	observe  func(time.Duration) // takes each frame's time from arrival to summary out
	looks    chan look
	surveyor *surveyor

	mu         sync.Mutex // readings come from several goroutines
	summarizer *summarize.Summarizer
	isCamera   map[string]bool // by sensor: its last reading was no stand-in's
	pictured   time.Time       // when the main camera's last frame was captured
}

// published is a summary as it goes out, naming a recording or the simulator as such.
type published struct {
	*summarize.Summary
	Origin depth.Origin `json:"origin"`
	Sensor string       `json:"sensor,omitzero"` // whose reading it follows, unless the main camera's
}

// drain takes a feed's readings until it fails or ctx ends.
func (p *pipeline) drain(ctx context.Context, feed source.Feed) error {
	for {
		reading, err := feed.Next(ctx)
		if err != nil {
			return err
		}
		captured := reading.Time()
		if feed.Clock == nil {
			captured = time.Now()
		}
		if reading.Report != nil {
			p.report(*reading.Report, captured)
		} else if err := p.sense(reading, captured); err != nil {
			return err
		}
	}
}

// sense takes a frame or a scan, with the time of its capture on this machine's clock.
func (p *pipeline) sense(reading depth.Reading, captured time.Time) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	summary, err := source.Summarise(p.summarizer, reading)
	if err != nil {
		return err
	}
	sensor, origin := reading.Sensor()
	p.isCamera[sensor] = origin == depth.Camera
	sensed := live.Reading{Sensor: sensor, Age: depth.Since(captured), Origin: origin, Frozen: p.summarizer.Frozen()}
	p.tracker.Sensed(sensed, summary, p.summarizer.Events())
	p.surveyor.offer(sensor, captured, origin)
	if p.wanted() {
		if err := p.out.Encode(published{summary, origin, sensor}); err != nil {
			return err
		}
	}
	var picture *depth.Frame
	if sensor == "" && reading.Frame != nil {
		picture, p.pictured = reading.Frame, captured
		p.observe(time.Since(captured) - picture.Lag)
	}
	p.show(picture, captured)
	return nil
}

// receive takes a report that came through HTTP or Redis. Its Time, if it has one, is that of its arrival.
func (p *pipeline) receive(report depth.Report) {
	report = report.Dated(p.clock, cmp.Or(report.Time, time.Now()))
	p.report(report, report.Time)
}

func (p *pipeline) report(report depth.Report, captured time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.summarizer.Report(report)
	report.Time = captured
	p.tracker.Report(report, p.summarizer.Position(), p.summarizer.Events())
}
