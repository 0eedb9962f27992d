package hooks_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/hooks"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
)

func TestTheLiveLineIsNewsOnlyAndNeverLate(t *testing.T) {
	r := newRig(t)
	r.sees("0", 4)
	c := r.talk("a")
	c.start(hooks.Startup)
	lines := 0
	for call := range 300 { // ten minutes, with a stop every 12 s and furniture in between
		r.sees(fmt.Sprint(call/6), 4)
		var due string
		r.change(func() {
			switch {
			case call%60 == 31, call == 93: // also a stop that follows the last at once
				r.live.Decision, r.live.Ahead.Free, due = summarize.Stop, 0.2, "Advice: stop"
			case call%100 == 77:
				r.live.Obstacles[0], due = summarize.Obstacle{Type: summarize.Drop, Direction: summarize.Right, Distance: 2}, "drop 2.0 m right"
			case call == 200:
				r.live.Condition, due = live.CameraStale, "stale"
			case call%3 == 0:
				r.live.Decision, r.live.Ahead.Free = summarize.SlowDown, 1.2
			}
		})
		r.pass(time.Second)
		line := c.tool("Bash", "{}", "{}").Context
		if has(t, line, due); line != "" {
			lines++
		}
	}
	if lines > 30 || lines < 15 {
		t.Errorf("%d lines in ten minutes", lines)
	}
	r.sees("last", 4)
	has(t, c.prompt("Where are you?"), "At waypoint last")
}
