// Package pose follows the robot's base through a world frame that never jumps.
//
// The robot moves by the steps that its odometry reports, or else its localiser. Across a gap or a
// jump in those, and without any, it moves as the view says. What neither fixes is doubt: metres
// that the robot may have come without it showing. Times are in seconds on one clock.
package pose

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

// Frame names the coordinates of a pose.
type Frame uint8

// The frames. World is the tracker's own.
const (
	Odom Frame = iota
	Map
	World
)

// source is the poses that are reported in one frame.
type source struct {
	poses  series
	latest sample // its pose is zero until there is one
	// anchor takes its poses into the world. It was set by the pose of anchored.time, when the
	// doubt stood at anchored.doubt.
	anchor   geom.Pose
	anchored sample
	isTied   bool

	last     geom.Pose // at the tracker's present, if known
	known    bool
	velocity velocity // over the last step, whether that was believed or not
}

// Tracker follows one robot. It allocates nothing after [NewTracker].
type Tracker struct {
	// Audit has the view measure the steps that are reported too.
	Audit bool

	sources   [World]source
	trail     series // the world poses of past readings
	now       sample
	tie       geom.Pose // the odometry at the time of the newest map pose
	velocity  velocity
	moved     bool    // velocity has been measured
	speed     float64 // the last that was measured, in metres a second
	matcher   matcher
	deviation float64 // of the present pose, forwards
	// These are the times of the last step that was not reported, and of the pose that last corrected one.
	estimated, corrected float64
}

// Step is what one reading has changed.
type Step struct {
	// Doubt is by how many metres the robot may have come further than it is now taken to have.
	Doubt float64
	// Lost says that the view has nothing in common with the last, and that no pose explains why.
	Lost bool
	// Reported and Seen are the metres forward by the robot's word and by the view, if both say.
	Reported, Seen float64
	// Correction is set when a reported pose has settled earlier doubt.
	Correction Correction
}

// Correction is a move of the robot within the world, for the stretch between two reported poses
// that it was left to the view. The zero value is none.
type Correction struct {
	Shift geom.Pose
	// Left is the metres of doubt that have come since.
	Left float64

	start, end float64 // seconds
	error      float64 // metres of doubt and drift in the stretch
	latest     float64 // metres of doubt in the step that brought it, which no mark has yet been told of
}

// Apply returns where a place belongs that was seen at a time, and some metres of doubt ago. It was out
// by as much of the shift as had built up by then, so what was seen before the stretch stays put.
func (c *Correction) Apply(p geom.Vec2, seen, doubt float64) geom.Vec2 {
	if seen <= c.start {
		return p
	}
	since := doubt + c.latest - c.Left + driftRate*(c.end-seen)
	return p.Add(c.Shift.Apply(p).Sub(p).Scale(geom.Clamp(1-since/c.error, 0, 1)))
}

// NewTracker returns a tracker for a robot at the world's origin.
func NewTracker() *Tracker {
	t := &Tracker{trail: make(series, 0, seriesLength), now: sample{pose: geom.Origin()}}
	for i := range t.sources {
		t.sources[i].poses = make(series, 0, seriesLength)
	}
	return t
}

// Report records a pose of the base. They may come late, and out of order.
func (t *Tracker) Report(frame Frame, time float64, pose geom.Pose) {
	t.sources[frame].poses.add(sample{time: time, pose: pose})
	t.Note(frame, time, pose)
}

// ForgetReports is for when the clock has been set back, so that old reports would seem to lie ahead.
func (t *Tracker) ForgetReports() {
	for i := range t.sources {
		t.sources[i] = source{poses: t.sources[i].poses[:0]}
	}
}

// Note takes a pose for [Tracker.Latest] alone. [Tracker.Report] does so too.
func (t *Tracker) Note(frame Frame, time float64, pose geom.Pose) {
	odom := &t.sources[Odom]
	if time < t.sources[frame].latest.time {
		return
	}
	t.sources[frame].latest = sample{time: time, pose: pose}
	switch {
	case frame == Map && len(odom.poses) > 0 && time < odom.latest.time:
		then, _ := odom.poses.at(time)
		t.tie = then.pose
	case frame == Map, t.tie == geom.Pose{}:
		t.tie = odom.latest.pose
	}
}

// Latest returns the newest pose on the map, carried on by the odometry since. With only odometry,
// that stands for the map. There must have been one of the two.
func (t *Tracker) Latest() geom.Pose {
	odom, located := t.sources[Odom].latest.pose, t.sources[Map].latest.pose
	switch {
	case located == geom.Pose{}:
		return odom
	case odom == geom.Pose{}:
		return located
	}
	return located.Then(t.tie.StepTo(odom))
}

