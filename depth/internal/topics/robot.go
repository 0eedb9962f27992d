package topics

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/tf"
	"github.com/depthwatch/depthwatch/depth/ros"
)

// silence is how long tf may give no pose before a topic takes its place.
const silence = 2 * time.Second

// Robot follows tf and the topics of poses: it knows where the base is, and where each sensor sits on it.
// It is for one goroutine at a time.
type Robot struct {
	request Request
	tree    tf.Tree
	frames  frames

	sources [kinds]poseSource
	spare   [kinds]string // a topic that tf outranks
	mounts  []mount
	changed bool // since the last notes
}

// poseSource is where poses of one kind come from.
type poseSource struct {
	topic string
	isTF  bool
	heard time.Time
}

// NewRobot returns a robot of which nothing is known yet.
func NewRobot(request Request) *Robot { return &Robot{request: request} }

// Read takes a message of tf or of a pose, which came at a time. It returns a report with the
// message's stamp as its time, or the zero report if the base's pose is not in it or comes from elsewhere.
func (r *Robot) Read(m Message, came time.Time) (depth.Report, error) {
	var (
		report depth.Report
		err    error
	)
	if m.Type == ros.TFMessageType {
		report, err = r.readTF(m, came)
	} else {
		report, err = r.readPose(m, came)
	}
	if err = cmp.Or(err, report.Validate()); err != nil || report.Pose == nil && report.Odom == nil {
		return depth.Report{}, err
	}
	return report, nil
}

func (r *Robot) readTF(m Message, came time.Time) (report depth.Report, err error) {
	var message ros.TFMessage
	if err := m.Decode(&message); err != nil {
		return report, err
	}
	shape := r.tree.Shape
	for _, t := range message.Transforms {
		r.tree.Set(t, IsStatic(m.Topic))
	}
	if r.tree.Shape != shape {
		r.findFrames()
	}
	for _, t := range message.Transforms {
		if _, valid := tf.From(t.Transform); !valid || r.frames.moving == "" || tf.Name(t.ChildFrameID) != r.frames.moving {
			continue
		}
		report.Time = t.Header.Stamp
		for k, frame := range r.frames.fixed {
			// The latest of each link: a localiser dates its correction ahead, and it holds at once.
			base, joined := r.tree.Lookup(r.frames.base, frame, time.Time{})
			if frame != "" && joined && r.takes(kind(k), poseSource{m.Topic, true, came}) {
				setPose(&report, kind(k), base)
			}
		}
	}
	return report, nil
}

func (r *Robot) readPose(m Message, came time.Time) (report depth.Report, err error) {
	locator := ros.NewLocator(m.Type)
	if locator == nil {
		return report, fmt.Errorf("it holds no pose: %s takes Pose2D, Pose, PoseStamped, PoseWithCovarianceStamped or Odometry", r.request.PoseKey)
	}
	if err := m.Decode(locator); err != nil {
		return report, err
	}
	located := locator.Locate()
	pose, valid := tf.From(located.Transform)
	if !valid {
		return report, errors.New("its pose is no place")
	}
	// Odometry may be that of another point on the robot, such as a tracking camera.
	if base, joined := r.tree.Lookup(r.frames.base, tf.Name(located.ChildFrameID), time.Time{}); joined {
		pose = pose.Mul(base)
	}
	if k := kindOfPose(m, located.Header.FrameID, r.request.Frames); r.takes(k, poseSource{m.Topic, false, came}) {
		report.Time = located.Header.Stamp
		setPose(&report, k, pose)
	}
	return report, nil
}

func setPose(report *depth.Report, k kind, base tf.Transform) {
	if k == onMap {
		report.Pose = new(base.Pose())
	} else {
		report.Odom = new(base.Pose())
	}
}

// takes keeps to one source for each kind of pose: the topic that the user named, or else tf, which
// is what the robot itself goes by, or else the topic that was found. A route is in the coordinates of
// the named topic, so no other gives poses on the map.
func (r *Robot) takes(k kind, offer poseSource) bool {
	named := func(s poseSource) bool { return s.topic != "" && same(s.topic, r.request.Pose) }
	now := &r.sources[k]
	switch {
	case named(offer):
	case named(*now), r.request.Pose != "" && k == onMap, r.request.Pose == None:
		return false
	case now.isTF && !offer.isTF && offer.heard.Sub(now.heard).Abs() < silence:
		r.changed = r.changed || r.spare[k] != offer.topic
		r.spare[k] = offer.topic
		return false
	}
	if now.topic != offer.topic {
		r.changed, r.spare[k] = true, ""
		if offer.isTF && !now.isTF {
			r.spare[k] = now.topic
		}
	}
	*now = offer
	return true
}

// Outranked reports whether tf gives the poses that a topic would.
func (r *Robot) Outranked(topic string) bool { return slices.Contains(r.spare[:], topic) }

// Notes says which topics and frames are in use, and what was passed over. It returns nothing unless
// that may have changed since the last call.
func (r *Robot) Notes() (notes []string) {
	if !r.changed {
		return nil
	}
	r.changed = false
	note := func(format string, arguments ...any) { notes = append(notes, fmt.Sprintf(format, arguments...)) }
	for k, source := range r.sources {
		switch {
		case source.isTF && r.spare[k] != "":
			note("%s from %s, %s in %s; %s is passed over, as the robot itself goes by tf", kind(k), source.topic, r.frames.base, r.frames.fixed[k], r.spare[k])
		case source.isTF:
			note("%s from %s, %s in %s", kind(k), source.topic, r.frames.base, r.frames.fixed[k])
		case source.topic != "":
			note("%s from %s", kind(k), source.topic)
		}
	}
	if r.tree.Shape == 0 {
		return notes
	}
	if r.frames.base == "" {
		note("tf is passed over, as it has no one frame %s: give frames.base one of %s", cmp.Or(r.request.Frames.Base, "base_link"), Some(r.tree.Frames()))
		return notes
	}
	above := r.tree.Ancestry(r.frames.base)
	if r.frames.moving == "" && r.request.Pose == "" && slices.ContainsFunc(above, r.tree.Moves) {
		note("tf gives no poses, as neither odom nor map is above %s: give frames.odom or frames.map one of %s", r.frames.base, Some(above[1:]))
	}
	for _, m := range r.mounts {
		switch {
		case m.alongX:
			note("the mount of %s from tf, %s in %s, taken to look along x", m.topic, m.frame, r.frames.base)
		case m.placed:
			note("the mount of %s from tf, %s in %s", m.topic, m.frame, r.frames.base)
		default:
			note("tf gives no mount for %s, as its frame %.80q does not hang from %s", m.topic, m.frame, r.frames.base)
		}
	}
	return notes
}
