package live

import (
	"math"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/redact"
	"github.com/depthwatch/depthwatch/summarize/route"
)

// heard is a reported value, with when it was received.
type heard[T comparable] struct {
	value  T
	at     clock.Stamp
	origin depth.Origin
	known  bool
}

func (h *heard[T]) set(value T, at clock.Stamp, origin depth.Origin) {
	*h = heard[T]{value: value, at: at, origin: origin, known: true}
}

// account is the last of everything that one party reported.
type account struct {
	waypoint         heard[Stop]
	progress         heard[float64]
	status, decision heard[string]
	pose             heard[depth.Pose]
}

// reports keeps the agent's claims apart from the robot's, so that neither passes for the other.
type reports struct {
	robot, agent account
	// Whether the route worked these out, so that what it worked from confirms them.
	waypointFromPose, progressFromRoute bool
}

func (r *reports) take(report depth.Report, position route.Position, now clock.Stamp) {
	if report.ByAgent {
		r.agent.take(report, now)
		return
	}
	r.robot.take(report, now)

	// A pose says nothing of the waypoint unless the route has coordinates.
	stop := Stop{ID: position.Waypoint, Name: position.Name}
	named, placed := report.Waypoint != "", false
	if named {
		r.waypointFromPose = false
	} else if report.Pose != nil {
		r.waypointFromPose = r.waypointFromPose || position.Distance.Known || stop != r.robot.waypoint.value
		placed = r.waypointFromPose
	}
	if (named || placed) && stop != (Stop{}) {
		r.robot.waypoint.set(stop, now, report.Origin)
	}

	if report.Progress != nil {
		r.progressFromRoute = false
	} else if (named || placed) && position.Progress.Known {
		r.progressFromRoute = r.progressFromRoute || !r.robot.progress.known || !SameProgress(position.Progress.Value, r.robot.progress.value)
		if r.progressFromRoute {
			r.robot.progress.set(position.Progress.Value, now, report.Origin)
		}
	}
}

func (a *account) take(report depth.Report, now clock.Stamp) {
	if report.Waypoint != "" {
		a.waypoint.set(Stop{ID: string(report.Waypoint)}, now, report.Origin)
	}
	if report.Progress != nil {
		a.progress.set(*report.Progress, now, report.Origin)
	}
	if report.Status != "" {
		a.status.set(report.Status, now, report.Origin)
	}
	if report.Decision != "" {
		a.decision.set(report.Decision, now, report.Origin)
	}
	if report.Pose != nil {
		a.pose.set(*report.Pose, now, report.Origin)
	}
}

// at returns the facts as of now. Where the robot is, its own word outranks a later claim of the
// agent's for as long as it confirms. Texts are redacted as they would be when saved, so that saved
// and live compare equal.
func (r *reports) at(now clock.Stamp, confirmWithin time.Duration) Robot {
	robot := Robot{
		Waypoint: choose(r.robot.waypoint, r.agent.waypoint, now, confirmWithin),
		Progress: choose(r.robot.progress, r.agent.progress, now, confirmWithin),
		Pose:     choose(r.robot.pose, r.agent.pose, now, confirmWithin),
		Status:   choose(r.robot.status, r.agent.status, now, 0),
		Decision: choose(r.robot.decision, r.agent.decision, now, 0),
	}
	if fact := robot.Waypoint; fact != nil {
		fact.Value = Stop{ID: redact.String(fact.Value.ID), Name: redact.String(fact.Value.Name)}
	}
	for _, fact := range []*Fact[string]{robot.Status, robot.Decision} {
		if fact != nil {
			fact.Value = redact.String(fact.Value)
		}
	}
	return robot
}

// choose returns the later of two words, but the robot's while it is younger than outranks.
func choose[T comparable](robot, agent heard[T], now clock.Stamp, outranks time.Duration) *Fact[T] {
	byAgent := agent.known && (!robot.known || agent.at.Sub(robot.at) >= 0 && now.Sub(robot.at) >= outranks)
	word := robot
	if byAgent {
		word = agent
	}
	if !word.known {
		return nil
	}
	return &Fact[T]{Value: word.value, Provenance: Provenance{Age: clock.AgeAt(now, word.at), ByAgent: byAgent, Origin: word.origin}}
}

// SameProgress reports whether two fractions of a tour come to the same percentage.
func SameProgress(a, b float64) bool { return math.Round(100*a) == math.Round(100*b) }
