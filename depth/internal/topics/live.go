package topics

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/ros"
)

// settle is how long after the first frame the notes wait for the other topics.
const settle = time.Second

// Live turns a running robot's messages into readings. It outlasts connections, and is safe for
// concurrent use, but for each sensor's [Live.Put].
type Live struct {
	calibration depth.Calibration // the main sensor's
	log         *slog.Logger

	mu         sync.Mutex
	plan       Plan
	robot      *Robot
	sensors    map[string]*liveSensor // by topic
	located    map[string]bool        // the topics that have given a pose on this connection
	firstFrame time.Time
	told       map[string]bool
}

type liveSensor struct {
	// These are under the lock.
	Sensor
	intrinsics   depth.Intrinsics
	noIntrinsics error
	heard        bool // since the last call of Silent

	// These are Put's.
	picture     ros.Picture
	pictureType string
	scan        ros.LaserScan
	lens        Lens
	scene       depth.SceneCheck
}

// A Dater returns the capture of the message in hand. It is told the name of a series of stamps, and the message's.
type Dater func(series string, stamp time.Time) depth.Capture

// NewLive returns one that follows no topic yet. The log, which may be nil, hears once of each thing
// that was chosen or cannot be used.
func NewLive(request Request, calibration depth.Calibration, log *slog.Logger) *Live {
	return &Live{
		calibration: calibration, log: cmp.Or(log, slog.New(slog.DiscardHandler)), robot: NewRobot(request),
		sensors: map[string]*liveSensor{}, located: map[string]bool{}, told: map[string]bool{},
	}
}

// Follow replaces the plan. What is known of a sensor that stays is kept.
func (l *Live) Follow(plan Plan) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.plan = plan
	for i, sensor := range plan.Sensors {
		if i == 0 {
			sensor.Calibration = l.calibration
		}
		sensor.Calibration = sensor.Calibration.For(ros.IsRectified(sensor.Topic))
		if l.sensors[sensor.Topic] == nil {
			l.sensors[sensor.Topic] = new(liveSensor)
		}
		l.sensors[sensor.Topic].Sensor = sensor
	}
	l.tell(plan.Notes...)
}

// Reconnected says that latched messages are about to come again.
func (l *Live) Reconnected() {
	l.mu.Lock()
	defer l.mu.Unlock()
	clear(l.located)
}

// Silent returns the sensors of which nothing has come since the last call.
func (l *Live) Silent() (silent []Sensor) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, sensor := range l.plan.Sensors {
		s := l.sensors[sensor.Topic]
		if !s.heard {
			silent = append(silent, sensor)
		}
		s.heard = false
	}
	return silent
}

// Take acts on a message as it arrives. For a sensor's frame or scan, it only returns the capture and
// true: the caller then passes it to [Live.Put], unless a newer one has come by then.
func (l *Live) Take(mailbox *depth.Mailbox, m Message, date Dater) (depth.Capture, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if s := l.sensors[m.Topic]; s != nil {
		var header ros.Header
		_ = m.Decode(&header) // Put reports a damaged one
		s.heard = true
		return date(m.Topic, header.Stamp), true
	}
	if slices.Contains(l.plan.TF, m.Topic) || slices.Contains(l.plan.Poses, m.Topic) {
		l.takePose(mailbox, m, date)
	}
	l.takeCameraInfo(m, date)
	return depth.Capture{}, false
}

func (l *Live) takePose(mailbox *depth.Mailbox, m Message, date Dater) {
	report, err := l.robot.Read(m, time.Now())
	if err != nil {
		l.warn(m.Topic, err)
	}
	if report == (depth.Report{}) {
		return
	}
	// A localiser's first message may be latched and minutes old. It is silent because it still holds.
	if report.Odom == nil && !l.located[m.Topic] {
		report.Time = time.Time{}
	}
	l.located[m.Topic] = true
	report.Time = date(m.Topic, report.Time).Time
	mailbox.PutReport(report)
}

