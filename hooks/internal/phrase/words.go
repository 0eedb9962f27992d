// Package phrase reads what a person wrote, in English or Turkish: which sentences are their own,
// which of those lay down a rule or lift one, and whether a reply agrees to a proposal.
//
// It works from word lists and word order, with no model and no regular expression. Where it is
// unsure it keeps a sentence, because a lost prohibition costs more than a needless line.
package phrase

import (
	"slices"
	"strings"
	"sync"
	"unicode"
)

// quoted stands for words in quotation marks, which are someone else's.
const quoted = "…"

// Sentence is a piece of a message, with its words folded for matching.
type Sentence struct {
	Text string // word for word

	words   []string
	clauses []int // the index of each word that follows punctuation, and 0
	listed  bool  // it stands under a heading such as "Rules:"
}

// Parse folds text into words: lower case, no accents or apostrophes, contractions spelt out.
func Parse(text string) Sentence {
	s := Sentence{Text: text, words: make([]string, 0, len(text)/4+1), clauses: make([]int, 1, 4)}
	folded := strings.Map(fold, text)
	for at := 0; at < len(folded); at++ {
		switch c := folded[at]; {
		case inWord(c):
			end := at
			for end < len(folded) && (inWord(folded[end]) || joins(folded, end)) {
				end++
			}
			s.add(folded[at:end])
			at = end - 1
		case c == '"' || c == '`':
			if length := strings.IndexByte(folded[at+1:], c); length > 0 && s.reports(folded[at+1:at+1+length]) {
				s.words = append(s.words, quoted)
				at += length + 1
			}
		case strings.IndexByte(",;:().!?\n", c) >= 0, c == '-' && (at == 0 || !inWord(folded[at-1])):
			if s.clauses[len(s.clauses)-1] < len(s.words) {
				s.clauses = append(s.clauses, len(s.words))
			}
		}
	}
	return s
}

// reports tells a quotation of someone else's words from a name or the user's own rule in quotes.
func (s *Sentence) reports(quotation string) bool {
	return len(s.words) > 0 && strings.Contains(quotation, " ") && !ownQuotation.in(s.words) &&
		!slices.ContainsFunc(s.words, func(word string) bool { return word == "never" || word == "avoid" })
}

var ownQuotation = lexicon{list: "rule, rules, remember, i said, i told you, i repeat, kural"}

func inWord(c byte) bool {
	return 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || c == '_' || c >= 0x80
}

// joins reports whether text[at] is the point of 0.4 or of main.go.
func joins(text string, at int) bool {
	return text[at] == '.' && at+1 < len(text) && inWord(text[at+1])
}

func fold(r rune) rune {
	if 'a' <= r && r <= 'z' || r == ' ' {
		return r
	}
	switch r = unicode.ToLower(r); r {
	case '\'', '’', '‘', '´', 'ʼ', '\u0307':
		return -1
	case '“', '”', '„', '«', '»':
		return '"'
	case '—', '–', '…':
		return ','
	case 'ı', 'î':
		return 'i'
	case 'ş':
		return 's'
	case 'ç':
		return 'c'
	case 'ğ':
		return 'g'
	case 'ö':
		return 'o'
	case 'ü', 'û':
		return 'u'
	case 'â':
		return 'a'
	}
	if r >= 0x80 && !unicode.IsLetter(r) {
		return ' '
	}
	return r
}

// add appends a word, spelling out contractions and mending the usual slips.
func (s *Sentence) add(word string) {
	if word[0] == '_' || word[len(word)-1] == '_' {
		word = strings.Trim(word, "_")
	}
	switch word {
	case "":
	case "dont", "donot", "dnt", "dontt", "dnot", "dotn":
		s.words = append(s.words, "do", "not")
	case "cant", "cannot":
		s.words = append(s.words, "can", "not")
	case "wont":
		s.words = append(s.words, "will", "not")
	case "mustnt", "shouldnt", "isnt", "arent", "doesnt", "didnt", "wasnt", "wouldnt", "couldnt", "havent", "neednt":
		s.words = append(s.words, strings.TrimSuffix(word, "nt"), "not")
	case "youre", "theyre":
		s.words = append(s.words, strings.TrimSuffix(word, "re"), "are")
	case "its", "thats", "theres":
		s.words = append(s.words, strings.TrimSuffix(word, "s"), "is")
	case "im":
		s.words = append(s.words, "i", "am")
	case "u":
		s.words = append(s.words, "you")
	case "pls", "plz", "plese", "pleas":
		s.words = append(s.words, "please")
	default:
		s.words = append(s.words, mend(word))
	}
}

