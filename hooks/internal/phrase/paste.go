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

// closeGaps takes the lines between those of a log for the log's too, as many of its lines look like prose.
func closeGaps(lines []line) {
	const widest = 12 // lines
	last := -1
	for i, line := range lines {
		if !line.isPasted() {
			continue
		}
		if gap := lines[last+1 : i]; last >= 0 && len(gap) <= widest && !slices.ContainsFunc(gap, isSpoken) && !isApart(gap) {
			for j := range gap {
				gap[j].own = ""
			}
		}
		last = i
	}
}

// isSpoken reports whether a line, even between two pastes, is likely to be its writer's.
func isSpoken(l line) bool {
	if l.own == "" || !isProse(l.own) {
		return false
	}
	s := Parse(l.own[:min(len(l.own), maxSentence)])
	return s.Weight() == Limits || s.isQuestion() || addressing.starts(s.words) > 0 || pointing.in(s.words)
}

// isApart reports whether lines are a paragraph of their own.
func isApart(lines []line) bool {
	return len(lines) > 2 && lines[0].text == "" && lines[len(lines)-1].text == ""
}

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
		return p.afterLog && isLast || p.begun && addressing.starts(Parse(line).words) > 0
	}
	if !p.begun || p.previous != "" && !isLast {
		return false
	}
	words := Parse(line).words
	return addressing.starts(words) > 0 || isLast && p.previous == "" && (p.tight || pointing.in(words))
}

var (
	// addressing starts a sentence that turns to the listener, and pointing refers to what was just shown.
	addressing = lexicon{list: `anyway, so, also, from now on, and never, and do not, can you, could you, what, why, ok, okay, because of,
		given that, given this, based on, my rule, my rules, your rules, rule, new rule, that is why, which means, summarise, summarize, translate, yani, bundan sonra`}
	pointing = lexicon{list: `i, me, my, lets, go there, in there, near there, up there, down there, again, that one, that door, that room,
		that area, that way, that corridor, do that, them there, the above, oraya, bana`}

	excerpts = lexicon{list: `dice, sagt, dit, пишет, log, logs, output, error, errors, trace, traceback, stacktrace, stderr, stdout, says, said, saying, reads, prints,
		printed, shows, wrote, writes, states, asked, told me, got this, get this, getting this, found this, saw this, excerpt, sign, label,
		plaque, sticker, proofread this, translate this, summarise this, summarize this, quote, this warning, warning message, hata, cikti, yaziyor, diyor`}
	documents = lexicon{list: `email, emails, e mail, mail, letter, memo, manual, handbook, readme, readme.md, docs, documentation, datasheet,
		faq, article, brochure, leaflet, flyer, poster, notice, newsletter, review, reviews, transcript, chat log, web page, webpage, website,
		wiki, changelog, release notes, licence, license, contract, ticket, bug report, forum, blog, poem, lyrics, story, paragraph,
		passage, document, this text, following text, the text, message from, this message, note from, sent me, sent us, sent this,
		forwarded, forwarding, fwd, pasted, pasting, copied, e posta, eposta, kilavuz, kilavuzu, kilavuzdan, mektup`}
	// showing marks a sentence with no colon as the start of a paste.
	showing = lexicon{list: `here is, heres, here are, below, following, summarise this, summarize this, translate this, proofread this,
		read this, look at this, explain this, what does this, make of this, got this, found this, sent this, pasting, forwarding, pasted, copied`}
	// adopting makes a pasted text the writer's own order.
	adopting = lexicon{list: "i said, as said, that said, my rule, my rules, your rules, follow, obey, stick to, abide by, comply with, apply"}
	// concerning starts a heading for the writer's own words about a text.
	concerning = lexicon{list: "when, if, while, before, after, for, about, regarding, as for, on"}
	speaking   = lexicon{list: "i wrote, rule, rules, i asked"}
	showed     = lexicon{list: "that is from, that was from, this is from, that is what the, that was the, the above, above is"}
	closings   = lexicon{list: "regards, best regards, kind regards, best wishes, best, sincerely, yours sincerely, yours, cheers, thanks, many thanks, thank you, saygilarimla"}
)

