package recording

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/topics"
	"github.com/depthwatch/depthwatch/depth/recording/internal/parallel"
	"github.com/depthwatch/depthwatch/depth/ros"
)

// source takes the finished jobs in order, and decides what becomes of those that failed.
type source struct {
	name   string
	note   func(string)
	queue  *parallel.Queue[job]
	scenes map[string]*depth.SceneCheck // by sensor

	poses   []depth.Report // of the current job, yet to be delivered
	reading depth.Reading  // likewise
	end     error

	files     int
	done      float64  // files, and the fraction of one
	notes     []string // that wait for a frame
	noted     map[string]bool
	frames    int
	faults    int
	oversize  int             // frames beyond the limits
	fault     error           // the first
	tooLarge  error           // the first
	delivered map[string]bool // by sensor
	notDepth  error           // why a file was passed over; for choice, one that is named depth
}

func newSource(name string, files []string, options Options) *source {
	produce := func(ctx context.Context, add parallel.Add[job]) error {
		return newPlayer(options, add).play(ctx, files)
	}
	return &source{
		name: name, files: len(files), note: options.Note, noted: map[string]bool{}, delivered: map[string]bool{}, scenes: map[string]*depth.SceneCheck{},
		queue: parallel.Start(context.Background(), produce, (*job).decode),
	}
}

// Next implements [depth.Source].
func (s *source) Next(ctx context.Context) (depth.Reading, error) {
	if err := cmp.Or(ctx.Err(), s.advance(ctx)); err != nil {
		return depth.Reading{}, err
	}
	if len(s.poses) > 0 {
		next := s.poses[0]
		s.poses = s.poses[1:]
		return depth.Reading{Report: &next}, nil
	}
	reading := s.reading
	s.reading = depth.Reading{}
	return reading, nil
}

// Progress tells how much has been delivered, in units without a meaning of their own.
func (s *source) Progress() (done, total int64) {
	const perFile = 1000
	return int64(s.done * perFile), int64(s.files * perFile)
}

// Close implements [depth.Source].
func (s *source) Close() error {
	s.queue.Close()
	s.poses, s.reading, s.end = nil, depth.Reading{}, errors.New("the recording is closed")
	return nil
}

// advance waits until there is something to deliver.
func (s *source) advance(ctx context.Context) error {
	for len(s.poses) == 0 && s.reading == (depth.Reading{}) {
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
		err = s.checkScene(&j.frame)
	}
	s.hold(j.notes)
	_, miscalibrated := errors.AsType[*depth.CalibrationError](err)
	switch {
	case err == nil && j.hasFrame():
		s.reading.Frame = &j.frame
		s.count(j.sensor.Name)
	case err == nil && j.hasScan():
		s.reading.Scan = &j.scan
		s.count(j.sensor.Name)
	case err == nil:
	case !s.delivered[j.sensor.Name] && (miscalibrated || errors.Is(err, fs.ErrPermission)):
		s.poses = nil
		if j.sensor.Name != "" {
			return fmt.Errorf("%s: sensors.%s: %w", j.path, j.sensor.Name, err)
		}
		return fmt.Errorf("%s: %w", j.path, err)
	case errors.Is(err, depth.ErrTooLarge):
		// One may be damage. Several in a row are the camera's size, and the rest need not be read.
		s.tooLarge = cmp.Or(s.tooLarge, fmt.Errorf("%s: %w", j.path, err))
		if s.oversize++; s.frames == 0 && s.oversize == 3 {
			s.poses = nil
			return s.verdict()
		}
	case errors.Is(err, depth.ErrNotDepth) && j.isImage, errors.Is(err, ros.ErrFewPoints), errors.Is(err, topics.ErrNoDepth): // a part of a split bag may have no frame
		if s.notDepth == nil || depth.ContentOf(filepath.Base(j.path)) == depth.NamedDepth {
			s.notDepth = fmt.Errorf("%s: %w", j.path, err)
		}
	default:
		s.faults++
		s.fault = cmp.Or(s.fault, fmt.Errorf("%s: %w: %w", j.path, ErrIncomplete, err))
	}
	return nil
}

func (s *source) checkScene(f *depth.Frame) error {
	if s.scenes[f.Sensor] == nil {
		s.scenes[f.Sensor] = new(depth.SceneCheck)
	}
	return s.scenes[f.Sensor].Check(f)
}

// hold keeps new notes until a frame shows that they were of use.
func (s *source) hold(notes []string) {
	const most = 1000
	for _, text := range notes {
		if s.note != nil && !s.noted[text] && len(s.noted) < most {
			s.noted[text], s.notes = true, append(s.notes, text)
		}
	}
}

func (s *source) count(sensor string) {
	s.frames++
	s.delivered[sensor] = true
	for _, text := range s.notes {
		s.note(text)
	}
	s.notes = nil
}

// verdict is the error that follows the last reading.
func (s *source) verdict() error {
	const mend = "copy or record it again"
	switch {
	case s.tooLarge != nil && s.frames == 0:
		return fmt.Errorf("%w; record at a lower resolution", s.tooLarge)
	case s.tooLarge != nil && s.faults == 0:
		return fmt.Errorf("%w; frames left out: %d, so it is an %w", s.tooLarge, s.oversize, ErrIncomplete)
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
