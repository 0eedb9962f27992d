package summarize

import (
	"math"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/pose"
)

// A source of poses is lost after lostAfter seconds of silence. One that may speak only on motion must
// also have let the robot go lostBeyond metres.
const lostAfter, lostBeyond = 3.0, 1.5

// A map pose that moves the robot by more than these metres or radians is a relocalisation. Each grows
// by its share for every metre driven since the pose before, which is the odometry's drift.
const (
	leastJump, jumpShare         = 0.35, 0.1
	leastJumpTurn, jumpTurnShare = 0.14, 0.03
)

// localisation watches the robot's poses for silences and jumps.
type localisation struct {
	sources [pose.World]poseSource
	watched float64 // the seconds of the last reading
	resumed float64 // and of the first after the last outage
	lost    bool
	lostAt  float64 // seconds

	anchor     geom.Pose // takes the map into the world; zero until there is one
	anchoredAt float64   // metres driven
	jumped     float64   // metres by which relocalisations have moved the robot and what is near it, in all
}

// poseSource is the odometry or the localiser.
type poseSource struct {
	last   depth.Pose
	heard  float64 // seconds
	count  int     // of its poses
	steady bool    // it speaks while the robot stands, too
	// silence counts seconds only while readings come: when all stops at once, the poses are not to blame.
	silence float64
	driven  float64 // metres, when it was heard
}

func (p *poseSource) isSilent(driven float64) bool {
	const stream = 5 // poses: fewer may have been typed in
	return p.silence > lostAfter && (p.steady && p.count >= stream || driven-p.driven > lostBeyond)
}

func (s *Summarizer) hearPoses(report *depth.Report) {
	const still = 0.002 // metres and radians
	l := &s.history.localisation
	for frame, reported := range [...]*depth.Pose{pose.Odom: report.Odom, pose.Map: report.Pose} {
		if reported == nil {
			continue
		}
		p := &l.sources[frame]
		repeats := p.count > 0 && math.Abs(reported.X-p.last.X)+math.Abs(reported.Y-p.last.Y)+math.Abs(reported.Theta-p.last.Theta) < still
		// One that took long for this pose may take as long for the next.
		steady := (p.steady || repeats || pose.Frame(frame) == pose.Odom) && p.silence < lostAfter/2
		*p = poseSource{last: *reported, heard: s.clock.now, count: p.count + 1, steady: steady, driven: s.history.reckoning.driven}
		if !steady {
			p.count = 1
		}
		if pose.Frame(frame) == pose.Map || l.sources[pose.Map].count == 0 {
			s.history.place = Place{centimetres(reported.X), centimetres(reported.Y), [...]PoseFrame{pose.Odom: InOdom, pose.Map: InMap}[frame]}
		}
	}
}

// watchPoses tells when the best source of poses falls silent or speaks again, and when the map pose jumps.
func (s *Summarizer) watchPoses() {
	const longestInterval = 0.5 // seconds between readings that count as silence
	l, now, driven := &s.history.localisation, s.clock.now, s.history.reckoning.driven
	var best *poseSource
	for i := range l.sources {
		if p := &l.sources[i]; p.count > 0 {
			p.silence, best = p.silence+min(now-l.watched, longestInterval), p
		}
	}
	if l.watched > 0 && now-l.watched > lostAfter/2 {
		l.resumed = now
	}
	if l.watched = now; best == nil {
		return
	}
	switch silent := best.isSilent(driven); {
	case silent && !l.lost:
		l.lost, l.lostAt = true, best.heard
		s.events = append(s.events, Event{Time: s.timeAt(l.lostAt), Kind: PoseLost})
	case !silent && l.lost:
		l.lost = false
		s.events = append(s.events, Event{Time: s.clock.stamp, Kind: PoseBack, Duration: tenths(now - l.lostAt)})
	}

	frame, anchor := s.poses.Outside()
	if frame != pose.Map || anchor == l.anchor {
		return
	}
	if l.anchor != (geom.Pose{}) {
		leap, since := l.anchor.StepTo(s.base).StepTo(anchor.StepTo(s.base)), driven-l.anchoredAt
		if metres, turn := leap.At.Len(), math.Abs(leap.Heading.Angle()); metres > leastJump+jumpShare*since || turn > leastJumpTurn+jumpTurnShare*since {
			l.jumped += metres + turn*Vicinity
			if now-l.resumed > longestInterval { // after an outage it is the world frame that has slipped, and not the pose
				s.events = append(s.events, Event{Time: s.clock.stamp, Kind: Relocalised, Jump: centimetres(metres)})
			}
		}
	}
	l.anchor, l.anchoredAt = anchor, driven
}

// reporting returns the best frame in which poses are coming.
func (l *localisation) reporting(driven float64) PoseFrame {
	switch located, odom := &l.sources[pose.Map], &l.sources[pose.Odom]; {
	case located.count > 0 && !located.isSilent(driven):
		return InMap
	case odom.count > 0 && !odom.isSilent(driven):
		return InOdom
	}
	return Estimated
}

// reckoning adds up what makes the world frame drift.
type reckoning struct {
	last           geom.Pose // zero before the first reading
	time           float64
	driven, turned float64 // metres and radians
	doubt          float64 // metres, from steps that the robot did not report
}

// add takes in the base's pose after a step. The way is measured in strides, or a pose's jitter would add up.
func (r *reckoning) add(base geom.Pose, step pose.Step, estimated bool, now float64) {
	const (
		stride, turn = 0.25, 0.1 // metres and radians
		viewDrift    = 0.05      // metres a second
		lostDoubt    = 10        // metres
	)
	if r.last == (geom.Pose{}) {
		r.last, r.time = base, now
	}
	if r.doubt += step.Doubt; step.Lost {
		r.doubt += lostDoubt
	} else if estimated {
		r.doubt += viewDrift * (now - r.time)
	}
	r.time = now
	if metres := r.last.At.To(base.At); metres > stride {
		r.driven, r.last.At = r.driven+metres, base.At
	}
	if math.Abs(r.last.Heading.Cross(base.Heading)) > turn {
		r.turned, r.last.Heading = r.turned+math.Abs(r.last.StepTo(base).Heading.Angle()), base.Heading
	}
}
