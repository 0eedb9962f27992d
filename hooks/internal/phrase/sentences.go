package phrase

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxSentence is the length in bytes past which a run of words is read in pieces.
const maxSentence = 1000

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return strings.TrimRightFunc(line, unicode.IsSpace)
}

// cutBullet takes "-", "*", "•", "1." or "1)" off the front of a line.
func cutBullet(line string) string {
	marker, rest, _ := strings.Cut(line, " ")
	number := strings.TrimLeft(marker, "0123456789")
	if rest != "" && (marker == "-" || marker == "*" || marker == "+" || marker == "•" || number != marker && (number == "." || number == ")")) {
		return strings.TrimSpace(rest)
	}
	return line
}

// wrappedLength measures the line that text starts with, and those that were broken off it.
func wrappedLength(text string) int {
	line := firstLine(text)
	for length := len(line); ; {
		_, rest, _ := strings.Cut(text[length:], "\n")
		rest = strings.TrimLeft(rest, " \t")
		next := firstLine(rest)
		if !wraps(line, next) || isMachine(next) {
			return length
		}
		line, length = next, len(text)-len(rest)+len(next)
	}
}

// wraps reports whether an editor, and not the writer, may have parted two lines.
func wraps(line, next string) bool {
	const width = 55 // bytes
	first, _ := utf8.DecodeRuneInString(next)
	return unicode.IsLower(first) && !strings.ContainsAny(line[len(line)-1:], ".!?:") && (len(line) >= width || line[len(line)-1] == ',')
}

// firstSentence cuts a line after the first full stop, question mark or exclamation mark that ends a sentence.
func firstSentence(line string) string {
	word := len(line) - len(cutBullet(line))
	for i := word; i < len(line); i++ {
		rest := line[i:min(len(line), i+maxSentence)]
		switch {
		case line[i] == '"':
			i += strings.IndexByte(rest[1:], '"') + 1
		case line[i] == 0xE2 && strings.HasPrefix(rest, "“"):
			i += max(0, strings.Index(rest, "”"))
		case line[i] >= 0xE3 && (strings.HasPrefix(rest, "。") || strings.HasPrefix(rest, "！") || strings.HasPrefix(rest, "？")):
			return line[:i+len("。")]
		case line[i] == ' ':
			if i > maxSentence || endsSentence(line[word:i], rest[1:]) {
				return strings.TrimSpace(line[:i])
			}
			word = i + 1
		}
	}
	return line
}

func endsSentence(word, rest string) bool {
	if word == "" || 'a' <= word[len(word)-1] && word[len(word)-1] <= 'z' { // as most do
		return false
	}
	bare := strings.TrimRight(word, `"”)*_`)
	if bare == "" || !strings.ContainsAny(bare[len(bare)-1:], ".!?") {
		return false
	}
	next, _ := utf8.DecodeRuneInString(rest)
	switch strings.ToLower(strings.TrimLeft(bare, "(")) {
	case "e.g.", "i.e.", "dr.", "mr.", "mrs.", "ms.", "prof.", "st.", "vs.", "approx.", "incl.", "t.":
		return false
	case "no.", "max.", "min.", "fig.", "rm.":
		return !unicode.IsDigit(next)
	case "etc.", "a.m.", "p.m.":
		return unicode.IsUpper(next)
	}
	return !unicode.IsLower(next) || bare == word && !strings.HasSuffix(bare, "...")
}

// Join returns sentences as one text.
func Join(sentences []Sentence) string {
	texts := make([]string, len(sentences))
	for i, s := range sentences {
		texts[i] = s.Text
	}
	return strings.Join(texts, " ")
}
