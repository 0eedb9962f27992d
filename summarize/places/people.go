package places

import (
	"cmp"
	"slices"

	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

const (
	// personLife is the seconds for which a person who has walked out of view is counted.
	personLife = 3.0
	// A thing is joined to another that has joinMarks within joinGap metres of it. A stray hand has fewer.
	joinMarks, joinGap = 3, 0.25
)

// Person is something person-sized that is in view, or has just walked out of it.
type Person struct {
	Distance float64 `json:"distance"` // metres from the robot's front
	Bearing  float64 `json:"bearing"`  // degrees, positive to the left
	Moving   bool    `json:"moving"`
	InView   bool    `json:"in_view"`
}

// peopleIn returns those of a local map, nearest first. The piece of a wall at the rim of the view has a
// person's girth, so what has never walked counts only while it is seen to stand free.
func peopleIn(local *summarize.LocalMap) (people []Person) {
	for i := range local.Things {
		t := &local.Things[i]
		if o := &t.Obstacle; o.PersonSized && (t.Walks && o.Age < personLife || t.Visible && standsFree(local, t)) {
			people = append(people, Person{o.Distance, o.Bearing, o.Motion != "", t.Visible})
		}
	}
	slices.SortFunc(people, func(a, b Person) int { return cmp.Compare(a.Distance, b.Distance) })
	return people
}

// standsFree reports whether a thing is joined to nothing but people.
func standsFree(local *summarize.LocalMap, t *summarize.Thing) bool {
	var own, others []geom.Vec2
	for layer := range local.Grid.Layers() {
		marks := local.Grid.Marks(layer)
		for i := range marks {
			if m := &marks[i]; m.Owner == t.Owner {
				own = append(own, m.At)
			} else if m.Top > loftyFrom && !thingOf(local, m).Obstacle.PersonSized {
				others = append(others, m.At)
			}
		}
	}
	return len(slices.DeleteFunc(others, func(other geom.Vec2) bool {
		return !slices.ContainsFunc(own, func(p geom.Vec2) bool { return other.To(p) < joinGap })
	})) < joinMarks
}
