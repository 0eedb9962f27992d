package phrase

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A Glance tells, many times faster than [Own], whether a message may have the marker of a standing rule.
// It knows the markers in ASCII by the hashes of their last two words.
type Glance struct {
	last  [1 << 14]bool // by the last word alone: most look-ups end here
	pairs map[[2]uint32]bool
}

// NewGlance takes as long as reading a few dozen messages does.
func NewGlance() *Glance {
	g := &Glance{pairs: make(map[[2]uint32]bool)}
	for _, class := range markers() {
		class.once.Do(class.build)
		for _, e := range class.entries {
			var pair [2]uint32
			for word := range strings.FieldsSeq(strings.ReplaceAll(e.phrase, "not ever", "ever")) { // as of "don't"
				pair[0], pair[1] = pair[1], 0
				for i := 0; i < len(word) && word[0] != '*' && word != pause; i++ {
					pair[1] = hash(pair[1], word[i])
				}
			}
			g.last[pair[1]%uint32(len(g.last))], g.pairs[pair] = true, true
		}
	}
	return g
}

func hash(sum uint32, c byte) uint32 { return sum*33 + uint32(c|0x20) }

// Finds reports whether a message may have a marker.
func (g *Glance) Finds(message string) bool {
	var previous, sum uint32
	for i := 0; i <= len(message); i++ {
		for ; i < len(message) && (message[i]|0x20)-'a' < 26; i++ {
			sum = hash(sum, message[i])
		}
		switch {
		case i < len(message) && message[i] >= utf8.RuneSelf:
			words := Parse(message).words
			return slices.ContainsFunc(markers(), func(class *lexicon) bool { return class.in(words) })
		case sum == 0 || i < len(message) && message[i] == '\'':
		case g.last[sum%uint32(len(g.last))] && (g.pairs[[2]uint32{0, sum}] || g.pairs[[2]uint32{previous, sum}]):
			return true
		default:
			previous, sum = sum, 0
		}
	}
	return false
}
