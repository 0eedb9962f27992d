package summarize

import (
	"math"
	"slices"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize/internal/floor"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/grid"
	"github.com/depthwatch/depthwatch/summarize/internal/pose"
)

// Lengths are in metres.
const (
	joltAngle = 0.1 // radians of tilt between two sights of one floor
	// A base that is not on the floor is at most this high.
	highestBase = 0.6
	// The robot has driven onto a surface once it has come this far over it, no faster than a robot
	// goes, and by a distance on which its odometry and the camera agree within a factor.
	drivenOnto, fastestDrive, scaleError = 0.2, 2.0, 1.6
)

// LearntMount is a mount that a robot has earned by driving onto the floor that its camera saw.
type LearntMount struct {
	Sensor string `json:"sensor,omitzero"`
	// Camera tells one camera from another: its image's width and height, its intrinsics and its depth unit.
	Camera [7]float64 `json:"camera"`
	Height float64    `json:"height"`
	Pitch  float64    `json:"pitch"`
	Roll   float64    `json:"roll"`
}

// maxLearnt bounds the mounts that are kept of cameras that have gone.
const maxLearnt = 4 * (1 + MaxSensors)

// Learnt returns the mounts that have been earned, to be kept for [Options.Learnt]. Those of earlier
// runs stay, unless they are of a camera that is in use.
func (s *Summarizer) Learnt() (mounts []LearntMount) {
	earlier := slices.Clone(s.options.Learnt)
	for _, from := range s.sensors {
		if from.camera == nil {
			continue
		}
		own := from.camera.ground.learnt
		if earlier = slices.DeleteFunc(earlier, own.isOfSameCamera); own.Height > 0 {
			mounts = append(mounts, own)
		}
	}
	mounts = append(mounts, earlier...)
	return mounts[:min(len(mounts), maxLearnt)]
}

func (m LearntMount) mount() Mount { return Mount{m.Height, m.Pitch, m.Roll} }

func (m LearntMount) isOfSameCamera(other LearntMount) bool {
	return m.Sensor == other.Sensor && m.Camera == other.Camera
}

// ground finds the floor under one camera, and knows whether it is more than assumed.
type ground struct {
	tracker    *floor.Tracker
	estimate   floor.Estimate
	confirmed  bool
	mountPitch float64 // degrees

	options floor.Options
	earlier []LearntMount
	learnt  LearntMount // its height is zero until it has been
	// doubter searches without the learnt mount of an earlier run, until the floor shows where that
	// says. The camera may have been moved since.
	doubter *floor.Tracker

	held      depth.Pose // the camera's own pose, if it is carried
	heldFloor float64    // the floor's z on the axes of that pose
	isHeld    bool       // which is known

	drive drive
	usual usualMount
}

// drive is a stretch that the robot has come over one surface.
type drive struct {
	followed       float64 // since when that surface has been taken for the floor, in seconds; zero for never
	onto           bool
	from           geom.Vec2
	reported, seen float64
}

func newGround(name string, options floor.Options, earlier []LearntMount) ground {
	return ground{tracker: floor.NewTracker(options), options: options, earlier: earlier, learnt: LearntMount{Sensor: name}}
}

