package sim

import (
	"context"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/depthwatch/depthwatch/depth"
)

// Options are the settings of a [Tour].
type Options struct {
	// Width and Height are the size of a frame, in pixels.
	Width  int `yaml:"width"`
	Height int `yaml:"height"`
	// Rate is the number of frames in a simulated second.
	Rate float64 `yaml:"rate"`
	// Seed chooses the camera's noise.
	Seed uint64 `yaml:"-"`
	// Loop drives lap after lap, with time running on. Without it the tour ends after one.
	Loop bool `yaml:"-"`
	// Skip is how much of the first lap is passed over.
	Skip time.Duration `yaml:"-"`
	// Incidents has a visitor hold the robot up on its second lap, and a crate moved since its first.
	Incidents bool `yaml:"-"`
	// Start is the time of the first frame. Zero means the moment of opening.
	Start time.Time `yaml:"-"`
}

// DefaultOptions returns a small, slow camera that costs little to render.
func DefaultOptions() Options {
	return Options{Width: 424, Height: 240, Rate: 15}
}

// Validate reports the first setting that breaks its rule.
func (o Options) Validate() error {
	const minSide, maxRate = 32, 300
	if err := depth.CheckSize(o.Width, o.Height); err != nil {
		return fmt.Errorf("width and height: %w", err)
	}
	if min(o.Width, o.Height) < minSide || o.Height > 2*o.Width {
		return fmt.Errorf("width and height are %dx%d: give at least %d pixels a side, and at most twice the width in height", o.Width, o.Height, minSide)
	}
	if !(o.Rate >= 1 && o.Rate <= maxRate) {
		return fmt.Errorf("rate is %g: give 1 to %d frames a second", o.Rate, maxRate)
	}
	return nil
}

// Tour is a [depth.Source] in which a robot visits the [Stops] of a small museum, in a lap of about
// a minute. Each frame follows a report of the same time, with the pose of its centre, the stop last
// reached and the progress. At the third stop a visitor steps into the robot's way: see [VisitorAhead].
//
// Its times are simulated, and it delivers as fast as it is asked.
type Tour struct {
	options        Options
	renderer       *Renderer
	room           Room // the museum, a visitor, and then the things of the incidents
	fixtures       int  // how many things the museum has
	robot, visitor []key
	stops          []Stop
	frames         int
	report         *depth.Report // of the frame that is due; nil when a report is
}

// NewTour returns a tour that stands at its first stop.
func NewTour(options Options) (*Tour, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	if options.Start.IsZero() {
		options.Start = time.Now()
	}
	camera := NewCamera(options.Width, options.Height, Mount{Height: 0.6, Pitch: 15})
	fixtures := museum()
	return &Tour{
		options:  options,
		renderer: NewRenderer(camera, options.Seed),
		room:     Room{Things: append(fixtures, Column(0, 0, visitorWidth, visitorHeight))}, fixtures: len(fixtures),
		robot: robotKeys(), visitor: visitorKeys(), stops: Stops(),
	}, nil
}

// Next implements [depth.Source].
func (t *Tour) Next(ctx context.Context) (depth.Reading, error) {
	if err := ctx.Err(); err != nil {
		return depth.Reading{}, err
	}
	if t.report != nil {
		frame := t.renderer.Render(t.room, tourBody.FrontAt(*t.report.Pose))
		frame.Time, t.report = t.report.Time, nil
		t.frames++
		return depth.Reading{Frame: frame}, nil
	}
	seconds, lap := float64(t.frames)/t.options.Rate, t.robot[len(t.robot)-1].at
	driven := seconds + max(t.options.Skip, 0).Seconds()
	if t.options.Incidents {
		var things []Thing
		driven, things = incidents(driven, lap)
		t.room.Things = append(t.room.Things[:t.fixtures+1], things...)
	}
	if driven >= lap && !t.options.Loop {
		return depth.Reading{}, io.EOF
	}
	t.report = t.moveTo(math.Mod(driven, lap))
	t.report.Time = t.options.Start.Add(time.Duration(seconds * float64(time.Second)))
	report := *t.report
	return depth.Reading{Report: &report}, nil
}

// moveTo puts the visitor in place for a moment of the lap, and returns what the robot then reports.
func (t *Tour) moveTo(seconds float64) *depth.Report {
	robot, place := keyAt(t.robot, seconds), keyAt(t.visitor, seconds).pose
	t.room.Things[t.fixtures].X, t.room.Things[t.fixtures].Y = place.X, place.Y

	decision := "continue the tour"
	if _, blocker := t.room.Free(tourBody.FrontAt(robot.pose), tourBody); blocker >= t.fixtures && t.room.Things[blocker].Shape == Cylinder { // a visitor
		decision = "paused for obstacle"
	}
	return &depth.Report{
		Pose: &robot.pose, Waypoint: depth.Waypoint(t.stops[robot.stop].ID), Status: robot.status,
		Progress: new(float64(robot.stop+1) / float64(len(t.stops))), Decision: decision, Origin: depth.Simulator,
	}
}

var tourBody = Body{Width: 0.6, Height: 1.5}

// Close implements [depth.Source].
func (t *Tour) Close() error { return nil }
