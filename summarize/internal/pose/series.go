package pose

import (
	"math"
	"slices"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

// seriesLength is enough for the poses of 2.5 s at 100 Hz, when it has just been halved.
const seriesLength = 512

// sample is a pose at a time in seconds.
type sample struct {
	time float64
	pose geom.Pose
	// doubt adds up [Step.Doubt] so far. Reported poses have none.
	doubt float64
}

// series is recent poses in one frame, oldest first.
type series []sample

// add puts a sample in its place. One for the same moment replaces the old.
func (s *series) add(next sample) {
	if len(*s) == seriesLength {
		*s = slices.Delete(*s, 0, seriesLength/2)
	}
	if i := s.upTo(next.time); i > 0 && (*s)[i-1].time == next.time {
		(*s)[i-1] = next
	} else {
		*s = slices.Insert(*s, i, next)
	}
}

// upTo returns the number of samples that are not after a time.
func (s series) upTo(time float64) int {
	n := len(s)
	for n > 0 && s[n-1].time > time {
		n--
	}
	return n
}

// at returns the pose at a time, and whether it is known: between two poses that are close in time,
// or just after the last. Otherwise it is the nearest that there is. s must not be empty.
func (s series) at(time float64) (_ sample, known bool) {
	n := s.upTo(time)
	if n == 0 {
		return s[0], s[0].time-time < sameMoment
	}
	last := s[n-1]
	if last.time == time {
		return last, true
	}
	if n < len(s) && (isSmooth(last, s[n]) || last.pose == s[n].pose) {
		return between(last, s[n], time), true
	}
	// The speed is taken over a stretch that is long enough for jitter not to matter.
	if earlier := s.upTo(last.time - 2*sameMoment); earlier > 0 && time-last.time < longestAhead && isSmooth(s[earlier-1], last) {
		return between(s[earlier-1], last, time), true
	}
	return last, time-last.time < sameMoment
}

func between(a, b sample, time float64) sample {
	share := (time - a.time) / (b.time - a.time)
	return sample{time, a.pose.Towards(b.pose, share), a.doubt + min(share, 1)*(b.doubt-a.doubt)}
}

// isSmooth reports whether one pose follows another without a gap or a jump.
func isSmooth(a, b sample) bool {
	return b.time-a.time < longestSpan && isPossible(a.pose.StepTo(b.pose), b.time-a.time)
}

func isPossible(step geom.Pose, seconds float64) bool {
	return step.At.Len() < jolt+topSpeed*seconds && math.Abs(step.Heading.Angle()) < turnJolt+topTurnRate*seconds
}

// velocity is in metres and radians a second, on the robot's own axes.
type velocity struct {
	linear  geom.Vec2
	angular float64
}

func velocityOf(step geom.Pose, seconds float64) velocity {
	return velocity{step.At.Scale(1 / seconds), step.Heading.Angle() / seconds}
}

func (v velocity) step(seconds float64) geom.Pose {
	return geom.Pose{At: v.linear.Scale(seconds), Heading: geom.Heading(v.angular * seconds)}
}

// surprise returns how far another velocity is from v, as a share of the most that a robot can
// change it by in some seconds.
func (v velocity) surprise(other velocity, seconds float64) float64 {
	return max(
		v.linear.To(other.linear)/(jolt/seconds+topAcceleration*seconds/2),
		math.Abs(v.angular-other.angular)/(turnJolt/seconds+topSpurt*seconds/2),
	)
}
