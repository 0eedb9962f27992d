// Package tf keeps the tree of coordinate frames that ROS publishes on /tf and /tf_static.
package tf

import (
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/depthwatch/depthwatch/depth/ros"
)

// Limits, well above any robot's. What is beyond them is ignored.
const (
	maxFrames = 2048
	maxName   = 256 // bytes
	maxDepth  = 64  // links from a frame to the root; more is a loop
)

// A moving link is remembered for maxSamples*minSpacing at the least: 6 s.
const (
	maxSamples = 300
	minSpacing = 20 * time.Millisecond
)

// Tree holds each frame's link to its parent. The zero value is empty.
type Tree struct {
	links map[string]*link // by child
	// Shape changes whenever a link is added, or is given another parent.
	Shape int
}

type link struct {
	parent      string
	static      bool
	corrections int      // of a static one
	samples     []sample // oldest first
}

type sample struct {
	stamp time.Time
	Transform
}

// Name returns a frame's name without the slash that old ROS 1 nodes put before it.
func Name(frameID string) string { return strings.TrimPrefix(frameID, "/") }

// isName reports whether a frame's name is fit to be shown in a note.
func isName(name string) bool {
	return name != "" && len(name) <= maxName && !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) })
}

// Set records a transform. A static one holds for all time.
func (t *Tree) Set(m ros.TransformStamped, static bool) {
	parent, child := Name(m.Header.FrameID), Name(m.ChildFrameID)
	transform, ok := From(m.Transform)
	if !ok || !isName(parent) || !isName(child) || parent == child {
		return
	}
	l := t.links[child]
	if l == nil && len(t.links) == maxFrames {
		return
	}
	if l == nil || l.parent != parent {
		if t.links == nil {
			t.links = map[string]*link{}
		}
		l = &link{parent: parent}
		t.links[child] = l
		t.Shape++
	}
	if l.static != static {
		l.static = static
		t.Shape++
	}
	if n := len(l.samples); static && n > 0 && !l.samples[n-1].isNear(transform) {
		l.corrections++
	}
	l.add(sample{m.Header.Stamp, transform})
}

func (l *link) add(s sample) {
	switch n := len(l.samples); {
	case n == 0:
	case l.static || !s.stamp.After(l.samples[n-1].stamp): // its clock stands still, or was set back
		l.samples = l.samples[:0]
	case n > 1 && l.samples[n-1].stamp.Sub(l.samples[n-2].stamp) < minSpacing:
		l.samples = l.samples[:n-1]
	case n == maxSamples:
		l.samples = l.samples[1:]
	}
	l.samples = append(l.samples, s)
}

// at interpolates. For a time outside what is remembered, which may be on another clock, it gives the latest.
func (l *link) at(stamp time.Time) Transform {
	i, exact := slices.BinarySearchFunc(l.samples, stamp, func(s sample, stamp time.Time) int { return s.stamp.Compare(stamp) })
	switch {
	case exact:
		return l.samples[i].Transform
	case i == 0 || i == len(l.samples):
		return l.samples[len(l.samples)-1].Transform
	}
	before, after := l.samples[i-1], l.samples[i]
	return before.towards(after.Transform, float64(stamp.Sub(before.stamp))/float64(after.stamp.Sub(before.stamp)))
}

// Frames returns the names of all frames, in order.
func (t *Tree) Frames() []string {
	names := slices.Collect(maps.Keys(t.links))
	for _, l := range t.links {
		names = append(names, l.parent)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Ancestry returns a frame, its parent, and so on up to the root.
func (t *Tree) Ancestry(frame string) []string {
	chain := []string{frame}
	for l := t.links[frame]; l != nil && len(chain) < maxDepth; l = t.links[l.parent] {
		chain = append(chain, l.parent)
	}
	return chain
}

// Moves reports whether a frame's link to its parent comes on /tf, not on /tf_static.
func (t *Tree) Moves(frame string) bool { return t.links[frame] != nil && !t.links[frame].static }

// Corrections counts the times that a static link was given another value, of those that a frame hangs from and the base does not.
func (t *Tree) Corrections(frame, base string) (count int) {
	shared := t.Ancestry(base)
	for _, name := range t.Ancestry(frame) {
		if l := t.links[name]; l != nil && !slices.Contains(shared, name) {
			count += l.corrections
		}
	}
	return count
}

// Lookup returns where a frame was in another at a time, or false if no links join them. The zero
// time stands for the latest.
func (t *Tree) Lookup(frame, in string, stamp time.Time) (Transform, bool) {
	others := t.Ancestry(in)
	for _, common := range t.Ancestry(frame) {
		if slices.Contains(others, common) {
			return t.upTo(in, common, stamp).Inverse().Mul(t.upTo(frame, common, stamp)), true
		}
	}
	return Transform{}, false
}

func (t *Tree) upTo(frame, ancestor string, stamp time.Time) Transform {
	total := Identity()
	for frame != ancestor {
		l := t.links[frame]
		total, frame = l.at(stamp).Mul(total), l.parent
	}
	return total
}
