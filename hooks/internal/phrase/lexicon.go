package phrase

import (
	_ "embed"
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

	once  sync.Once
	slots [64][]entry // by their first words
}

type entry struct {
	first, rest string // words
	language    language
}

// A language is the number of a section of languages.txt, from 1, or anyLanguage to match them all.
type language int

const anyLanguage language = 0

var lines = sync.OnceValue(func() []string { return strings.Split(languages, "\n") })

func (l *lexicon) build() {
	var section language
	for _, line := range lines() {
		if phrases, found := strings.CutPrefix(line, l.class); found && phrases[0] == ':' {
			for phrase := range strings.SplitSeq(phrases[1:], ",") {
				l.add(section, strings.TrimSpace(phrase))
			}
		} else if strings.HasPrefix(line, "[") {
			section++
		}
	}
}

func (l *lexicon) add(language language, phrase string) {
	if first, rest := cutWord(phrase); first != "" {
		l.slots[slot(first)] = append(l.slots[slot(first)], entry{first, rest, language})
	}
}

// cutWord cuts a phrase after its first word.
func cutWord(phrase string) (word, rest string) {
	word, _, _ = strings.Cut(phrase, " ")
	if r, size := utf8.DecodeRuneInString(phrase); isUnspaced(r) {
		word = phrase[:size]
	}
	return word, strings.TrimPrefix(phrase[len(word):], " ")
}

// slot goes by a word's last two bytes, which it shares with a pattern such as "*ed". Patterns with
// less to go by are in slot 0, which every word is tried against.
func slot(word string) uint8 {
	if n := len(word); word != "#" && (word[0] != '*' || n > 2) {
		return max((word[n-1]*29+word[max(n-2, 0)])%64, 1)
	}
	return 0
}

// starts returns the length in words of a language's longest phrase that words start with, or 0.
func (l *lexicon) starts(language language, words []string) (longest int) {
	if l.once.Do(l.build); len(words) == 0 {
		return 0
	}
	for _, entries := range [...][]entry{l.slots[slot(words[0])], l.slots[0]} {
		for _, e := range entries {
			for i := 0; (language == anyLanguage || e.language == language) && i < len(words) && fits(e.first, words[i]); i++ {
				if e.first, e.rest = cutWord(e.rest); e.first == "" {
					longest = max(longest, i+1)
					break
				}
			}
		}
	}
	return longest
}

func fits(pattern, word string) bool {
	if pattern[0] == '*' {
		return pattern == "*" && word != pause || len(word) > len(pattern) && strings.HasSuffix(word, pattern[1:])
	}
	return pattern == word || pattern == "#" && isNumber(word)
}

// occurs reports whether words have a phrase of a language.
func (l *lexicon) occurs(language language, words []string) bool {
	for len(words) > 0 && l.starts(language, words) == 0 {
		words = words[1:]
	}
	return len(words) > 0
}

// ends reports whether words end in a phrase of a language.
func (l *lexicon) ends(language language, words []string) bool {
	for l.starts(language, words) < len(words) {
		words = words[1:]
	}
	return len(words) > 0
}

// skip returns words without the phrases of a language that they start with, and the pauses among those.
func (l *lexicon) skip(language language, words []string) []string {
	for len(words) > 0 && (words[0] == pause || l.starts(language, words) > 0) {
		words = words[max(1, l.starts(language, words)):]
	}
	return words
}

func (l *lexicon) opens(words []string) bool     { return l.starts(anyLanguage, words) > 0 }
func (l *lexicon) in(words []string) bool        { return l.occurs(anyLanguage, words) }
func (l *lexicon) after(words []string) []string { return l.skip(anyLanguage, words) }
