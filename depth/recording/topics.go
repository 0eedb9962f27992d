package recording

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/recording/internal/container"
	"github.com/depthwatch/depthwatch/depth/ros"
)

const (
	cameraInfoType = "sensor_msgs/CameraInfo"
	float32Type    = "std_msgs/Float32"
	stringType     = "std_msgs/String"

	noPoses = "none" // as [Options.PoseTopic]
)

var (
	errNoDepth     = errors.New("it has no depth topic")
	errNoPoseTopic = errors.New("it has no pose topic")
)

// choice is what to read of a bag.
type choice struct {
	depth  container.Topic
	camera []container.Message // the first of each topic that states intrinsics or a unit
	pose   container.Topic     // zero for none
	shift  time.Duration       // from recorded times to the wall clock
	notes  []string
}

// stream is an image topic, as its first message shows it.
type stream struct {
	container.Topic
	header   ros.Header
	recorded time.Time
	vague    bool  // 16-bit grey of which neither the encoding nor the name says that it is depth
	notDepth error // nil for depth
}

// surveyed reports whether a topic's first message has a bearing on the choice.
func surveyed(t container.Topic) bool {
	return ros.NewPicture(t.Type) != nil || ros.NewLocator(t.Type) != nil || t.Type == cameraInfoType || sdkStates(t)
}

// choose picks topics by the first message of each.
func choose(firsts []container.Message, options Options) (choice, error) {
	slices.SortFunc(firsts, func(a, b container.Message) int { return cmp.Compare(a.Topic.Name, b.Topic.Name) })
	var streams []stream
	for _, first := range firsts {
		if picture := ros.NewPicture(first.Topic.Type); picture != nil {
			streams = append(streams, newStream(first, picture))
		}
	}
	chosen, err := chooseDepth(streams, options.Topic)
	if err != nil {
		return choice{}, err
	}
	c := choice{depth: chosen.Topic, camera: chooseCamera(firsts, chosen)}
	c.shift = sdkShift(chosen, c.camera)
	if chosen.vague && options.Topic == "" {
		c.notes = append(c.notes, fmt.Sprintf("depth from %q, the only topic of 16-bit images", chosen.Name))
	}
	err = c.choosePose(firsts, options.PoseTopic)
	return c, err
}

func newStream(first container.Message, picture ros.Picture) stream {
	s := stream{Topic: first.Topic, recorded: first.Time}
	content := depth.ContentOf(s.Name)
	if err := new(messageReader).unmarshal(first, picture); err != nil {
		if content != depth.NamedDepth { // else only this one frame is lost
			s.notDepth = err
		}
		return s
	}
	var encoding string
	switch m := picture.(type) {
	case *ros.Image:
		s.header, encoding = m.Header, m.Encoding
	case *ros.CompressedImage:
		s.header, encoding = m.Header, m.Format
	}
	s.notDepth = picture.Check()
	s.vague = content != depth.NamedDepth && !strings.Contains(encoding, "C1")
	// In the SDK's recordings only the Depth stream is depth, whatever the encoding.
	if s.notDepth == nil && (content == depth.NamedInfrared || content == depth.NamedByproduct || sdkSensor(s.Name) != "" && content != depth.NamedDepth) {
		s.notDepth = fmt.Errorf("%w: by its name it is infrared, confidence or the like; use the depth topic", depth.ErrNotDepth)
	}
	return s
}

func chooseDepth(streams []stream, asked string) (stream, error) {
	candidates := slices.DeleteFunc(slices.Clone(streams), func(s stream) bool { return s.notDepth != nil })
	if asked != "" {
		for _, s := range streams {
			if sameTopic(s.Name, asked) && s.notDepth != nil {
				return s, fmt.Errorf("--topic %s: %w", asked, s.notDepth)
			} else if sameTopic(s.Name, asked) {
				return s, nil
			}
		}
		if len(candidates) > 0 {
			return stream{}, fmt.Errorf("%w %q: give --topic one of %s", errNoDepth, asked, some(names(candidates)))
		}
	}
	candidates = prefer(candidates, func(s stream) bool { return !s.vague })
	// One camera in several transports is one candidate. The raw topic sorts first, and compressedDepth,
	// which blanks what is far, last.
	candidates = slices.CompactFunc(candidates, func(a, b stream) bool { return ros.BaseTopic(a.Name) == ros.BaseTopic(b.Name) })
	switch {
	case len(candidates) == 1:
		return candidates[0], nil
	case len(candidates) > 1:
		return stream{}, fmt.Errorf("it has %d depth topics: give --topic one of %s", len(candidates), some(names(candidates)))
	case len(streams) > 0:
		return stream{}, fmt.Errorf("%w, only colour, 8-bit or infrared images (%s): record the camera's 16UC1 or 32FC1 depth", errNoDepth, some(names(streams)))
	}
	return stream{}, fmt.Errorf("%w, nor any other image: record the camera's depth as Image or compressedDepth", errNoDepth)
}

