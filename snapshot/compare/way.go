package compare

import (
	"fmt"
	"math"
	"math/cmplx"

	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
)

// way tells if the way has come inside the slow distance or left it, by more than noise. A robot that
// has not moved has measured the same way twice, so any difference counts, unless it is explained already.
func (w worlds) way(explained bool) string {
	was, now, slow := w.was.Seen(), &w.now.Summary, w.now.Outlook.SlowDistance
	wasShort, isShort := hasShortWay(w.was), hasShortWay(w.now)
	end := w.step.apply(complex(w.now.Outlook.Front+now.Ahead.Free, 0)) - complex(w.was.Outlook.Front+was.Ahead.Free, 0)
	same := sameWay(was, now)
	switch {
	case w.isStill() && (same || explained), same && cmplx.Abs(end) < samePlace+w.error:
	case isShort && (!wasShort || !same || cmplx.Abs(end) > samePlace):
		return "the way has become short: " + words(now.Ending())
	case wasShort && now.Ahead.Free >= slow:
		return fmt.Sprintf("the way is open again, where %s ended it after %.1f m", named(was.Ending()), was.Ahead.Free)
	case w.isStill():
		return "the way ahead has changed"
	}
	return ""
}

// hasShortWay reports whether the way ends inside the slow distance, and the robot is bound that way.
// A drop, and whatever halts the robot, count wherever its route leads.
func hasShortWay(state *live.State) bool {
	seen := state.Seen()
	isSpared := seen.Decision == summarize.SlowDown && seen.Ahead.Until == summarize.UntilObstacle && routeSpares(seen)
	return seen.Ahead.Free < state.Outlook.SlowDistance && !state.Outlook.Turning && !isSpared
}

// routeSpares reports whether the route keeps the robot from the end of the way ahead: its next stop comes
// first, or it is at a stop where the route turns off or ends.
func routeSpares(s *summarize.Summary) bool {
	const ahead = 45 // degrees to either side
	next := s.Route
	if next.Distance.Known && math.Abs(next.Bearing.Value) < ahead {
		return next.Distance.Value < s.Ahead.Free
	}
	return next.Waypoint != "" && !next.Between && (next.Distance.Known || next.Next == "" && next.Progress.Value == 1)
}