// At returns the base's pose in the world at a time near the present.
func (t *Tracker) At(time float64) geom.Pose {
	if time < t.now.time && len(t.trail) > 0 {
		then, _ := t.trail.at(time)
		return then.pose
	}
	seconds := time - t.now.time
	if seconds <= 0 {
		return t.now.pose
	}
	for i := range t.sources {
		if s := &t.sources[i]; s.known {
			next, known := s.poses.at(time)
			if by := s.last.StepTo(next.pose); known && t.velocity.surprise(velocityOf(by, seconds), seconds) <= 1 {
				return t.now.pose.Then(by)
			}
		}
	}
	return t.now.pose.Then(t.velocity.step(min(seconds, longestAhead)))
}

// Outside returns the transform from the best frame that is reported into the world.
func (t *Tracker) Outside() (Frame, geom.Pose) {
	for _, frame := range [...]Frame{Map, Odom} {
		if s := &t.sources[frame]; s.isTied {
			return frame, s.anchor
		}
	}
	return World, geom.Origin()
}

// Lag returns the metres by which noise may have put the present pose behind the truth. It is zero if that was reported.
func (t *Tracker) Lag() float64 { return 2 * t.deviation }

// Slack returns by how many metres still things may seem to have moved in the last second.
func (t *Tracker) Slack() float64 {
	if t.now.time-t.estimated > 1 {
		return 0
	}
	then, _ := t.trail.at(t.now.time - 1)
	return jolt + t.now.doubt - then.doubt
}

// NeedsView reports whether the next step is likely to rest on the view, as odometry did not give the last.
func (t *Tracker) NeedsView() bool {
	return !t.sources[Odom].known && (!t.sources[Map].known || t.now.time-t.estimated < 1)
}

// Speed returns the robot's last known speed, in metres a second.
func (t *Tracker) Speed() float64 { return t.speed }

// Advance moves the present on to the time of a reading. look returns the still things in it, and is called at most once.
// room is how far the robot can have gone straight on without running into what it remembers.
func (t *Tracker) Advance(time float64, look func() *View, room float64) (step Step) {
	if seconds := time - t.now.time; len(t.trail) == 0 {
		t.reportedStep(time, 1)
		t.matcher.setKey(look(), t.now.pose, time)
	} else if seconds > 0 {
		step = t.move(time, seconds, look)
	}
	t.now.time = max(time, t.now.time)
	t.trail.add(t.now)
	for i := range t.sources {
		t.tieDown(&t.sources[i], room, &step)
	}
	return step
}

// move takes the robot through some seconds, by its own word or else by the view.
func (t *Tracker) move(time, seconds float64, look func() *View) (step Step) {
	by, surprise, jumped := t.reportedStep(time, seconds)
	before, expected := t.now.pose, t.velocity.step(min(seconds, longestSpan))
	expected.At.Y /= 2
	var m match
	var view *View
	if surprise > suspectShare || t.Audit {
		view = look()
		m = t.matcher.match(view, before, expected, seconds)
	}
	// Odometry that is late, or a pose that has leapt, says nothing against the speed so far, and a poor view little.
	coast, coasts := t.sources[Odom].coast(time, seconds)
	if jumped && (!m.forward || m.deviation > pointNoise) {
		coast, coasts = expected, true
	}
	switch {
	case surprise <= suspectShare, surprise <= 1 && !m.forward:
		if m.forward {
			step.Reported, step.Seen = by.At.X, m.step.At.X
		}
		m.forward, m.share = true, 0
	case coasts:
		by, step.Doubt, t.estimated, m.forward, m.share = coast, coastDoubt*seconds, time, true, 0
		if m.turn {
			by.Heading = m.step.Heading
		}
	default:
		by, step.Lost, t.estimated = m.step, m.lost, time
	}
	t.now.pose = before.Then(by)
	if view == nil && t.matcher.isOld(t.now.pose, time) {
		view = look()
	}
	baked, lag, measured := 0.0, t.Lag(), velocityOf(by, seconds)
	if view != nil {
		baked = t.matcher.follow(view, t.now.pose, time, &m, t.rests(time))
	}
	if t.deviation = 0; m.share > 0 && m.forward {
		// A step that falls short of the speed so far may be out by as much, whatever the match claims.
		short := expected.At.X - by.At.X
		step.Doubt, t.deviation = baked+slip*max(t.velocity.linear.X*seconds, 0), max(m.deviation, short/2)
		if short > jolt+2*m.deviation {
			step.Doubt += short // no robot brakes so hard
		}
		// The less a match fixes, the more it leans on that speed.
		measured.linear = measured.linear.Add(t.velocity.linear.Sub(measured.linear).Scale(m.deviation / (m.deviation + pointNoise)))
	}
	if t.velocity, t.moved = measured, t.moved || m.forward; m.forward {
		// One step is noisy, and a robot that is slowing down may speed up again.
		t.speed += (t.velocity.linear.Len() - t.speed) * min(seconds/longestSpan, 1)
	} else {
		step.Doubt = min(max(t.speed, leastSpeed)*seconds, t.sources[Map].unreported(t.now.doubt))
	}
	if t.deviation == 0 {
		step.Doubt += lag // no later match will take it back
	}
	t.now.doubt += step.Doubt
	return step
}

