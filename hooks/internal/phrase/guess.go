package phrase

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Weight is a cheap guess at how much a sentence matters later. It may decide what gets room, and
// never what is called a rule.
type Weight int

// The weights, lightest first.
const (
	Plain    Weight = iota
	Informs         // it has an address, a path or a figure
	Wishes          // it states a goal, or how something should be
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
	bans        = lexicon{class: "ban"}
	limits      = lexicon{class: "limit"}
	corrections = lexicon{class: "correction"}
	wishes      = lexicon{class: "wish"}
	lifts       = lexicon{class: "lift"}
	retracts    = lexicon{class: "retract"}
	retractsAll = lexicon{class: "retract all"}
)

// Weight guesses how much the sentence matters.
func (s Sentence) Weight() (weight Weight) {
	language := s.language()
	if slices.ContainsFunc(strings.Fields(s.Text), isAddress) {
		weight = Informs
	}
	const longestTag = 2 // words, as of ", all right?"
	tag := lastClause(s.words)
	isEnquiry := s.isQuestion() && !requests.in(s.words) && (len(tag) > longestTag || len(tag) == len(s.words))
	s.words = append([]string{pause}, s.words...) // so that "| no" finds it at the start of any clause
	for i := range s.literal() {
		opens := func(class *lexicon) bool { return class.startsIn(language, s.words[i:]) > 0 }
		switch {
		case opens(&bans), opens(&lasting):
			weight = Forbids
		case weight < Limits && opens(&limits):
			weight = Limits
		case weight < Corrects && opens(&corrections):
			weight = Corrects
		case weight < Wishes && opens(&wishes):
			weight = Wishes
		}
	}
	if isEnquiry {
		return min(weight, Informs)
	}
	return weight
}

// language is English if the sentence plainly is, so that "parse" is not read as Turkish, nor "non" as Italian.
func (s Sentence) language() language {
	const few = 3
	found := 0
	for i, word := range s.words {
		if word[0] >= utf8.RuneSelf && word != quoted {
			return anyLanguage
		} else if len(word) > 1 && common.startsIn(english, s.words[i:i+1]) > 0 {
			found++
		}
	}
	if found >= few && 4*found >= len(s.words) {
		return english
	}
	return anyLanguage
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
