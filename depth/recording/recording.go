// Package recording plays depth from files: RealSense, ROS 1 and ROS 2 bags, and folders of images.
//
// A recording is streamed in bounded memory, decoded on several cores, and delivered in order as fast
// as it is asked for. Frames are exact, and carry the time of their capture.
package recording

import (
	"context"
	"errors"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/topics"
	"github.com/depthwatch/depthwatch/depth/ros"
)

// ErrIncomplete takes the place of [io.EOF] at the end of a recording that is cut off, or of which
// parts could not be used. Every whole frame has been delivered by then.
var ErrIncomplete = errors.New("incomplete recording")

// Options say how to read a recording. The zero value suits one that describes itself.
type Options struct {
	// Calibration adds to or replaces what the files state. Its Nominal is called from several goroutines.
	Calibration depth.Calibration
	// Topic is the depth topic of a bag that has several.
	Topic string
	// PoseTopic is the topic of the robot's pose, or "none". If empty, poses come from tf, or the likeliest topics.
	PoseTopic string
	// Frames names the robot's frames in a bag's tf.
	Frames ros.Frames
	// Sensors are further topics of a bag to read.
	Sensors []ros.Sensor
	// Note, if set, is told once of each thing that was chosen for the user, such as a calibration
	// file. It is called from Open and Next.
	Note func(text string)
}

func (o Options) request() topics.Request {
	return topics.Request{Image: o.Topic, Pose: o.PoseTopic, Frames: o.Frames, Sensors: o.Sensors, ImageKey: "--topic", PoseKey: "--pose-topic"}
}

// Open opens a file, a folder or a glob pattern. It reads up to the first frame, so a wrong file or a
// missing calibration fails here. The source also has a method Progress() (done, total int64), for
// the goroutine that calls Next.
func Open(path string, options Options) (depth.Source, error) {
	return OpenAll([]string{path}, options)
}

// OpenAll opens several paths as one recording, such as a group from [Group].
func OpenAll(paths []string, options Options) (depth.Source, error) {
	files, err := list(paths)
	if err != nil {
		return nil, err
	}
	s := newSource(describe(paths), files, options)
	if err := s.advance(context.Background()); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}
