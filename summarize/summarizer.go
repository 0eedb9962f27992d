// Package summarize condenses depth frames, scans and robot reports into a small [Summary]: how far
// the way is free, what stands around it, where to steer, and one sentence that says so.
//
// Every reading is written into one map of the robot's surroundings, and the summary is read off that.
// It does no I/O and has no clock of its own. Axes follow REP 103: x forward, y left, z up.
package summarize

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize/internal/clearance"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/grid"
	"github.com/depthwatch/depthwatch/summarize/internal/kernel"
	"github.com/depthwatch/depthwatch/summarize/internal/objects"
	"github.com/depthwatch/depthwatch/summarize/internal/plan"
	"github.com/depthwatch/depthwatch/summarize/internal/pose"
	"github.com/depthwatch/depthwatch/summarize/internal/sense"
	"github.com/depthwatch/depthwatch/summarize/route"
)

// Summarizer turns one robot's readings into summaries. Once it has seen a sensor's first, others of
// the same size and calibration allocate nothing. It is for one goroutine at a time.
type Summarizer struct {
	options Options
	robot   sense.Robot
	kernel  string
	reduce  kernel.Func
	sensors []*sensor // the main camera first
	latest  *sensor

	clock      clock
	poses      *pose.Tracker
	untimed    [pose.World]geom.Pose // reported for the next reading; zero for none
	view       pose.View
	located    depth.Pose // what the route was last told
	correction pose.Correction
	base       geom.Pose // in the world, at the latest reading

	finder  *objects.Finder
	tracker *objects.Tracker
	grid    *grid.Grid
	survey  *clearance.Survey
	pilot   *plan.Pilot
	route   *route.Tracker

	adviser  adviser
	narrator narrator
	noticer  noticer
	edges    edges
	history  history
	chart    Chart
	lifelike [grid.Owners]float64 // see thingOf
	summary  Summary
	events   []Event
}

// New returns a Summarizer that has seen nothing.
func New(options Options) (*Summarizer, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	s := &Summarizer{
		options: options,
		robot: sense.Robot{
			Footprint: options.footprint(), Height: options.Height, Range: options.Range,
			Grade: math.Tan(options.MaxSlope * geom.Degree), Step: options.MaxStep,
		},
		sensors: []*sensor{{settings: options.main()}},
		poses:   pose.NewTracker(),
		base:    geom.Origin(),
		route:   route.NewTracker(options.Stops, options.Route),
		adviser: adviser{stop: options.StopDistance, slow: options.SlowDistance},
		summary: Summary{
			Sentence:  make(Sentence, 0, 4*MaxSentence),
			Obstacles: make([]Obstacle, 0, MaxObstacles),
			Gaps:      make([]Gap, 0, plan.MaxGaps),
			Doorways:  make([]Doorway, 0, objects.MaxDoorways),
		},
		events: make([]Event, 0, 2*grid.Owners),
	}
	for _, name := range slices.Sorted(maps.Keys(options.Sensors)) {
		s.sensors = append(s.sensors, &sensor{name: name, layer: len(s.sensors), settings: options.Sensors[name]})
	}
	s.latest = s.sensors[0]
	s.kernel, s.reduce = kernel.Select(options.Portable)
	s.finder, s.tracker = objects.NewFinder(&s.robot), objects.NewTracker(&s.robot)
	s.grid = grid.New(s.robot.Footprint, len(s.sensors))
	s.survey, s.pilot = clearance.NewSurvey(&s.robot, s.grid), plan.NewPilot(&s.robot, options.StopDistance)
	return s, nil
}

// Frame summarises f, with all else that is known. The summary is valid until the next call.
// A frame without a time counts as 1/30 s after the last.
func (s *Summarizer) Frame(f *depth.Frame) (*Summary, error) {
	if err := f.Validate(); err != nil {
		return nil, err
	}
	from, now, err := s.begin(f.Sensor, f.Time)
	if err != nil {
		return nil, err
	}
	c := from.asCamera(s)
	// A calibration that was typed must give what the same one out of a recording gives.
	c.frame = *f
	c.frame.Intrinsics = f.Intrinsics.Rounded()

	jolted := c.ground.update(&c.frame, from.settings.Mount)
	s.endStage(StageFloor)
	s.mount(from, f.Placement)
	newCamera := c.Reduce(&c.frame, from.place, c.ground.estimate, s.poses.NeedsView())
	// Frames without times cannot be a camera's, and need not be of one drive.
	untimed := f.Time.IsZero()
	from.frozen = c.freeze.watch(f, now) && !untimed
	s.endStage(StageKernel)
	c.Observe(!untimed && from.interval < blinkTime)
	if from.layer == 0 && (newCamera || jolted && untimed) {
		s.startAfresh()
	}
	s.absorb(from, now, untimed)
	return &s.summary, nil
}

