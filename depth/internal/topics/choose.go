package topics

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/ros"
)

var (
	// ErrNoDepth is returned when there is nothing to take for the main camera.
	ErrNoDepth = errors.New("it has no depth topic")
	// ErrNoTopic is returned, with a plan for the rest, when a pose or sensor that was asked for is not there.
	ErrNoTopic = errors.New("it has no topic")
)

// Bears reports whether topics of a type have a bearing on [Choose].
func Bears(typeName string) bool {
	return ros.NewPicture(typeName) != nil || ros.NewLocator(typeName) != nil ||
		typeName == ros.CameraInfoType || typeName == ros.LaserScanType || typeName == ros.TFMessageType
}

// Choose picks topics by one message of each.
func Choose(firsts []Message, request Request) (Plan, error) {
	firsts = slices.SortedFunc(slices.Values(firsts), func(a, b Message) int { return cmp.Compare(a.Topic, b.Topic) })
	var (
		plan    Plan
		streams []stream
	)
	for _, first := range firsts {
		if first.Type == ros.LaserScanType || ros.NewPicture(first.Type) != nil {
			streams = append(streams, newStream(first))
		} else if first.Type == ros.TFMessageType {
			plan.TF = append(plan.TF, first.Topic)
		}
	}
	main, err := chooseMain(streams, request)
	if err != nil {
		return Plan{}, err
	}
	if main.vague && request.Image == "" {
		plan.Notes = append(plan.Notes, fmt.Sprintf("depth from %s, the only topic of 16-bit images", main.Topic))
	}
	plan.Sensors = []Sensor{{Sensor: ros.Sensor{Topic: main.Topic}, CameraInfo: chooseCameraInfo(firsts, main)}}
	if request.CameraInfo != "" {
		plan.Sensors[0].CameraInfo = Absolute(request.CameraInfo)
	}
	var missing error
	for _, sensor := range request.Sensors {
		key := "sensors." + sensor.Name + ".camera.topic"
		s, found := find(streams, sensor.Topic)
		switch {
		case !found:
			missing = cmp.Or(missing, fmt.Errorf("%w %q: give %s one of %s", ErrNoTopic, sensor.Topic, key, Some(names(usable(streams)))))
		case s.notDepth != nil:
			return Plan{}, fmt.Errorf("%s %s: %w", key, sensor.Topic, s.notDepth)
		default:
			sensor.Topic = s.Topic
			plan.Sensors = append(plan.Sensors, Sensor{Sensor: sensor, CameraInfo: chooseCameraInfo(firsts, s)})
		}
	}
	plan.noteLidars(streams)
	// A fleet's robots each have their own, in their namespace.
	plan.TF = Prefer(plan.TF, func(topic string) bool { return encloses(path.Dir(Absolute(topic)), main.Topic) })
	err = plan.choosePoses(firsts, request)
	return plan, cmp.Or(missing, err)
}

// Assume is [Choose] for a source that cannot list its topics. It goes by ROS's conventions.
func Assume(request Request) Plan {
	plan := Plan{TF: []string{"/tf_static", "/tf"}}
	for _, sensor := range append([]ros.Sensor{{Topic: request.Image}}, request.Sensors...) {
		s := Sensor{Sensor: sensor}
		if !NamesScan(sensor.Topic) && !says(path.Base(sensor.Topic), "points", "cloud") {
			s.CameraInfo = path.Join(path.Dir(ros.BaseTopic(sensor.Topic)), "camera_info")
		}
		plan.Sensors = append(plan.Sensors, s)
	}
	plan.Sensors[0].CameraInfo = cmp.Or(request.CameraInfo, plan.Sensors[0].CameraInfo)
	switch request.Pose {
	case None:
		plan.TF = plan.TF[:1]
	case "":
		plan.Poses = []string{"/odom", "/amcl_pose"}
	default:
		plan.Poses = []string{request.Pose}
		if !says(request.Pose, "odom") {
			plan.Poses = append(plan.Poses, "/odom")
		}
	}
	return plan
}

// NamesScan reports whether a topic is a planar lidar's, by its name.
func NamesScan(topic string) bool { return says(path.Base(topic), "scan", "laser") }

// stream is a topic of images, clouds or scans, as its first message shows it.
type stream struct {
	Message
	frameID  string
	vague    bool  // 16-bit grey of which neither the encoding nor the name says that it is depth
	notDepth error // nil for depth and for scans
}

func newStream(first Message) stream {
	s := stream{Message: first}
	picture, content := ros.NewPicture(first.Type), depth.ContentOf(s.Topic)
	if picture == nil {
		return s
	}
	if err := first.Decode(picture); err != nil {
		if content != depth.NamedDepth { // else only this one frame is lost
			s.notDepth = err
		}
		return s
	}
	s.frameID, s.notDepth = picture.Head().FrameID, picture.Check()
	switch m := picture.(type) {
	case *ros.Image:
		s.vague = content != depth.NamedDepth && !strings.Contains(m.Encoding, "C1")
	case *ros.CompressedImage:
		s.vague = content != depth.NamedDepth && !strings.Contains(m.Format, "C1")
	default:
		return s // a cloud holds distances, whatever it is called
	}
	// In the SDK's recordings only the Depth stream is depth, whatever the encoding.
	if s.notDepth == nil && (content == depth.NamedInfrared || content == depth.NamedByproduct || SDKSensor(s.Topic) != "" && content != depth.NamedDepth) {
		s.notDepth = fmt.Errorf("%w: by its name it is infrared, confidence or the like; use the depth topic", depth.ErrNotDepth)
	}
	return s
}

