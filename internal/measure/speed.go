// Package measure runs the benchmarks for the bench command: it opens their inputs, shows their
// progress and writes their results.
package measure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"github.com/depthwatch/depthwatch/bench/baseline"
	"github.com/depthwatch/depthwatch/bench/speed"
	"github.com/depthwatch/depthwatch/configs"
	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/recording"
	"github.com/depthwatch/depthwatch/internal/show"
	"github.com/depthwatch/depthwatch/internal/source"
	"github.com/depthwatch/depthwatch/internal/terminal"
)

// ErrMissed marks a run that was completed and written, and that missed its target.
var ErrMissed = errors.New("target missed")

// Output is where results and progress go.
type Output struct {
	Stdout, Stderr io.Writer
	JSON           bool
}

type writable interface{ WriteText(io.Writer) error }

func (o Output) write(result writable) error {
	if !o.JSON {
		return result.WriteText(o.Stdout)
	}
	return show.JSON(o.Stdout, result)
}

// Size is that of a rendered frame. It is a flag's value.
type Size struct{ Width, Height int }

// Set reads WIDTHxHEIGHT.
func (s *Size) Set(text string) error {
	if _, err := fmt.Sscanf(text+"\n", "%dx%d\n", &s.Width, &s.Height); err != nil {
		return errors.New("expected WIDTHxHEIGHT, such as 848x480")
	}
	return nil
}

func (s *Size) String() string {
	if *s == (Size{}) {
		return ""
	}
	return fmt.Sprintf("%dx%d", s.Width, s.Height)
}

// Type names the value in a help text.
func (*Size) Type() string { return "size" }

// Input chooses the frames: a recording, or rendered ones if it has no path.
type Input struct {
	source.Spec
	Render Size
	Frames int // the most to take; zero for a whole recording, or a second of rendered ones
	// NoPoses withholds the recording's poses, and estimates none.
	NoPoses bool
}

func (in Input) load(ctx context.Context, out Output) (*speed.Clip, error) {
	clip, err := in.read(ctx, out)
	if err == nil && in.NoPoses {
		clip.Poses = speed.NoPoses
	}
	return clip, err
}

func (in Input) read(ctx context.Context, out Output) (*speed.Clip, error) {
	const renderedFrames = 30
	if len(in.Args) == 0 {
		return speed.Render(ctx, in.Render.Width, in.Render.Height, cmp.Or(in.Frames, renderedFrames))
	}
	if !configs.IsRecording(in.Name()) {
		return nil, fmt.Errorf("%s is a live source: record from it first, or write ./ before a path of that name", in.Kind())
	}
	frames, err := in.Recording()
	if err != nil {
		return nil, err
	}
	defer frames.Close()
	progress := terminal.NewProgress(out.Stderr, "loading")
	defer progress.Clear()
	return speed.Load(ctx, in.Name(), loading{frames, progress, in.Log}, in.Frames)
}

// loading shows how far a recording has been read, and makes do with the whole frames of a damaged one.
type loading struct {
	depth.Source
	progress *terminal.Progress
	log      *slog.Logger
}

func (l loading) Next(ctx context.Context) (depth.Reading, error) {
	reading, err := l.Source.Next(ctx)
	if errors.Is(err, recording.ErrIncomplete) {
		l.log.Warn(err.Error())
		err = io.EOF
	}
	if measured, ok := l.Source.(source.Measured); ok {
		l.progress.Set(measured.Progress())
	}
	return reading, err
}

// Comparison is a saved run to compare with.
type Comparison struct {
	File      string  // none if empty
	Tolerance float64 // per cent
}

// Speed times the summary of an input. It fails with [ErrMissed] on a regression.
func Speed(ctx context.Context, out Output, in Input, plan speed.Plan, against Comparison) (err error) {
	if plan.Summary, err = in.SummaryOptions(); err != nil {
		return err
	}
	clip, err := in.load(ctx, out)
	if err != nil {
		return err
	}
	var saved *speed.Result
	if against.File != "" {
		if saved, err = speed.ReadResult(against.File, clip); err != nil {
			return err
		}
	}
	progress := terminal.NewProgress(out.Stderr, "timing")
	result, err := speed.Measure(ctx, clip, plan, progress.Set)
	progress.Clear()
	if err != nil {
		return err
	}
	if err := out.write(result); err != nil || saved == nil {
		return err
	}
	description, regressed := result.Compare(saved, against.Tolerance/100)
	if regressed {
		return fmt.Errorf("%w, a regression: %s", ErrMissed, description)
	}
	_, err = fmt.Fprintln(out.Stderr, "No regression:", description)
	return err
}

// Race races the summary against a peer: on each recording among the input's paths, and
// then on rendered frames of the input's size, or of two common ones.
func Race(ctx context.Context, out Output, in Input, peer baseline.Peer, loops int) error {
	options, err := in.SummaryOptions()
	if err != nil {
		return err
	}
	inputs := in.each()
	for _, probe := range inputs { // so that a bad one is refused before the wait
		probe.Frames = 1
		if _, err := probe.load(ctx, out); err != nil {
			return err
		}
	}
	program, err := baseline.Build(ctx, peer)
	if err != nil {
		return err
	}
	defer program.Close()

	var races baseline.Races
	for _, in := range inputs {
		clip, err := in.load(ctx, out)
		if err != nil {
			return err
		}
		progress := terminal.NewProgress(out.Stderr, fmt.Sprintf("race %d", len(races)+1))
		race, err := program.Race(ctx, clip, options, loops, progress.Set)
		progress.Clear()
		if err != nil {
			return err
		}
		races = append(races, race)
	}
	return out.write(races)
}

func (in Input) each() (inputs []Input) {
	sizes := []Size{in.Render}
	if in.Render == (Size{}) {
		sizes = []Size{{848, 480}, {1280, 720}}
	}
	for _, in.Args = range recording.Group(in.Args) {
		inputs = append(inputs, in)
	}
	in.Args = nil
	for _, in.Render = range sizes {
		inputs = append(inputs, in)
	}
	return inputs
}