func (l *Live) takeCameraInfo(m Message, date Dater) {
	for _, s := range l.sensors {
		if s.CameraInfo != m.Topic {
			continue
		}
		var info ros.CameraInfo
		if s.intrinsics, s.noIntrinsics = (depth.Intrinsics{}), m.Decode(&info); s.noIntrinsics == nil {
			s.intrinsics, s.noIntrinsics = info.Intrinsics(s.Topic)
			date(m.Topic, info.Header.Stamp) // being small, it shows how prompt a frame could be
		}
	}
}

// Slot returns the place in the mailbox of the sensor on a topic.
func (l *Live) Slot(mailbox *depth.Mailbox, topic string) *depth.Slot {
	l.mu.Lock()
	defer l.mu.Unlock()
	return mailbox.Sensor(l.sensors[topic].Name)
}

// Put decodes a message for which [Live.Take] returned true.
func (l *Live) Put(mailbox *depth.Mailbox, m Message, capture depth.Capture) {
	l.mu.Lock()
	s := l.sensors[m.Topic]
	sensor, intrinsics, noIntrinsics := s.Sensor, s.intrinsics, s.noIntrinsics
	l.mu.Unlock()
	slot := mailbox.Sensor(sensor.Name)
	if m.Type == ros.LaserScanType {
		slot.PutScan(capture, func(scan *depth.Scan) error {
			if err := m.Decode(&s.scan); err != nil {
				return fmt.Errorf("a scan is damaged: %w", err)
			}
			scan.Placement = l.place(m.Topic, s.scan.Header, Lidar)
			return s.scan.Decode(scan)
		})
		return
	}
	slot.PutFrame(capture, func(f *depth.Frame) error {
		if s.pictureType != m.Type {
			s.picture, s.pictureType = ros.NewPicture(m.Type), m.Type
		}
		if s.picture == nil {
			return fmt.Errorf("%s is not a topic of Image, CompressedImage, PointCloud2 or LaserScan", m.Topic)
		}
		if err := m.Decode(s.picture); err != nil {
			return fmt.Errorf("an image message is damaged: %w", err)
		}
		view := Camera
		if m.Type == ros.PointCloud2Type {
			intrinsics, view = s.lens.Of(m)
		}
		f.Placement = l.place(m.Topic, s.picture.Head(), view)
		switch err := s.picture.Decode(f, intrinsics, sensor.Calibration); {
		case errors.Is(err, depth.ErrNoIntrinsics):
			return fmt.Errorf("%w (%w)", err, cmp.Or(noIntrinsics, noCameraInfo(sensor)))
		case err != nil:
			return err
		}
		return s.scene.Check(f)
	})
}

func noCameraInfo(s Sensor) error {
	if s.CameraInfo == "" {
		return fmt.Errorf("no CameraInfo belongs to %s", s.Topic)
	}
	return fmt.Errorf("nothing has come on %s: check the setting camera_info", s.CameraInfo)
}

func (l *Live) place(topic string, header ros.Header, view View) depth.Placement {
	l.mu.Lock()
	defer l.mu.Unlock()
	placement := l.robot.Place(topic, header, view)
	if l.firstFrame.IsZero() {
		l.firstFrame = time.Now()
	} else if time.Since(l.firstFrame) > settle {
		l.tell(l.robot.Notes()...)
	}
	return placement
}

// Note logs something that was found, once.
func (l *Live) Note(text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tell(text)
}

func (l *Live) tell(notes ...string) {
	for _, note := range notes {
		if l.isNew(note) {
			l.log.Info(note)
		}
	}
}

// Warn logs what is wrong with a topic, once for each cause.
func (l *Live) Warn(topic string, cause error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.warn(topic, cause)
}

func (l *Live) warn(topic string, cause error) {
	if text := fmt.Sprintf("%.300s", cause); l.isNew(topic + text) {
		l.log.Warn("a topic cannot be used", "topic", topic, "error", text)
	}
}

func (l *Live) isNew(text string) bool {
	const most = 1000
	if l.told[text] || len(l.told) == most {
		return false
	}
	l.told[text] = true
	return true
}
