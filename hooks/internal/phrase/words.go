// Package phrase reads the few things that can be told from a person's words without a model: which
// sentences they typed and which they pasted, which say that they last, and whether a reply plainly
// agrees. Where it is unsure it says no, as the message is kept word for word anyway.
//
// The words of each language are data, in languages.txt.
package phrase

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// What stands among a sentence's words for other things.
const (
	quoted = "…" // words in quotation marks, which are someone else's
	pause  = "|" // the punctuation between two clauses
)

// Sentence is a piece of a message, with its words folded for matching.
type Sentence struct {
	Text  string // word for word
	Voice Voice

	words []string
}

// Parse folds text into words: lower case, no accents or apostrophes, English contractions spelt
// out. In a script without spaces, each character is a word.
func Parse(text string) Sentence {
	folded := strings.Map(fold, text)
	if quotation, found := strings.CutPrefix(text, "'"); found { // elsewhere it may be an apostrophe
		folded = strings.Map(fold, `"`+strings.Replace(quotation, "' ", `" `, 1))
	}
	words, isPaused := make([]string, 0, len(text)/4+1), false
	for at := 0; at < len(folded); at++ {
		switch c := folded[at]; {
		case inWord(c):
			if isPaused && len(words) > 0 {
				words = append(words, pause)
			}
			end := at + wordLength(folded[at:])
			words, isPaused, at = appendWord(words, strings.Trim(folded[at:end], "_")), false, end-1
		case c == '"' || c == '`':
			if length := strings.IndexByte(folded[at+1:], c); length > 0 && (len(words) > 0 || Key(folded[at+1+length:]) != "") {
				words, at = append(words, quoted), at+length+1
			}
		case strings.IndexByte(",;:().!?", c) >= 0, c == '-' && (at == 0 || !inWord(folded[at-1])):
			isPaused = true
		}
	}
	return Sentence{Text: text, words: words}
}

func inWord(c byte) bool {
	return 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || c == '_' || c >= utf8.RuneSelf
}

// wordLength measures the word that folded text starts with. The point of 0.4 or of main.go is part of it.
func wordLength(text string) int {
	for at, r := range text {
		switch {
		case isUnspaced(r) && at == 0:
			return utf8.RuneLen(r)
		case isUnspaced(r), !inWord(text[at]) && (r != '.' || at+1 == len(text) || !inWord(text[at+1])):
			return at
		}
	}
	return len(text)
}

// isUnspaced reports whether a character is of a script in which spaces do not part the words.
func isUnspaced(r rune) bool {
	return r >= 0x0E00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai) || r == 'ー'
}

func fold(r rune) rune {
	if 'a' <= r && r <= 'z' || r == ' ' {
		return r
	}
	switch r = unicode.ToLower(r); r {
	case '\'', '’', '‘', '´', 'ʼ':
		return -1
	case '“', '”', '„', '«', '»', '「', '」':
		return '"'
	case '—', '–', '…', '，', '、', '：', '；', '。', '！', '？', '،':
		return ','
	case 'ı':
		return 'i'
	case 'ё':
		return 'е'
	}
	switch {
	case r < utf8.RuneSelf:
	case r < 0x250 && unicode.IsLetter(r): // Latin
		if parts := norm.NFD.PropertiesString(string(r)).Decomposition(); parts != nil {
			return rune(parts[0])
		}
	case unicode.IsMark(r) && (r < 0x900 || r >= 0xFE00): // accents and vowel points; later scripts spell with their marks
		return -1
	case !unicode.IsLetter(r) && !unicode.IsMark(r):
		return ' '
	}
	return r
}

// appendWord spells out contractions.
func appendWord(words []string, word string) []string {
	switch word {
	case "":
		return words
	case "cant", "cannot":
		return append(words, "can", "not")
	case "dont", "mustnt", "shouldnt", "isnt", "arent", "doesnt", "didnt", "wasnt", "wouldnt", "couldnt", "havent", "neednt", "wont":
		return append(words, strings.TrimSuffix(word, "nt"), "not")
	case "youre", "theyre":
		return append(words, strings.TrimSuffix(word, "re"), "are")
	case "its", "thats", "theres", "heres":
		return append(words, strings.TrimSuffix(word, "s"), "is")
	case "im":
		return append(words, "i", "am")
	}
	return append(words, word)
}

func firstClause(words []string) []string {
	if end := slices.Index(words, pause); end >= 0 {
		return words[:end]
	}
	return words
}

func lastClause(words []string) []string {
	start := len(words)
	for start > 0 && words[start-1] != pause {
		start--
	}
	return words[start:]
}

func (s Sentence) isQuestion() bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(s.Text, `*_")! `))
	return last == '?' || last == '？' || last == '؟'
}

var requests = lexicon{class: "request"}

// asks reports whether the sentence is a question, and no order that is put as one.
func (s Sentence) asks() bool {
	return s.isQuestion() && !requests.opens(s.words) && !requests.ends(anyLanguage, s.words)
}

// Key is the same for sentences that differ only in case, accents and punctuation.
func Key(text string) string {
	previous := ' '
	return strings.TrimSuffix(strings.Map(func(r rune) rune {
		if r = fold(r); r >= 0 && r < utf8.RuneSelf && !inWord(byte(r)) {
			r = ' '
		}
		if r < 0 || r == ' ' && previous == ' ' {
			return -1
		}
		previous = r
		return r
	}, text), " ")
}

// Mentions reports whether text, a [Key], has a word that begins with keyword, also a Key.
func Mentions(text, keyword string) bool {
	return keyword != "" && (strings.HasPrefix(text, keyword) || strings.Contains(text, " "+keyword))
}

func isNumber(word string) bool { return '0' <= word[0] && word[0] <= '9' }
