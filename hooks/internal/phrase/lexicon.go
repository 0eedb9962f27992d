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
	last    [256]uint16 // by slot, the number of the last entry in it
}

type entry struct {
	language, first, rest string
	previous              uint16 // the number of the entry before it in its slot; they count from 1
}

// anyLanguage matches the phrases of every language.
const anyLanguage = ""

func (l *lexicon) build() {
	var language string
	var lists [][2]string
	count := 0
	for line := range strings.Lines(languages) {
		if line[0] == '[' {
			language = line
		} else if rest, found := strings.CutPrefix(line, l.class); found && rest[0] == ':' {
			lists, count = append(lists, [2]string{language, rest[1:]}), count+1+strings.Count(rest, ",")
		}
	}
	l.entries = make([]entry, 0, count)
	for _, list := range lists {
		l.add(list[0], list[1])
	}
}

// add takes in phrases with commas between.
func (l *lexicon) add(language, phrases string) {
	for phrase := range strings.SplitSeq(phrases, ",") {
		if first, rest := cutWord(strings.TrimSpace(phrase)); first != "" {
			l.entries = append(l.entries, entry{language, first, rest, l.last[slot(first)]})
			l.last[slot(first)] = uint16(len(l.entries))
		}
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
		return max(word[n-1]*31+word[max(n-2, 0)], 1)
	}
	return 0
}

// matches yields the language and the length in words of each phrase that words start with.
func (l *lexicon) matches(words []string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		if l.once.Do(l.build); len(words) == 0 || words[0] == "" {
			return
		}
		for _, number := range [...]uint16{l.last[slot(words[0])], l.last[0]} {
			for ; number > 0; number = l.entries[number-1].previous {
				e := &l.entries[number-1]
				if length := e.match(words); length > 0 && !yield(e.language, length) {
					return
				}
			}
		}
	}
}

func (e *entry) match(words []string) int {
	want, rest := e.first, e.rest
	for i := 0; i < len(words) && fits(want, words[i]); i++ {
		if want, rest = cutWord(rest); want == "" {
			return i + 1
		}
	}
	return 0
}

func fits(pattern, word string) bool {
	if pattern[0] == '*' {
		return pattern == "*" || len(word) > len(pattern) && strings.HasSuffix(word, pattern[1:])
	}
	return pattern == word || pattern == "#" && isNumber(word)
}

// startsIn returns the length in words of a language's longest phrase that words start with, or 0.
func (l *lexicon) startsIn(language string, words []string) int {
	longest := 0
	for its, length := range l.matches(words) {
		if language == anyLanguage || its == language {
			longest = max(longest, length)
		}
	}
	return longest
}

// occursIn reports whether words have a phrase of a language.
func (l *lexicon) occursIn(language string, words []string) bool {
	for i := range words {
		if l.startsIn(language, words[i:]) > 0 {
			return true
		}
	}
	return false
}

// endsIn reports whether words end in a phrase of a language.
func (l *lexicon) endsIn(language string, words []string) bool {
	for i := range words {
		if l.startsIn(language, words[i:]) == len(words)-i {
			return true
		}
	}
	return false
}

// afterIn returns words without the phrases of a language that they start with.
func (l *lexicon) afterIn(language string, words []string) []string {
	for length := l.startsIn(language, words); length > 0; length = l.startsIn(language, words) {
		words = words[length:]
	}
	return words
}

func (l *lexicon) starts(words []string) int     { return l.startsIn(anyLanguage, words) }
func (l *lexicon) opens(words []string) bool     { return l.starts(words) > 0 }
func (l *lexicon) in(words []string) bool        { return l.occursIn(anyLanguage, words) }
func (l *lexicon) has(word string) bool          { return l.opens([]string{word}) }
func (l *lexicon) after(words []string) []string { return l.afterIn(anyLanguage, words) }
