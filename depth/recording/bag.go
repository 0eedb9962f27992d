package recording

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/intrinsics"
	"github.com/depthwatch/depthwatch/depth/recording/internal/container"
	"github.com/depthwatch/depthwatch/depth/ros"
)

// playBag queues one bag's frames and poses.
func (p *player) playBag(ctx context.Context, path string) error {
	bag, err := openBag(ctx, path)
	if err != nil {
		return err
	}
	defer bag.Close()
	firsts, damage := bag.Firsts(ctx, surveyed)
	chosen, err := choose(firsts, p.options)
	switch {
	case errors.Is(err, errNoPoseTopic) && (damage != nil || len(p.camera) > 0): // it is in another part, or was lost
	case errors.Is(err, errNoDepth):
		return cmp.Or(damage, err)
	case err != nil:
		return err
	}

	camera := cameraReader{stated: p.camera[chosen.depth.Name], topic: chosen.depth.Name}
	camera.notes = chosen.notes
	for _, first := range chosen.camera { // the first frame often precedes its calibration
		camera.read(first)
	}
	if camera.intrinsics.IsZero() && camera.noIntrinsics == nil && p.options.Calibration.Intrinsics.IsZero() {
		file, err := intrinsics.NewFinder(filepath.Dir(path)).For(path)
		if camera.intrinsics, camera.noIntrinsics = file.Intrinsics, err; err == nil {
			camera.notes = append(camera.notes, "intrinsics from "+file.Path)
		}
	}
	defer func() { p.camera[chosen.depth.Name] = camera.stated }()

	// Poses have their own pass through the file, as a script may write one topic after the other.
	nextPose, stop := iter.Pull(poses(ctx, bag, chosen.pose))
	defer stop()
	pose, more := nextPose()
	addPoses := func(due func(time.Time) bool) {
		for ; more && due(pose.time); pose, more = nextPose() {
			p.addPose(pose.time.Add(chosen.shift), pose.pose)
		}
	}
	wanted := func(topic container.Topic) bool {
		return topic == chosen.depth || slices.ContainsFunc(chosen.camera, func(m container.Message) bool { return m.Topic == topic })
	}
	err = bag.Read(ctx, wanted, func(m container.Message) bool {
		if m.Topic != chosen.depth {
			camera.read(m)
			return true
		}
		addPoses(func(at time.Time) bool { return !at.After(m.Time) })
		return p.add(task{stated: camera.stated, path: path, topic: m.Topic, time: m.Time.Add(chosen.shift), progress: m.Progress}, m.Data)
	})
	addPoses(func(time.Time) bool { return true })
	return cmp.Or(err, damage)
}

// poses reads a topic of poses, which may be the zero topic. Damage is for the frames' pass to report.
func poses(ctx context.Context, bag container.Bag, topic container.Topic) iter.Seq[timedPose] {
	return func(yield func(timedPose) bool) {
		var reader messageReader
		if locator := ros.NewLocator(topic.Type); locator != nil {
			_ = bag.Read(ctx, func(other container.Topic) bool { return other == topic }, func(m container.Message) bool {
				return reader.unmarshal(m, locator) != nil || yield(timedPose{m.Time, locator.Planar()})
			})
		}
	}
}

// messageReader unmarshals messages that may each be compressed.
type messageReader struct {
	expander container.Expander
	expanded []byte
}

func (r *messageReader) unmarshal(m container.Message, into ros.Message) error {
	data, err := r.expander.Unwrap(&r.expanded, m)
	if err != nil {
		return err
	}
	return ros.Unmarshal(m.Topic.Serialisation, data, into)
}

// cameraReader follows what a bag states about the camera behind a depth topic.
type cameraReader struct {
	stated
	messageReader
	topic string
	info  ros.CameraInfo
}

// read takes a CameraInfo, or the intrinsics or unit as the RealSense SDK writes them. A message that
// cannot be used leaves the last good values.
func (c *cameraReader) read(m container.Message) {
	var (
		number ros.Float32
		text   ros.String
		in     depth.Intrinsics
		err    error
	)
	switch {
	case m.Topic.Type == cameraInfoType:
		if err = c.unmarshal(m, &c.info); err == nil {
			in, err = c.info.Intrinsics(c.topic)
		}
	case m.Topic.Type == float32Type:
		if c.unmarshal(m, &number) == nil {
			c.unit = cmp.Or(depth.Decimal(number.Data), c.unit)
		}
	case c.unmarshal(m, &text) != nil:
	case strings.HasSuffix(m.Topic.Name, "/camera_info"):
		in, err = intrinsics.ParsePairs(text.Data).Intrinsics()
	case strings.HasSuffix(m.Topic.Name, "/metadata"):
		c.unit = cmp.Or(intrinsics.ParsePairs(text.Data).Number("depth_units"), c.unit)
	default:
		if unit, err := strconv.ParseFloat(text.Data, 32); err == nil {
			c.unit = cmp.Or(depth.Decimal(float32(unit)), c.unit)
		}
	}
	if err != nil {
		c.noIntrinsics = fmt.Errorf("%s: %w", m.Topic.Name, err)
	}
	c.intrinsics = cmp.Or(in, c.intrinsics)
}
