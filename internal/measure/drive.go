package measure

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/depthwatch/depthwatch/bench/accuracy"
	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
)

// Drives chooses the scripted drives, and the rooms that Trials counts.
type Drives struct {
	Trials
	Scenes, Poses     []string // kinds; empty for all
	Runs              int      // of each kind of scene
	NoFrames, NoRooms bool
	Failures          int // how many of each sort to list in text
}

func (d Drives) plan() accuracy.Plan {
	return accuracy.Plan{Seed: d.Seed, Scenes: d.Scenes, Poses: d.Poses, Runs: d.Runs, Rooms: d.Count}
}

func (d Drives) drawMoment(m accuracy.Moment, trial *accuracy.Trial) error {
	return d.draw(trial, "%s-%s-%d-%03d.png", m.Scene, m.Poses, m.Run, m.Frame)
}

// driven is the outcome of both parts, either of which may be absent.
type driven struct {
	Seed     uint64          `json:"seed"`
	Frames   *accuracy.Marks `json:"frames,omitempty"`
	Trips    accuracy.Trips  `json:"trips,omitempty"`
	failures int
}

func (d driven) WriteText(w io.Writer) error {
	_, err := fmt.Fprintf(w, "Seed %d\n\n", d.Seed)
	if d.Frames != nil {
		err = errors.Join(err, d.Frames.WriteText(w, d.failures))
	}
	if d.Frames != nil && d.Trips != nil {
		fmt.Fprintln(w)
	}
	if d.Trips != nil {
		err = errors.Join(err, d.Trips.WriteText(w, d.failures))
	}
	return err
}

func (d driven) Check() error {
	err := d.Trips.Check()
	if d.Frames != nil {
		err = errors.Join(d.Frames.Check(), err)
	}
	if err != nil {
		return fmt.Errorf("with seed %d: %s", d.Seed, strings.ReplaceAll(err.Error(), "\n", ", "))
	}
	return nil
}

// Drive scores the frames of scripted drives, and has a robot follow the advice through rooms.
// It fails with [ErrMissed] if a target is missed.
func Drive(ctx context.Context, out Output, drives Drives) (err error) {
	scripted := len(drives.Scenes) > 0
	switch {
	case scripted && drives.NoFrames:
		return errors.New("--scene chooses scripted drives, which --only rooms leaves out")
	case drives.Show >= 0 && scripted:
		return showRun(out, drives)
	case drives.Show >= 0:
		return showRoom(out, drives)
	}
	result := driven{Seed: drives.Seed, failures: drives.Failures}
	if !drives.NoFrames {
		progress, done := counting(out, "scoring")
		result.Frames, err = accuracy.Replay(ctx, drives.plan(), drives.drawMoment, done)
		progress.Clear()
	}
	if !drives.NoRooms && !scripted && err == nil {
		progress, done := counting(out, "driving")
		result.Trips, err = accuracy.Drive(ctx, drives.plan(), func(trip accuracy.Trip, last *accuracy.Trial, total int) error {
			done(total)
			if !trip.Failed() {
				return nil
			}
			return drives.draw(last, "room-%s-%d.png", trip.Poses, trip.Room)
		})
		progress.Clear()
	}
	if err != nil {
		return err
	}
	return out.judge(result)
}

func showRoom(out Output, drives Drives) (err error) {
	course, poses := accuracy.NewCourse(drives.Seed, drives.Show), drives.plan().RoomPoses()[0]
	a := newAccount(course.Room)
	a.Outcome, err = course.Drive(new(sim.Renderer), poses, func(pose depth.Pose, trial *accuracy.Trial) error {
		a.Frames = append(a.Frames, moment{pose, trial.Summary.Clone()})
		return drives.draw(trial, "room-%s-%d-%03d.png", poses, drives.Show, len(a.Frames))
	})
	if err != nil {
		return err
	}
	return out.write(a)
}

// run is one scripted drive in full.
type run struct {
	Things  []string          `json:"things"`
	Setting string            `json:"setting"`
	Frames  []accuracy.Moment `json:"frames"`
}

func (r run) WriteText(w io.Writer) error {
	lines := slices.Concat(r.Things, []string{r.Setting})
	for _, m := range r.Frames {
		if m.Frame == 0 {
			lines = append(lines, "", "Poses: "+m.Poses)
		}
		lines = append(lines, m.String())
	}
	_, err := fmt.Fprintln(w, strings.Join(lines, "\n"))
	return err
}

func showRun(out Output, drives Drives) error {
	var r run
	var last *accuracy.Trial
	setup, err := drives.plan().Show(drives.Show, func(m accuracy.Moment, trial *accuracy.Trial) error {
		r.Frames, last = append(r.Frames, m), trial
		return drives.drawMoment(m, trial)
	})
	if err != nil {
		return err
	}
	r.Things, r.Setting = newAccount(setup.Room).Things, setup.Describe(last.Summary.Floor)
	return out.write(r)
}
