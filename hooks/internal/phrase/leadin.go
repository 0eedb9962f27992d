package phrase

import (
	"slices"
	"strings"
)

var (
	// addressing starts a sentence that turns to the listener, and pointing refers to what was just shown.
	addressing = lexicon{class: "addressing"}
	pointing   = lexicon{class: "pointing"}

	excerpts  = lexicon{class: "excerpt"}
	documents = lexicon{class: "document"}
	// showing marks a sentence with no colon as the start of a paste.
	showing = lexicon{class: "showing"}
	// adopting makes a pasted text the writer's own order.
	adopting = lexicon{class: "adopting"}
	// concerning starts a heading for the writer's own words about a text.
	concerning = lexicon{class: "concerning"}
	showed     = lexicon{class: "showed"}
	closings   = lexicon{class: "closing"}
)

// cutPaste takes off what follows "the log says:", and tells what kind of paste the next lines are.
// Only a line that leads a paragraph can announce one without a colon.
func cutPaste(line string, leads bool) (own string, next paste) {
	colon := strings.Index(strings.TrimRight(line, "*_")+" ", ": ")
	size := len(":")
	if wide := strings.Index(line, "："); colon < 0 && wide >= 0 {
		colon, size = wide, len("：")
	}
	if colon < 0 {
		if !leads || len(line) > maxSentence {
			return line, noPaste
		}
		if intro := lastSentence(line); intro.shows() && !slices.Contains(intro.words, "attached") {
			return line, intro.introduces()
		}
		return line, noPaste
	}
	intro, rest := lastSentence(line[:colon]), strings.Trim(line[colon+size:], " *_")
	kind := intro.introduces()
	switch {
	case kind == noPaste, rest != "" && isCommand(intro.words) && !intro.shows():
		return line, noPaste
	case rest == "":
		return line, kind
	}
	after := split(strings.TrimSpace(line[colon+size:]))[1:]
	if !strings.ContainsAny(rest[:1], `"'`) && !strings.HasPrefix(rest, "“") && !terse.in(intro.words) {
		for len(after) > 0 && !Parse(after[0]).turnsToListener() {
			after = after[1:]
		}
	}
	return strings.Join(append([]string{line[:colon]}, after...), "\n"), noPaste
}

// terse are the sources of which one sentence is quoted.
var terse = lexicon{class: "terse"}

func lastSentence(text string) Sentence {
	sentences := split(text)
	return Parse(sentences[len(sentences)-1])
}

// shows reports whether a sentence hands a text over: "Here is ...", "Can you tidy up this notice?".
func (s Sentence) shows() bool {
	this := slices.Index(s.words, "this")
	return showing.in(s.words) ||
		this > 0 && (documents.opens(s.words[this+1:]) || excerpts.opens(s.words[this+1:])) && requests.opens(s.words)
}

// introduces tells what a sentence announces, if a paste follows it.
func (s Sentence) introduces() paste {
	kind := noPaste
	switch opening := fillers.after(s.words); {
	case len(s.words) == 1 && documents.in(s.words) && s.words[0] != "notice": // or a heading of the writer's own
		kind = excerpt
	case len(s.words) > 1 && documents.in(s.words) && (s.shows() || excerpts.in(s.words) || !isCommand(opening) && !concerning.opens(opening)):
		kind = document
	case excerpts.in(s.words):
		kind = excerpt
	}
	if kind == noPaste || adopting.in(s.words) || s.gives() {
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
	return showed.opens(first.words) && first.introduces() == document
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

var notVerbs = lexicon{class: "no verb"}

// isCommand guesses by what a clause's first word is not, as there is no end of verbs.
func isCommand(clause []string) bool {
	return len(clause) > 0 && !notVerbs.opens(clause) && !isNumber(clause[0])
}

// gives reports whether a heading is an order itself, which its items complete: "Never enter:".
func (s Sentence) gives() bool { return s.Lasts() || leading.opens(fillers.after(s.words)) }