func find(streams []stream, topic string) (stream, bool) {
	i := slices.IndexFunc(streams, func(s stream) bool { return same(s.Topic, topic) })
	if i < 0 {
		return stream{}, false
	}
	return streams[i], true
}

func usable(streams []stream) []stream {
	return slices.DeleteFunc(slices.Clone(streams), func(s stream) bool { return s.notDepth != nil })
}

func chooseMain(streams []stream, request Request) (stream, error) {
	asked, key := request.Image, request.ImageKey
	if s, found := find(streams, asked); found && asked != "" {
		if s.notDepth != nil {
			return s, fmt.Errorf("%s %s: %w", key, asked, s.notDepth)
		}
		return s, nil
	}
	streams = slices.DeleteFunc(slices.Clone(streams), func(s stream) bool {
		further := func(sensor ros.Sensor) bool { return same(ros.BaseTopic(sensor.Topic), ros.BaseTopic(s.Topic)) }
		return s.Type == ros.LaserScanType || slices.ContainsFunc(request.Sensors, further)
	})
	candidates := usable(streams)
	if asked != "" && len(candidates) > 0 {
		return stream{}, fmt.Errorf("%w %q: give %s one of %s", ErrNoDepth, asked, key, Some(names(candidates)))
	}
	candidates = Prefer(candidates, func(s stream) bool { return !s.vague })
	candidates = Prefer(candidates, func(s stream) bool { return s.Type != ros.PointCloud2Type })
	// One camera in several transports is one candidate. The raw topic sorts first, and compressedDepth,
	// which blanks what is far, after compressed.
	candidates = slices.CompactFunc(candidates, func(a, b stream) bool { return ros.BaseTopic(a.Topic) == ros.BaseTopic(b.Topic) })
	cloud := slices.IndexFunc(streams, func(s stream) bool { return s.Type == ros.PointCloud2Type })
	switch {
	case len(candidates) == 1:
		return candidates[0], nil
	case len(candidates) > 1:
		return stream{}, fmt.Errorf("it has %d depth topics: give %s one of %s", len(candidates), key, Some(names(candidates)))
	case cloud >= 0:
		return stream{}, fmt.Errorf("%w, and %s is %w", ErrNoDepth, streams[cloud].Topic, streams[cloud].notDepth)
	case len(streams) > 0:
		return stream{}, fmt.Errorf("%w, only colour, 8-bit or infrared images (%s): it needs the camera's 16UC1 or 32FC1 depth", ErrNoDepth, Some(names(streams)))
	}
	return stream{}, fmt.Errorf("%w, nor any other image: it needs the camera's depth as Image, compressedDepth or an organised PointCloud2", ErrNoDepth)
}

// noteLidars tells of scans that nobody asked for.
func (p *Plan) noteLidars(streams []stream) {
	for _, s := range streams {
		if s.Type == ros.LaserScanType && !slices.ContainsFunc(p.Sensors, func(taken Sensor) bool { return taken.Topic == s.Topic }) {
			p.Notes = append(p.Notes, fmt.Sprintf("%s is passed over: to use this lidar, name it as sensors.lidar.camera.topic", s.Topic))
		}
	}
}

// chooseCameraInfo returns the one in the nearest namespace around an image topic, or else one with its
// frame_id, as for depth that is aligned to another camera.
func chooseCameraInfo(firsts []Message, s stream) (best string) {
	if s.Type == ros.LaserScanType || s.Type == ros.PointCloud2Type {
		return ""
	}
	image := Absolute(ros.BaseTopic(s.Topic))
	ofSDK, bestScore := SDKSensor(image) != "", 0
	for _, first := range firsts {
		if first.Type != ros.CameraInfoType {
			continue
		}
		var header ros.Header
		_ = first.Decode(&header) // a damaged one is chosen by its name, and reported if no good one follows
		framed := header.FrameID != "" && s.frameID != ""
		sameFrame := framed && header.FrameID == s.frameID
		name := Absolute(first.Topic)
		namespace, content := strings.TrimSuffix(path.Dir(name), "/info"), depth.ContentOf(path.Base(name))
		score := 0
		if encloses(namespace, image) && (content == depth.Unnamed || content == depth.NamedDepth) &&
			(!framed || sameFrame || ofSDK || path.Dir(name) == path.Dir(image) || content == depth.NamedDepth) {
			score = 4 * (len(namespace) + 1)
			if content == depth.NamedDepth {
				score += 2
			}
		}
		if sameFrame && !ofSDK {
			score++
		}
		if score > bestScore {
			best, bestScore = first.Topic, score
		}
	}
	return best
}

// encloses reports whether a topic lies in a namespace, at any depth.
func encloses(namespace, topic string) bool {
	return strings.HasPrefix(Absolute(topic), strings.TrimSuffix(namespace, "/")+"/")
}

// SDKSensor returns the "/device_0/sensor_0/" that begins a topic of the RealSense SDK, or "".
func SDKSensor(topic string) string {
	parts := strings.SplitAfterN(topic, "/", 4)
	if len(parts) == 4 && strings.HasPrefix(parts[1], "device_") && strings.HasPrefix(parts[2], "sensor_") {
		return strings.TrimSuffix(topic, parts[3])
	}
	return ""
}
