// Package baseline races the summary against a tuned OpenCV pipeline, which it builds from
// opencv.cpp with the machine's own compiler and OpenCV.
package baseline

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/depthwatch/depthwatch/bench/speed"
	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize"
)

//go:embed opencv.cpp
var source string

// Program is the built baseline, in a temporary folder.
type Program struct{ dir string }

// Build compiles the baseline for this processor.
func Build(ctx context.Context) (*Program, error) {
	const mend = "install a C++ compiler, pkg-config and OpenCV (Debian: apt install g++ pkg-config libopencv-dev)"
	flags, err := output(exec.CommandContext(ctx, "pkg-config", "--cflags", "--libs-only-L", "opencv4"))
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, mend)
	}
	dir, err := os.MkdirTemp("", "depthwatch-baseline-")
	if err != nil {
		return nil, err
	}
	program := &Program{dir}
	compile := exec.CommandContext(ctx, "c++", slices.Concat(
		[]string{"-O3", "-march=native", "-std=c++17", "-x", "c++", "-", "-o", filepath.Join(dir, "opencv")},
		strings.Fields(string(flags)), []string{"-lopencv_core", "-lopencv_imgproc"})...)
	compile.Stdin = strings.NewReader(source)
	if _, err := output(compile); err != nil {
		return nil, errors.Join(fmt.Errorf("%w: %s", err, mend), program.Close())
	}
	return program, nil
}

// output runs a command, and puts the first line of its complaint into the error.
func output(command *exec.Cmd) ([]byte, error) {
	out, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		complaint, _, _ := bytes.Cut(exit.Stderr, []byte("\n"))
		err = fmt.Errorf("%s failed (%w): %s", filepath.Base(command.Path), err, complaint)
	}
	return out, err
}

// Close removes the program and its frames.
func (p *Program) Close() error { return os.RemoveAll(p.dir) }

// Race is the fastest pass of each side over the same frames, in microseconds a frame.
type Race struct {
	Input      string  `json:"input"`
	Frames     int     `json:"frames"`
	Width      int     `json:"width"`
	Height     int     `json:"height"`
	Kernel     string  `json:"kernel"`
	Depthwatch float64 `json:"depthwatch_us"`
	OpenCV     float64 `json:"opencv_us"`
	Read       float64 `json:"read_us"` // one plain read of the frame
	Ratio      float64 `json:"ratio"`   // how many times as fast depthwatch is
}

// Race has the two sides take turns over a clip, each making loops passes a turn on one thread.
// The baseline is given the floor that the summary finds in the first frame.
func (p *Program) Race(ctx context.Context, clip *speed.Clip, options summarize.Options, loops int, progress func(done, total int64)) (Race, error) {
	const turns = 10
	arguments, err := p.prepare(clip, options)
	if err != nil {
		return Race{}, err
	}
	first := clip.Frames[0]
	race := Race{Input: clip.Name, Frames: len(clip.Frames), Width: first.Width, Height: first.Height}
	race.Depthwatch, race.OpenCV, race.Read = math.Inf(1), math.Inf(1), math.Inf(1)
	for turn := range turns {
		out, err := output(exec.CommandContext(ctx, filepath.Join(p.dir, "opencv"), append(arguments, fmt.Sprint(loops))...))
		if err != nil {
			return Race{}, err
		}
		var theirs Race
		if err := json.Unmarshal(out, &theirs); err != nil {
			return Race{}, fmt.Errorf("the baseline's answer: %w", err)
		}
		ours, err := speed.Measure(ctx, clip, speed.Plan{Summary: options, Loops: loops, OnlySummary: true}, func(_, _ int64) {})
		if err != nil {
			return Race{}, err
		}
		race.OpenCV, race.Read = min(race.OpenCV, theirs.OpenCV), min(race.Read, theirs.Read)
		race.Depthwatch, race.Kernel = min(race.Depthwatch, ours.Summarize.Min), ours.Kernel
		progress(int64(turn+1), turns)
	}
	race.Ratio = math.Floor(100*race.OpenCV/race.Depthwatch) / 100
	return race, nil
}

// prepare writes the clip in millimetres, and returns the baseline's arguments up to the number of loops.
func (p *Program) prepare(clip *speed.Clip, options summarize.Options) ([]string, error) {
	first := clip.Frames[0]
	pixels := make([]uint16, 0, len(clip.Frames)*first.Width*first.Height)
	for _, frame := range clip.Frames {
		if frame.Width != first.Width || frame.Height != first.Height {
			return nil, fmt.Errorf("%s has frames of several sizes, and the baseline takes one: give fewer with --frames", clip.Name)
		}
		for v := range frame.Height {
			for _, value := range frame.Row(v) {
				pixels = append(pixels, uint16(min(math.Round(float64(value)*frame.Unit/depth.Millimetre), math.MaxUint16)))
			}
		}
	}
	summaries, err := speed.Summaries(clip, options)
	if err != nil {
		return nil, err
	}
	floor := summaries[0].Floor
	if floor.Source == summarize.FloorNone {
		floor = summarize.Floor{Height: 1}
	}
	arguments := []string{filepath.Join(p.dir, "frames.z16")}
	for _, number := range []float64{float64(first.Width), float64(first.Height), first.Intrinsics.Fx, floor.Height, floor.Pitch, floor.Roll} {
		arguments = append(arguments, fmt.Sprint(number))
	}
	return arguments, os.WriteFile(arguments[0], depth.Bytes(pixels), 0o600)
}

// Races are several races.
type Races []Race

// WriteText writes a table with a row for each race.
func (races Races) WriteText(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "INPUT\tFRAMES\tSIZE\tKERNEL\tDEPTHWATCH\tOPENCV\tREAD LIMIT\tRATIO")
	for _, r := range races {
		fmt.Fprintf(table, "%s\t%d\t%dx%d\t%s\t%.1f µs\t%.1f µs\t%.1f µs\t%.2fx\n",
			r.Input, r.Frames, r.Width, r.Height, r.Kernel, r.Depthwatch, r.OpenCV, r.Read, r.Ratio)
	}
	return table.Flush()
}
