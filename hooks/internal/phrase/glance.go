package phrase

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A Glance tells, many times faster than [Own], whether a message may have the marker of a standing rule.
// It knows one in ASCII by its last eight bytes, or five if it has fewer, with a space on either side.
type Glance struct {
	folded  [256]byte     // a letter in lower case, and else a space
	hashes  [1 << 16]bool // of the last five: nearly all look-ups end here
	endings map[uint64]bool
}

const lastFive = 1<<40 - 1

func hash(window uint64) uint64 { return (window & lastFive) * 0x9E3779B97F4A7C15 >> 48 }

// NewGlance takes as long as reading a few dozen messages does.
func NewGlance() *Glance {
	g := &Glance{endings: make(map[uint64]bool)}
	for c := range g.folded {
		if g.folded[c] = byte(c) | 0x20; g.folded[c]-'a' >= 26 {
			g.folded[c] = ' '
		}
	}
	unsure := strings.NewReplacer(pause, "*", " not ", "* ") // as it may be written "n't"
	for _, class := range markers() {
		class.once.Do(class.build)
		for _, e := range slices.Concat(class.slots[:]...) {
			if e.rest != "" && (class.in([]string{e.first}) || class.in(strings.Fields(e.rest))) { // "near the * never" is found by its "never"
				continue
			}
			piece := slices.MaxFunc(strings.Split(unsure.Replace(" "+strings.TrimSpace(e.first+" "+e.rest)+" "), "*"), func(a, b string) int { return len(a) - len(b) })
			var window uint64
			for _, c := range []byte(piece) {
				window = window<<8 | uint64(c)
			}
			if len(piece) < 8 {
				window &= lastFive
			}
			g.hashes[hash(window)], g.endings[window] = true, true
		}
	}
	return g
}

// Finds reports whether a message may have a marker.
func (g *Glance) Finds(message string) bool {
	window, bits := uint64(' '), byte(0)
	for _, c := range []byte(message) {
		if window, bits = window<<8|uint64(g.folded[c]), bits|c; g.hashes[hash(window)] && g.ends(window) {
			return true
		}
	}
	if g.ends(window<<8 | ' ') {
		return true
	}
	if bits < utf8.RuneSelf {
		return false
	}
	words := Parse(message).words
	return slices.ContainsFunc(markers(), func(class *lexicon) bool { return class.in(words) })
}

func (g *Glance) ends(window uint64) bool { return g.endings[window] || g.endings[window&lastFive] }