// chooseCamera finds the topics that describe a stream. Its CameraInfo is the one in the nearest
// namespace around it, or else one with its frame_id, as for depth that is aligned to another camera.
func chooseCamera(firsts []container.Message, s stream) (camera []container.Message) {
	image := "/" + strings.TrimPrefix(ros.BaseTopic(s.Name), "/")
	var (
		best      container.Message
		bestScore int
		reader    messageReader
	)
	for _, first := range firsts {
		name := "/" + strings.TrimPrefix(first.Topic.Name, "/")
		if sdkStates(first.Topic) && sdkSensor(name) == sdkSensor(image) && depth.ContentOf(name) == depth.NamedDepth {
			camera = append(camera, first)
		}
		if first.Topic.Type != cameraInfoType {
			continue
		}
		var info ros.CameraInfo
		_ = reader.unmarshal(first, &info) // a damaged one is chosen by its name, and reported if no good one follows
		framed := info.Header.FrameID != "" && s.header.FrameID != ""
		sameFrame := framed && info.Header.FrameID == s.header.FrameID
		namespace := strings.TrimSuffix(strings.TrimSuffix(path.Dir(name), "/info"), "/") + "/"
		content := depth.ContentOf(path.Base(name))
		score := 0
		if strings.HasPrefix(image, namespace) && (content == depth.Unnamed || content == depth.NamedDepth) &&
			(!framed || sameFrame || sdkSensor(image) != "" || path.Dir(name) == path.Dir(image) || content == depth.NamedDepth) {
			score = 4 * len(namespace)
			if content == depth.NamedDepth {
				score += 2
			}
		}
		if sameFrame && sdkSensor(image) == "" {
			score++
		}
		if score > bestScore {
			best, bestScore = first, score
		}
	}
	if bestScore > 0 {
		camera = append(camera, best)
	}
	return camera
}

// choosePose prefers a place on the map to odometry, which drifts, and never takes a goal for the robot.
func (c *choice) choosePose(firsts []container.Message, asked string) error {
	var topics []container.Topic
	for _, first := range firsts {
		if ros.NewLocator(first.Topic.Type) != nil {
			topics = append(topics, first.Topic)
		}
	}
	if asked == noPoses {
		return nil
	}
	if asked != "" {
		at := slices.IndexFunc(topics, func(t container.Topic) bool { return sameTopic(t.Name, asked) })
		if at < 0 {
			return fmt.Errorf("%w %q: give --pose-topic one of %s", errNoPoseTopic, asked, some(append(names(topics), noPoses)))
		}
		c.pose = topics[at]
		return nil
	}
	says := func(words ...string) func(container.Topic) bool {
		return func(t container.Topic) bool {
			return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(t.Name), word) })
		}
	}
	topics = slices.DeleteFunc(topics, says("goal", "initial", "target", "setpoint", "waypoint", "cmd", "desired", "marker", "aruco", "apriltag", "person", "object", "dock"))
	topics = prefer(topics, func(t container.Topic) bool { return t.Type != "nav_msgs/Odometry" })
	topics = prefer(topics, says("robot_pose", "current_pose"))
	topics = prefer(topics, says("amcl", "locali", "slam", "filtered"))
	if len(topics) == 1 {
		c.pose = topics[0]
		c.notes = append(c.notes, fmt.Sprintf("poses from %q", c.pose.Name))
	} else if len(topics) > 1 {
		c.notes = append(c.notes, "no poses are read: give --pose-topic one of "+some(names(topics)))
	}
	return nil
}

// prefer keeps the items that are good, or all if none is.
func prefer[T any](items []T, good func(T) bool) []T {
	if !slices.ContainsFunc(items, good) {
		return items
	}
	return slices.DeleteFunc(items, func(item T) bool { return !good(item) })
}

func sameTopic(a, b string) bool { return strings.Trim(a, "/") == strings.Trim(b, "/") }

func names[T fmt.Stringer](topics []T) []string {
	list := make([]string, len(topics))
	for i, topic := range topics {
		list[i] = topic.String()
	}
	return list
}
