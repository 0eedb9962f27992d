// Package realsense reads a RealSense camera through librealsense2, which is loaded at run time, so
// that the program builds without cgo and runs where the library is absent.
package realsense

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/redial"
)

// Options chooses the depth stream. What is zero is left to the camera.
type Options struct {
	// Width is the frames' width in pixels.
	Width int `yaml:"width"`
	// Height is the frames' height in pixels.
	Height int `yaml:"height"`
	// FPS is the rate in frames a second.
	FPS int `yaml:"fps"`
	// LibraryFile is the path of librealsense2. When it is empty, the usual places are searched.
	LibraryFile string `yaml:"library_file"`

	// Loop repeats a recording.
	Loop bool `yaml:"-"`
}

// DefaultOptions takes the camera's own size and rate.
func DefaultOptions() Options { return Options{} }

// Validate reports the first setting that cannot work.
func (o Options) Validate() error {
	const maxFPS = 1000
	switch {
	case (o.Width != 0 || o.Height != 0) && depth.CheckSize(o.Width, o.Height) != nil:
		return errors.New("realsense.width and realsense.height go together, such as 848 and 480")
	case o.FPS < 0 || o.FPS > maxFPS:
		return fmt.Errorf("realsense.fps must be from 1 to %d, or 0 for the camera's own rate", maxFPS)
	}
	return nil
}

// Open reads the camera with the given serial number, or the first one when device is empty. It
// waits for a camera that is unplugged or in use; only a missing library is an error.
//
// A device that ends in .bag or .db3 is a recording, which the library plays in a camera's place.
func Open(device string, options Options, calibration depth.Calibration) (depth.LiveSource, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	c := &camera{options: options, calibration: calibration, patience: longestSilence}
	if kind := strings.ToLower(filepath.Ext(device)); kind == ".bag" || kind == ".db3" {
		if _, err := os.Stat(device); err != nil {
			return nil, err
		}
		c.file = device
	} else {
		c.serial = device
	}
	var err error
	if c.sdk, err = load(options.LibraryFile); err != nil {
		return nil, err
	}
	return c.start(), nil
}

func (c *camera) start() depth.LiveSource {
	return redial.Start("starting the RealSense camera", func(ctx context.Context, mailbox *depth.Mailbox) error {
		return c.explain(c.stream(ctx, mailbox))
	})
}

// explain adds the mend to the library's errors, which only their wording tells apart.
func (c *camera) explain(err error) error {
	failure, ok := errors.AsType[sdkError](err)
	says := func(words string) bool { return strings.Contains(strings.ToLower(string(failure)), words) }
	const held = "if it is the ROS driver, take its topics with the source ros2, or over rosbridge (ws://HOST:9090)"
	switch {
	case !ok:
		return err
	case c.file != "":
		return redial.Hopeless(fmt.Errorf("librealsense cannot play %s (%w): depthwatch reads recordings by itself, given just the path", c.file, err))
	case says("busy"):
		return fmt.Errorf("another program holds the RealSense camera (%w): %s", err, held)
	case says("power state"): // the libusb backend's word for both
		return fmt.Errorf("another program holds the RealSense camera, or its udev rules are missing (%w): %s", err, held)
	case says("permission denied"), says("status_access"):
		return fmt.Errorf("this user may not open the RealSense camera (%w): install librealsense's udev rules and join the groups video and plugdev", err)
	case says("resolve requests"):
		return fmt.Errorf("the RealSense camera does not offer %dx%d at %d fps (USB 2 offers less): choose realsense.width, height and fps from rs-enumerate-devices",
			c.options.Width, c.options.Height, c.options.FPS)
	}
	return fmt.Errorf("librealsense: %w", err)
}
