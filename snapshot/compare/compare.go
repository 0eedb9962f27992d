// Package compare tells how a snapshot differs from the live state, or from another snapshot.
package compare

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/live"
)

// maxItemText is the longest outside text in an item, in characters.
const maxItemText = 160

// Verdict is what became of a saved value.
type Verdict string

// The verdicts.
const (
	Confirmed Verdict = "confirmed" // by fresh data
	Changed   Verdict = "changed"
	Unchecked Verdict = "unchecked"
)

// Mark returns the verdict's box: "[x]", "[!]" or "[ ]".
func (v Verdict) Mark() string {
	switch v {
	case Confirmed:
		return "[x]"
	case Changed:
		return "[!]"
	}
	return "[ ]"
}

// Item is one line of the double check. Its texts are inert.
type Item struct {
	Label   string   `json:"label"`
	Verdict Verdict  `json:"verdict"`
	Text    string   `json:"text"`         // all that follows the label in the block
	Was     *Reading `json:"was,omitzero"` // nil if it was not known
	Now     *Reading `json:"now,omitzero"` // nil if it is not known
	Why     string   `json:"why,omitzero"` // what keeps it from being checked, in whole or in part
}

// Reading is a value in words, with its age as of the comparison.
type Reading struct {
	Text string `json:"text"`
	live.Provenance
}

// Check is a snapshot against the live state.
type Check struct {
	Waypoint  Item `json:"waypoint"`
	Obstacles Item `json:"obstacles"`
	Progress  Item `json:"progress"`
	Decision  Item `json:"decision"`
	// Meanwhile tells in one inert line what has happened since the saving. It is empty without a snapshot.
	Meanwhile string `json:"meanwhile,omitzero"`
}

// Items returns the four items in the block's order.
func (c Check) Items() []Item { return []Item{c.Waypoint, c.Obstacles, c.Progress, c.Decision} }

// WithLive checks a snapshot against the live state. With a nil snapshot, it only tells which parts
// of the live state are fresh. The events are those that [Needed] chooses, oldest first.
func WithLive(saved *snapshot.Snapshot, state live.State, events ...live.Event) Check {
	c := comparison{now: &state, was: new(live.State), saved: saved != nil, events: events}
	if c.saved {
		c.was, c.passed = &saved.Live, saved.Age
	}
	was, now := c.was.Robot, state.Robot
	check := Check{
		Waypoint:  compareFacts(c, "Current waypoint", was.Waypoint, now.Waypoint, live.Stop.String, sameStop),
		Obstacles: c.obstacles(),
		Progress:  compareFacts(c, "Tour progress", was.Progress, now.Progress, percent, live.SameProgress),
		Decision:  compareFacts(c, "Last decision", was.Decision, now.Decision, strings.TrimSpace, strings.EqualFold),
	}
	if was.Decision == nil && now.Decision == nil {
		check.Decision = c.advice(check.Decision.Label)
	}

	// The obstacles' line names a stand-in for all.
	var named string
	if camera := cmp.Or(check.Obstacles.Now, check.Obstacles.Was); camera != nil {
		named = live.StandIn(camera.Origin)
	}
	for _, item := range []*Item{&check.Waypoint, &check.Progress, &check.Decision} {
		item.Text = item.words(c.passed, named)
	}
	if c.saved {
		check.Meanwhile = c.meanwhile()
	}
	return check
}

type comparison struct {
	was, now *live.State
	saved    bool
	passed   clock.Age // since the saving
	events   []live.Event
}

func compareFacts[T any](c comparison, label string, was, now *live.Fact[T], words func(T) string, same func(a, b T) bool) Item {
	item := c.judge(label, readingOf(was, words), readingOf(now, words), was != nil && now != nil && same(was.Value, now.Value))
	if item.Verdict == Unchecked && !c.now.Condition.SidecarUp() {
		if item.Why = c.now.Trouble(); c.now.Condition == live.NoSuchEntity {
			item.Why = string(live.NoSuchEntity) // those present are listed once, with the obstacles
		}
	}
	return item
}

// judge gives the verdict. Only fresh data confirms, but a difference that the robot reported since
// the saving is a change however long ago that was.
func (c comparison) judge(label string, was, now *Reading, same bool) Item {
	item := Item{Label: label, Verdict: Unchecked, Was: was, Now: now}
	if was != nil {
		was.Age, was.Confirms = was.Age+c.passed, false
	}
	if same && live.StandIn(was.Origin) != live.StandIn(now.Origin) {
		same = false // a replay does not confirm what a camera saw
	}
	switch {
	case now == nil || now.ByAgent:
	case now.Confirms && (same || !c.saved):
		item.Verdict = Confirmed
	case !same && c.saved && (now.Confirms || was != nil && now.Age < was.Age):
		item.Verdict = Changed
	}
	return item
}

func sameStop(a, b live.Stop) bool {
	if a.Between != b.Between {
		return false
	}
	// The agent's claim is as it was typed, so it may be the name of a stop.
	return strings.EqualFold(cmp.Or(a.ID, a.Name), cmp.Or(b.ID, b.Name)) ||
		a.Name != "" && strings.EqualFold(a.Name, b.ID) || b.Name != "" && strings.EqualFold(a.ID, b.Name)
}

func percent(fraction float64) string { return fmt.Sprintf("%.0f%%", math.Round(100*fraction)) }