// Scan summarises a lidar's scan, as [Summarizer.Frame] does a frame.
func (s *Summarizer) Scan(scan *depth.Scan) (*Summary, error) {
	if err := scan.Validate(); err != nil {
		return nil, err
	}
	from, now, err := s.begin(scan.Sensor, scan.Time)
	if err != nil {
		return nil, err
	}
	s.mount(from, scan.Placement)
	from.asLidar(s).Observe(scan, from.place, from.scanPlane(&s.robot, scan.Placement))
	s.absorb(from, now, false)
	return &s.summary, nil
}

// begin starts on a reading, and returns its sensor and its time in seconds.
func (s *Summarizer) begin(name string, captured time.Time) (*sensor, float64, error) {
	i := slices.IndexFunc(s.sensors, func(other *sensor) bool { return other.name == name })
	if i < 0 {
		return nil, 0, fmt.Errorf("a reading is from the sensor %q, which is not under sensors in the settings", name)
	}
	now, setBack := s.clock.tick(captured)
	if setBack {
		s.poses.ForgetReports()
	}
	for frame, reported := range s.untimed {
		if reported != (geom.Pose{}) {
			s.poses.Report(pose.Frame(frame), now, reported)
		}
	}
	clear(s.untimed[:])
	s.latest, s.events, s.summary.Timestamp = s.sensors[i], s.events[:0], s.clock.stamp
	s.latest.heard(now)
	return s.latest, now, nil
}

// absorb writes a sensor's observation into the map, and reads the summary off that.
func (s *Summarizer) absorb(from *sensor, now float64, untimed bool) {
	if !from.frozen {
		s.finder.Find(from.Sensor)
		from.doorways = append(from.doorways[:0], s.finder.Doorways...)
		s.endStage(StageObstacles)
		step := s.locate(from, now)
		s.history.reckoning.add(s.base, step, s.poses.Slack() > 0, s.clock.now)
		if step.Lost && untimed {
			s.startAfresh()
		}
		edge := s.robot.Edge(s.base)
		s.tracker.Follow(&objects.Reading{
			Segments: s.finder.Segments, Sensor: from.layer, Flat: from.camera == nil, Slack: s.poses.Slack(), Time: now, Edge: edge,
		})
		s.endStage(StageTracking)
		s.grid.Update(&grid.Update{
			Layer: from.layer, Sensor: from.Sensor, Time: now, Edge: edge, Doubt: step.Doubt, Lag: s.poses.Lag(),
			Claims: s.tracker.Claims[:], Departed: &s.tracker.Departed, Presumed: s.tracker.Presumed,
		})
		from.edge = edge
		if from.camera != nil {
			s.poses.Audit = from.camera.ground.confirm(s, from, step)
		}
		s.endStage(StageMap)
	}
	s.describe()
	s.noteHistory(from)
	s.endStage(StageAdvice)
}

// startAfresh forgets the surroundings, for a reading that has nothing to do with those before it.
func (s *Summarizer) startAfresh() {
	s.grid.Reset()
	s.tracker.Reset()
	s.pilot.Reset()
	s.noticer, s.chart.Resets = noticer{}, s.chart.Resets+1
	s.narrator, s.adviser.urgency, s.adviser.turn = narrator{}, ample, ""
}

func (s *Summarizer) endStage(stage Stage) {
	if s.options.OnStage != nil {
		s.options.OnStage(stage)
	}
}

// Report takes in what the robot says about itself. It shows in the next summary. A pose without
// a time is that of the next reading, and the agent's own word never moves an obstacle.
func (s *Summarizer) Report(report depth.Report) {
	s.events = s.events[:0]
	if report.ByAgent {
		return
	}
	if report.Rewound {
		s.startAfresh()
	}
	s.noteChart(&report)
	report.Pose = s.takePoses(&report)
	if report.Time.IsZero() {
		report.Time = s.summary.Timestamp
	}
	if stop, reached := s.route.Report(report); reached {
		s.events = append(s.events, Event{Time: report.Time, Kind: WaypointReached, Waypoint: stop.ID, Name: stop.Name})
	}
	s.hearWords(&report)
	if report.ClearBlind {
		s.grid.Remove(func(m *grid.Mark) bool { return !m.Fresh })
		s.tracker.ForgetUnseen()
		s.noteCleared(report.Time)
	}
	s.Locate(s.events)
}

// Position returns where the robot is on its route.
func (s *Summarizer) Position() route.Position { return s.route.Position() }

// Events returns the changes that the last call of Frame, Scan or Report found, valid until the next.
func (s *Summarizer) Events() []Event { return s.events }

// Frozen reports whether the camera of the latest reading has been repeating old frames for a second
// or more. It then shows nothing as free, unless the frames have no times and so cannot be a camera's.
func (s *Summarizer) Frozen() bool { return s.latest.camera != nil && s.latest.camera.freeze.frozen }

// Kernel names the per-pixel kernel in use: "avx512", "avx2", "neon" or "portable".
func (s *Summarizer) Kernel() string { return s.kernel }
