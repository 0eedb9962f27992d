package speed

import (
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/summarize"
)

// Timing is the spread of a time, in microseconds a frame.
type Timing struct {
	Min float64 `json:"min"`
	P50 float64 `json:"p50"`
	P99 float64 `json:"p99"`
}

// samples keeps the latest times, in room that is set aside beforehand.
type samples struct {
	times []time.Duration
	added int
}

func newSamples(count int) samples {
	const most = 1 << 20
	return samples{times: make([]time.Duration, min(count, most))}
}

func (s *samples) add(took time.Duration) {
	s.times[s.added%len(s.times)] = took
	s.added++
}

// timing returns the spread of samples that each covered a number of frames.
func (s *samples) timing(frames int) Timing {
	sorted := slices.Sorted(slices.Values(s.times[:min(s.added, len(s.times))]))
	at := func(share float64) float64 {
		rank := max(int(math.Ceil(share*float64(len(sorted))))-1, 0)
		return microseconds(sorted[rank], frames)
	}
	return Timing{at(0), at(0.5), at(0.99)}
}

func microseconds(took time.Duration, frames int) float64 {
	return math.Round(float64(took)/float64(frames)/10) / 100
}

// timer times passes of one piece of work over a clip.
type timer struct {
	clip           *Clip
	work           func(frame int) error
	endPass        func()
	passes, frames samples
	// allocations were made in countedFrames frames.
	allocations, countedFrames uint64
}

func newTimer(clip *Clip, passes int, work func(frame int) error) *timer {
	return &timer{clip: clip, work: work, endPass: func() {}, passes: newSamples(passes), frames: newSamples(passes * len(clip.Frames))}
}

// summaryWork returns the work of the whole summary on each frame of a clip, with the reports before it.
func summaryWork(clip *Clip, summarizer *summarize.Summarizer) func(int) error {
	p := &player{clip: clip, summarizer: summarizer}
	return func(int) error {
		_, err := p.next()
		return err
	}
}

// runUntil makes passes until there have been total. The first pass sizes the buffers, so its
// allocations count only while it is the only one.
func (t *timer) runUntil(total int) error {
	for t.passes.added < total {
		from, to := t.passes.added, total
		if from == 0 {
			to = 1
		}
		if from == 1 {
			t.allocations, t.countedFrames = 0, 0
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for range to - from {
			if err := t.pass(); err != nil {
				return err
			}
		}
		runtime.ReadMemStats(&after)
		t.allocations += after.Mallocs - before.Mallocs
		t.countedFrames += uint64((to - from) * len(t.clip.Frames))
	}
	return nil
}

func (t *timer) pass() error {
	start := time.Now()
	var elapsed time.Duration
	for i := range t.clip.Frames {
		if err := t.work(i); err != nil {
			return err
		}
		now := time.Since(start)
		t.frames.add(now - elapsed)
		elapsed = now
	}
	t.passes.add(elapsed)
	t.endPass()
	return nil
}

func (t *timer) timing() Timing { return t.passes.timing(len(t.clip.Frames)) }
