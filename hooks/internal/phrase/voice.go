package phrase

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Voice is whose words a part of a message is.
type Voice uint8

// The voices.
const (
	Typed    Voice = iota // surely its writer's
	Doubtful              // perhaps not, so that no marker makes it a rule
	Quoted                // probably not, but it is kept whole in case it is
	Pasted
)

// The classes of languages.txt that tell whose words follow.
var (
	excerpts   = lexicon{class: "excerpt"}
	documents  = lexicon{class: "document"}
	showing    = lexicon{class: "showing"}
	attached   = lexicon{class: "attached"}
	showed     = lexicon{class: "showed"}
	letters    = lexicon{class: "letter"}
	adopting   = lexicon{class: "adopting"}
	labels     = lexicon{class: "label"}
	concerning = lexicon{class: "concerning"}
	addressing = lexicon{class: "addressing"}
)

// assignVoices raises the voice of what is set among a log's lines, led in, looked back on, or part of a very long text.
func assignVoices(parts []Part) {
	const longest = 2000 // bytes of prose, past which a message is more often pasted than typed
	lastPaste, lastLine, prose := -1, 0, 0
	for i, p := range parts {
		if p.opensLine() {
			if lastLine = i; p.opensParagraph() || p.isMark {
				lastPaste = -1
			}
		}
		if !p.IsPasted() {
			prose += len(p.Text)
		} else if !p.isMark {
			if between := parts[lastPaste+1 : i]; lastPaste >= 0 && slices.ContainsFunc(between, isSpoken) {
				raise(between, Doubtful)
			} else if lastPaste >= 0 {
				raise(between, Pasted)
			}
			lastPaste = i
		}
	}
	for i := 0; i < len(parts); {
		i += max(1, follow(parts[i:])) // the last of those may lead in others
	}
	if prose > longest && len(parts) > 2 && !isRuleList(parts) {
		raise(parts[1:len(parts)-1], Doubtful) // a sentence at either end may be about the rest
	}
	if lastLine > 0 && showed.opens(fillers.after(parts[lastLine].Said.words)) {
		raise(parts[:lastLine], min(parts[lastLine].Said.introduces(), Quoted))
	}
}

// isRuleList reports whether a quarter of a text's sentences say that they last.
func isRuleList(parts []Part) bool {
	return 4*len(slices.DeleteFunc(slices.Clone(parts), func(p Part) bool { return !p.Said.Lasts() })) >= len(parts)
}

func isSpoken(p Part) bool { return p.Said.Weight() >= Limits || p.Said.isQuestion() }

func raise(parts []Part, voice Voice) {
	for i := range parts {
		parts[i].Said.Voice = max(parts[i].Said.Voice, voice)
	}
}

// introduces tells whose words a lead-in is followed by. They are its writer's own only if it says so.
func (s Sentence) introduces() Voice {
	opening := fillers.after(s.words)
	isOrder := len(opening) > 2 && !showing.in(opening) && !hearsay.in(opening) // "Update the README:"
	switch {
	case s.gives(), adopting.in(s.words):
		return Typed
	case (excerpts.in(s.words) || documents.in(s.words)) && !isOrder && !concerning.opens(opening):
		return Pasted
	case !hearsay.in(s.words) && (len(opening) == 0 || concerning.opens(opening) || labels.in(s.words)):
		return Typed
	}
	return Doubtful
}

// gives reports whether a lead-in is an order itself, which the rest completes: "Never enter:".
func (s Sentence) gives() bool { return s.Lasts() || leading.opens(fillers.after(s.words)) }

// handsOver reports whether a sentence with no colon says that a paste follows.
func (s Sentence) handsOver() bool {
	const longest = 15 // words; a longer sentence only mentions a document
	return len(s.words) <= longest && showing.in(s.words) && !attached.in(s.words) && s.introduces() == Pasted
}

// follow raises the voice of what the first of some parts leads in, and returns how many others that is.
func follow(parts []Part) (n int) {
	p, rest, words := parts[0], parts[1:], parts[0].Said.words
	head, inline, hasColon := cutColon(p.Text)
	switch endsLine := len(rest) > 0 && rest[0].opensLine(); {
	case endsLine && strings.HasPrefix(p.Text, "$ "):
		return followLines(rest, Pasted, false)
	case endsLine && opensDocument(p, rest):
		return followLines(parts, Pasted, true) - 1
	case p.IsPasted():
	case inline != "": // it runs on through its line, unless it is a scrap such as "Next stop: the hall"
		lead := Parse(head)
		if first, _ := utf8.DecodeRuneInString(inline); !unicode.IsLower(first) && !unicode.IsDigit(first) || hearsay.in(lead.words) && !excerpts.in(lead.words) {
			for n < len(rest) && !rest[n].opensLine() && !addressing.opens(rest[n].Said.words) {
				n++
			}
		}
		raise(parts[:n+1], min(lead.introduces(), Quoted))
	case endsLine && (hasColon || showed.opens(fillers.after(words)) || p.Said.handsOver()):
		return followLines(rest, p.Said.introduces(), len(words) > 1 && documents.in(words))
	}
	return n
}

// cutColon cuts a sentence at the first colon that is no part of a time or a URL.
func cutColon(text string) (head, rest string, found bool) {
	for i, r := range text {
		if r == '：' || r == ':' && (i+1 == len(text) || strings.IndexByte(" \t*_", text[i+1]) >= 0) {
			return text[:i], strings.Trim(text[i+utf8.RuneLen(r):], " \t*_"), true
		}
	}
	return text, "", false
}

// opensDocument knows the first line of an e-mail or a README.
func opensDocument(p Part, rest []Part) bool {
	const reach = 100 // sentences
	isSection := func(p Part) bool {
		return strings.HasPrefix(p.Text, "## Install") || strings.HasPrefix(p.Text, "## Licen")
	}
	return letters.opens(p.Said.words) && (p.opensLine() || p.end == len(p.Text)) || strings.HasPrefix(p.Text, "---") && letters.opens(Parse(p.Text).words) ||
		strings.HasPrefix(p.Text, "# ") && slices.ContainsFunc(rest[:min(len(rest), reach)], isSection)
}

// followLines is [follow] for the lines below a lead-in. They run to the end of a paragraph, or of a document
// to its sign-off or a ruler, unless the writer turns to the listener before that.
func followLines(parts []Part, voice Voice, isDocument bool) (n int) {
	if voice == Typed || enclosed(parts[0].Text) > 0 {
		return 0
	}
	isTight := !parts[0].opensParagraph()
	for n = 1; n < len(parts) && !parts[n].isMark && !parts[n-1].isMark; n++ {
		p, previous := parts[n], parts[n-1]
		if !p.opensLine() {
			continue
		}
		isLast, turns := !slices.ContainsFunc(parts[n+1:], Part.opensLine), addressing.opens(p.Said.words)
		if !isDocument && (p.opensParagraph() || turns || isLast && previous.IsPasted()) ||
			isDocument && (p.opensParagraph() && (turns || isLast && isTight) || strings.Trim(p.Text, "-=") == "") {
			break
		} else if p.opensParagraph() && isLast { // this line is as often the writer's
			raise(parts[n:], min(voice, Quoted))
			break
		}
		isSigned := n > 1 && !p.opensParagraph() && len(previous.Text) <= len("Yours sincerely,") && strings.HasSuffix(previous.Text, ",")
		isDocument, isTight = isDocument && !isSigned, isTight && !p.opensParagraph()
	}
	raise(parts[:n], voice)
	return n
}
