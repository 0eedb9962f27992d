package topics

import (
	"math"
	"slices"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/tf"
	"github.com/depthwatch/depthwatch/depth/ros"
)

// mount is what tf says of one sensor.
type mount struct {
	topic, frame string
	placed       bool
	alongX       bool // the frame is a camera's, but not an optical one
}

// View is how a sensor's frame is to be understood.
type View uint8

// The views.
const (
	Lidar  View = iota // x forward and z up
	Camera             // an optical frame, as the images of a camera should name
	AlongX             // a camera whose frame is known to have x forward
)

// Place returns where the sensor on a topic sat when it took the message with this header.
func (r *Robot) Place(topic string, header ros.Header, view View) depth.Placement {
	frame := tf.Name(header.FrameID)
	i := slices.IndexFunc(r.mounts, func(m mount) bool { return m.topic == topic })
	if i < 0 {
		i, r.mounts = len(r.mounts), append(r.mounts, mount{topic: topic})
	}
	if r.mounts[i].frame != frame {
		r.mounts[i].frame = frame
		r.findFrames()
	}
	sensor, placed := r.tree.Lookup(frame, r.frames.base, header.Stamp)
	// A camera that names the base itself, or a sensor that is joined to it only through the world, has no stated mount.
	placed = placed && r.frames.base != "" && (view == Lidar || frame != r.frames.base) && r.rides(frame)
	m := mount{topic: topic, frame: frame, placed: placed, alongX: placed && (view == AlongX || view == Camera && isBodyFrame(frame, sensor))}
	r.mounts[i], r.changed = m, r.changed || r.mounts[i] != m
	if !placed {
		return depth.Placement{}
	}
	if view != Lidar && !m.alongX {
		sensor = sensor.FromOptical()
	}
	const degrees = 180 / math.Pi
	p := sensor.Pose()
	return depth.Placement{
		Known: true, X: p.X, Y: p.Y, Z: p.Z, Yaw: p.Theta * degrees, Pitch: p.Pitch * degrees, Roll: p.Roll * degrees,
		FromFloor: says(r.frames.base, "footprint"), Corrections: r.tree.Corrections(frame, r.frames.base),
	}
}

// rides reports whether a frame hangs from the part of the tree that moves with the base.
func (r *Robot) rides(frame string) bool {
	return r.frames.moving == "" || slices.Contains(r.tree.Ancestry(frame), r.frames.moving)
}

// isBodyFrame catches the images, common from Gazebo, that name the camera's link in place of its
// optical frame. Taken as optical, such a frame would be a camera on its side that looks at the ceiling.
func isBodyFrame(name string, t tf.Transform) bool {
	const level = 0.2 // the sine of an angle
	left, up := t.Rotate(tf.Vector{0, 1, 0}), t.Rotate(tf.Vector{0, 0, 1})
	return !says(name, "optical") && math.Abs(left[2]) < level && up[2] > level
}

// Lens is the camera behind a topic of clouds. The zero value knows none yet.
type Lens struct {
	projection ros.Projection
}

// Of returns the intrinsics and view of the first cloud that has shown them. Until one has, it asks m.
func (l *Lens) Of(m Message) (depth.Intrinsics, View) {
	if l.projection.Intrinsics.IsZero() {
		var cloud ros.PointCloud2
		if m.Decode(&cloud) == nil {
			l.projection, _ = cloud.Projection() // decoding the frame reports why not
		}
	}
	if l.projection.AlongX {
		return l.projection.Intrinsics, AlongX
	}
	return l.projection.Intrinsics, Camera
}
