package phrase

import (
	_ "embed"
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

//go:embed languages.txt
var languages string

// A lexicon is a set of phrases, indexed on first use: a list with commas between, or else a class
// of languages.txt, which tells how they are written.
type lexicon struct {
	list, class string

	once  sync.Once
	index map[string][]entry // by first word
	// Most look-ups end at these: which slots a first word has, and which last bytes an ending.
	slots     [slots]bool
	lastBytes [256]bool
	endings   []entry // those whose first word is "*" and an ending
}

type entry struct {
	language    string
	first, rest string
}

const slots = 1 << 10

// anyLanguage matches the phrases of every language.
const anyLanguage = ""

func (l *lexicon) entries() iter.Seq[entry] {
	return func(yield func(entry) bool) {
		list := func(language, phrases string) bool {
			for phrase := range strings.SplitSeq(phrases, ",") {
				phrase = strings.TrimSpace(phrase)
				first, _, _ := strings.Cut(phrase, " ")
				if r, size := utf8.DecodeRuneInString(phrase); isUnspaced(r) {
					first = phrase[:size]
				}
				if phrase != "" && !yield(entry{language, first, strings.TrimLeft(phrase[len(first):], " ")}) {
					return false
				}
			}
			return true
		}
		if l.class == "" {
			list(anyLanguage, l.list)
			return
		}
		var language string
		for line := range strings.Lines(languages) {
			if line[0] == '[' {
				language = line
			} else if rest, found := strings.CutPrefix(line, l.class); found && rest[0] == ':' && !list(language, rest[1:]) {
				return
			}
		}
	}
}

func (l *lexicon) build() {
	l.index = make(map[string][]entry, 32)
	for e := range l.entries() {
		if e.first[0] == '*' || e.first == "#" {
			l.endings, l.lastBytes[e.first[len(e.first)-1]] = append(l.endings, e), true
		} else {
			l.index[e.first], l.slots[slot(e.first)] = append(l.index[e.first], e), true
		}
	}
}

func slot(word string) int {
	return (int(word[0])*131 + int(word[len(word)/2])*31 + int(word[len(word)-1])*17 + len(word)*59) % slots
}

// mayStart rules out, at little cost, most words that start no phrase.
func (l *lexicon) mayStart(words []string) bool {
	if l.once.Do(l.build); len(words) == 0 || words[0] == "" {
		return false
	}
	word := words[0]
	return l.slots[slot(word)] || l.lastBytes[word[len(word)-1]] || l.lastBytes['#'] && isNumber(word)
}

// matches yields the language and the length in words of each phrase that words start with.
func (l *lexicon) matches(words []string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		if !l.mayStart(words) {
			return
		}
		for _, entries := range [...][]entry{l.index[words[0]], l.endings} {
			for _, e := range entries {
				if length := e.match(words); length > 0 && !yield(e.language, length) {
					return
				}
			}
		}
	}
}

func (e entry) match(words []string) int {
	if !fits(e.first, words[0]) {
		return 0
	}
	length := 1
	for rest := e.rest; rest != ""; length++ {
		want, _, _ := strings.Cut(rest, " ")
		if r, size := utf8.DecodeRuneInString(rest); isUnspaced(r) {
			want = rest[:size]
		}
		if length == len(words) || !fits(want, words[length]) {
			return 0
		}
		rest = strings.TrimLeft(rest[len(want):], " ")
	}
	return length
}

func fits(pattern, word string) bool {
	switch pattern[0] {
	case '*':
		return len(word) > len(pattern) && word[len(word)-1] == pattern[len(pattern)-1] && strings.HasSuffix(word, pattern[1:]) || pattern == "*"
	case '#':
		return isNumber(word)
	}
	return pattern == word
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

func (l *lexicon) starts(words []string) int { return l.startsIn(anyLanguage, words) }

// occursIn reports whether words have a phrase of a language.
func (l *lexicon) occursIn(language string, words []string) bool {
	for i := range words {
		if l.startsIn(language, words[i:]) > 0 {
			return true
		}
	}
	return false
}

func (l *lexicon) in(words []string) bool { return l.occursIn(anyLanguage, words) }

func (l *lexicon) has(word string) bool { return l.starts([]string{word}) > 0 }

// ends reports whether words end in a phrase of a language.
func (l *lexicon) ends(language string, words []string) bool {
	for i := range slices.Backward(words) {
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

func (l *lexicon) after(words []string) []string { return l.afterIn(anyLanguage, words) }
