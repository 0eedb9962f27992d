package summarize

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/depthwatch/depthwatch/summarize/internal/floor"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/route"
)

// MaxSensors is the most further sensors.
const MaxSensors = 7

// Options describes the robot and its camera. Start from [DefaultOptions].
type Options struct {
	// Robot is the room that the robot takes up.
	Robot `yaml:"robot"`
	// Range is how far ahead to look, in metres.
	Range float64 `yaml:"range"`
	// StopDistance is the free distance, in metres, below which the advice is to turn or stop.
	StopDistance float64 `yaml:"stop_distance"`
	// SlowDistance is the free distance, in metres, below which the advice is to slow down.
	SlowDistance float64 `yaml:"slow_distance"`
	// Mount is the camera's pose above the floor. The zero value leaves the floor to be found.
	Mount Mount `yaml:"mount"`
	// Offset places the camera on the robot. The zero value is the middle of its front edge.
	Offset Offset `yaml:"offset"`
	// Mask lists the parts of the image that show the robot's own body. They count as out of view.
	Mask []Region `yaml:"mask"`
	// Sensors are the further cameras and lidars, by name.
	Sensors map[string]Sensor `yaml:"-"`
	// Portable forces the plain Go kernel where a vector one is available.
	Portable bool `yaml:"portable"`
	// Route says when a stop counts as reached.
	Route route.Options `yaml:",inline"`

	// Stops is the route, in the order in which it is driven.
	Stops []route.Stop `yaml:"-"`
	// Learnt holds what [Summarizer.Learnt] gave in an earlier run.
	Learnt []LearntMount `yaml:"-"`
	// OnStage, if set, is called as each stage of a frame ends, so that a benchmark can time them.
	OnStage func(Stage) `yaml:"-"`
}

// Robot is the robot's size.
type Robot struct {
	// Width is in metres.
	Width float64 `yaml:"width"`
	// Height is in metres. What is higher does not block the robot.
	Height float64 `yaml:"height"`
	// Length is from the front edge to the back, in metres; zero for the width. A robot as long as it is wide is round.
	Length float64 `yaml:"length"`
	// Front is how far the front edge is ahead of the point that poses describe, in metres; nil for half the length.
	Front *float64 `yaml:"front"`
	// MaxSlope is the steepest floor that it can drive on, in degrees.
	MaxSlope float64 `yaml:"max_slope"`
	// MaxStep is the highest step that it can drive over, in metres.
	MaxStep float64 `yaml:"max_step"`
}

// Sensor is where a further camera or a lidar sits. What is left zero is taken from its source, if that says.
type Sensor struct {
	// Mount is its pose above the floor.
	Mount Mount `yaml:"mount"`
	// Offset places it on the robot.
	Offset Offset `yaml:"offset"`
	// Mask lists the parts of a camera's image that show the robot's own body.
	Mask []Region `yaml:"mask"`
}

// Mount is the camera's pose above the floor. It may be 2° and a few centimetres wrong.
type Mount struct {
	// Height is the lens's height in metres; zero when the mount is not known.
	Height float64 `yaml:"height"`
	// Pitch is in degrees, positive down.
	Pitch float64 `yaml:"pitch"`
	// Roll is in degrees, positive with the right side down.
	Roll float64 `yaml:"roll"`
}

// Offset places the camera against the middle of the robot's front edge.
// Whatever is seen within the robot's footprint is the robot itself.
type Offset struct {
	// Forward is in metres, negative for a camera behind the front edge.
	Forward float64 `yaml:"forward"`
	// Left is in metres, negative to the right.
	Left float64 `yaml:"left"`
	// Yaw is in degrees, positive for a camera turned to the left.
	Yaw float64 `yaml:"yaw"`
}

// Region is a rectangle of the image, in fractions of its width and height from the top left corner.
type Region struct {
	// Left is the left edge, from 0 to 1.
	Left float64 `yaml:"left"`
	// Top is the top edge, from 0 to 1.
	Top float64 `yaml:"top"`
	// Right is the right edge, from 0 to 1.
	Right float64 `yaml:"right"`
	// Bottom is the bottom edge, from 0 to 1.
	Bottom float64 `yaml:"bottom"`
}

// Stage is a step of the work on one frame.
type Stage string

// The stages, in their order.
const (
	StageFloor     Stage = "floor"
	StageKernel    Stage = "kernel"
	StageObstacles Stage = "obstacles"
	StageTracking  Stage = "tracking"
	StageMap       Stage = "map"
	StageAdvice    Stage = "advice"
)

