// Package source opens what a SOURCE argument names.
package source

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/depthwatch/depthwatch/configs"
	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/gocv"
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
	// Camera, if set, is a source of the caller's making that takes the place of the one named.
	Camera depth.LiveSource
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

// open opens the main camera's source at its own pace, with those of the sensors that share it. It is not for NATS.
func (s Spec) open() (depth.LiveSource, error) {
	if configs.IsRecording(s.Name()) {
		return play(s.Recording, s.Loop)
	}
	calibration, err := s.calibration()
	if err != nil {
		return nil, err
	}
	kind, rest, _ := strings.Cut(s.Name(), ":")
	if names := s.sharing(); len(names) > 0 && !isROS(s.Name()) {
		return nil, fmt.Errorf("the source %s has only one camera: give sensors.%s.source", kind, names[0])
	}
	sensors, err := s.topics()
	if err != nil {
		return nil, err
	}
	switch kind = strings.ToLower(kind); kind {
	case "ws", "wss":
		options := s.Settings.Rosbridge
		options.Logger, options.Frames, options.Sensors = s.Log, s.Settings.Frames, sensors
		return rosbridge.Open(s.Name(), options, calibration)
	case "ros2":
		options := s.Settings.ROS2
		options.Logger, options.Frames, options.Sensors = s.Log, s.Settings.Frames, sensors
		return ros2.Open(rest, options, calibration)
	case Sim:
		options := s.Settings.Sim
		options.Loop = true
		return play(func() (depth.Source, error) { return sim.NewTour(options) }, false)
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
	case NATS:
		return nil, errors.New("the source is the word nats: give the server as --nats URL")
	}
	return nil, fmt.Errorf("unknown kind of source %q: give %s", kind, Kinds)
}

// Recording opens a recording, to be read as fast as it is asked for. The sensors that have recordings of
// their own are merged in by time.
func (s Spec) Recording() (depth.Source, error) {
	main, err := s.oneRecording()
	if err != nil {
		return nil, err
	}
	all := []depth.Source{main}
	for name, sensor := range s.Settings.Sensors.All() {
		if !isRecorded(sensor) {
			continue
		}
		further, err := s.Of(sensor).oneRecording()
		if err != nil {
			return nil, errors.Join(fmt.Errorf("sensors.%s: %w", name, err), closeAll(all))
		}
		all = append(all, named{further, name})
	}
	return merge(all), nil
}

func (s Spec) oneRecording() (depth.Source, error) {
	calibration, err := s.calibration()
	if err != nil {
		return nil, err
	}
	sensors, err := s.topics()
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
		Frames:      s.Settings.Frames,
		Sensors:     sensors,
		Note:        s.Note,
	})
}

// calibration is that of the settings, and says so when it falls back on nominal intrinsics.
func (s Spec) calibration() (depth.Calibration, error) {
	calibration, err := s.Settings.Camera.Calibration()
	if nominal := calibration.Nominal; nominal != nil {
		calibration.Nominal = func(width, height int) (depth.Intrinsics, error) {
			s.Note("using the nominal intrinsics of a " + s.Settings.Camera.Model + ", not a calibration")
			return nominal(width, height)
		}
	}
	return calibration, err
}

// Note tells the user of something that was chosen for them.
func (s Spec) Note(text string) {
	if s.Log != nil {
		s.Log.Info(text)
	}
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
