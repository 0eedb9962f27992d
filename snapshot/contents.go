package snapshot

import (
	"fmt"
	"strings"

	"github.com/depthwatch/depthwatch/depth"
)

const obstaclesSection = "obstacles"

// Section is one part of a snapshot, in inert lines.
type Section struct {
	Name  string
	Lines []string
	List  bool // it may have more than one line
}

// Contents returns the snapshot in words. The sections and their order are the same for every
// snapshot, and one that it has nothing for has no lines.
func (s *Snapshot) Contents() []Section {
	robot, memory := s.Live.Robot, s.Memory
	var scene, advice, plan string
	if seen := s.Live.Seen(); seen != nil {
		scene, advice = describeScene(seen), string(seen.Decision)
	}
	if memory.Plan != nil {
		plan = fmt.Sprintf("%s (%d characters, %.6s)", memory.Plan.Title, len([]rune(memory.Plan.Text)), digest(memory.Plan.Text))
	}
	return []Section{
		single("note", s.Note),
		single("camera", string(s.Live.Condition)+brackets(s.Live.StandIn())),
		single("waypoint", factText(robot.Waypoint, Stop.String)),
		single("progress", factText(robot.Progress, percent)),
		single(obstaclesSection, scene),
		single("advice", advice),
		single("decision", factText(robot.Decision, strings.TrimSpace)),
		single("status", factText(robot.Status, strings.TrimSpace)),
		single("pose", factText(robot.Pose, describePose)),
		list("rule", memory.Rules, func(r Rule) string { return r.Text }),
		list("agreed", memory.Decisions, func(d Decision) string { return fmt.Sprintf("%q in answer to %q", d.Answer, d.Proposal) }),
		list("task", memory.Tasks, func(t Task) string { return t.Text + brackets(string(t.Status)) }),
		single("plan", plan),
		single("themes", strings.Join(memory.Themes, ", ")),
		list("finding", memory.Findings, func(f Finding) string { return f.Text }),
	}
}

func single(name, text string) Section {
	if text == "" {
		return Section{Name: name}
	}
	return Section{Name: name, Lines: []string{Inert(text, MaxText)}}
}

func list[T any](name string, values []T, words func(T) string) Section {
	section := Section{Name: name, List: true}
	for _, value := range values {
		section.Lines = append(section.Lines, Inert(words(value), MaxText))
	}
	return section
}

func factText[T any](fact *Fact[T], words func(T) string) string {
	if fact == nil {
		return ""
	} else if fact.ByAgent {
		return words(fact.Value) + " (the agent's own word)"
	}
	return words(fact.Value)
}

func describePose(p depth.Pose) string {
	return fmt.Sprintf("x %.2f m, y %.2f m, theta %.2f rad", p.X, p.Y, p.Theta)
}
