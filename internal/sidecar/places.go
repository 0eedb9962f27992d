package sidecar

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/places"
)

// A surveyor keeps the places up to date beside the hot loop, which only hands it a copy of the grid now and then.
type surveyor struct {
	pipeline *pipeline
	places   *places.Map
	// One local map goes to and fro. While it is being worked on, the hot loop makes no copy.
	spare, filled chan *summarize.LocalMap

	// These are guarded by the pipeline's lock.
	offered  float64 // when the last copy was made, in the summarizer's seconds
	captured time.Time
	origin   depth.Origin

	asking sync.Mutex
	asked  summarize.LocalMap // for questions
}

func newSurveyor(p *pipeline, m *places.Map) *surveyor {
	s := &surveyor{pipeline: p, places: m, spare: make(chan *summarize.LocalMap, 1), filled: make(chan *summarize.LocalMap, 1)}
	s.spare <- new(summarize.LocalMap)
	return s
}

// offer is the hot loop's part, after each reading.
func (s *surveyor) offer(sensor string, captured time.Time, origin depth.Origin) {
	if s.captured = captured; sensor == "" || s.origin == "" {
		s.origin = origin
	}
	if now := s.pipeline.summarizer.Seconds(); now-s.offered >= places.Interval {
		select {
		case local := <-s.spare:
			s.offered = now
			s.copyMap(local)
			s.filled <- local
		default:
		}
	}
}

func (s *surveyor) copyMap(to *summarize.LocalMap) {
	s.pipeline.summarizer.CopyMap(to)
	to.Time, to.Origin = s.captured.UTC(), s.origin
}

// run works until ctx ends.
func (s *surveyor) run(ctx context.Context) {
	var sheet uint32
	for {
		select {
		case <-ctx.Done():
			return
		case local := <-s.filled:
			s.pipeline.tracker.Tell(s.places.Take(local), local.Origin)
			s.spare <- local
		}
		var drops []summarize.Place
		if sheet, drops = s.places.Drops(sheet); len(drops) > 0 {
			s.recall(drops)
		}
	}
}

// recall keeps the drops of earlier runs from being found again, for as long as the journal tells of them.
func (s *surveyor) recall(drops []summarize.Place) {
	const sameEdge = 5 // metres
	told := s.pipeline.tracker.Find(live.Query{Since: live.KeepEvents}, func(e *summarize.Event) bool { return e.Kind == summarize.DropFound })
	drops = slices.DeleteFunc(drops, func(drop summarize.Place) bool {
		return !slices.ContainsFunc(told, func(e live.Event) bool { return places.Apart(e.Place, drop) < sameEdge })
	})
	s.pipeline.mu.Lock()
	defer s.pipeline.mu.Unlock()
	for _, drop := range drops {
		s.pipeline.summarizer.KnowDrop(drop.X, drop.Y)
	}
}

// nearby returns the robot's surroundings, or nil while no sensor is fresh.
func (s *surveyor) nearby() *places.Nearby {
	if s.pipeline.tracker.Live().Condition != live.Fresh {
		return nil
	}
	s.asking.Lock()
	defer s.asking.Unlock()
	s.pipeline.mu.Lock()
	s.copyMap(&s.asked)
	age := depth.Since(s.captured)
	s.pipeline.mu.Unlock()
	n := s.places.Nearby(&s.asked)
	n.Age = max(age, 0)
	return n
}
