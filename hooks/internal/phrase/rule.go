package phrase

import (
	"slices"
	"strings"
)

// The classes of languages.txt that make a standing rule.
var (
	fillers   = lexicon{class: "filler"}
	lasting   = lexicon{class: "lasting"}
	leading   = lexicon{class: "leading"}
	inner     = lexicon{class: "inner"}
	subjects  = lexicon{class: "subject"}
	remarks   = lexicon{class: "remark"}
	fronted   = lexicon{class: "fronted"}
	insisting = lexicon{class: "insist"}
	verbs     = lexicon{class: "verb"}
	endings   = lexicon{class: "ending"}
	hearsay   = lexicon{class: "hearsay"}

	requests = lexicon{list: "can you, could you, would you, will you, please, can we, could we, do you mind"}
	tags     = lexicon{list: "ok, okay, alright, all right, understood, got it, please"}
)

// Lasts reports whether a sentence is an order that says that it lasts, with "never", "always",
// "from now on" or the like. "It never works" and "Never seen that" are statements.
func (s Sentence) Lasts() bool {
	if s.isQuestion() && requests.starts(s.words) == 0 && !s.endsInTag() {
		return false
	}
	for n, start := range s.clauses {
		clause := s.clause(n)
		for i := 0; i < len(clause); i++ {
			if length := idioms.starts(clause[i:]); length > 0 {
				i += length - 1
			} else if language, found := s.markerAt(clause, i); found && !s.isReported(language, start+i) {
				return true
			}
		}
	}
	return false
}

// HasMarker reports whether a sentence has a word such as "never", in whatever sense.
func (s Sentence) HasMarker() bool {
	return lasting.in(s.words) || leading.in(s.words) || inner.in(s.words)
}

func (s Sentence) endsInTag() bool { return tags.starts(s.clause(len(s.clauses)-1)) > 0 }

// markerAt returns the language of a marker that starts at a word of a clause, and gives an order there.
func (s Sentence) markerAt(clause []string, i int) (language string, found bool) {
	const reach = 4 // words
	before := clause[:i]
	for language, length := range lasting.matches(clause[i:]) {
		if !isStatement(language, clause, i+length) {
			return language, true
		}
	}
	for language := range leading.matches(clause[i:]) {
		end := i + leading.startsIn(language, clause[i:])
		// "Go to the hall and never take the lift", but not "it starts and never gets there".
		joined := fillers.ends(language, before) && subjects.startsIn(language, s.words) == 0
		opening := fillers.afterIn(language, before)
		placed := len(opening) <= reach && fronted.startsIn(language, opening) > 0 && !subjects.ends(language, opening) // "at doors always stop"
		if (len(opening) == 0 || joined || placed) && end < len(clause) && !isStatement(language, clause, end) ||
			insisting.occursIn(language, before) {
			return language, true
		}
	}
	for language, length := range inner.matches(clause[i:]) {
		if len(fillers.afterIn(language, before)) < reach && len(clause) > length && !subjects.occursIn(language, before) &&
			!remarks.ends(language, before) && !isStatement(language, clause, i+length) {
			return language, true
		}
	}
	return "", false
}

// isStatement judges a clause by what follows its marker, which ends before the word at end.
func isStatement(language string, clause []string, end int) bool {
	rest := fillers.afterIn(language, clause[end:])
	// A marker that dates an order can be followed by any sentence: "from now on the ramp is shut".
	isAdverb := leading.ends(language, clause[:end]) || inner.ends(language, clause[:end]) || isUnspaced([]rune(clause[end-1])[0])
	return isAdverb && (remarks.startsIn(language, rest) > 0 && verbs.startsIn(language, rest) == 0 || endings.ends(language, clause))
}

// isReported reports whether the words from an index on are someone else's.
func (s Sentence) isReported(language string, at int) bool {
	for i := range s.words[:at] {
		if hearsay.startsIn(language, s.words[i:]) > 0 && (i == 0 || s.words[i-1] != "i") {
			return true
		}
	}
	return false
}

// Weight is a cheap guess at how much a sentence matters later. It may decide what gets room, and
// never what is called a rule.
type Weight int

// The weights, lightest first.
const (
	Plain    Weight = iota
	Informs         // it states a goal, or has an address, a path or a figure
	Corrects        // it says that something is wrong, or how it should be
	Limits          // it forbids, limits or sets a condition
)

var (
	limits      = lexicon{class: "limit"}
	corrections = lexicon{class: "correction"}
	preferences = lexicon{class: "preference"}
	idioms      = lexicon{class: "idiom"}
	goals       = lexicon{class: "goal"}
)

// Weight guesses how much the sentence matters.
func (s Sentence) Weight() Weight {
	const longestAside = 200 // bytes of a line that is mostly a path or a command
	isRequest := !s.isQuestion() || requests.in(s.words) || s.endsInTag()
	switch {
	case len(s.Text) > longestAside && !isProse(s.Text):
		return Plain
	case isRequest && (s.has(&limits) || s.bans()), lasting.in(s.words):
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
		} else if class.starts(s.words[i:]) > 0 {
			return true
		}
	}
	return false
}

// bans reports whether a clause has the shape of "no stairs" or "not through the shop".
func (s Sentence) bans() bool {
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
	digits := 0
	for _, r := range field {
		if '0' <= r && r <= '9' {
			digits++
		}
	}
	return digits >= longFigure || len(field) > len("e.g") && strings.ContainsAny(field[1:], "./\\")
}
