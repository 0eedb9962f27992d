package topics

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/depthwatch/depthwatch/depth/internal/tf"
	"github.com/depthwatch/depthwatch/depth/ros"
)

// A kind is what a pose is measured in.
type kind uint8

const (
	byOdometry kind = iota
	onMap
	kinds
)

func (k kind) String() string { return [kinds]string{"odometry", "map poses"}[k] }

// kindOfFrame reads a frame's name. A setting outranks ROS's conventions.
func kindOfFrame(frame string, set ros.Frames) (kind, bool) {
	switch last := path.Base(frame); {
	case frame == "":
	case frame == tf.Name(set.Odom):
		return byOdometry, true
	case frame == tf.Name(set.Map):
		return onMap, true
	case set.Odom == "" && says(last, "odom"):
		return byOdometry, true
	case set.Map == "" && (last == "map" || last == "world"):
		return onMap, true
	}
	return 0, false
}

// kindOfPose goes by a pose's frame, and where that says nothing, by its type and topic.
func kindOfPose(m Message, frameID string, set ros.Frames) kind {
	if k, known := kindOfFrame(tf.Name(frameID), set); known {
		return k
	}
	if m.Type == ros.OdometryType || says(m.Topic, "odom") {
		return byOdometry
	}
	return onMap
}

// poseTopic is a topic of poses, as its first message shows it.
type poseTopic struct {
	Message
	kind    kind
	frameID string
}

// ofAnother reports whether the poses are a goal's, or those of something that the robot sees.
func (t poseTopic) ofAnother() bool {
	return says(t.frameID, "optical", "base_link", "base_footprint") ||
		says(t.Topic, "goal", "initial", "target", "setpoint", "waypoint", "cmd", "desired", "marker", "aruco", "apriltag", "person", "object", "dock")
}

// choosePoses takes at most one topic of each kind. One that the user names is the robot's place, so
// beside it only odometry is looked for.
func (p *Plan) choosePoses(firsts []Message, request Request) error {
	if request.Pose == None {
		return nil
	}
	var all []poseTopic
	for _, first := range firsts {
		if locator := ros.NewLocator(first.Type); locator != nil {
			_ = first.Decode(locator) // a damaged one is judged by its name and type
			frameID := locator.Locate().Header.FrameID
			all = append(all, poseTopic{first, kindOfPose(first, frameID, request.Frames), frameID})
		}
	}
	wanted := []kind{byOdometry, onMap}
	if request.Pose != "" {
		i := slices.IndexFunc(all, func(t poseTopic) bool { return same(t.Topic, request.Pose) })
		if i < 0 {
			return fmt.Errorf("%w of poses %q: give %s one of %s", ErrNoTopic, request.Pose, request.PoseKey, Some(append(names(all), None)))
		}
		p.Poses, wanted = []string{all[i].Topic}, wanted[:all[i].kind]
	}
	for _, k := range wanted {
		p.chooseKind(k, slices.DeleteFunc(slices.Clone(all), func(t poseTopic) bool { return t.kind != k }), request.PoseKey)
	}
	return nil
}

func (p *Plan) chooseKind(k kind, candidates []poseTopic, key string) {
	// narrow applies a preference, and tells what it passed over.
	narrow := func(why string, keep func([]poseTopic) []poseTopic) {
		before := names(candidates)
		candidates = keep(candidates)
		left := names(candidates)
		if gone := slices.DeleteFunc(before, func(name string) bool { return slices.Contains(left, name) }); len(gone) > 0 {
			p.Notes = append(p.Notes, fmt.Sprintf("passed over for %s: %s, %s", k, Some(gone), cmp.Or(why, "less likely than "+Some(left))))
		}
	}
	narrow("by name or frame not the robot's own place", func(all []poseTopic) []poseTopic { return slices.DeleteFunc(all, poseTopic.ofAnother) })
	narrow("", func(all []poseTopic) []poseTopic {
		all = Prefer(all, func(t poseTopic) bool { return (t.Type == ros.OdometryType) == (k == byOdometry) })
		all = Prefer(all, func(t poseTopic) bool { return says(t.Topic, "robot_pose", "current_pose") })
		all = Prefer(all, func(t poseTopic) bool { return says(t.Topic, "amcl", "locali", "slam", "filtered") })
		return Prefer(all, func(t poseTopic) bool { return same(t.Topic, "odom") })
	})
	if len(candidates) == 1 {
		p.Poses = append(p.Poses, candidates[0].Topic)
	} else if len(candidates) > 1 {
		p.Notes = append(p.Notes, fmt.Sprintf("no topic of %s is read: give %s one of %s", k, key, Some(names(candidates))))
	}
}