// rests reports whether the robot is about where it was a second before a time, by a key that has lasted. One whose
// keys keep changing may only have lost its way.
func (t *Tracker) rests(time float64) bool {
	then, _ := t.trail.at(time - 1)
	return time-t.matcher.keyTime > keyPeriod && then.pose.At.To(t.now.pose.At) < jolt
}

// coast returns the step of some seconds at the last reported speed, if that was reported lately.
func (s *source) coast(time, seconds float64) (step geom.Pose, ok bool) {
	n := s.poses.upTo(time)
	if n == 0 || time-s.poses[n-1].time > coastTime {
		return step, false
	}
	last := s.poses[n-1]
	if n = s.poses.upTo(last.time - 2*sameMoment); n == 0 || !isSmooth(s.poses[n-1], last) {
		return step, false
	}
	return velocityOf(s.poses[n-1].pose.StepTo(last.pose), last.time-s.poses[n-1].time).step(seconds), true
}

// unreported returns how much further the robot may go before this source would say so, given the
// doubt so far. A localiser that speaks only on motion says by its silence that the robot is still near.
func (s *source) unreported(doubt float64) float64 {
	n := len(s.poses)
	if n < 2 || s.poses[n-1].time-s.poses[n-2].time < 2*longestAhead {
		return math.Inf(1)
	}
	stride := max(s.poses[n-1].pose.At.To(s.poses[n-2].pose.At), leastStride)
	return max(stride-(doubt-s.anchored.doubt), 0)
}

// reportedStep returns the step to a time by the first source that knows it, and how far it is from
// what was expected: above 1 for a jump, and infinite for a gap. A source that has jumped is anchored anew.
func (t *Tracker) reportedStep(time, seconds float64) (step geom.Pose, surprise float64, jumped bool) {
	surprise = math.Inf(1)
	for frame := range t.sources {
		s := &t.sources[frame]
		if len(s.poses) == 0 {
			continue
		}
		next, known := s.poses.at(time)
		if known && s.known {
			by := s.last.StepTo(next.pose)
			v := velocityOf(by, seconds)
			own := min(t.velocity.surprise(v, seconds), s.velocity.surprise(v, seconds))
			if own <= 1 && Frame(frame) == Odom || !t.moved {
				own = 0
			}
			if s.velocity = v; surprise > 1 && isPossible(by, seconds) {
				step, surprise = by, own
			}
			if own > 1 {
				s.isTied, jumped = false, true
			}
		}
		s.last, s.known = next.pose, known
	}
	return step, surprise, jumped
}

// tieDown anchors a source by its newest pose that is not ahead of the present. If the robot's
// motion since the one before was estimated, and could be as this pose says, it corrects the robot.
// Any other difference is a jump, and moves only the source's frame.
func (t *Tracker) tieDown(s *source, room float64, step *Step) {
	n := s.poses.upTo(t.now.time + sameMoment)
	if n == 0 || s.isTied && s.poses[n-1].time <= s.anchored.time {
		return
	}
	reported := s.poses[n-1]
	own, _ := t.trail.at(reported.time)
	if s.isTied && t.estimated > s.anchored.time && t.corrected <= s.anchored.time {
		doubt, seconds := own.doubt-s.anchored.doubt, reported.time-s.anchored.time
		travel := s.anchored.pose.At.To(reported.pose.At)
		claimed := s.anchor.Then(reported.pose)
		if off := own.pose.StepTo(claimed); off.At.Len() < jolt+2*doubt+min(travel, leastSpeed*seconds)/2 && off.At.X < max(room, 0)+pointNoise &&
			math.Abs(off.Heading.Angle()) < turnJolt+turnRate*min(seconds, doubt/leastSpeed+longestAhead) {
			step.Correction = Correction{
				claimed.Then(own.pose.Inverse()), t.now.doubt - own.doubt, s.anchored.time, reported.time, doubt + driftRate*seconds, step.Doubt,
			}
			t.speed, t.corrected = travel/seconds, reported.time
			t.shift(step.Correction.Shift)
			own.pose = claimed
		}
	}
	s.anchor, s.isTied = own.pose.Then(reported.pose.Inverse()), true
	s.anchored = sample{reported.time, reported.pose, own.doubt}
}

// shift moves the robot's recent past within the world.
func (t *Tracker) shift(by geom.Pose) {
	t.now.pose, t.matcher.keyPose = by.Then(t.now.pose), by.Then(t.matcher.keyPose)
	for i := range t.trail {
		t.trail[i].pose = by.Then(t.trail[i].pose)
	}
}
