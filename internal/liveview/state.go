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
	"github.com/depthwatch/depthwatch/snapshot/redact"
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
	FreshFor clock.Age          `json:"fresh_for"`
	Sentence summarize.Sentence `json:"sentence"`
	Decision summarize.Decision `json:"decision"`
	Position string             `json:"position"`      // on the route
	Pose     summarize.Pose     `json:"pose,omitzero"` // as the robot last reported it
	Sources  []source           `json:"sources"`
	Route    []stop             `json:"route"`
}

type source struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	Age   string `json:"age"`
	Fresh bool   `json:"fresh"`
}

type stop struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	At   *pair  `json:"at,omitzero"`
	// The robot's word makes it the one last reached or the next, and the agent's the claimed one.
	Reached bool `json:"reached"`
	Next    bool `json:"next"`
	Claimed bool `json:"claimed"`
}

// NewState words the live state, and the robot's position on its route.
func NewState(current live.State, position route.Position, stops []route.Stop) State {
	var claimed string
	if waypoint := current.Robot.Waypoint; waypoint != nil && waypoint.ByAgent {
		claimed = waypoint.Value.ID
	}
	state := State{
		Entity: current.Entity, Condition: current.Condition, StandIn: current.StandIn(), Sentence: current.Sentence, Decision: current.Decision,
		Position: describePosition(position, claimed, stops), Pose: reportedPose(current.Robot), Sources: sources(current), Route: []stop{},
	}
	for _, s := range stops {
		var at *pair
		if s.Placed {
			at = &pair{s.X, s.Y}
		}
		state.Route = append(state.Route, stop{s.ID, s.Name, at, s.ID == position.Waypoint, s.ID == position.Next, claimed != "" && (s.ID == claimed || s.Name == claimed)})
	}
	if current.Stale {
		state.Trouble = capitalised(current.Trouble())
		if current.Detail != "" {
			state.Trouble += ": " + current.Detail
		}
	} else {
		state.FreshFor = max(current.StaleAfter-current.Age, 0)
	}
	return state
}

func capitalised(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

func describePosition(position route.Position, claimed string, stops []route.Stop) string {
	named := func(id string) live.Stop {
		if i := slices.IndexFunc(stops, func(s route.Stop) bool { return s.ID == id }); i >= 0 {
			return live.Stop{ID: id, Name: stops[i].Name}
		}
		return live.Stop{ID: redact.String(id)}
	}
	var parts []string
	if position.Waypoint != "" {
		parts = append(parts, fmt.Sprintf("Last reached %s.", named(position.Waypoint)))
	}
	if position.Distance.Known {
		parts = append(parts, fmt.Sprintf("Next is %s, %.1f m away.", named(position.Next), position.Distance.Value))
	} else if position.Next != "" {
		parts = append(parts, fmt.Sprintf("Next is %s.", named(position.Next)))
	}
	if claimed != "" {
		parts = append(parts, fmt.Sprintf("The agent says %s.", named(claimed)))
	}
	return strings.Join(parts, " ")
}

func reportedPose(robot live.Robot) summarize.Pose {
	if robot.Pose == nil || robot.Pose.ByAgent {
		return summarize.Pose{}
	}
	pose := summarize.Pose{X: robot.Pose.Value.X, Y: robot.Pose.Value.Y, Theta: robot.Pose.Value.Theta, Frame: summarize.InMap}
	if robot.Odom != nil && *robot.Odom == *robot.Pose {
		pose.Frame = summarize.InOdom
	}
	return pose
}

func ago(age clock.Age) string { return age.String() + " ago" }

func sources(current live.State) []source {
	var all []source
	robot, sensors := current.Robot, current.Sensors
	if len(sensors) == 0 {
		sensors = []live.Sensor{{Name: "Depth", Condition: current.Condition, Age: current.Age, StaleAfter: current.StaleAfter, Health: current.Health}}
	}
	for _, sensor := range sensors {
		health, age := sensor.Health, "never"
		if sensor.Heard() {
			age = ago(sensor.Age)
		}
		counts := fmt.Sprintf("%d in, %d dropped, %d refused", health.Received, health.Dropped, health.Refused)
		all = append(all, source{sensor.Name, counts, age, sensor.Condition == live.Fresh})
	}
	return append(all,
		reported("Pose", robot.Pose, func(p depth.Pose) string {
			return fmt.Sprintf("x %.2f m, y %.2f m, facing %.0f°", p.X, p.Y, p.Theta*180/math.Pi)
		}),
		reported("Waypoint", robot.Waypoint, live.Stop.String),
		reported("Progress", robot.Progress, func(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }),
		reported("Status", robot.Status, strings.TrimSpace),
		reported("Decision", robot.Decision, strings.TrimSpace),
	)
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

// Saved is a line of the snapshot window.
type Saved struct {
	ID       string             `json:"id"`
	Kind     snapshot.Kind      `json:"kind"`
	Note     string             `json:"note,omitzero"`
	Age      string             `json:"age"`
	Sentence summarize.Sentence `json:"sentence"`
}

// NewWindow returns a line for each snapshot.
func NewWindow(window []*snapshot.Snapshot) []Saved {
	lines := make([]Saved, len(window))
	for i, s := range window {
		lines[i] = Saved{s.ID, s.Kind, s.Note, ago(s.Age), s.Live.Sentence}
	}
	return lines
}