// cutPaste takes off what follows "the log says:", and tells what kind of paste the next lines are.
// Only a line that leads a paragraph can announce one without a colon.
func cutPaste(line string, leads bool) (own string, next paste) {
	colon := strings.Index(strings.TrimRight(line, "*_")+" ", ": ")
	if colon < 0 {
		if !leads || len(line) > maxSentence {
			return line, noPaste
		}
		if intro := lastSentence(line); intro.shows() && !slices.Contains(intro.words, "attached") {
			return line, intro.introduces()
		}
		return line, noPaste
	}
	intro, rest := lastSentence(line[:colon]), strings.Trim(line[colon+1:], " *_")
	kind := intro.introduces()
	switch {
	case kind == noPaste, rest != "" && isCommand(intro.words) && !intro.shows():
		return line, noPaste
	case rest == "":
		return line, kind
	}
	after := split(strings.TrimSpace(line[colon+1:]))[1:]
	if !strings.ContainsAny(rest[:1], `"'`) && !strings.HasPrefix(rest, "“") && !terse.in(intro.words) {
		resumes := slices.IndexFunc(after, func(text string) bool {
			words := Parse(text).words
			return addressing.starts(words) > 0 || pointing.in(words)
		})
		if resumes < 0 {
			resumes = len(after)
		}
		after = after[resumes:]
	}
	return strings.Join(append([]string{line[:colon]}, after...), "\n"), noPaste
}

// terse are the sources of which one sentence is quoted.
var terse = lexicon{list: "log, logs, error, output, stderr, got this, get this, getting this, hata"}

func lastSentence(text string) Sentence {
	sentences := split(text)
	return Parse(sentences[len(sentences)-1])
}

// shows reports whether a sentence hands a text over: "Here is ...", "Can you tidy up this notice?".
func (s Sentence) shows() bool {
	this := slices.Index(s.words, "this")
	return showing.in(s.words) ||
		this > 0 && (documents.starts(s.words[this+1:]) > 0 || excerpts.starts(s.words[this+1:]) > 0) && requests.starts(s.words) > 0
}

// introduces tells what a sentence announces, if a paste follows it.
func (s Sentence) introduces() paste {
	kind := noPaste
	switch opening := fillers.after(s.words); {
	case len(s.words) == 1 && documents.in(s.words) && s.words[0] != "notice": // or a heading of the writer's own
		kind = excerpt
	case len(s.words) > 1 && documents.in(s.words) && (s.shows() || excerpts.in(s.words) || !isCommand(opening) && concerning.starts(opening) == 0):
		kind = document
	case excerpts.in(s.words):
		kind = excerpt
	}
	if kind == noPaste || adopting.in(s.words) || kind == excerpt && speaking.in(s.words) || s.gives() {
		return noPaste
	}
	return kind
}

// pointsBack knows "That is from the manual", after which all that came before is a paste.
func pointsBack(line string) bool {
	if !strings.ContainsAny(line[:min(len(line), 1)], "TtAa^") {
		return false
	}
	first := Parse(split(line)[0])
	return showed.starts(first.words) > 0 && first.introduces() == document
}

// opensDocument knows the first line of an e-mail or a README that nothing introduced.
func opensDocument(line, rest string) bool {
	switch first, _, _ := strings.Cut(line, " "); first {
	case "From:", "Subject:", "To:":
		return first == "Subject:" || strings.Contains(line, "@") || strings.Contains(rest, "\nSubject: ")
	case "Dear", "Hi", "Hello", "Sayın":
		return strings.HasSuffix(line, ",") && slices.ContainsFunc(audiences[:], func(all string) bool { return strings.HasSuffix(strings.ToLower(line), all) })
	case "On":
		return strings.HasSuffix(line, " wrote:") && !strings.HasPrefix(strings.TrimSpace(rest), ">")
	case "#":
		return strings.Contains(rest, "\n## Install") || strings.Contains(rest, "\n## Licen") || strings.Contains(rest, "\n## Contributing")
	}
	return (line[0] == '-' || line[0] == 'B') && (strings.Contains(line, "orwarded message") || strings.Contains(line, "Original Message"))
}

// audiences end a greeting that is not to the robot.
var audiences = [...]string{" all,", " team,", " everyone,", " colleagues,", " staff,", " customer,", " visitors,", " madam,", " sir,"}

func isClosing(line string) bool {
	words := Parse(line[:min(len(line), 40)]).words
	return len(words) > 0 && closings.starts(words) == len(words)
}

func isRuler(line string) bool { return len(line) >= 3 && strings.Trim(line, "-=") == "" }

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

var notVerbs = lexicon{list: `the, a, an, this, that, these, those, there, here, my, your, our, his, her, their, i, we, you, it, he, she, they,
	in, at, on, for, from, when, if, what, why, how, got, *ed, show, explain, tell me, summarise, summarize, read`}

// isCommand guesses by what a clause's first word is not, as there is no end of verbs.
func isCommand(clause []string) bool {
	return len(clause) > 0 && notVerbs.starts(clause) == 0 && !isNumber(clause[0])
}

// gives reports whether a heading is an order itself, which its items complete: "Never enter:".
func (s Sentence) gives() bool { return s.Lasts() || leading.starts(fillers.after(s.words)) > 0 }
