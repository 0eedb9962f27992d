package liveview

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/route"
)

// State is the live state as the page shows it.
type State struct {
	Entity    string         `json:"entity"`
	Condition live.Condition `json:"condition"`
	Trouble   string         `json:"trouble"` // empty while depth is fresh
	StandIn   string         `json:"stand_in"`
	// FreshFor is how much longer the sentence may be shown as the present.
	FreshFor   clock.Age          `json:"fresh_for"`
	StaleAfter clock.Age          `json:"stale_after"`
	Sentence   summarize.Sentence `json:"sentence"`
	Decision   summarize.Decision `json:"decision"`
	Sources    []source           `json:"sources"`
	Route      []stop             `json:"route"`
	Events     []event            `json:"events"` // newest first
}

type source struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	Age   string `json:"age"`
	Fresh bool   `json:"fresh"`
}

type stop struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Current bool   `json:"current"`
	Place   *place `json:"place,omitzero"` // absent without a recent pose
}

// place is metres forward and left of the robot.
type place struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

type event struct {
	Text string `json:"text"`
	Age  string `json:"age"`
}

// NewState words the live state, the latest of its events and the route.
func NewState(current live.State, events []live.Event, stops []route.Stop) State {
	const shownEvents = 50
	state := State{
		Entity: current.Entity, Condition: current.Condition, StandIn: current.StandIn(), StaleAfter: current.StaleAfter,
		Sentence: current.Sentence, Decision: current.Decision,
		Sources: sources(current), Route: placed(stops, current.Robot), Events: []event{},
	}
	if current.Stale {
		state.Trouble = strings.TrimSpace(current.Sentence.String() + " " + current.Detail)
	} else {
		state.FreshFor = max(current.StaleAfter-current.Age, 0)
	}
	for _, e := range slices.Backward(events[max(len(events)-shownEvents, 0):]) {
		state.Events = append(state.Events, event{e.String(), ago(e.Age)})
	}
	return state
}

func ago(age clock.Age) string { return age.String() + " ago" }

func sources(current live.State) []source {
	health, robot := current.Health, current.Robot
	frames := source{
		Name: "Depth", Age: "never", Fresh: !current.Stale,
		Value: fmt.Sprintf("%d in, %d dropped, %d refused", health.Received, health.Dropped, health.Refused),
	}
	if current.Seen() != nil {
		frames.Age = ago(current.Age)
	}
	return []source{
		frames,
		reported("Pose", robot.Pose, func(p depth.Pose) string {
			return fmt.Sprintf("x %.2f m, y %.2f m, facing %.0f°", p.X, p.Y, p.Theta*180/math.Pi)
		}),
		reported("Waypoint", robot.Waypoint, live.Stop.String),
		reported("Progress", robot.Progress, func(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }),
		reported("Status", robot.Status, strings.TrimSpace),
		reported("Decision", robot.Decision, strings.TrimSpace),
	}
}

func reported[T any](name string, fact *live.Fact[T], word func(T) string) source {
	if fact == nil {
		return source{Name: name, Value: "not reported", Age: "never"}
	}
	value := word(fact.Value)
	if fact.ByAgent {
		value += " (the agent's own word)"
	}
	return source{name, value, ago(fact.Age), fact.Confirms}
}

// placed returns the stops as seen from the robot.
func placed(stops []route.Stop, robot live.Robot) []stop {
	seen := make([]stop, len(stops))
	for i, s := range stops {
		seen[i] = stop{ID: s.ID, Name: s.Name, Current: robot.Waypoint != nil && robot.Waypoint.Value.ID == s.ID}
		if pose := robot.Pose; s.Placed && pose != nil && pose.Confirms {
			sin, cos := math.Sincos(pose.Value.Theta)
			dx, dy := s.X-pose.Value.X, s.Y-pose.Value.Y
			seen[i].Place = &place{dx*cos + dy*sin, dy*cos - dx*sin}
		}
	}
	return seen
}

// Saved is a line of the snapshot window.
type Saved struct {
	ID       string             `json:"id"`
	Kind     snapshot.Kind      `json:"kind"`
	Age      string             `json:"age"`
	Sentence summarize.Sentence `json:"sentence"`
}

// NewWindow returns a line for each snapshot.
func NewWindow(window []*snapshot.Snapshot) []Saved {
	lines := make([]Saved, len(window))
	for i, s := range window {
		lines[i] = Saved{s.ID, s.Kind, ago(s.Age), s.Live.Sentence}
	}
	return lines
}
