package block

import (
	"fmt"

	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/inert"
	"github.com/depthwatch/depthwatch/snapshot/live"
)

// toldWithin is the distance in metres inside which a free way that has halved is news by itself.
const toldWithin = 1.5

// Told returns what the model knows of the live state once it has been given it.
func Told(state *live.State) conversation.Told {
	told := conversation.Told{Condition: state.Condition, Missing: state.Missing()}
	if state.Condition == live.Fresh {
		told.Advice, told.Free = state.Decision, state.Ahead.Free
	}
	if fact := state.Robot.Waypoint; fact != nil && !fact.ByAgent {
		told.Waypoint = inert.Text(fact.Value.String(), taskSize)
	}
	if fact := state.Robot.Decision; fact != nil && !fact.ByAgent {
		told.Decision = inert.Text(fact.Value, taskSize)
	}
	return told
}

// Matters reports whether the live state has changed in a way that the model should hear of: a
// sensor came or went, the advice, waypoint or robot's decision is another, or the free way has
// become short. A robot that has never been heard from is no news.
func Matters(was, now conversation.Told) bool {
	if !now.Condition.SidecarUp() {
		return was.Condition.SidecarUp()
	}
	closedIn := now.Free < toldWithin && now.Free < was.Free/2
	was.Free = now.Free
	return was != now || closedIn
}

// Live returns the live state in one line.
func Live(state *live.State) string {
	source := "depthwatch"
	if state.Condition == live.Fresh {
		source += fmt.Sprintf(", seen %s ago", state.Age)
	}
	if standIn := state.StandIn(); standIn != "" {
		source += ", " + standIn
	}
	line := fmt.Sprintf("Live state (%s): %s Advice: %s.", source, outside(state.Sentence.String(), quoteSize), outside(string(state.Decision), taskSize))
	told := Told(state)
	if told.Missing != "" {
		line += fmt.Sprintf(" Sensors left out: %s.", unforged(told.Missing))
	}
	if told.Waypoint != "" && (state.Condition != live.Fresh || state.Robot.Waypoint.Age > state.StaleAfter) {
		line += fmt.Sprintf(" Waypoint: %s (%s ago).", unforged(told.Waypoint), state.Robot.Waypoint.Age)
	}
	if told.Decision != "" {
		line += fmt.Sprintf(" The robot's last decision: %s (%s ago).", unforged(told.Decision), state.Robot.Decision.Age)
	}
	return line
}
