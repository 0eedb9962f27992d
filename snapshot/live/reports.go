package live

import (
	"math"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/redact"
	"github.com/depthwatch/depthwatch/summarize/route"
)

// heard is a reported value.
type heard[T comparable] struct {
	value T
	word
	known bool
}

// word is how a report came.
type word struct {
	at     clock.Stamp // when it was true
	origin depth.Origin
	late   bool
}

func (h *heard[T]) set(value T, w word) { *h = heard[T]{value: value, word: w, known: true} }

// account is the last of everything that one party reported.
type account struct {
	waypoint         heard[Stop]
	progress         heard[float64]
	status, decision heard[string]
	pose, odom       heard[depth.Pose]
}

// reports keeps the agent's claims apart from the robot's, so that neither passes for the other.
type reports struct {
	robot, agent account
	standstill   standstill
	position     route.Position // after the robot's last report
	// Whether the route worked these out, so that what it worked from confirms them.
	waypointFromPose, progressFromRoute bool
}

func (r *reports) take(report depth.Report, position route.Position, now clock.Stamp, age time.Duration) {
	w := word{at: now.Add(-age), origin: report.Origin, late: age > maxStaleAfter}
	if report.ByAgent {
		r.agent.take(report, w)
		return
	}
	r.robot.take(report, w)
	r.position = position
	standing := r.standstill.take(report, now)
	if standing {
		r.robot.pose.word = w
	}
	located := report.Pose != nil || standing || report.Odom != nil && !r.robot.pose.known

	// A pose says nothing of the waypoint unless the route has coordinates.
	stop := Stop{ID: position.Waypoint, Name: position.Name}
	named, placed := report.Waypoint != "", false
	if named {
		r.waypointFromPose = false
	} else if located {
		r.waypointFromPose = r.waypointFromPose || position.Distance.Known || stop != r.robot.waypoint.value
		placed = r.waypointFromPose || position.Between
	}
	if (named || placed) && stop != (Stop{}) {
		r.robot.waypoint.set(stop, w)
	}

	if report.Progress != nil {
		r.progressFromRoute = false
	} else if (named || placed) && position.Progress.Known {
		r.progressFromRoute = r.progressFromRoute || !r.robot.progress.known || !SameProgress(position.Progress.Value, r.robot.progress.value)
		if r.progressFromRoute {
			r.robot.progress.set(position.Progress.Value, w)
		}
	}
}

func (a *account) take(report depth.Report, w word) {
	if report.Waypoint != "" {
		a.waypoint.set(Stop{ID: string(report.Waypoint)}, w)
	}
	if report.Progress != nil {
		a.progress.set(*report.Progress, w)
	}
	if report.Status != "" {
		a.status.set(report.Status, w)
	}
	if report.Decision != "" {
		a.decision.set(report.Decision, w)
	}
	if report.Pose != nil {
		a.pose.set(*report.Pose, w)
	}
	if report.Odom != nil {
		a.odom.set(*report.Odom, w)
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
		Odom:     choose(r.robot.odom, r.agent.odom, now, confirmWithin),
		Status:   choose(r.robot.status, r.agent.status, now, 0),
		Decision: choose(r.robot.decision, r.agent.decision, now, 0),
	}
	if !r.robot.pose.known && r.robot.odom.known {
		robot.Pose = choose(r.robot.odom, r.agent.pose, now, confirmWithin)
	}
	if fact := robot.Waypoint; fact != nil {
		fact.Value = Stop{ID: redact.String(fact.Value.ID), Name: redact.String(fact.Value.Name)}
		if p := r.position; p.Between && !fact.ByAgent {
			fact.Value.Between, fact.Value.Next = true, redact.String(Stop{ID: p.Next, Name: p.NextName}.Label())
		}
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
	chosen := robot
	if byAgent {
		chosen = agent
	}
	if !chosen.known {
		return nil
	}
	return &Fact[T]{Value: chosen.value, Provenance: Provenance{Age: clock.AgeAt(now, chosen.at), ByAgent: byAgent, Origin: chosen.origin, Late: chosen.late}}
}

// SameProgress reports whether two fractions of a tour come to the same percentage.
func SameProgress(a, b float64) bool { return math.Round(100*a) == math.Round(100*b) }
