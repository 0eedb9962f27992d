package recording

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/depthwatch/depthwatch/depth/internal/topics"
	"github.com/depthwatch/depthwatch/depth/intrinsics"
	"github.com/depthwatch/depthwatch/depth/recording/internal/container"
	"github.com/depthwatch/depthwatch/depth/ros"
)

// playBag queues one bag's frames, scans and poses, in the order of their capture.
func (p *player) playBag(ctx context.Context, path string) error {
	bag, err := openBag(ctx, path)
	if err != nil {
		return err
	}
	defer bag.Close()
	firsts, damage := bag.Firsts(ctx, func(t container.Topic) bool { return topics.Bears(t.Type) || sdkStates(t) })
	slices.SortFunc(firsts, func(a, b container.Message) int { return strings.Compare(a.Topic.Name, b.Topic.Name) })
	var (
		reader   messageReader
		surveyed []topics.Message
	)
	for _, first := range firsts {
		surveyed = append(surveyed, reader.wrap(first))
	}
	plan, err := topics.Choose(surveyed, p.options.request())
	switch {
	case errors.Is(err, topics.ErrNoTopic) && (damage != nil || p.bags > 1):
		p.notes = append(p.notes, path+": "+err.Error()) // it is in another part, or was lost
	case errors.Is(err, topics.ErrNoDepth):
		p.readStatic(ctx, bag)
		return cmp.Or(damage, err)
	case err != nil:
		return err
	}
	p.notes = append(p.notes, plan.Notes...)

	var sensors []*sensorPass
	for _, sensor := range plan.Sensors {
		s := p.openSensor(ctx, bag, path, sensor, firsts)
		defer s.stop()
		sensors = append(sensors, s)
	}
	poses := p.openPoses(ctx, bag, slices.Concat(plan.TF, plan.Poses))
	defer poses.stop()
	p.merge(path, sensors, poses)
	return cmp.Or(sensors[0].err, damage)
}

// merge queues the sensors' messages by their times, each after the poses that it needs.
func (p *player) merge(path string, sensors []*sensorPass, poses *posePasses) {
	for {
		var next *sensorPass
		for _, s := range sensors {
			if s.more && (next == nil || !s.time.After(next.time)) { // the main camera last, so that its summary has the others
				next = s
			}
		}
		if next == nil {
			poses.flush()
			return
		}
		poses.addUpTo(next.time, next.message.Time)
		t := next.task(p.robot)
		if t.path = path; next == sensors[0] {
			t.progress = next.message.Progress
			p.notes = append(p.notes, p.robot.Notes()...)
		}
		if !p.add(t, next.message.Data) {
			return
		}
		next.advance()
	}
}

// openSensor reads up to a sensor's first message.
func (p *player) openSensor(ctx context.Context, bag container.Bag, path string, sensor topics.Sensor, firsts []container.Message) *sensorPass {
	s := &sensorPass{sensor: sensor.Sensor, timeline: &p.timeline, camera: p.cameras[sensor.Topic]}
	if s.sensor.Name == "" {
		s.sensor.Calibration = p.options.Calibration
	}
	if s.camera == nil {
		s.camera = &cameraReader{topic: sensor.Topic}
		p.cameras[sensor.Topic] = s.camera
	}
	describes := func(t container.Topic) bool {
		return t.Name == sensor.CameraInfo && t.Type == ros.CameraInfoType || sdkDescribes(t, sensor.Topic)
	}
	var first container.Message
	firsts = slices.DeleteFunc(slices.Clone(firsts), func(m container.Message) bool {
		if m.Topic.Name == sensor.Topic {
			first = m
		}
		return !describes(m.Topic)
	})
	for _, m := range firsts { // the first frame often precedes its calibration
		s.camera.read(m)
	}
	isImage := first.Topic.Type == ros.ImageType || first.Topic.Type == ros.CompressedImageType
	if c := s.camera; isImage && s.sensor.Name == "" && c.intrinsics.IsZero() && c.noIntrinsics == nil && s.sensor.Calibration.Intrinsics.IsZero() {
		file, err := intrinsics.NewFinder(filepath.Dir(path)).For(path)
		if c.intrinsics, c.noIntrinsics = file.Intrinsics, err; err == nil {
			p.notes = append(p.notes, "intrinsics from "+file.Path)
		}
	}
	s.shift = sdkShift(first, firsts)
	s.pass = openPass(ctx, bag, func(t container.Topic) bool { return t == first.Topic || describes(t) })
	s.advance()
	p.robot.Place(sensor.Topic, s.header, topics.Camera) // in a fleet's tf, its frame shows which robot is meant
	return s
}

// readStatic keeps the latched transforms of a bag without frames, as the first part of a split one may be.
func (p *player) readStatic(ctx context.Context, bag container.Bag) {
	var reader messageReader
	static := func(t container.Topic) bool { return t.Type == ros.TFMessageType && topics.IsStatic(t.Name) }
	_ = bag.Read(ctx, static, func(m container.Message) bool { // the survey has reported any damage
		_, _ = p.robot.Read(reader.wrap(m), m.Time)
		return true
	})
}

// A pass reads some of a bag's topics. Each stream has its own, as a script may write one topic after the other.
type pass struct {
	messageReader
	message container.Message // valid until the next is pulled
	more    bool              // there is one
	err     error             // set at the end
	next    func() (container.Message, bool)
	stop    func()
}

func openPass(ctx context.Context, bag container.Bag, want func(container.Topic) bool) *pass {
	p := new(pass)
	p.next, p.stop = iter.Pull(func(yield func(container.Message) bool) { p.err = bag.Read(ctx, want, yield) })
	return p
}

func (p *pass) pull() bool {
	p.message, p.more = p.next()
	return p.more
}

// messageReader unmarshals messages that may each be compressed.
type messageReader struct {
	expander container.Expander
	expanded []byte
}

func (r *messageReader) unmarshal(m container.Message, into ros.Message) error {
	unwrap := r.expander.Unwrap
	if _, isHeader := into.(*ros.Header); isHeader {
		unwrap = r.expander.UnwrapStart
	}
	data, err := unwrap(&r.expanded, m)
	if err != nil {
		return err
	}
	return ros.Unmarshal(m.Topic.Serialisation, data, into)
}

func (r *messageReader) wrap(m container.Message) topics.Message {
	return topics.Message{Topic: m.Topic.Name, Type: m.Topic.Type, Decode: func(into ros.Message) error { return r.unmarshal(m, into) }}
}
