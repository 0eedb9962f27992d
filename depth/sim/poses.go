package sim

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/depth"
)

// Poses is how a robot tells where its base is. The zero value tells nothing.
type Poses struct {
	// Map and Odom choose what is reported. Both begin at the true pose.
	Map, Odom bool
	// Tilt keeps height, pitch and roll, which wheels and a planar localiser do not give.
	Tilt bool
	// Period is the time between reports, which are then not in step with the frames. Zero gives one for each move.
	Period time.Duration
	// Delay is how long a report takes to arrive. It carries the time at which it was true.
	Delay time.Duration
	// Drift scales the errors of the odometry. At 1, an ordinary robot's, distances are up to 2% and
	// turns up to 3% wrong, the heading wanders by up to 1° a metre, and the wheels slip a little.
	Drift float64
	// Travel and Turn hold a map pose back until the robot has gone that many metres or radians since the last.
	Travel, Turn float64
	// JumpEvery is the mean time between leaps of the map pose: most by 0.2 to 1 m and up to 10°, one in five by 180°.
	JumpEvery time.Duration
}

// Reporter turns true poses into reports. It is for one goroutine at a time.
type Reporter struct {
	poses  Poses
	random *rand.Rand

	stretch, overturn, veer float64 // this robot's errors of odometry

	moved    time.Time  // of the last move
	base     depth.Pose // at the last move
	sampled  time.Time  // of the last report
	truth    depth.Pose // at the last report
	odom     depth.Pose
	onMap    depth.Pose
	told     *depth.Pose // the true pose at the last map pose that was sent
	underWay []depth.Report
}

// NewReporter returns a reporter whose errors follow from seed.
func NewReporter(poses Poses, seed uint64) *Reporter {
	r := &Reporter{poses: poses, random: rand.New(rand.NewPCG(seed, 2))}
	r.stretch, r.overturn, r.veer = poses.Drift*r.around(0.02), poses.Drift*r.around(0.03), poses.Drift*r.around(degree)
	return r
}

func (r *Reporter) around(reach float64) float64 { return reach * (2*r.random.Float64() - 1) }

// Move takes the true pose of the base at a time later than the last, and returns the reports that
// have arrived by then. Between two calls the robot is taken to move evenly.
func (r *Reporter) Move(now time.Time, base depth.Pose) []depth.Report {
	switch period := r.poses.Period; {
	case r.moved.IsZero():
		r.sampled, r.truth, r.odom, r.onMap = now, base, base, base
		r.sample(now, base)
	case period == 0:
		r.sample(now, base)
	default:
		for at := r.sampled.Add(period); !at.After(now); at = at.Add(period) {
			r.sample(at, between(r.base, base, float64(at.Sub(r.moved))/float64(now.Sub(r.moved))))
		}
	}
	r.moved, r.base = now, base
	due := slices.IndexFunc(r.underWay, func(report depth.Report) bool { return report.Time.Add(r.poses.Delay).After(now) })
	if due < 0 {
		due = len(r.underWay)
	}
	arrived := r.underWay[:due:due]
	r.underWay = r.underWay[due:]
	return arrived
}

func (r *Reporter) sample(at time.Time, truth depth.Pose) {
	const slip = 0.005 // metres and radians, after a metre or a radian
	step := offset(r.truth, truth)
	r.onMap = compose(r.onMap, step)
	if every := r.poses.JumpEvery; every > 0 && r.random.Float64() < float64(at.Sub(r.sampled))/float64(every) {
		r.jump()
	}
	travel := math.Hypot(step.X, step.Y)
	spread := r.poses.Drift * slip * math.Sqrt(travel+math.Abs(step.Theta))
	r.odom = compose(r.odom, depth.Pose{
		X: step.X*(1+r.stretch) + spread*r.random.NormFloat64(), Y: step.Y * (1 + r.stretch),
		Theta: step.Theta*(1+r.overturn) + r.veer*travel + spread*r.random.NormFloat64(),
	})
	r.sampled, r.truth = at, truth

	report := depth.Report{Time: at, Origin: depth.Simulator}
	if r.poses.Odom {
		report.Odom = r.tilted(r.odom)
	}
	if r.poses.Map && r.isMapPoseDue() {
		report.Pose, r.told = r.tilted(r.onMap), &truth
	}
	if report.Odom != nil || report.Pose != nil {
		r.underWay = append(r.underWay, report)
	}
}

func (r *Reporter) jump() {
	sin, cos := math.Sincos(r.around(math.Pi))
	length := 0.6 + r.around(0.4)
	leap := depth.Pose{X: length * cos, Y: length * sin, Theta: r.around(10 * degree)}
	if r.random.IntN(5) == 0 {
		leap = depth.Pose{Theta: math.Pi}
	}
	r.onMap = compose(r.onMap, leap)
}

func (r *Reporter) isMapPoseDue() bool {
	if r.told == nil {
		return true
	}
	since := offset(*r.told, r.truth)
	return math.Hypot(since.X, since.Y) >= r.poses.Travel || math.Abs(since.Theta) >= r.poses.Turn
}

func (r *Reporter) tilted(pose depth.Pose) *depth.Pose {
	planar := depth.Pose{X: pose.X, Y: pose.Y, Theta: pose.Theta}
	if r.poses.Tilt {
		planar.Z, planar.Pitch, planar.Roll = r.truth.Z, r.truth.Pitch, r.truth.Roll
	}
	return &planar
}

// offset returns the planar pose of to on the axes of from.
func offset(from, to depth.Pose) depth.Pose {
	sin, cos := math.Sincos(from.Theta)
	dx, dy := to.X-from.X, to.Y-from.Y
	return depth.Pose{X: dx*cos + dy*sin, Y: dy*cos - dx*sin, Theta: math.Remainder(to.Theta-from.Theta, 2*math.Pi)}
}

// compose is the inverse of offset.
func compose(from, step depth.Pose) depth.Pose {
	sin, cos := math.Sincos(from.Theta)
	return depth.Pose{
		X: from.X + step.X*cos - step.Y*sin, Y: from.Y + step.X*sin + step.Y*cos,
		Theta: math.Remainder(from.Theta+step.Theta, 2*math.Pi),
	}
}

// between returns the pose a share of the way from one to another.
func between(from, to depth.Pose, share float64) depth.Pose {
	blend := func(a, b float64) float64 { return a + share*(b-a) }
	return depth.Pose{
		X: blend(from.X, to.X), Y: blend(from.Y, to.Y), Z: blend(from.Z, to.Z),
		Theta: math.Remainder(from.Theta+share*math.Remainder(to.Theta-from.Theta, 2*math.Pi), 2*math.Pi),
		Pitch: blend(from.Pitch, to.Pitch), Roll: blend(from.Roll, to.Roll),
	}
}
