// Package source opens what a SOURCE argument names.
package source

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/depthwatch/depthwatch/configs"
	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/gocv"
	"github.com/depthwatch/depthwatch/depth/natsio"
	"github.com/depthwatch/depthwatch/depth/realsense"
	"github.com/depthwatch/depthwatch/depth/recording"
	"github.com/depthwatch/depthwatch/depth/ros2"
	"github.com/depthwatch/depthwatch/depth/rosbridge"
	"github.com/depthwatch/depthwatch/depth/rtsp"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/route"
)

// Kinds lists what a SOURCE can be, for help texts and errors.
const Kinds = "a path, ros2[:DOMAIN], nats, realsense[:SERIAL], gocv:DEVICE-OR-PIPELINE, rtsp://…, ws://… or sim"

// The sources that are a plain word.
const (
	NATS = "nats"
	Sim  = "sim"
)

// Spec is a source to open, and how.
type Spec struct {
	Settings *configs.Settings
	// Args are the command line's: one SOURCE, or the files of a glob. With none, the setting serves.
	Args []string
	Loop bool // repeat a recording
	Log  *slog.Logger
}

// Name returns the SOURCE, which may hold a password.
func (s Spec) Name() string {
	if len(s.Args) > 0 {
		return s.Args[0]
	}
	return s.Settings.Source
}

// Kind returns the SOURCE's scheme or word, or "recording".
func (s Spec) Kind() string {
	if configs.IsRecording(s.Name()) {
		return "recording"
	}
	kind, _, _ := strings.Cut(s.Name(), ":")
	return kind
}

// Live opens the source at its own pace. Only the source nats uses conn.
func (s Spec) Live(conn *natsio.Conn) (depth.LiveSource, error) {
	if s.Name() == "" {
		return nil, fmt.Errorf("no source: name one, on the command line or as the setting `source`: %s", Kinds)
	}
	if configs.IsRecording(s.Name()) {
		return play(s.Recording, s.Loop)
	}
	if len(s.Args) > 1 {
		return nil, errors.New("one source at a time: quote a pipeline that holds spaces")
	}
	calibration, err := s.calibration()
	if err != nil {
		return nil, err
	}
	kind, rest, _ := strings.Cut(s.Name(), ":")
	switch kind = strings.ToLower(kind); kind {
	case Sim:
		options := s.Settings.Sim
		options.Loop = true
		return play(func() (depth.Source, error) { return sim.NewTour(options) }, false)
	case NATS:
		if rest != "" {
			return nil, errors.New("the source is the word nats: give the server as --nats URL")
		}
		return conn.Open(calibration)
	case "ros2":
		options := s.Settings.ROS2
		options.Logger = s.Log
		return ros2.Open(rest, options, calibration)
	case "realsense":
		options := s.Settings.RealSense
		options.Loop = s.Loop
		return realsense.Open(rest, options, calibration)
	case "gocv":
		options := s.Settings.GoCV
		options.Loop = s.Loop
		return gocv.Open(rest, options, calibration)
	case "rtsp", "rtsps":
		return rtsp.Open(s.Name(), s.Settings.RTSP, calibration)
	case "ws", "wss":
		options := s.Settings.Rosbridge
		options.Logger = s.Log
		return rosbridge.Open(s.Name(), options, calibration)
	}
	return nil, fmt.Errorf("unknown kind of source %q: give %s", kind, Kinds)
}

// Recording opens a recording, to be read as fast as it is asked for.
func (s Spec) Recording() (depth.Source, error) {
	calibration, err := s.calibration()
	if err != nil {
		return nil, err
	}
	paths := s.Args
	if len(paths) == 0 {
		paths = []string{s.Name()}
	}
	groups := recording.Group(paths)
	if len(groups) > 1 {
		return nil, errors.New("these paths are several recordings: give one")
	}
	return recording.OpenAll(groups[0], recording.Options{
		Calibration: calibration,
		Topic:       s.Settings.Camera.Topic,
		PoseTopic:   s.Settings.Camera.PoseTopic,
		Note:        func(text string) { s.log().Info(text) },
	})
}

// calibration is that of the settings, and says so when it falls back on nominal intrinsics.
func (s Spec) calibration() (depth.Calibration, error) {
	calibration, err := s.Settings.Camera.Calibration()
	if nominal := calibration.Nominal; nominal != nil {
		calibration.Nominal = func(width, height int) (depth.Intrinsics, error) {
			s.log().Info("using the nominal intrinsics of a " + s.Settings.Camera.Model + ", not a calibration")
			return nominal(width, height)
		}
	}
	return calibration, err
}

func (s Spec) log() *slog.Logger {
	return cmp.Or(s.Log, slog.New(slog.DiscardHandler))
}

// SummaryOptions returns those of the settings. The simulator brings its own route, unless one is given.
func (s Spec) SummaryOptions() (summarize.Options, error) {
	options, err := s.Settings.SummaryOptions()
	if s.Name() == Sim && options.Stops == nil {
		for _, stop := range sim.Stops() {
			options.Stops = append(options.Stops, route.Stop{ID: stop.ID, Name: stop.Name, X: stop.X, Y: stop.Y, Placed: true})
		}
	}
	return options, err
}
