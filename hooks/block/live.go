package block

import (
	"fmt"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/snapshot/compare"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/inert"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
)

const (
	// toldWithin is the distance in metres inside which a drop ahead is close, and a free way that has halved is news.
	toldWithin = 1.5
	// dropLife is for how long a drop may be out of sight and still be the one that was told.
	dropLife = 10 * time.Second
	// lineEvery is the time in which the allowance gains a line. Urgent lines spend it too, up to mostOwed.
	lineEvery = 35 * time.Second
	mostOwed  = 8 * lineEvery
)

// News grades a change in the live state by how long it may wait.
type News uint8

// The grades.
const (
	NoNews    News = iota
	Slight         // the advice is to slow down, or no longer is
	Notable        // another waypoint or decision of the robot's, or a way that has become short
	Overtaken      // the way is open again
	Urgent         // a stop, a drop, or a sensor that came or went
)

// Tell returns what the model knows once it has been given the live state at a time, and what it knew before.
func Tell(was conversation.Told, state *live.State, now time.Time) conversation.Told {
	told := toldOf(state, now)
	if told.Drop < was.Drop && now.Sub(was.DropSeen) < dropLife {
		told.Drop, told.DropSeen = was.Drop, was.DropSeen
	}
	told.Spent = now.Add(min(max(was.Spent.Sub(now), 0)+lineEvery, mostOwed))
	return told
}

func toldOf(state *live.State, now time.Time) conversation.Told {
	told := conversation.Told{Condition: state.Condition, Missing: state.Missing(), Drops: state.Totals.Drops}
	if state.Condition == live.Fresh {
		told.Advice, told.Free = state.Decision, state.Ahead.Free
	}
	if drop, ok := compare.NearestDrop(&state.Summary); ok {
		switch told.DropSeen = now; {
		case drop.Direction != summarize.InTheWay:
			told.Drop = conversation.DropBeside
		case drop.Distance < toldWithin:
			told.Drop = conversation.DropClose
		default:
			told.Drop = conversation.DropAhead
		}
	}
	if fact := state.Robot.Waypoint; fact != nil && !fact.ByAgent {
		told.Waypoint = inert.Text(fact.Value.Label(), taskSize)
	}
	if fact := state.Robot.Decision; fact != nil && !fact.ByAgent {
		told.Decision = inert.Text(fact.Value, taskSize)
	}
	return told
}

func halts(advice summarize.Decision) bool {
	return advice == summarize.Stop || advice == summarize.TurnLeft || advice == summarize.TurnRight
}

// Weigh grades what the model has yet to hear of the live state. It notes in was what has passed untold, so that
// the next stop or drop is news even if the end of the last was not. A robot that has never been heard from is no news.
func Weigh(was *conversation.Told, state *live.State, at time.Time) News {
	now := toldOf(state, at)
	if !now.Condition.SidecarUp() {
		if was.Condition.SidecarUp() {
			return Urgent
		}
		return NoNews
	}
	if now.Drop >= was.Drop {
		was.DropSeen = now.DropSeen
	} else if at.Sub(was.DropSeen) >= dropLife {
		was.Drop, was.DropSeen = now.Drop, now.DropSeen
	}
	was.Reopened = halts(was.Advice) && (was.Reopened || !halts(now.Advice))
	switch {
	case now.Condition != was.Condition, now.Missing != was.Missing,
		halts(now.Advice) && (!halts(was.Advice) || was.Reopened || now.Advice == summarize.Stop && was.Advice != summarize.Stop),
		now.Drop > was.Drop, now.Drop != conversation.NoDrop && now.Drops > was.Drops:
		return Urgent
	case was.Reopened:
		return Overtaken
	case now.Waypoint != was.Waypoint, now.Decision != was.Decision, now.Free < toldWithin && now.Free < was.Free/2:
		return Notable
	case now.Advice != was.Advice:
		return Slight
	}
	return NoNews
}

// IsDue reports whether there is room for news after a tool call. The less it matters, the more of
// the allowance must be left, so that a robot that keeps slowing down does not delay word of its stops.
func (n News) IsDue(was conversation.Told, now time.Time) bool {
	spent := was.Spent.Sub(now)
	// More than any lines could spend is a clock that has been set back.
	return n == Urgent || n != NoNews && (spent < [...]time.Duration{Slight: 3, Notable: 5, Overtaken: 6}[n]*lineEvery || spent > mostOwed)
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
	told := toldOf(state, time.Time{})
	if drop, ok := compare.NearestDrop(&state.Summary); ok && !strings.Contains(strings.ToLower(state.Sentence.String()), string(summarize.Drop)+" ") {
		line += fmt.Sprintf(" Also: %s.", drop.AppendWords(nil))
	}
	if told.Missing != "" {
		line += fmt.Sprintf(" Sensors left out: %s.", unforged(told.Missing))
	}
	if told.Waypoint != "" && (state.Condition != live.Fresh || state.Robot.Waypoint.Age > state.StaleAfter) {
		line += fmt.Sprintf(" Waypoint: %s (%s ago).", outside(state.Robot.Waypoint.Value.String(), taskSize), state.Robot.Waypoint.Age)
	}
	if told.Decision != "" {
		line += fmt.Sprintf(" The robot's last decision: %s (%s ago).", unforged(told.Decision), state.Robot.Decision.Age)
	}
	return line
}
