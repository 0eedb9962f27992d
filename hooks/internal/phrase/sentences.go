package phrase

import (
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
func Own(message string) []Sentence {
	var sentences []Sentence
	lines := ownLines(message)
	listed := false
	for i := 0; i < len(lines); i++ {
		line, isItem := cutBullet(lines[i])
		if line == "" {
			listed = listed && isItem || listed && i+1 < len(lines) && isBullet(lines[i+1])
			continue
		}
		for i+1 < len(lines) && continues(lines[i], lines[i+1]) {
			i++
			line += " " + lines[i]
		}
		first := len(sentences)
		for _, text := range split(line) {
			sentences = append(sentences, Parse(text))
		}
		sentences[first].listed = listed
		last := &sentences[len(sentences)-1]
		if !isHeading(line) {
			continue
		}
		before := len(sentences) - 1
		if listed = rulesHeading.in(last.words) && len(last.words) <= 10 && !last.governs(); listed {
			sentences = sentences[:before]
		} else if items := listAfter(lines[i+1:]); strings.Join(items, "") != "" && (last.governs() || last.Force() != NoRule) {
			*last = Parse(strings.TrimSpace(last.Text + "\n" + strings.Join(items, "\n")))
			last.listed = true
			i += len(items)
		} else if strings.HasPrefix(line, "# ") && len(lines) > 1 { // a comment of a pasted file
			sentences = sentences[:first]
		}
	}
	return sentences
}

var (
	rulesHeading = lexicon{list: `rules, rule, constraints, restrictions, standing orders, guidelines, limits,
		policy, requirements, things to remember, keep in mind, kurallar, kurallari, kural`}
	governing = lexicon{list: "never, not, donts, avoid, off limits, forbidden, banned, no go, stay out, keep out, always, yasak, asla"}
)

// governs reports whether a heading gives its items their meaning, as "Never enter:" does.
func (s Sentence) governs() bool { return governing.in(s.words) }

func isHeading(line string) bool {
	return strings.HasSuffix(strings.TrimRight(line, "*_"), ":") || line[0] == '#'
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

var dangling = lexicon{list: "the, a, an, to, of, and, or, not, never, than, into, with, unless, when, if"}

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
		case line[i] == ' ':
			if i-start > maxSentence || !inQuotes && endsSentence(line[space:i], line[i+1:]) {
				sentences, start = append(sentences, strings.TrimSpace(line[start:i])), i+1
			}
			space = i + 1
		}
	}
	return append(sentences, strings.TrimSpace(line[start:]))
}

