package block

import (
	"fmt"
	"math"

	"github.com/depthwatch/depthwatch/snapshot"
)

// The free way has changed enough to tell when it differs by this many metres plus this share.
const (
	toldWithin      = 0.3
	toldWithinShare = 0.25
)

// Told returns what the model knows of the live state once it has been given it.
func Told(live *snapshot.Live) snapshot.Told {
	told := snapshot.Told{Condition: live.Condition}
	if live.Condition == snapshot.Fresh {
		told.Advice, told.Free = live.Decision, live.Ahead.Free
	}
	if fact := live.Robot.Waypoint; fact != nil && !fact.ByAgent {
		told.Waypoint = snapshot.Inert(fact.Value.String(), taskSize)
	}
	if fact := live.Robot.Decision; fact != nil && !fact.ByAgent {
		told.Decision = snapshot.Inert(fact.Value, taskSize)
	}
	return told
}

// Matters reports whether the live state has changed in a way that the model should hear of: the
// camera came or went, the advice, waypoint or robot's decision is another, or the free way is
// clearly longer or shorter. A robot that has never been heard from is no news.
func Matters(was, now snapshot.Told) bool {
	if !now.Condition.SidecarUp() {
		return was.Condition.SidecarUp()
	}
	drift := math.Abs(was.Free - now.Free)
	limit := toldWithin + toldWithinShare*min(was.Free, now.Free)
	was.Free = now.Free
	return was != now || drift > limit
}

// Live returns the live state in one line.
func Live(live *snapshot.Live) string {
	source := "depthwatch"
	if live.Condition == snapshot.Fresh {
		source += fmt.Sprintf(", seen %s ago", live.Age)
	}
	if standIn := live.StandIn(); standIn != "" {
		source += ", " + standIn
	}
	line := fmt.Sprintf("Live state (%s): %s Advice: %s.", source, outside(live.Sentence.String(), quoteSize), outside(string(live.Decision), taskSize))
	told := Told(live)
	if told.Waypoint != "" && live.Condition != snapshot.Fresh {
		line += fmt.Sprintf(" Waypoint: %s (%s ago).", unforged(told.Waypoint), live.Robot.Waypoint.Age)
	}
	if told.Decision != "" {
		line += fmt.Sprintf(" The robot's last decision: %s (%s ago).", unforged(told.Decision), live.Robot.Decision.Age)
	}
	return line
}
