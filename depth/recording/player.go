package recording

import (
	"context"
	"errors"
	"fmt"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/topics"
	"github.com/depthwatch/depthwatch/depth/recording/internal/container"
	"github.com/depthwatch/depthwatch/depth/recording/internal/parallel"
)

// player turns files into jobs, one after the other.
type player struct {
	options   Options
	queue     parallel.Add[job]
	poses     []depth.Report // waiting for the next job
	notes     []string       // likewise
	filesDone int

	folder *imageFolder // of the last image

	// A split bag may hold its calibration and its static transforms only in the first part.
	bags     int
	cameras  map[string]*cameraReader // by depth topic
	robot    *topics.Robot
	timeline timeline
}

func newPlayer(options Options, queue parallel.Add[job]) *player {
	return &player{options: options, queue: queue, cameras: map[string]*cameraReader{}, robot: topics.NewRobot(options.request())}
}

func (p *player) play(ctx context.Context, files []string) error {
	for _, path := range files {
		if hasBagName(path) {
			p.bags++
		}
	}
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
		if _, damaged := errors.AsType[*container.Damage](err); damaged || err == nil || errors.Is(err, topics.ErrNoDepth) {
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
		j.notes, p.notes = p.notes, j.notes[:0]
	})
}

func (p *player) addPose(report depth.Report) {
	const maxWaiting = 1024
	if report.Origin = depth.Recording; report.Validate() == nil {
		p.poses = append(p.poses, report)
	}
	if len(p.poses) == maxWaiting {
		p.add(task{}, nil)
	}
}