func endsSentence(word, rest string) bool {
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

// ownLines returns the message's lines, trimmed, with an empty one in place of what was pasted.
func ownLines(message string) []string {
	var lines []string
	var closer string // ends the fence or tag that is open
	pasted, afterLog := false, false
	for rest := message; rest != ""; {
		var raw string
		raw, rest, _ = strings.Cut(rest, "\n")
		line := strings.TrimSpace(raw)
		if closer == "" {
			closer, line = opens(line, rest)
		}
		if closer != "" {
			var closed bool
			if _, line, closed = strings.Cut(line, closer); closed {
				closer = ""
			}
			line, pasted = strings.TrimSpace(strings.TrimLeft(line, "`~")), false
		}
		machine := line != "" && (isMachine(line) || afterLog && raw[0] <= ' ' && !isBullet(line))
		switch {
		case line == "":
			pasted = pasted && len(lines) > 0 && lines[len(lines)-1] != ""
		case machine, pasted && !resumesOwn(line, afterLog, rest):
			line, pasted = "", pasted || strings.HasPrefix(line, "$ ")
		default:
			line, pasted = cutPaste(line)
		}
		afterLog = machine
		if line != "" || len(lines) > 0 && lines[len(lines)-1] != "" {
			lines = append(lines, strings.Split(line, "\n")...)
		}
	}
	return lines
}

// opens returns what closes the fence or tag that line starts, and the rest of the line.
func opens(line, rest string) (closer, remainder string) {
	for _, fence := range []string{"```", "~~~", `"""`} {
		if strings.HasPrefix(line, fence) {
			return fence, strings.TrimLeft(line, fence[:1])
		}
	}
	if end := strings.IndexAny(line, " >"); end > 1 && line[0] == '<' && !rulesHeading.has(line[1:end]) && line[1:end] != "instructions" {
		if closer = "</" + line[1:end] + ">"; strings.Contains(line, closer) || strings.Contains(rest, closer) {
			return closer, line
		}
	}
	return "", line
}

// resumesOwn reports whether the writer speaks again, with no empty line after what they pasted.
func resumesOwn(line string, afterLog bool, rest string) bool {
	return afterLog && strings.TrimSpace(rest) == "" || addressing.starts(Parse(line).words) > 0
}

var (
	addressing = lexicon{list: "anyway, so, also, from now on, and never, and do not, can you, could you, what, why"}
	pasting    = lexicon{list: `log, logs, output, error, errors, trace, traceback, stacktrace, stderr, stdout, says, said,
		reads, prints, printed, shows, wrote, got this, get this, getting this, pasted, pasting, excerpt, email, hata, cikti`}
	speaking = lexicon{list: "i said, i wrote, as said, that said, rule, rules"}
)

// cutPaste takes off what follows "the log says:", and reports whether the lines after it are the paste.
func cutPaste(line string) (own string, pasteFollows bool) {
	colon := strings.Index(line+" ", ": ")
	if colon < 0 {
		return line, false
	}
	sentences := split(line[:colon])
	intro := Parse(sentences[len(sentences)-1])
	if !pasting.in(intro.words) || speaking.in(intro.words) || intro.Force() != NoRule || isCommand(intro.words) && colon+1 < len(line) {
		return line, false
	}
	if rest := strings.TrimSpace(line[colon+1:]); rest != "" {
		return strings.Join(append([]string{line[:colon]}, split(rest)[1:]...), "\n"), false
	}
	return line, true
}

// isMachine reports whether a line is a quotation, a log record, code, or a line of our own block.
func isMachine(line string) bool {
	for _, prefix := range []string{
		">", "$ ", "//", "/*", "#!", "#include", "{", "}", "|", "+++", "---", "@@", "Traceback", "File \"", "npm ", "def ", "E: ", "W: ",
		"The user said:", "In an earlier conversation", "Agreed:", "Pinned", "Open tasks:", "- [x]", "- [!]", "**Ask user:**",
	} {
		if strings.HasPrefix(line, prefix) {
			return true
		}
	}
	if strings.ContainsAny(line[len(line)-1:], "{}") || strings.HasSuffix(line, ");") || strings.Contains(line, " := ") {
		return true
	}
	fields := strings.Fields(line[:min(len(line), 80)])
	return len(fields) > 0 && (isLogRecord(fields) || isLogOpening(fields[0]) || isAssignment(fields))
}

// isLogRecord looks for a log's field before the first plain word, as "Never ignore ERROR lines" is no log.
func isLogRecord(fields []string) bool {
	const months = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"
	for _, field := range fields[:min(len(fields), 4)] {
		if isLogField(field) {
			return true
		}
		if strings.TrimFunc(field, unicode.IsLetter) == "" && (len(field) != 3 || !strings.Contains(months, field)) {
			break
		}
	}
	return false
}

// isLogField knows a severity, a time to the second, and a place in a source file.
func isLogField(field string) bool {
	switch strings.Trim(field, "[]():") {
	case "INFO", "WARN", "ERROR", "DEBUG", "FATAL", "TRACE", "ERR", "CRIT":
		return true
	}
	return strings.HasPrefix(field, "level=") || strings.HasSuffix(field, "]:") ||
		strings.Count(field, ":") >= 2 && strings.ContainsAny(field, "0123456789") && !strings.ContainsAny(field, "-/") ||
		len(field) >= len("2027-01-02T10:41") && field[4] == '-' && field[10] == 'T'
}

func isLogOpening(field string) bool {
	switch field {
	case "error:", "Error:", "warning:", "fatal:", "panic:", "hint:", "usage:", "Usage:", "[", "[WARNING]", "[warn]", "[error]", "[info]":
		return true
	}
	return endsWith(field, "Error:", "Exception:", "Warning:") ||
		field[0] == '[' && strings.ContainsAny(field, "0123456789_") && strings.HasSuffix(field, "]") ||
		strings.HasSuffix(field, ":") && strings.ContainsAny(field, "_/.") && !strings.EqualFold(field, "p.s.:")
}

func isAssignment(fields []string) bool {
	return len(fields) > 1 && fields[1] == "=" || strings.Contains(fields[0], "=") || strings.Contains(fields[0], `("`)
}
