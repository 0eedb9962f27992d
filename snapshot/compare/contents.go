package compare

import (
	"fmt"
	"iter"
	"strings"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/inert"
	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/live"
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
func Contents(s *snapshot.Snapshot) []Section {
	memory := s.Memory
	var scene, advice, plan string
	if seen := s.Live.Seen(); seen != nil {
		scene, advice = DescribeScene(seen), string(seen.Decision)
		if s.Live.Stale {
			scene, advice = "last seen: "+scene, "last seen: "+advice
		}
	}
	if memory.Plan != nil {
		plan = fmt.Sprintf("%s (%d characters, %.6s)", memory.Plan.Title, len([]rune(memory.Plan.Text)), codec.Digest(memory.Plan.Text))
	}
	sections := []Section{
		single("note", s.Note),
		single("camera", string(s.Live.Condition)+brackets(s.Live.StandIn())),
		single(obstaclesSection, scene),
		single("advice", advice),
	}
	for name, reading := range Readings(s.Live.Robot) {
		var text string
		if reading != nil {
			text = reading.Text + brackets(reading.claim())
		}
		sections = append(sections, single(name, text))
	}
	return append(sections,
		list("rule", memory.Rules, describeRule),
		list("agreed", memory.Decisions, func(d conversation.Decision) string { return fmt.Sprintf("%q in answer to %q", d.Answer, d.Proposal) }),
		list("task", memory.Tasks, func(t conversation.Task) string { return t.Text + brackets(t.Status) }),
		single("plan", plan),
		single("themes", strings.Join(memory.Themes, ", ")),
		list("finding", memory.Findings, func(f conversation.Finding) string { return f.Text }),
		single("data", string(s.Data)),
	)
}

func single(name, text string) Section {
	if text == "" {
		return Section{Name: name}
	}
	return Section{Name: name, Lines: []string{inert.Text(text, snapshot.MaxText)}}
}

func list[T any](name string, values []T, words func(T) string) Section {
	section := Section{Name: name, List: true}
	for _, value := range values {
		section.Lines = append(section.Lines, inert.Text(words(value), snapshot.MaxText))
	}
	return section
}

// Readings yields the name of each fact and the fact in words, or nil for one that is not known.
func Readings(r live.Robot) iter.Seq2[string, *Reading] {
	return func(yield func(string, *Reading) bool) {
		_ = yield("waypoint", readingOf(r.Waypoint, live.Stop.String)) &&
			yield("progress", readingOf(r.Progress, percent)) &&
			yield("decision", readingOf(r.Decision, strings.TrimSpace)) &&
			yield("status", readingOf(r.Status, strings.TrimSpace)) &&
			yield("pose", readingOf(r.Pose, describePose))
	}
}

func readingOf[T any](f *live.Fact[T], words func(T) string) *Reading {
	if f == nil {
		return nil
	}
	return &Reading{Text: inert.Text(words(f.Value), maxItemText), Provenance: f.Provenance}
}

func describeRule(rule conversation.Rule) string {
	parts := []string{rule.Text}
	for _, later := range rule.Later {
		parts = append(parts, later.Text)
	}
	return strings.Join(parts, " Later: ")
}

func describePose(p depth.Pose) string {
	return fmt.Sprintf("x %.2f m, y %.2f m, theta %.2f rad", p.X, p.Y, p.Theta)
}