// update finds the floor in a frame, and reports whether it has jumped since the last. What is known
// of the mount comes from a setting, else from the source, else from what the robot has done.
func (g *ground) update(f *depth.Frame, set Mount) (jolted bool) {
	in := f.Intrinsics
	if camera := [...]float64{float64(f.Width), float64(f.Height), in.Fx, in.Fy, in.Cx, in.Cy, f.Unit}; camera != g.learnt.Camera {
		g.learnt, g.doubter, g.isHeld, g.usual = LearntMount{Sensor: g.learnt.Sensor, Camera: camera}, nil, false, usualMount{}
		if i := slices.IndexFunc(g.earlier, g.learnt.isOfSameCamera); i >= 0 {
			g.learnt, g.doubter = g.earlier[i], floor.NewTracker(g.options)
		}
	}
	mount, deeper, stated := set, 0.0, f.Placement
	switch {
	case set.Height > 0:
	case stated.Known:
		if mount = (Mount{max(stated.Z, depth.TooNear), stated.Pitch, stated.Roll}); !stated.FromFloor {
			deeper = highestBase
		}
	case g.isHeld && g.held.Z > g.heldFloor+depth.TooNear:
		mount, deeper = Mount{g.held.Z - g.heldFloor, g.held.Pitch / geom.Degree, g.held.Roll / geom.Degree}, floor.MaxTable
	case g.held == depth.Pose{}:
		mount = g.learnt.mount()
	}
	g.confirmed, g.mountPitch = set.Height > 0 || stated.Known || g.learnt.Height > 0, mount.Pitch
	if plane := mount.plane(); mount.Height > 0 {
		g.tracker.SetMount(&plane, deeper)
	} else {
		g.tracker.SetMount(nil, 0)
	}
	last := g.estimate
	g.estimate = g.tracker.Update(f)
	if g.doubter != nil && set.Height == 0 && !stated.Known && g.isRemounted(f) {
		g.learnt.Height, g.doubter = 0, nil
		g.update(f, set)
		return true
	}
	if g.estimate.Source == floor.Fitted && g.held != (depth.Pose{}) {
		// Only poses whose z is up can say where the floor will be.
		g.isHeld = !isTilted(g.estimate.Plane, floor.FromPose(1, g.held.Pitch/geom.Degree, g.held.Roll/geom.Degree))
		g.heldFloor = g.held.Z - g.estimate.Height
	}
	both := last.Source == floor.Fitted && g.estimate.Source == floor.Fitted
	jolted = last.Guessed != g.estimate.Guessed || both && isTilted(last.Plane, g.estimate.Plane)
	if jolted || math.Abs(last.Height-g.estimate.Height) > floor.MinStep && !g.isHeld {
		g.drive, g.usual = drive{}, usualMount{}
	}
	return jolted
}

// slope returns the degrees by which the floor ahead rises, given its grade against the plane that was
// fitted. A plane that is tilted against the robot is itself a slope, unless the mount may only be that far out.
func (g *ground) slope(grade float64) float64 {
	const mountError = 2.5 // degrees
	slope := math.Atan(grade) / geom.Degree
	if _, pitch, _ := g.estimate.Pose(); g.confirmed && !g.isHeld && math.Abs(pitch-g.mountPitch) > mountError {
		slope += pitch - g.mountPitch
	}
	return tenths(slope)
}

func isTilted(a, b floor.Plane) bool { return a.Down.Dot(b.Down) < 1-joltAngle*joltAngle/2 }

// isRemounted reports whether a frame speaks against the mount of an earlier run. A surface that is
// parallel to that floor and above it does not: it is a table.
func (g *ground) isRemounted(f *depth.Frame) bool {
	if g.estimate.Source == floor.Fitted {
		g.doubter = nil
		return false
	}
	g.confirmed = false
	other := g.doubter.Update(f)
	return other.Source == floor.Fitted && (isTilted(other.Plane, g.estimate.Plane) || other.Height > g.estimate.Height)
}

// confirm learns the mount once the robot has driven onto the surface that this camera took for the
// floor, and mends it if the way since speaks against it. It reports whether the robot is doing so now.
func (g *ground) confirm(s *Summarizer, from *sensor, step pose.Step) (driving bool) {
	d := &g.drive
	if g.estimate.Source != floor.Fitted {
		return false
	}
	if g.usual.vote(g.estimate.Plane, s.base.At); g.learnt.Height > 0 && g.usual.outvotes(g.learnt.mount()) {
		g.learn()
	}
	if g.confirmed {
		return false
	}
	if d.followed == 0 {
		d.followed = s.clock.now
	}
	// This is just outside the robot, at the end that the camera faces.
	brink := from.edge.Apply(geom.Vec2{X: math.Copysign(s.robot.Length/2+2*grid.CellSize, from.place.Heading.X) - s.robot.Length/2})
	if under := s.grid.Floor(brink); !d.onto && under.Sensor == from.layer && under.Age <= s.clock.now-d.followed+frameInterval.Seconds() {
		d.onto, d.from = true, s.base.At
	}
	if !d.onto {
		return false
	}
	if d.reported, d.seen = d.reported+step.Reported, d.seen+step.Seen; d.from.To(s.base.At) < drivenOnto {
		return d.from != s.base.At
	}
	reported, seen := math.Abs(d.reported), math.Abs(d.seen)
	if s.poses.Speed() < fastestDrive && (reported < drivenOnto/2 || seen < reported*scaleError && reported < seen*scaleError) {
		g.learn()
	}
	*d = drive{followed: d.followed}
	return false
}

func (g *ground) learn() {
	g.learnt.Height, g.learnt.Pitch, g.learnt.Roll = g.usual.Height, g.usual.Pitch, g.usual.Roll
}
