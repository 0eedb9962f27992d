package accuracy

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

// Moment is one frame of a scripted drive, with one kind of pose, held against the truth.
type Moment struct {
	Scene string     `json:"scene"`
	Poses string     `json:"poses"`
	Run   int        `json:"run"`
	Frame int        `json:"frame"`
	Front depth.Pose `json:"front"` // the true pose of the front edge
	Truth Bounds     `json:"truth"`

	Ahead    summarize.Ahead    `json:"ahead"`
	Decision summarize.Decision `json:"decision"`
	Sentence string             `json:"sentence"`
	Faults   []Fault            `json:"faults,omitempty"`
	Phantom  string             `json:"phantom,omitzero"` // what was listed and is not there
}

// String returns the moment on one line, without naming its drive.
func (m Moment) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "frame %d at %.2f,%.2f facing %.0f°: ", m.Frame, m.Front.X, m.Front.Y, m.Front.Theta*180/math.Pi)
	for _, fault := range m.Faults {
		if fault != Overstated || m.Faults[0] != OverstatedNear {
			fmt.Fprintf(&text, "%s; ", strings.ToUpper(string(fault)))
		}
	}
	if m.Phantom != "" {
		fmt.Fprintf(&text, "%s; ", m.Phantom)
	}
	fmt.Fprintf(&text, "got %.2f m until %s, %s; true %.2f (%.2f to %.2f", m.Ahead.Free, m.Ahead.Until, m.Decision, m.Truth.Free, m.Truth.Least, m.Truth.Most)
	if m.Truth.Visible < m.Truth.Least {
		fmt.Fprintf(&text, ", unknown from %.2f", m.Truth.Visible)
	}
	fmt.Fprintf(&text, "). %s", m.Sentence)
	return text.String()
}

// listener is a summarizer that hears one kind of pose.
type listener struct {
	poseKind
	*summarize.Summarizer
	reporter *sim.Reporter
	reported int // instants
}

// hear passes on the reports that arrive before a frame. The map's axes are not the room's, so
// that walls do not lie along those of a grid.
func (l *listener) hear(instants []instant, frame int, origin depth.Pose) {
	sin, cos := math.Sincos(origin.Theta)
	for ; l.reported <= frame+l.framesLate; l.reported++ {
		base := instants[min(l.reported, len(instants)-1)].base
		base.X, base.Y = origin.X+base.X*cos-base.Y*sin, origin.Y+base.X*sin+base.Y*cos
		base.Theta = math.Remainder(base.Theta+origin.Theta, 2*math.Pi)
		for _, report := range l.reporter.Move(timeOf(l.reported), base) {
			l.Report(report)
		}
	}
}

// sweep is what a robot's sensors read at one instant. The further ones are nil where it has none.
type sweep struct {
	main, second *depth.Frame
	scan         *depth.Scan
}

// summarise returns the summary of the main camera's frame, which comes last.
func (l *listener) summarise(readings sweep) (*summarize.Summary, error) {
	if readings.scan != nil {
		if _, err := l.Scan(readings.scan); err != nil {
			return nil, err
		}
	}
	if readings.second != nil {
		if _, err := l.Frame(readings.second); err != nil {
			return nil, err
		}
	}
	return l.Frame(readings.main)
}

// sensors renders a script's sensors, and shows each reading to a witness.
type sensors struct {
	main, second *sim.Renderer
	lidar        *sim.Scanner
	witness      *witness
}

func (s *script) newSensors(renderer *sim.Renderer) sensors {
	renderer.Reset(s.Camera, s.Noise)
	all := sensors{main: renderer, witness: newWitness(&s.Setup, len(s.walkers))}
	if s.second != nil {
		all.second = sim.NewRenderer(*s.second, s.Noise+1)
	}
	if s.lidar != nil {
		all.lidar = sim.NewScanner(*s.lidar, s.Noise)
	}
	return all
}

