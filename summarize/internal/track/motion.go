package track

import (
	"math"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize/internal/scene"
)

// Motion is how a thing moves: over the floor while poses come in, and otherwise against the robot.
type Motion uint8

// The motions.
const (
	Still Motion = iota
	Approaching
	Moving
)

// movement compares a thing with where it was a little while ago, as one frame's step is lost in noise.
type movement struct {
	since                time.Duration
	nearest, right, left scene.Point

	distance float64       // in the last frame
	step     float64       // by how much that was nearer than in the one before
	mark     float64       // the distance that it must come inside of to count as closing
	closing  time.Duration // until when it counts as closing, whoever is moving
	shifted  bool          // it was, at the last verdict, not where it had been
	leaving  bool          // it is going away, or across
}

func (m *movement) start(thing *scene.Thing, now time.Duration) {
	m.since, m.nearest, m.right, m.left = now, thing.Nearest, thing.Right, thing.Left
	if m.distance = thing.Nearest.Range(); m.mark == 0 {
		m.mark = m.distance
	}
}

// watch updates a track's motion with the thing that continues it, whose readings have that scatter.
// While the pose lags the frames, the robot's motion would be taken for the thing's, so the verdict waits for a current one.
func (t *Track) watch(thing *scene.Thing, now time.Duration, scatter float64, o *odometer) {
	const (
		window   = 400 * time.Millisecond
		slowest  = 0.2 // metres a second that count as motion
		fastest  = 2.5 // beyond which the outline has jumped, as when things merge or part
		linger   = 3 * time.Second
		roughest = 0.05 // metres of jitter in an outline, and half as many for each metre away
	)
	m, distance := &t.movement, thing.Nearest.Range()
	jitter := max(roughest*(1+distance/2), 0.7*scatter)
	m.step, m.distance, m.leaving = m.distance-distance, distance, false
	if distance < m.mark-jitter/2 {
		m.mark, m.closing = distance, now+linger
	} else if distance > m.mark+2*jitter {
		m.mark = distance
	}
	if math.Abs(m.step) > 2*jitter+fastest*(now-t.seen).Seconds() {
		m.start(thing, now)
	}
	// The more its outline jitters, the longer it takes to tell.
	if lapse := now - m.since; lapse < window || lapse < 3*window && slowest*lapse.Seconds() < jitter || !o.current() {
		return
	}

	// A thing that slides into or out of view changes at one end; one that moves, at both.
	least := max(slowest*(now-m.since).Seconds(), jitter)
	nearer, right, left := m.nearest.Range()-distance, thing.Right.Plus(m.right, -1), thing.Left.Plus(m.left, -1)
	wall := thing.Shape == scene.Wall || t.Shape == scene.Wall
	across := !wall && right.Y*left.Y > 0 && min(math.Abs(right.Y), math.Abs(left.Y)) > least
	passing := across && -2*(right.X+left.X) < math.Abs(right.Y+left.Y)
	away := nearer < -least && min(right.X, left.X) > least/4
	// An outline that has changed its size has merged with another, or parted from it.
	width, was := thing.Right.To(thing.Left), m.right.To(m.left)
	widest := 2.0 // metres, of anything that walks or rolls
	if now < o.moving {
		widest = 0.9 // what is in view of a larger thing shifts as the robot drives
	}
	reshaped := math.Abs(width-was) > 2*jitter+0.3*min(width, was, 1)
	shifted := across || away && !wall && o.live
	switch {
	case !thing.Shape.Solid(), width > widest, reshaped && t.Motion == Still:
		t.Motion = Still
	case nearer > least && right.X+left.X < 0 && !passing, t.Motion == Approaching && nearer > least/2 && !passing:
		t.Motion = Approaching
	case shifted && (m.shifted || now >= o.moving): // a moving robot sees a still thing change, but seldom twice
		t.Motion = Moving
	default:
		t.Motion = Still
	}
	m.shifted = shifted
	m.leaving = away || across && nearer < least/2
	m.start(thing, now)
}

// odometer turns the robot's poses into the shifts of the world between frames.
type odometer struct {
	latest, applied depth.Pose
	reported        bool // latest is newer than the last frame
	fresh           bool // it was, when this frame came
	live            bool // poses are coming in
	heard, moving   time.Duration
}

func (o *odometer) report(pose depth.Pose) {
	if o.heard == 0 && !o.reported {
		o.applied = pose
	}
	o.latest, o.reported = pose, true
}

// advance returns the shift since the last frame, if the robot has moved.
func (o *odometer) advance(now time.Duration) (s shift, moved bool) {
	const silence = 2 * time.Second // after which poses no longer count as coming in
	const brisk, slack = 2, 0.4     // metres a second; metres
	reach := slack + brisk*(now-o.heard+silence).Seconds()
	if o.fresh, o.reported = o.reported, false; o.fresh {
		o.heard = now + silence
	}
	o.live = now < o.heard
	if o.latest == o.applied {
		return s, false
	}
	dx, dy, turn := o.latest.X-o.applied.X, o.latest.Y-o.applied.Y, o.latest.Theta-o.applied.Theta
	sin, cos := math.Sincos(o.applied.Theta)
	s.origin = scene.Point{X: dx*cos + dy*sin, Y: dy*cos - dx*sin}
	s.sin, s.cos = math.Sincos(turn)
	s.leap = s.origin.Range() > reach
	if s.origin.Range()+math.Abs(s.sin)+1-s.cos > 0.002 {
		o.moving = now + time.Second
	}
	o.applied = o.latest
	return s, true
}

// current reports whether the robot's own motion up to this frame is allowed for, as far as it ever will be.
func (o *odometer) current() bool { return o.fresh || !o.live }

// shift is the robot's new place and heading on its old axes.
type shift struct {
	origin   scene.Point
	sin, cos float64
	leap     bool // it is further than a robot drives in the time
}

func (s shift) apply(p scene.Point) scene.Point { return s.turn(p.Plus(s.origin, -1)) }

func (s shift) turn(p scene.Point) scene.Point {
	return scene.Point{X: p.X*s.cos + p.Y*s.sin, Y: p.Y*s.cos - p.X*s.sin, Z: p.Z}
}
