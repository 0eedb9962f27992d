package recording

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/recording/internal/container"
	"github.com/depthwatch/depthwatch/depth/recording/internal/parallel"
	"github.com/depthwatch/depthwatch/depth/ros"
)

// stated is what a recording says about its frames. Zero values are not stated.
type stated struct {
	intrinsics depth.Intrinsics
	unit       float64
	// noIntrinsics says why there are none, in case the user gives none either.
	noIntrinsics error
	notes        []string // for [Options.Note]
}

// task is the part of a job that differs from one use to the next: some poses, and after them an
// image file, a message or a fault.
type task struct {
	stated
	path    string
	isImage bool
	topic   container.Topic // of the message, if there is one
	time    time.Time
	err     error
	// progress is how much of its file lies before it, from 0 to 1.
	progress float64
}

// job is a task with the memory to carry it out.
type job struct {
	task
	filesDone int
	poses     []timedPose
	data      []byte // the file or the message
	expanded  []byte
	expander  container.Expander
	frame     depth.Frame
}

func (j *job) hasFrame() bool { return j.isImage || j.topic.Type != "" }

// decode makes the frame. It runs beside other jobs.
func (j *job) decode(c depth.Calibration) {
	if j.err != nil || !j.hasFrame() {
		return
	}
	j.frame = depth.Frame{Pix: j.frame.Pix, Unit: j.unit, Intrinsics: j.intrinsics, Time: j.time, Origin: depth.Recording}
	if j.isImage {
		j.frame.Name = j.path
		j.err = j.decodeFile(c)
	} else {
		j.err = j.decodeMessage(c)
	}
	if errors.Is(j.err, depth.ErrNoIntrinsics) && j.noIntrinsics != nil {
		j.err = &depth.CalibrationError{Err: j.noIntrinsics}
	}
}

func (j *job) decodeMessage(c depth.Calibration) error {
	data, err := j.expander.Unwrap(&j.expanded, container.Message{Topic: j.topic, Data: j.data})
	if err != nil {
		return err
	}
	picture := ros.NewPicture(j.topic.Type)
	if err := ros.Unmarshal(j.topic.Serialisation, data, picture); err != nil {
		return err
	}
	// The user's unit comes first, then the image's own, then the stream's.
	if image, ok := picture.(*ros.Image); c.Unit == 0 && (!ok || image.Unit == 0) {
		c.Unit = j.unit
	}
	if err := picture.Decode(&j.frame, j.intrinsics, c); err != nil {
		return fmt.Errorf("%s: %w", j.topic.Name, err)
	}
	return nil
}

// player turns files into jobs, one after the other.
type player struct {
	options   Options
	queue     parallel.Add[job]
	poses     []timedPose // waiting for the next job
	filesDone int

	folder *imageFolder      // of the last image
	camera map[string]stated // by depth topic: a split bag may hold its calibration only in the first part
}

func (p *player) play(ctx context.Context, files []string) error {
	for i, path := range files {
		if ctx.Err() != nil {
			return nil
		}
		p.filesDone = i
		if !isBag(path, len(files) == 1) {
			p.addImage(path)
			continue
		}
		err := p.playBag(ctx, path)
		if _, damaged := errors.AsType[*container.Damage](err); damaged || err == nil || errors.Is(err, errNoDepth) {
			p.add(task{path: path, err: err, progress: 1}, nil)
		} else {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

// add queues a task behind the waiting poses, and reports whether more are wanted.
func (p *player) add(t task, message []byte) bool {
	return p.queue(func(j *job) {
		j.task, j.filesDone, j.data = t, p.filesDone, append(j.data[:0], message...)
		j.poses, p.poses = p.poses, j.poses[:0]
	})
}

// addPose passes over what is no place, such as the NaN of a lost tracker.
func (p *player) addPose(at time.Time, pose depth.Pose) {
	const maxWaiting = 1024
	if (depth.Report{Pose: &pose}).Validate() == nil {
		p.poses = append(p.poses, timedPose{at, pose})
	}
	if len(p.poses) == maxWaiting {
		p.add(task{}, nil)
	}
}
