// Package summarize condenses depth frames and robot reports into a small [Summary]: how far the way
// is free, what stands around it, where to steer, and one sentence that says so.
//
// It does no I/O and has no clock of its own. Axes follow REP 103: x forward, y left, z up.
package summarize

import (
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize/internal/floor"
	"github.com/depthwatch/depthwatch/summarize/internal/kernel"
	"github.com/depthwatch/depthwatch/summarize/internal/scene"
	"github.com/depthwatch/depthwatch/summarize/internal/track"
	"github.com/depthwatch/depthwatch/summarize/route"
)

// frameInterval is what a frame without a time is taken to follow the last by.
const frameInterval = time.Second / 30

// Summarizer turns one camera's frames into summaries. Once it has seen a frame, others of the same
// size and calibration allocate nothing. It is for one goroutine at a time.
type Summarizer struct {
	options Options
	kernel  string

	floor    *floor.Tracker
	scene    *scene.Scene
	tracker  *track.Tracker
	route    *route.Tracker
	adviser  adviser
	narrator narrator
	freeze   freeze

	frame     depth.Frame // shares the caller's pixels
	lastFloor floor.Estimate
	summary   Summary
	events    []Event
}

// New returns a Summarizer that has seen nothing.
func New(options Options) (*Summarizer, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	name, reduce := kernel.Select(options.Portable)
	s := &Summarizer{
		options: options,
		kernel:  name,
		floor:   floor.NewTracker(floor.Options{Mount: options.Mount.plane(), Ignore: options.masked()}),
		scene: scene.New(scene.Options{
			Width: options.Width, Height: options.Height, Range: options.Range,
			Rig: options.rig(), Kernel: reduce, Locate: kernel.SelectLocate(options.Portable),
		}),
		route:   route.NewTracker(options.Stops, options.Route),
		adviser: newAdviser(options),
		summary: Summary{
			Sentence:  make(Sentence, 0, 4*MaxSentence),
			Obstacles: make([]Obstacle, 0, MaxObstacles),
			Gaps:      make([]Gap, 0, maxGaps),
		},
		events: make([]Event, 0, 8*scene.MaxThings),
	}
	s.tracker = track.New(s.scene)
	return s, nil
}

// Frame summarises f. The summary is valid until the next call.
// A frame without a time counts as 1/30 s after the last.
func (s *Summarizer) Frame(f *depth.Frame) (*Summary, error) {
	if err := f.Validate(); err != nil {
		return nil, err
	}
	// A calibration that was typed must give what the same one out of a recording gives.
	s.frame, f = *f, &s.frame
	f.Intrinsics = f.Intrinsics.Rounded()
	elapsed := s.tick(f.Time)
	s.events = s.events[:0]

	estimate := s.floor.Update(f)
	s.endStage(StageFloor)
	newCamera := s.scene.Reduce(f, estimate)
	s.freeze.watch(f, elapsed)
	s.endStage(StageKernel)
	s.scene.Interpret()
	s.endStage(StageObstacles)
	// Frames with times are of one drive, and a bump does not clear its blind stretch.
	link := track.Smooth
	if jumped := hasJumped(s.lastFloor, estimate); newCamera || jumped && f.Time.IsZero() {
		link, s.narrator, s.adviser.course = track.Unrelated, narrator{}, course{}
	} else if jumped {
		link, s.narrator = track.Jolted, narrator{}
	}
	s.tracker.Update(elapsed, link)
	s.lastFloor = estimate
	s.noteEvents()
	s.endStage(StageTracking)
	s.describe(estimate)
	if s.freeze.frozen && !f.Time.IsZero() {
		s.withhold()
	}
	s.endStage(StageAdvice)
	return &s.summary, nil
}

// tick moves the summary's time on to a frame's, and returns by how much. A time that runs
// backwards, as when a recording starts again, counts as one interval.
func (s *Summarizer) tick(stamp time.Time) (elapsed time.Duration) {
	last := s.summary.Timestamp
	if s.summary.Timestamp = stamp; stamp.IsZero() {
		s.summary.Timestamp = last.Add(frameInterval)
	}
	if elapsed = s.summary.Timestamp.Sub(last); elapsed <= 0 || last.IsZero() {
		return frameInterval
	}
	return min(elapsed, 24*time.Hour)
}

func (s *Summarizer) endStage(stage Stage) {
	if s.options.OnStage != nil {
		s.options.OnStage(stage)
	}
}

// hasJumped reports whether the camera has tilted too far for things to be followed from one frame to the next.
func hasJumped(last, next floor.Estimate) bool {
	const tilt = 0.1 // radians
	return last.Guessed != next.Guessed ||
		last.Source == floor.Fitted && next.Source == floor.Fitted && last.Down.Dot(next.Down) < 1-tilt*tilt/2
}

// Report takes in what the robot says about itself. It shows in the next frame's summary.
// A pose counts for the frames that follow it, and the agent's own word never moves an obstacle.
func (s *Summarizer) Report(report depth.Report) {
	s.events = s.events[:0]
	when := report.Time
	if when.IsZero() {
		when = s.summary.Timestamp
	}
	if stop, reached := s.route.Report(report); reached {
		s.events = append(s.events, Event{Time: when, Kind: WaypointReached, Waypoint: stop.ID, Name: stop.Name})
	}
	if report.ByAgent {
		return
	}
	if pose := report.Pose; pose != nil && report.Validate() == nil {
		s.tracker.Pose(*pose)
	}
	if report.ClearBlind {
		s.tracker.Forget()
		s.noteCleared(when)
	}
}

// Position returns where the robot is on its route.
func (s *Summarizer) Position() route.Position { return s.route.Position() }

// Events returns the changes that the last call of Frame or Report found, valid until the next.
func (s *Summarizer) Events() []Event { return s.events }

// Frozen reports whether the camera has been repeating one frame for a second or more. The summary
// then shows nothing as free, unless the frames have no times and so cannot be a camera's.
func (s *Summarizer) Frozen() bool { return s.freeze.frozen }

// Kernel names the per-pixel kernel in use: "avx2", "neon" or "portable".
func (s *Summarizer) Kernel() string { return s.kernel }
