package phrase

import (
	_ "embed"
	"iter"
	"strings"
	"sync"
	"unicode/utf8"
)

//go:embed languages.txt
var languages string

// A lexicon is the phrases of one class of languages.txt, which tells how they are written. It is
// indexed on first use, and without a map, as every hook is a new process.
type lexicon struct {
	class string

	once    sync.Once
	entries []entry
	last    [64]uint16 // by slot, the number of the last entry in it
}

type entry struct {
	phrase   string
	first    uint16 // the length of its first word
	previous uint16 // the number of the entry before it in its slot; they count from 1
	language language
}

// A language is the number of a section of languages.txt, or anyLanguage to match them all.
type language uint8

const anyLanguage, english language = 0, 1

func (l *lexicon) build() {
	var section language
	for line := range strings.Lines(languages) {
		if line[0] == '[' {
			section++
		} else if rest, found := strings.CutPrefix(line, l.class); found && rest[0] == ':' {
			for phrase := range strings.SplitSeq(rest[1:], ",") {
				l.add(section, strings.TrimSpace(phrase))
			}
		}
	}
}

func (l *lexicon) add(language language, phrase string) {
	if first, _ := cutWord(phrase); first != "" {
		l.entries = append(l.entries, entry{phrase, uint16(len(first)), l.last[slot(first)], language})
		l.last[slot(first)] = uint16(len(l.entries))
	}
}

// cutWord cuts a phrase after its first word.
func cutWord(phrase string) (word, rest string) {
	word, _, _ = strings.Cut(phrase, " ")
	if r, size := utf8.DecodeRuneInString(phrase); isUnspaced(r) {
		word = phrase[:size]
	}
	return word, strings.TrimLeft(phrase[len(word):], " ")
}

// slot goes by a word's last two bytes, which it shares with a pattern such as "*ed". Patterns with
// less to go by are in slot 0, which every word is tried against.
func slot(word string) uint8 {
	if n := len(word); word != "#" && (word[0] != '*' || n > 2) {
		return max((word[n-1]*29+word[max(n-2, 0)])%64, 1)
	}
	return 0
}

// matches yields the language and the length in words of each phrase that words start with.
func (l *lexicon) matches(words []string) iter.Seq2[language, int] {
	return func(yield func(language, int) bool) {
		if l.once.Do(l.build); len(words) == 0 {
			return
		}
		for _, number := range [...]uint16{l.last[slot(words[0])], l.last[0]} {
			for ; number > 0; number = l.entries[number-1].previous {
				e := &l.entries[number-1]
				want, rest := e.phrase[:e.first], e.phrase[e.first:]
				for i := 0; want != "" && i < len(words) && fits(want, words[i]); i++ {
					if want, rest = cutWord(strings.TrimPrefix(rest, " ")); want == "" && !yield(e.language, i+1) {
						return
					}
				}
			}
		}
	}
}

func fits(pattern, word string) bool {
	if pattern[0] == '*' {
		return pattern == "*" && word != pause || len(word) > len(pattern) && strings.HasSuffix(word, pattern[1:])
	}
	return pattern == word || pattern == "#" && isNumber(word)
}

// startsIn returns the length in words of a language's longest phrase that words start with, or 0.
func (l *lexicon) startsIn(language language, words []string) (longest int) {
	for its, length := range l.matches(words) {
		if language == anyLanguage || its == language {
			longest = max(longest, length)
		}
	}
	return longest
}

// occursIn reports whether words have a phrase of a language.
func (l *lexicon) occursIn(language language, words []string) bool {
	for len(words) > 0 && l.startsIn(language, words) == 0 {
		words = words[1:]
	}
	return len(words) > 0
}

// endsIn reports whether words end in a phrase of a language.
func (l *lexicon) endsIn(language language, words []string) bool {
	for l.startsIn(language, words) < len(words) {
		words = words[1:]
	}
	return len(words) > 0
}

// afterIn returns words without the phrases of a language that they start with, and the pauses among those.
func (l *lexicon) afterIn(language language, words []string) []string {
	for len(words) > 0 && (words[0] == pause || l.startsIn(language, words) > 0) {
		words = words[max(1, l.startsIn(language, words)):]
	}
	return words
}

func (l *lexicon) starts(words []string) int     { return l.startsIn(anyLanguage, words) }
func (l *lexicon) opens(words []string) bool     { return l.starts(words) > 0 }
func (l *lexicon) in(words []string) bool        { return l.occursIn(anyLanguage, words) }
func (l *lexicon) has(word string) bool          { return l.opens([]string{word}) }
func (l *lexicon) after(words []string) []string { return l.afterIn(anyLanguage, words) }
