package speed

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize"
)

// Plan says what to measure.
type Plan struct {
	Summary summarize.Options
	// Loops is the number of passes over the clip. Zero means a few seconds' worth.
	Loops int
	// OnlySummary leaves out everything but the passes of the whole summary.
	OnlySummary bool
}

// Result is one run. Each timing but SingleFrame is a spread over the passes, of a pass's mean.
type Result struct {
	Input    string `json:"input"`
	Frames   int    `json:"frames"`
	Cut      bool   `json:"cut,omitzero"` // the recording has more frames
	Width    int    `json:"width"`        // of the first frame
	Height   int    `json:"height"`
	Poses    Poses  `json:"poses"`
	Loops    int    `json:"loops"`
	Platform string `json:"platform"`
	Kernel   string `json:"kernel"`

	Summarize       Timing  `json:"summarize_us"`
	SingleFrame     Timing  `json:"single_frame_us"` // the spread over all frames of all passes
	FramesPerSecond float64 `json:"frames_per_second"`
	AllocsPerFrame  float64 `json:"allocs_per_frame"`

	// The rest is absent under [Plan.OnlySummary].
	Stages    []Stage `json:"stages,omitzero"`
	Portable  Timing  `json:"portable_us,omitzero"`   // the whole summary on the plain Go kernel
	ReadLimit Timing  `json:"read_limit_us,omitzero"` // one read of the pixels
	Encode    Timing  `json:"encode_us,omitzero"`     // the summary to JSON
	Load      float64 `json:"load_us,omitzero"`       // reading and decoding the recording, timed once
	// The mean sizes of a frame's pixels, of its summary as JSON, and of its sentence.
	BytesIn       int `json:"bytes_in,omitzero"`
	BytesOut      int `json:"bytes_out,omitzero"`
	SentenceBytes int `json:"sentence_bytes,omitzero"`
}

// Stage is the time of one stage of the summary.
type Stage struct {
	Name summarize.Stage `json:"name"`
	Timing
}

// Measure times the summary of a clip on one thread. The things compared take turns, so that a
// busy moment of the machine falls on all alike.
func Measure(ctx context.Context, clip *Clip, plan Plan, progress func(done, total int64)) (*Result, error) {
	loops := cmp.Or(max(plan.Loops, 0), clip.usualPasses())
	summarizer, err := summarize.New(plan.Summary)
	if err != nil {
		return nil, err
	}
	whole := newTimer(clip, loops, summaryWork(clip, summarizer))
	timers, result := []*timer{whole}, new(Result)
	finish := func() {}
	if !plan.OnlySummary {
		parts, err := newBreakdown(clip, plan.Summary, loops)
		if err != nil {
			return nil, err
		}
		timers, finish = append(timers, parts.staged, parts.portable, parts.read, parts.encode), func() { parts.fill(result) }
	}

	const rounds = 20
	for round := 1; round <= rounds; round++ {
		for _, t := range timers {
			if err := cmp.Or(ctx.Err(), t.runUntil(loops*round/rounds)); err != nil {
				return nil, err
			}
		}
		progress(int64(round), rounds)
	}

	*result = Result{
		Input: clip.Name, Frames: len(clip.Frames), Cut: clip.Cut, Width: clip.Frames[0].Width, Height: clip.Frames[0].Height,
		Poses: clip.Poses, Loops: loops, Platform: runtime.GOOS + "/" + runtime.GOARCH, Kernel: summarizer.Kernel(),
		Summarize: whole.timing(), SingleFrame: whole.frames.timing(1), FramesPerSecond: math.Round(1e6 / whole.timing().P50),
		AllocsPerFrame: math.Round(100*float64(whole.allocations)/float64(whole.countedFrames)) / 100,
	}
	finish()
	return result, nil
}

// breakdown holds the timers that stand beside that of the whole summary.
type breakdown struct {
	clip                           *Clip
	staged, portable, read, encode *timer
	stages                         stageClock
	jsonBytes, sentenceBytes       int
	counted                        int // what the read found, kept so that the read is not compiled away
}

func newBreakdown(clip *Clip, options summarize.Options, loops int) (*breakdown, error) {
	b := &breakdown{clip: clip, stages: stageClock{passes: loops}}
	summaries, err := Summaries(clip, options)
	if err != nil {
		return nil, err
	}
	b.encode = newTimer(clip, loops, func(i int) error {
		encoded, err := json.Marshal(summaries[i])
		if b.encode.passes.added == 0 {
			b.jsonBytes += len(encoded)
			b.sentenceBytes += len(summaries[i].Sentence)
		}
		return err
	})
	// Counting a byte is the standard library's fastest way through memory, in vector instructions.
	b.read = newTimer(clip, loops, func(i int) error {
		b.counted += bytes.Count(depth.Bytes(clip.Frames[i].Pix), []byte{0})
		return nil
	})

	portableOptions, stagedOptions := options, options
	portableOptions.Portable, stagedOptions.OnStage = true, b.stages.end
	portable, err := summarize.New(portableOptions)
	if err != nil {
		return nil, err
	}
	b.portable = newTimer(clip, loops, summaryWork(clip, portable))

	staged, err := summarize.New(stagedOptions)
	if err != nil {
		return nil, err
	}
	work := summaryWork(clip, staged)
	b.staged = newTimer(clip, loops, func(i int) error {
		b.stages.last = time.Now()
		return work(i)
	})
	b.staged.endPass = b.stages.endPass
	return b, nil
}

func (b *breakdown) fill(result *Result) {
	frames := len(b.clip.Frames)
	for _, stage := range b.stages.stages {
		result.Stages = append(result.Stages, Stage{stage.name, stage.passes.timing(frames)})
	}
	result.Portable, result.ReadLimit, result.Encode = b.portable.timing(), b.read.timing(), b.encode.timing()
	result.Load = microseconds(b.clip.loading, frames)
	result.BytesIn, result.BytesOut, result.SentenceBytes = b.clip.bytes/frames, b.jsonBytes/frames, b.sentenceBytes/frames
}

// Summaries returns the summary of each frame of a clip.
func Summaries(clip *Clip, options summarize.Options) ([]*summarize.Summary, error) {
	summarizer, err := summarize.New(options)
	if err != nil {
		return nil, err
	}
	summaries, p := make([]*summarize.Summary, len(clip.Frames)), player{clip: clip, summarizer: summarizer}
	for i := range summaries {
		summary, err := p.next()
		if err != nil {
			return nil, err
		}
		summaries[i] = summary.Clone()
	}
	return summaries, nil
}

// stageClock adds up the time of each stage over a pass.
type stageClock struct {
	passes int
	last   time.Time
	stages []stageTimes
}

type stageTimes struct {
	name   summarize.Stage
	sum    time.Duration // of this pass
	passes samples
}

func (c *stageClock) end(stage summarize.Stage) {
	took := time.Since(c.last)
	i := slices.IndexFunc(c.stages, func(s stageTimes) bool { return s.name == stage })
	if i < 0 {
		i, c.stages = len(c.stages), append(c.stages, stageTimes{name: stage, passes: newSamples(c.passes)})
	}
	c.stages[i].sum += took
	c.last = c.last.Add(took)
}

func (c *stageClock) endPass() {
	for i := range c.stages {
		c.stages[i].passes.add(c.stages[i].sum)
		c.stages[i].sum = 0
	}
}
