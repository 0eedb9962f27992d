package phrase

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxSentence is the length in bytes past which a run of words is read in pieces.
	maxSentence = 1000
	// wrapWidth is the shortest line that an editor, and not its writer, may have broken.
	wrapWidth = 55
)

// Own returns the sentences of a message that its writer said, leaving out what they pasted or
// quoted: code, logs, tagged blocks and lines after ">". A list stays with the order that heads it.
func Own(message string) []Sentence { return parse(ownUnparsed(message)) }

func parse(sentences []Sentence) []Sentence {
	for i, s := range sentences {
		sentences[i] = Parse(s.Text)
	}
	return sentences
}

// ownUnparsed is [Own] for a caller that may not need the words of every sentence.
func ownUnparsed(message string) []Sentence {
	var lines []string
	for _, line := range readLines(message) {
		if line.own != "" || len(lines) > 0 && lines[len(lines)-1] != "" {
			lines = slices.AppendSeq(lines, strings.SplitSeq(line.own, "\n"))
		}
	}
	sentences := make([]Sentence, 0, len(lines)+1)
	for i := 0; i < len(lines); i++ {
		line, _ := cutBullet(lines[i])
		if line == "" {
			continue
		}
		for i+1 < len(lines) && continues(lines[i], lines[i+1]) {
			i++
			line += " " + lines[i]
		}
		for _, text := range split(line) {
			sentences = append(sentences, Sentence{Text: text})
		}
		if last := &sentences[len(sentences)-1]; isHeading(line) && Parse(last.Text).gives() {
			items := listAfter(lines[i+1:])
			last.Text = strings.TrimSpace(last.Text + "\n" + strings.Join(items, "\n"))
			i += len(items)
		}
	}
	return sentences
}

func isHeading(line string) bool {
	return strings.HasSuffix(strings.TrimRight(line, "*_"), ":")
}

// listAfter returns the lines of the list that lines start with, as far as one sentence has room.
func listAfter(lines []string) []string {
	size := 0
	for i, line := range lines {
		isItem := isBullet(line) || line != "" && !strings.Contains(line, ": ") && (i == 0 || lines[i-1] != "" && !isBullet(lines[i-1]))
		if size += len(line); size > maxSentence || !isItem && (i > 0 || line != "") {
			return lines[:i]
		}
	}
	return lines
}

func isBullet(line string) bool {
	_, found := cutBullet(line)
	return found
}

// cutBullet takes "-", "*", "•", "1." or "1)" off the front of a line.
func cutBullet(line string) (rest string, found bool) {
	marker, rest, _ := strings.Cut(line, " ")
	number := strings.TrimLeft(marker, "0123456789")
	if marker == "-" || marker == "*" || marker == "+" || marker == "•" || number != marker && (number == "." || number == ")") {
		return strings.TrimSpace(rest), true
	}
	return line, false
}

// continues reports whether next is the rest of a sentence that was wrapped.
func continues(line, next string) bool {
	first, _ := utf8.DecodeRuneInString(next)
	if !unicode.IsLower(first) || strings.ContainsAny(line[len(line)-1:], ".!?:") {
		return false
	}
	lastWord := strings.ToLower(line[strings.LastIndexByte(line, ' ')+1:])
	return len(line) >= wrapWidth || strings.HasSuffix(line, ",") || dangling.has(lastWord)
}

var dangling = lexicon{class: "dangling"}

// split cuts a line after each full stop, question mark or exclamation mark that ends a sentence.
func split(line string) []string {
	var sentences []string
	start, space, inQuotes := 0, 0, false
	for i := range len(line) {
		switch {
		case line[i] == '"':
			inQuotes = !inQuotes && strings.IndexByte(line[i+1:min(len(line), i+maxSentence)], '"') >= 0
		case line[i] == 0xE2 && strings.HasPrefix(line[i:], "“"):
			inQuotes = strings.Contains(line[i:min(len(line), i+maxSentence)], "”")
		case line[i] == 0xE2 && strings.HasPrefix(line[i:], "”"):
			inQuotes = false
		case line[i] >= 0xE3 && !inQuotes && i+len("。") < len(line) && isWideStop(line[i:]):
			sentences, start = append(sentences, strings.TrimSpace(line[start:i+len("。")])), i+len("。")
		case line[i] == ' ' && i >= start:
			if i-start > maxSentence || !inQuotes && (space > 0 || !isBullet(line)) && endsSentence(line[space:i], line[i+1:]) {
				sentences, start = append(sentences, strings.TrimSpace(line[start:i])), i+1
			}
			space = i + 1
		}
	}
	return slices.DeleteFunc(append(sentences, strings.TrimSpace(line[start:])), func(text string) bool { return text == "" && line != "" })
}

// isWideStop knows the marks that end a sentence in a script without spaces.
func isWideStop(text string) bool {
	return strings.HasPrefix(text, "。") || strings.HasPrefix(text, "！") || strings.HasPrefix(text, "？")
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