// mend returns the word of an order that a word is one slip of the fingers from, or else the word.
func mend(word string) string {
	for _, meant := range [...]string{"never", "always", "avoid"} {
		if word[0] == meant[0] && isSlip(word, meant) && word != "newer" && word != "avoids" && word != "avid" {
			return meant
		}
	}
	return word
}

// isSlip reports whether a letter added, dropped, changed or swapped turns typed into meant.
func isSlip(typed, meant string) bool {
	for typed != "" && meant != "" && typed[0] == meant[0] {
		typed, meant = typed[1:], meant[1:]
	}
	for typed != "" && meant != "" && typed[len(typed)-1] == meant[len(meant)-1] {
		typed, meant = typed[:len(typed)-1], meant[:len(meant)-1]
	}
	return len(typed) <= 1 && len(meant) <= 1 || len(typed) == 2 && len(meant) == 2 && typed[0] == meant[1] && typed[1] == meant[0]
}

// clause returns the words of the nth clause.
func (s Sentence) clause(n int) []string {
	if n+1 < len(s.clauses) {
		return s.words[s.clauses[n]:s.clauses[n+1]]
	}
	return s.words[s.clauses[n]:]
}

// Key is the same for sentences that differ only in case, accents and punctuation.
func Key(text string) string {
	return strings.Join(strings.FieldsFunc(strings.Map(fold, text), func(r rune) bool { return r < 0x80 && !inWord(byte(r)) }), " ")
}

// Mentions reports whether text, a [Key], has a word that begins with keyword, also a Key.
func Mentions(text, keyword string) bool {
	return keyword != "" && (strings.HasPrefix(text, keyword) || strings.Contains(text, " "+keyword))
}

// A lexicon is a list of phrases, separated by commas and indexed on first use. After its first
// word, a phrase may have "*" for any word, "*ing" for one with that ending and "#" for a number.
type lexicon struct {
	list string

	once  sync.Once
	index map[string][]string // first word to the rest of each phrase
	maybe []bool              // by [slot] of the first words: most look-ups end here
}

// starts returns the length in words of the longest phrase that words start with, or 0.
func (l *lexicon) starts(words []string) int {
	if l.once.Do(l.build); len(words) == 0 || !l.maybe[slot(words[0])] {
		return 0
	}
	longest := 0
	for _, rest := range l.index[words[0]] {
		longest = max(longest, match(rest, words))
	}
	return longest
}

func (l *lexicon) build() {
	l.index, l.maybe = make(map[string][]string, strings.Count(l.list, ",")), make([]bool, slots)
	for phrase := range strings.SplitSeq(l.list, ",") {
		first, rest, _ := strings.Cut(strings.TrimSpace(phrase), " ")
		l.index[first], l.maybe[slot(first)] = append(l.index[first], rest), true
	}
}

const slots = 1 << 10

func slot(word string) int {
	if word == "" {
		return 0
	}
	return (int(word[0])*131 + int(word[len(word)-1])*17 + len(word)*59) % slots
}

func match(rest string, words []string) int {
	length := 1
	for ; rest != ""; length++ {
		var want string
		if want, rest, _ = strings.Cut(rest, " "); length == len(words) {
			return 0
		}
		word := words[length]
		if word != want && (want != "#" || !isNumber(word)) && (want[0] != '*' || !strings.HasSuffix(word, want[1:])) {
			return 0
		}
	}
	return length
}

// find returns where the first phrase is in words, or -1.
func (l *lexicon) find(words []string) int {
	for i := range words {
		if l.starts(words[i:]) > 0 {
			return i
		}
	}
	return -1
}

func (l *lexicon) in(words []string) bool { return l.find(words) >= 0 }

func (l *lexicon) has(word string) bool { return l.starts([]string{word}) > 0 }

// after returns words without the phrases that they start with.
func (l *lexicon) after(words []string) []string {
	for length := l.starts(words); length > 0; length = l.starts(words) {
		words = words[length:]
	}
	return words
}

func isNumber(word string) bool { return '0' <= word[0] && word[0] <= '9' }

func endsWith(word string, endings ...string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return len(word) > len(ending) && strings.HasSuffix(word, ending) })
}
