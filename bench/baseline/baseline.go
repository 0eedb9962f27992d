// Package baseline races the summary against other programs: a tuned OpenCV pipeline, and OctoMap.
// It builds them from opencv.cpp and octomap.cpp with the machine's own compiler and libraries.
package baseline

import (
	"bytes"
	"cmp"
	"context"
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

// Program is a built peer, in a temporary folder.
type Program struct {
	peer Peer
	dir  string
}

// Build compiles a peer for this processor.
func Build(ctx context.Context, peer Peer) (*Program, error) {
	mend := fmt.Sprintf("install a C++ compiler, pkg-config and %s (Debian: apt install g++ pkg-config %s)", peer.Name, peer.debian)
	flags, err := output(exec.CommandContext(ctx, "pkg-config", "--cflags", "--libs-only-L", peer.module))
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, mend)
	}
	dir, err := os.MkdirTemp("", "depthwatch-baseline-")
	if err != nil {
		return nil, err
	}
	program := &Program{peer, dir}
	compile := exec.CommandContext(ctx, "c++", slices.Concat(
		[]string{"-O3", "-march=native", "-std=c++17", "-x", "c++", "-", "-o", filepath.Join(dir, peer.module)},
		strings.Fields(string(flags)), peer.libraries)...)
	compile.Stdin = strings.NewReader(peer.source)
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
	Input      string      `json:"input"`
	Frames     int         `json:"frames"`
	Width      int         `json:"width"`
	Height     int         `json:"height"`
	Poses      speed.Poses `json:"poses"`
	Kernel     string      `json:"kernel"`
	Depthwatch float64     `json:"depthwatch_us"`
	// Of the two peers, only the one that ran is set.
	OpenCV  float64 `json:"opencv_us,omitzero"`
	OctoMap float64 `json:"octomap_us,omitzero"`
	Read    float64 `json:"read_us,omitzero"` // one plain read of the frame, which only the OpenCV side times
	Ratio   float64 `json:"ratio"`            // how many times as fast depthwatch is
}

func (r Race) theirs() float64 { return r.OpenCV + r.OctoMap }

// Race has the two sides take turns over a clip on one thread. The summary makes loops passes a turn,
// and so does OpenCV; OctoMap makes one.
func (p *Program) Race(ctx context.Context, clip *speed.Clip, options summarize.Options, loops int, progress func(done, total int64)) (Race, error) {
	arguments, err := p.prepare(clip, options, loops)
	if err != nil {
		return Race{}, err
	}
	first := clip.Frames[0]
	race := Race{Input: clip.Name, Frames: len(clip.Frames), Width: first.Width, Height: first.Height, Poses: clip.Poses}
	for turn := range p.peer.turns {
		out, err := output(exec.CommandContext(ctx, filepath.Join(p.dir, p.peer.module), arguments...))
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
		keepFastest := func(best *float64, took float64) { *best = min(cmp.Or(*best, took), took) }
		keepFastest(&race.OpenCV, theirs.OpenCV)
		keepFastest(&race.OctoMap, theirs.OctoMap)
		keepFastest(&race.Read, theirs.Read)
		keepFastest(&race.Depthwatch, ours.Summarize.Min)
		race.Kernel = ours.Kernel
		progress(int64(turn+1), int64(p.peer.turns))
	}
	race.Ratio = math.Floor(100*race.theirs()/race.Depthwatch) / 100
	return race, nil
}

// prepare writes the clip in millimetres, and returns the peer's arguments.
func (p *Program) prepare(clip *speed.Clip, options summarize.Options, loops int) ([]string, error) {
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
	floors := make([]summarize.Floor, len(summaries))
	for i, summary := range summaries {
		floors[i] = summary.Floor
		if summary.Floor.Source == summarize.FloorNone {
			floors[i] = summarize.Floor{Height: 1}
		}
	}
	frames := filepath.Join(p.dir, "frames.z16")
	arguments, err := p.peer.arguments(p.dir, clip, floors, loops)
	return append([]string{frames}, arguments...), errors.Join(err, os.WriteFile(frames, depth.Bytes(pixels), 0o600))
}

// Races are several races.
type Races []Race

// WriteText writes a table with a row for each race.
func (races Races) WriteText(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for i, r := range races {
		heading, theirs := "OPENCV\tREAD LIMIT", fmt.Sprintf("%.1f µs\t%.1f µs", r.OpenCV, r.Read)
		if r.OctoMap > 0 {
			heading, theirs = "OCTOMAP", fmt.Sprintf("%.0f µs", r.OctoMap)
		}
		if i == 0 {
			fmt.Fprintf(table, "INPUT\tFRAMES\tSIZE\tPOSES\tKERNEL\tDEPTHWATCH\t%s\tRATIO\n", heading)
		}
		fmt.Fprintf(table, "%s\t%d\t%dx%d\t%s\t%s\t%.1f µs\t%s\t%.2fx\n", r.Input, r.Frames, r.Width, r.Height, r.Poses, r.Kernel, r.Depthwatch, theirs, r.Ratio)
	}
	return table.Flush()
}
