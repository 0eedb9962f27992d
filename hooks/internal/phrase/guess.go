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
	Opens           // it is a message's first, which most often has the gist
	Informs         // it has an address or a figure, or states a goal or how something should be
	Corrects        // it says that something is wrong
	Limits          // it limits, or sets a condition
	Forbids         // or insists
)

// Reach is which earlier rules a sentence may lift or change. A guess is safe, as a rule is only
// ever shown with the sentence, never dropped for it.
type Reach int

// The reaches.
const (
	NoReach    Reach = iota // a question
	WholeTopic              // those whose whole topic it names, or whose figure it changes
	AnyTopic                // those that it shares a word with
	LastRule                // those too, or else the last: "scratch that"
	AllRules
)

var (
	weighing    = [...]lexicon{Informs: {class: "wish"}, Corrects: {class: "correction"}, Limits: {class: "limit"}, Forbids: {class: "ban"}}
	lifts       = lexicon{class: "lift"}
	retracts    = lexicon{class: "retract"}
	retractsAll = lexicon{class: "retract all"}
)

// Weight guesses how much the sentence matters.
func (s Sentence) Weight() (weight Weight) {
	if slices.ContainsFunc(strings.Fields(s.Text), isAddress) {
		weight = Informs
	}
	if s.asks() {
		return weight
	}
	s.words = append([]string{pause}, s.words...) // so that "| no" finds it at the start of any clause
	for i := s.literal(0); i < len(s.words); i = s.literal(i + 1) {
		for heavier := max(weight+1, Informs); heavier <= Forbids; heavier++ {
			if weighing[heavier].opens(s.words[i:]) {
				weight = heavier
			}
		}
		if lasting.opens(s.words[i:]) {
			return Forbids
		}
	}
	return weight
}

// isAddress knows a URL, a path, a file's name, an IP address, a version and a long figure.
func isAddress(field string) bool {
	const longFigure = 4 // digits
	field = strings.TrimRight(field, ".,;:!?)")
	return len(field) >= longFigure && (strings.Trim(field, "0123456789") == "" || strings.ContainsAny(field[1:], "./\\"))
}

// Reach tells which earlier rules the sentence may lift or change.
func (s Sentence) Reach() Reach {
	switch {
	case s.isQuestion() || len(s.words) == 0:
		return NoReach
	case retracts.in(s.words), isNumber(s.words[0]) && lifts.in(s.words): // "0.6 is fine"
		return LastRule
	case !lifts.in(s.words):
		return WholeTopic
	case retractsAll.in(s.words):
		return AllRules
	}
	return AnyTopic
}
