package phrase

import (
	"slices"
	"strings"
)

// Weight is a cheap guess at how much a sentence matters later. It may decide what gets room, and
// never what is called a rule.
type Weight int

// The weights, lightest first.
const (
	Plain    Weight = iota
	Informs         // it states a goal, or has an address, a path or a figure
	Corrects        // it says that something is wrong, or how it should be
	Limits          // it limits, or sets a condition
	Forbids         // or insists
)

var (
	bans        = lexicon{class: "ban"}
	limits      = lexicon{class: "limit"}
	corrections = lexicon{class: "correction"}
	preferences = lexicon{class: "preference"}
	idioms      = lexicon{class: "idiom"}
	goals       = lexicon{class: "goal"}
)

// Weight guesses how much the sentence matters.
func (s Sentence) Weight() Weight {
	isRequest := !s.isQuestion() || requests.in(s.words) || s.endsInTag()
	switch {
	case isRequest && s.has(&bans), lasting.in(s.words):
		return Forbids
	case isRequest && (s.has(&limits) || s.excludes()):
		return Limits
	case isRequest && (s.has(&corrections) || preferences.in(s.words)):
		return Corrects
	case goals.in(s.words), corrections.in(s.words), slices.ContainsFunc(strings.Fields(s.Text), isAddress):
		return Informs
	}
	return Plain
}

// has reports whether the sentence has a phrase of a class, other than in an idiom such as "keep going".
func (s Sentence) has(class *lexicon) bool {
	for i := 0; i < len(s.words); i++ {
		if length := idioms.starts(s.words[i:]); length > 0 {
			i += length - 1
		} else if class.opens(s.words[i:]) {
			return true
		}
	}
	return false
}

// excludes reports whether a clause has the shape of "no stairs" or "not through the shop".
func (s Sentence) excludes() bool {
	for n := range s.clauses {
		if clause := fillers.after(s.clause(n)); len(clause) > 1 && (clause[0] == "no" || clause[0] == "not") {
			return true
		}
	}
	return false
}

// isAddress knows a URL, a path, a file's name, an IP address, a version and a long figure.
func isAddress(field string) bool {
	const longFigure = 4 // digits
	field = strings.TrimRight(field, ".,;:!?)")
	return len(field) >= longFigure && (strings.Trim(field, "0123456789") == "" || strings.ContainsAny(field[1:], "./\\"))
}
