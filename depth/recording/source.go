package recording

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/recording/internal/parallel"
)

// source takes the finished jobs in order, and decides what becomes of those that failed.
type source struct {
	name  string
	note  func(string)
	queue *parallel.Queue[job]
	scene depth.SceneCheck

	poses []timedPose  // of the current job, yet to be delivered
	frame *depth.Frame // likewise
	end   error

	files    int
	done     float64 // files, and the fraction of one
	noted    map[string]bool
	frames   int
	faults   int
	fault    error // the first
	notDepth error // why a file was passed over; for choice, one that is named depth
}

func newSource(name string, files []string, options Options) *source {
	produce := func(ctx context.Context, add parallel.Add[job]) error {
		p := player{options: options, queue: add, camera: map[string]stated{}}
		return p.play(ctx, files)
	}
	work := func(j *job) { j.decode(options.Calibration) }
	return &source{name: name, files: len(files), note: options.Note, noted: map[string]bool{}, queue: parallel.Start(context.Background(), produce, work)}
}

// Next implements [depth.Source].
func (s *source) Next(ctx context.Context) (depth.Reading, error) {
	if err := cmp.Or(ctx.Err(), s.advance(ctx)); err != nil {
		return depth.Reading{}, err
	}
	if len(s.poses) > 0 {
		next := s.poses[0]
		s.poses = s.poses[1:]
		return depth.Reading{Report: &depth.Report{Pose: &next.pose, Time: next.time, Origin: depth.Recording}}, nil
	}
	frame := s.frame
	s.frame = nil
	return depth.Reading{Frame: frame}, nil
}

// Progress tells how much has been delivered, in units without a meaning of their own.
func (s *source) Progress() (done, total int64) {
	const perFile = 1000
	return int64(s.done * perFile), int64(s.files * perFile)
}

// Close implements [depth.Source].
func (s *source) Close() error {
	s.queue.Close()
	s.poses, s.frame, s.end = nil, nil, errors.New("the recording is closed")
	return nil
}

// advance waits until there is something to deliver.
func (s *source) advance(ctx context.Context) error {
	for len(s.poses) == 0 && s.frame == nil {
		if s.end != nil {
			return s.end
		}
		j, err := s.queue.Next(ctx)
		switch {
		case err == nil:
			s.end = s.accept(j)
		case errors.Is(err, ctx.Err()):
			return err
		case errors.Is(err, io.EOF):
			s.end = s.verdict()
		default:
			s.end = err
		}
	}
	return nil
}

// accept takes a job's readings. A wrong calibration ends a recording that has given no frame yet;
// any other failure costs only its own frame.
func (s *source) accept(j *job) error {
	s.poses, s.done = j.poses, max(s.done, float64(j.filesDone)+j.progress)
	err := j.err
	if err == nil && j.hasFrame() {
		err = s.scene.Check(&j.frame)
	}
	_, miscalibrated := errors.AsType[*depth.CalibrationError](err)
	switch {
	case err == nil && j.hasFrame():
		s.frame = &j.frame
		s.frames++
		s.tell(j.notes)
	case err == nil:
	case s.frames == 0 && (miscalibrated || errors.Is(err, fs.ErrPermission)):
		s.poses = nil
		return fmt.Errorf("%s: %w", j.path, err)
	case errors.Is(err, depth.ErrNotDepth) && j.isImage, errors.Is(err, errNoDepth): // a part of a split bag may have no frame
		if s.notDepth == nil || depth.ContentOf(filepath.Base(j.path)) == depth.NamedDepth {
			s.notDepth = fmt.Errorf("%s: %w", j.path, err)
		}
	default:
		s.faults++
		s.fault = cmp.Or(s.fault, fmt.Errorf("%s: %w: %w", j.path, ErrIncomplete, err))
	}
	return nil
}

func (s *source) tell(notes []string) {
	for _, text := range notes {
		if s.note != nil && !s.noted[text] {
			s.noted[text] = true
			s.note(text)
		}
	}
}

// verdict is the error that follows the last reading.
func (s *source) verdict() error {
	const mend = "copy or record it again"
	switch {
	case s.faults == 0 && s.frames > 0:
		return io.EOF
	case s.faults == 0:
		return cmp.Or(s.notDepth, fmt.Errorf("%s holds no depth frame: check the path", s.name))
	case s.frames == 0:
		return fmt.Errorf("%w; no frame is whole: %s", s.fault, mend)
	case s.faults == 1:
		return fmt.Errorf("%w; whole frames read: %d; for the rest, %s", s.fault, s.frames, mend)
	}
	return fmt.Errorf("%w, the first of %d faults; whole frames read: %d; for the rest, %s", s.fault, s.faults, s.frames, mend)
}

type timedPose struct {
	time time.Time
	pose depth.Pose
}