// DefaultOptions returns the settings for a robot 0.6 m wide and 1.5 m tall.
func DefaultOptions() Options {
	return Options{
		Robot: Robot{Width: 0.6, Height: 1.5, MaxSlope: 6, MaxStep: 0.03},
		Range: 6, StopDistance: 0.5, SlowDistance: 1.5,
		Route: route.DefaultOptions(),
	}
}

// Validate reports the first setting that is impossible.
func (o Options) Validate() error {
	footprint := o.footprint()
	if err := check("", []rule{
		{"robot.width", o.Width, 0.05, 5, "metres"},
		{"robot.height", o.Height, 0.1, 5, "metres"},
		{"robot.length", footprint.Length, 0.05, 5, "metres"},
		{"robot.front", footprint.Front, 0, footprint.Length, "metres, the length"},
		{"robot.max_slope", o.MaxSlope, 0, 20, "degrees"},
		{"robot.max_step", o.MaxStep, 0, 0.25, "metres"},
		{"range", o.Range, 0.5, 20, "metres"},
		{"stop_distance", o.StopDistance, 0, o.Range, "metres, the range"},
		{"slow_distance", o.SlowDistance, o.StopDistance, o.Range, "metres: from stop_distance to the range"},
	}); err != nil {
		return err
	}
	if len(o.Sensors) > MaxSensors {
		return fmt.Errorf("sensors has %d entries: give at most %d", len(o.Sensors), MaxSensors)
	}
	if err := o.main().validate(""); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(o.Sensors)) {
		if err := o.Sensors[name].validate("sensors." + name + "."); err != nil {
			return err
		}
	}
	return o.Route.Validate()
}

// rule is the values that a setting may have.
type rule struct {
	key             string
	value, from, to float64
	unit            string
}

func check(prefix string, rules []rule) error {
	for _, r := range rules {
		if !(r.value >= r.from && r.value <= r.to) {
			return fmt.Errorf("%s%s is %g: give %g to %g %s", prefix, r.key, r.value, r.from, r.to, r.unit)
		}
	}
	return nil
}

func (s Sensor) validate(prefix string) error {
	if err := check(prefix, []rule{
		{"mount.height", s.Mount.Height, 0, 5, "metres"},
		{"mount.pitch", s.Mount.Pitch, -90, 90, "degrees"},
		{"mount.roll", s.Mount.Roll, -180, 180, "degrees"},
		{"offset.forward", s.Offset.Forward, -5, 1, "metres"},
		{"offset.left", s.Offset.Left, -2.5, 2.5, "metres"},
		{"offset.yaw", s.Offset.Yaw, -180, 180, "degrees"},
	}); err != nil {
		return err
	}
	if s.Mount.Height == 0 && s.Mount != (Mount{}) {
		return fmt.Errorf("%smount.height is missing: give the lens's height in metres with its pitch and roll", prefix)
	}
	for i, r := range s.Mask {
		if !(0 <= r.Left && r.Left < r.Right && r.Right <= 1 && 0 <= r.Top && r.Top < r.Bottom && r.Bottom <= 1) {
			return fmt.Errorf("%smask %d is not a part of the image: give left < right and top < bottom, from 0 to 1", prefix, i+1)
		}
	}
	return nil
}

func (o Options) main() Sensor { return Sensor{o.Mount, o.Offset, o.Mask} }

func (r Robot) footprint() geom.Footprint {
	length := cmp.Or(r.Length, r.Width)
	footprint := geom.Footprint{Width: r.Width, Length: length, Front: length / 2}
	if r.Front != nil {
		footprint.Front = *r.Front
	}
	return footprint
}

func (m Mount) plane() floor.Plane { return floor.FromPose(m.Height, m.Pitch, m.Roll) }

// masked returns the test for a pixel in the mask, or nil if there is no mask.
func (s Sensor) masked() func(u, v, width, height int) bool {
	if len(s.Mask) == 0 {
		return nil
	}
	mask := slices.Clone(s.Mask)
	return func(u, v, width, height int) bool {
		x, y := (float64(u)+0.5)/float64(width), (float64(v)+0.5)/float64(height)
		return slices.ContainsFunc(mask, func(r Region) bool { return r.Left <= x && x < r.Right && r.Top <= y && y < r.Bottom })
	}
}
