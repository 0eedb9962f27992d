package compare

import (
	"slices"

	"github.com/depthwatch/depthwatch/snapshot"
)

// Diff is how one snapshot differs from another.
type Diff struct {
	From    string   `json:"from"` // the snapshots' ids
	To      string   `json:"to"`
	Changes []Change `json:"changes"`
}

// Change is one difference, in inert text. Was is empty for what was added, and Now for what went.
type Change struct {
	What string `json:"what"`
	Was  string `json:"was,omitzero"`
	Now  string `json:"now,omitzero"`
}

// Snapshots returns what changed between two snapshots, of the robot's state and of the memory.
func Snapshots(from, to *snapshot.Snapshot) Diff {
	diff := Diff{From: from.ID, To: to.ID, Changes: []Change{}}
	before, after := Contents(from), Contents(to)
	for i, section := range before {
		was, now := without(section.Lines, after[i].Lines), without(after[i].Lines, section.Lines)
		if a, b := from.Live.Seen(), to.Live.Seen(); section.Name == obstaclesSection && a != nil && b != nil && from.Live.Stale == to.Live.Stale && SameScene(a, b) {
			continue
		}
		if !section.List && len(was) == 1 && len(now) == 1 {
			diff.Changes = append(diff.Changes, Change{What: section.Name, Was: was[0], Now: now[0]})
			continue
		}
		for _, line := range was {
			diff.Changes = append(diff.Changes, Change{What: section.Name, Was: line})
		}
		for _, line := range now {
			diff.Changes = append(diff.Changes, Change{What: section.Name, Now: line})
		}
	}
	return diff
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}
