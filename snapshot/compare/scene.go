package compare

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/depthwatch/depthwatch/snapshot/inert"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
)

// Two distances are the same within a stereo camera's noise: this many metres plus this share.
const (
	sameWithin      = 0.15
	sameWithinShare = 0.08
)

// toldObstacles is how many of the nearest obstacles an item tells, besides what ends the way ahead.
const toldObstacles = 2

// obstacles compares in the world's coordinates where it can, and else the two views as they are.
func (c comparison) obstacles() Item {
	const label = "Obstacle status"
	motion, known := motionBetween(c.was, c.now)
	if !known || c.now.Condition != live.Fresh || c.was.StandIn() != c.now.StandIn() {
		item := c.camera(label, DescribeScene, SameScene)
		item.Text = item.words(c.passed, "")
		return item
	}
	w := worlds{c, motion}
	changes := w.changes()
	item := c.camera(label, DescribeScene, func(_, _ *summarize.Summary) bool { return len(changes) == 0 })
	item.Text = w.describe(item, changes)
	return item
}

// advice stands in for the last decision where the robot never reported one.
func (c comparison) advice(label string) Item {
	return c.camera(label,
		func(s *summarize.Summary) string { return "advice to " + string(s.Decision) },
		func(a, b *summarize.Summary) bool { return a.Decision == b.Decision })
}

// camera compares what the camera said with what it says. A stale word is no reading of the present.
// While a sensor is lost the others can show a change, but cannot confirm that there is none.
func (c comparison) camera(label string, words func(*summarize.Summary) string, same func(a, b *summarize.Summary) bool) Item {
	reading := func(state *live.State) *Reading {
		return &Reading{Text: inert.Text(words(state.Seen()), maxItemText), Provenance: live.Provenance{Age: state.Age, Origin: state.Origin, Confirms: true}}
	}
	var was, now *Reading
	if c.was.Seen() != nil {
		was = reading(c.was)
	}
	if c.now.Condition == live.Fresh {
		now = reading(c.now)
	}
	item := c.judge(label, was, now, was != nil && now != nil && same(c.was.Seen(), c.now.Seen()))
	item.Why = c.now.Trouble()
	if missing := c.now.Missing(); missing != "" {
		item.Why = "sensors left out: " + missing
		if item.Verdict == Confirmed {
			item.Verdict = Unchecked
		}
	}
	return item
}

// SameScene reports whether two summaries agree, within noise, on the way ahead and on the nearest obstacles.
func SameScene(a, b *summarize.Summary) bool {
	return sameWay(a, b) && foundIn(told(a), b.Obstacles) && foundIn(told(b), a.Obstacles)
}

func sameWay(a, b *summarize.Summary) bool {
	return a.Ahead.Until == b.Ahead.Until && sameDistance(a.Ahead.Free, b.Ahead.Free) &&
		(a.Decision == summarize.Stop) == (b.Decision == summarize.Stop) &&
		(a.Floor.Source == summarize.FloorNone) == (b.Floor.Source == summarize.FloorNone)
}

func sameDistance(a, b float64) bool { return math.Abs(a-b) <= sameWithin+sameWithinShare*min(a, b) }

func foundIn(wanted, others []summarize.Obstacle) bool {
	return !slices.ContainsFunc(wanted, func(a summarize.Obstacle) bool {
		return !slices.ContainsFunc(others, func(b summarize.Obstacle) bool {
			return a.Direction == b.Direction && sameDistance(a.Distance, b.Distance) &&
				(a.Type == summarize.Drop) == (b.Type == summarize.Drop)
		})
	})
}

// told returns the nearest obstacles that the way ahead does not already stand for, and any drop nearby.
func told(s *summarize.Summary) []summarize.Obstacle {
	blocked := s.Ahead.Until == summarize.UntilObstacle || s.Ahead.Until == summarize.UntilDrop
	others := slices.DeleteFunc(slices.Clone(s.Obstacles), func(o summarize.Obstacle) bool {
		return endsTheWay(s, o) || inTheWay(o) && (blocked || o.Distance < s.Ahead.Free)
	})
	nearest := others[:min(len(others), toldObstacles)]
	if drop, ok := NearestDrop(s); ok && slices.Contains(others[len(nearest):], drop) {
		return append(nearest, drop)
	}
	return nearest
}

// endsTheWay is false for every obstacle of a summary that was stored without Ahead.ObstacleID.
// Its way is then told by Ahead.Until alone.
func endsTheWay(s *summarize.Summary, o summarize.Obstacle) bool {
	return s.Ahead.ObstacleID != 0 && o.ID == s.Ahead.ObstacleID
}

func inTheWay(o summarize.Obstacle) bool { return o.Direction == summarize.InTheWay }

// DescribeScene tells what ends the way ahead, and then the nearest other obstacles. Unlike the
// summary's own sentence it never says "clear", so it is fit to be shown as history.
func DescribeScene(s *summarize.Summary) string {
	parts := []string{describeWay(s)}
	for _, obstacle := range told(s) {
		parts = append(parts, string(obstacle.AppendWords(nil)))
	}
	if s.Floor.Source == summarize.FloorNone {
		parts = append(parts, "floor unchecked")
	}
	return strings.Join(parts, ", ")
}

func describeWay(s *summarize.Summary) string {
	if end := s.Ending(); end.ID != 0 {
		return string(end.AppendWords(nil))
	}
	switch s.Ahead.Until {
	case summarize.UntilRange:
		return fmt.Sprintf("nothing within %.1f m ahead", s.Ahead.Free)
	case summarize.UntilUnknown:
		return fmt.Sprintf("unknown from %.1f m ahead", s.Ahead.Free)
	}
	return fmt.Sprintf("%s %.1f m ahead", s.Ahead.Until, s.Ahead.Free)
}
