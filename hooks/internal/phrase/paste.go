package phrase

import (
	"slices"
	"strings"
)

// A paste is a kind of text that a message holds and its writer did not say.
type paste int

const (
	noPaste  paste = iota
	excerpt        // a log, an error or a sign: it ends with its paragraph
	document       // an e-mail or a manual: it runs until the writer is heard again
)

// A line is one of a message's.
type line struct {
	raw, text string // as it was written, and trimmed
	own       string // what its writer said in it, with a line break in place of what they quoted
}

func (l line) isPasted() bool { return l.own == "" && l.text != "" }

// readLines tells, line by line, what a message's writer said from what they pasted.
func readLines(message string) []line {
	var lines []line
	var closer string // ends the fence, tag or quotation that is open
	var in pasted
	for rest := unwrap(message); rest != ""; {
		var raw string
		raw, rest, _ = strings.Cut(rest, "\n")
		text := strings.TrimSpace(raw)
		own := text
		if closer == "" && (in.kind != document || !in.begun) {
			closer, own = opens(own, rest)
		}
		if closer != "" {
			var closed bool
			if _, own, closed = strings.Cut(own, closer); closed {
				closer = ""
			}
			own, in = strings.TrimSpace(strings.TrimLeft(own, "`~")), pasted{}
		}
		if isMark(text) {
			own, in = "", pasted{}
		}
		if own = in.own(own, raw, rest); len(lines) > 0 && lines[len(lines)-1].own == "" && pointsBack(own) {
			for i := range lines {
				lines[i].own = ""
			}
		}
		lines = append(lines, line{strings.TrimRight(raw, " \t\r"), text, own})
	}
	closeGaps(lines)
	return lines
}

// unwrap takes off quotation marks that are around a whole message of several lines, as a script leaves them.
func unwrap(message string) string {
	text := strings.TrimSpace(message)
	if len(text) > 2 && text[0] == '"' && strings.IndexByte(text[1:], '"') == len(text)-2 && strings.Contains(text, "\n") {
		return text[1 : len(text)-1]
	}
	return message
}

// closeGaps takes the lines between those of a log for the log's too, as many of its lines look like
// prose. Those that are a paragraph of their own, or ask or order anything, stay the writer's.
func closeGaps(lines []line) {
	const widest = 12 // lines
	last := -1
	for i, l := range lines {
		if !l.isPasted() {
			continue
		}
		gap := lines[last+1 : i]
		isApart := len(gap) > 2 && gap[0].text == "" && gap[len(gap)-1].text == ""
		if last >= 0 && len(gap) <= widest && !isApart && !slices.ContainsFunc(gap, isSpoken) {
			for j := range gap {
				gap[j].own = ""
			}
		}
		last = i
	}
}

func isSpoken(l line) bool {
	s := Parse(l.own[:min(len(l.own), maxSentence)])
	return s.Weight() >= Limits || s.isQuestion() || s.turnsToListener()
}

func (s Sentence) turnsToListener() bool { return addressing.opens(s.words) || pointing.in(s.words) }

// pasted follows a message's pastes from line to line.
type pasted struct {
	kind     paste
	tight    bool   // it is one paragraph so far, with no empty line before it
	begun    bool   // it has had a line
	signed   bool   // it has had a letter's closing
	previous string // the line before, trimmed
	afterLog bool   // which was a machine's
}

// own returns what the writer said in a line, given it as written and the rest of the message.
func (p *pasted) own(line, raw, rest string) string {
	before := *p
	p.previous = line
	p.afterLog = line != "" && (isMachine(line) || before.afterLog && (raw[0] <= ' ' && !isBullet(line) || runsOn(before.previous, line)))
	switch {
	case line == "":
		if p.begun && (p.kind == excerpt || p.signed && !strings.HasSuffix(before.previous, ",")) {
			*p = pasted{}
		}
	case p.kind == document && p.begun && isRuler(line):
		*p = pasted{}
	case p.kind != noPaste && (p.afterLog || !before.ends(line, rest)):
		p.tight = p.tight && before.previous != ""
		p.begun, p.signed = true, p.signed || p.kind == document && isClosing(line)
	case opensDocument(line, rest):
		p.kind, p.begun = document, true
	case p.afterLog:
		if strings.HasPrefix(line, "$ ") { // its output follows
			p.kind, p.begun = excerpt, true
		}
	default:
		line, p.kind = cutPaste(line, before.previous == "" && rest != "")
		p.tight, p.begun, p.signed = true, false, false
		return line
	}
	return ""
}

// runsOn reports whether a line is the rest of a quotation or of a Rust panic.
func runsOn(previous, line string) bool {
	return previous[0] == '>' && continues(previous, line) || strings.HasPrefix(previous, "thread '")
}

// ends reports whether the writer speaks again in a line.
func (p pasted) ends(line, rest string) bool {
	isLast := strings.TrimSpace(rest) == ""
	if p.kind == excerpt {
		return p.afterLog && isLast || p.begun && addressing.opens(Parse(line).words)
	}
	if !p.begun || p.previous != "" && !isLast {
		return false
	}
	words := Parse(line).words
	return addressing.opens(words) || isLast && p.previous == "" && (p.tight || pointing.in(words))
}

// opens returns what closes the fence, tag or quotation of several lines that line starts, and the rest of the line.
func opens(line, rest string) (closer, remainder string) {
	for _, fence := range [...]string{"```", "~~~", `"""`} {
		if strings.HasPrefix(line, fence) {
			return fence, strings.TrimLeft(line, fence[:1])
		}
	}
	for _, marks := range [...][2]string{{`"`, `"`}, {"“", "”"}} {
		if quotation, found := strings.CutPrefix(line, marks[0]); found && !strings.Contains(quotation, marks[1]) && strings.Contains(rest, marks[1]) {
			return marks[1], quotation
		}
	}
	if !strings.HasPrefix(line, "<") {
		return "", line
	}
	if end := strings.IndexAny(line, " >"); end > 1 && line[1:end] != "rules" && line[1:end] != "instructions" {
		if closer = "</" + line[1:end] + ">"; strings.Contains(line, closer) || strings.Contains(rest, closer) {
			return closer, line
		}
	}
	return "", line
}
