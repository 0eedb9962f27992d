// Package gocv takes frames from OpenCV. The capture runs in a child, depthwatch-gocv, which this
// package starts, restarts and stops: linking OpenCV would slow every start of the main program, and
// a driver that crashes or hangs takes only the child with it. This package needs no cgo.
package gocv

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/gocv/internal/wire"
	"github.com/depthwatch/depthwatch/depth/internal/redial"
)

const programName = "depthwatch-gocv"

// Options says how to capture. A size or rate of zero is left to the device.
type Options struct {
	// Width is the width in pixels to ask of a V4L2 device.
	Width int `yaml:"width"`
	// Height is the height in pixels to ask of a V4L2 device.
	Height int `yaml:"height"`
	// FPS is the frames a second to ask of a V4L2 device, or at which to play a file.
	FPS int `yaml:"fps"`
	// Timeout is how long the child may go without a frame before it is restarted.
	Timeout time.Duration `yaml:"timeout"`
	// ProgramFile is the path of depthwatch-gocv. When it is empty, the program is looked for beside
	// this one and then on PATH.
	ProgramFile string `yaml:"program_file"`

	// Loop repeats a recording.
	Loop bool `yaml:"-"`
}

// DefaultOptions takes the device's own size and rate.
func DefaultOptions() Options { return Options{Timeout: 15 * time.Second} }

// Validate reports the first setting that cannot work.
func (o Options) Validate() error {
	const maxFPS = 1000
	switch {
	case (o.Width != 0 || o.Height != 0) && depth.CheckSize(o.Width, o.Height) != nil:
		return errors.New("gocv.width and gocv.height go together, such as 848 and 480")
	case o.FPS < 0 || o.FPS > maxFPS:
		return fmt.Errorf("gocv.fps must be from 1 to %d, or 0 for the source's own rate", maxFPS)
	case o.Timeout < time.Second:
		return errors.New("gocv.timeout must be at least 1s")
	}
	return nil
}

// Open captures from a camera's index or V4L2 path, a GStreamer pipeline, an image sequence such as
// depth/%04d.png, or an FFV1 file. Files have the origin [depth.Recording], and end with [io.EOF].
//
// OpenCV states no intrinsics, so the calibration must have them.
func Open(spec string, options Options, calibration depth.Calibration) (depth.LiveSource, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	if strings.TrimSpace(spec) == "" {
		return nil, errors.New("gocv: needs a device, pipeline or file after it, such as gocv:/dev/video0")
	}
	program, err := findProgram(options.ProgramFile)
	if err != nil {
		return nil, err
	}
	if calibration.Intrinsics.IsZero() && calibration.Nominal == nil {
		return nil, depth.ErrNoIntrinsics
	}
	c := &child{
		program:     program,
		request:     wire.Request{Spec: spec, Width: options.Width, Height: options.Height, FPS: options.FPS, Loop: options.Loop},
		timeout:     options.Timeout,
		calibration: calibration,
	}
	return redial.Start("starting "+programName, c.run), nil
}

func findProgram(given string) (string, error) {
	if self, err := os.Executable(); err == nil && given == "" {
		if beside, err := exec.LookPath(filepath.Join(filepath.Dir(self), programName)); err == nil {
			return beside, nil
		}
	}
	program, err := exec.LookPath(cmp.Or(given, programName))
	if err != nil {
		return "", fmt.Errorf("%s is not installed: run cmd/depthwatch-gocv/install.sh in a checkout, or give its path as gocv.program_file", cmp.Or(given, programName))
	}
	return program, nil
}