func (s sensors) read(room sim.Room, front depth.Pose, frame int) sweep {
	readings := sweep{main: s.main.Render(room, front)}
	readings.main.Time = timeOf(frame)
	s.witness.nextFrame()
	s.witness.lookThrough(s.main, room, front)
	if s.second != nil {
		readings.second = s.second.Render(room, front)
		readings.second.Time, readings.second.Sensor = timeOf(frame), secondName
		s.witness.lookThrough(s.second, room, front)
	}
	if s.lidar != nil {
		readings.scan = s.lidar.Scan(room, front)
		readings.scan.Time, readings.scan.Sensor = timeOf(frame), lidarName
		s.witness.look(s.lidar.Hits(), sim.Hit{}, minThingBeams, room, front)
	}
	return readings
}

// replay is one scripted drive. Its frames are rendered once for all its kinds of pose.
type replay struct {
	seed  uint64
	scene sceneKind
	run   int
	poses []poseKind
	// tamper, if set, changes each summary before it is judged.
	tamper func(*summarize.Summary, Bounds)
}

// play calls watch with each frame, once for each kind of pose.
func (r replay) play(renderer *sim.Renderer, watch func(Moment, *Trial) error) error {
	const axleLength, axleFront = 0.8, 0.6 // metres
	round, oblong := newScript(r.seed, r.scene, r.run), newScript(r.seed, r.scene, r.run)
	oblong.Options.Length, oblong.Options.Front = axleLength, new(axleFront)
	if oblong.second != nil {
		oblong.second.Mount.X = -axleLength
		oblong.addSensor(secondName, oblong.second.Mount)
	}
	those := func(onAxle bool) []poseKind {
		return slices.DeleteFunc(slices.Clone(r.poses), func(k poseKind) bool { return k.onAxle != onAxle })
	}
	if err := r.playScript(round, those(false), renderer, watch); err != nil {
		return err
	}
	return r.playScript(oblong, those(true), renderer, watch)
}

func (r replay) playScript(s *script, poses []poseKind, renderer *sim.Renderer, watch func(Moment, *Trial) error) error {
	if len(poses) == 0 {
		return nil
	}
	var listeners []*listener
	for _, kind := range poses {
		summarizer, err := summarize.New(s.Options)
		if err != nil {
			return err
		}
		listeners = append(listeners, &listener{poseKind: kind, Summarizer: summarizer, reporter: sim.NewReporter(kind.Poses, s.Noise)})
	}
	body, instants, sensors := s.body(), s.play(), s.newSensors(renderer)
	origin := depth.Pose{X: 13.37, Y: -4.21, Theta: float64(s.Noise % 1000)}
	for frame, now := range instants {
		front := body.FrontAt(now.base)
		readings := sensors.read(now.room, front, frame)
		truth := sensors.witness.bounds(now.room, front)
		for _, l := range listeners {
			l.hear(instants, frame, origin)
			summary, err := l.summarise(readings)
			if err != nil {
				return fmt.Errorf("%s, run %d, frame %d: %w", r.scene, r.run, frame, err)
			}
			if r.tamper != nil {
				summary = summary.Clone()
				r.tamper(summary, truth)
			}
			m := Moment{
				Scene: r.scene.name, Poses: l.name, Run: r.run, Frame: frame, Front: front, Truth: truth,
				Ahead: summary.Ahead, Decision: summary.Decision, Sentence: summary.Sentence.String(),
				Faults:  truth.faultsOf(summary, s.Options.StopDistance),
				Phantom: truth.phantom(summary.Obstacles, instants[max(frame-walkerFrames, 0):frame+1], front, body),
			}
			if m.Phantom != "" {
				m.Faults = append(m.Faults, NotThere)
			}
			if err := watch(m, &Trial{Frame: readings.main, Summary: summary, Summarizer: l.Summarizer}); err != nil {
				return err
			}
		}
	}
	return nil
}

// Show plays run number run of the one kind of scene in plan, with each of its kinds of pose in
// turn, and returns its setup.
func (plan Plan) Show(run int, watch func(Moment, *Trial) error) (*Setup, error) {
	scenes, poses, err := plan.kinds()
	if err != nil {
		return nil, err
	}
	if len(scenes) != 1 {
		return nil, errors.New("only one kind of scene can be shown at a time")
	}
	for _, kind := range poses {
		if err := (replay{seed: plan.Seed, scene: scenes[0], run: run, poses: []poseKind{kind}}).play(new(sim.Renderer), watch); err != nil {
			return nil, err
		}
	}
	return &newScript(plan.Seed, scenes[0], run).Setup, nil
}
