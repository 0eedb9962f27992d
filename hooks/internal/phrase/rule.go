package phrase

import (
	"slices"
	"strings"
)

// Force is how surely a sentence is a prohibition or a standing order.
type Force int

// The forces.
const (
	NoRule   Force = iota
	Doubtful       // a command that may be meant for the moment only
	Likely
	Firm
)

// Force tells how surely the sentence is a prohibition or a standing order. It has four signs: a
// marker such as "must" or "off limits", a negated verb, a verb such as "avoid" that starts a
// clause, and any command that is made general ("if anyone falls", "at junctions", "slowly").
func (s Sentence) Force() Force {
	words, isQuestion := s.statement()
	switch first := fillers.after(s.clause(0)); {
	case len(words) == 0, sources.starts(words) > 0 && !slices.Contains(words, "so"), isQuestion && !requests.in(words) && !s.ordersFirst():
		return NoRule
	case s.listed, len(first) > 0 && labels.starts(first) == len(first) && len(s.clause(0)) < len(words):
		return Firm
	}
	force := s.turkishForce()
	conditional, commanded := false, false
	for n := range s.clauses {
		clause := s.clause(n)
		if at := hearsay.find(clause); at >= 0 {
			clause = clause[:at]
		}
		bare := fillers.after(clause)
		commands := isCommand(bare)
		if commands && conditional || commanded && len(bare) > 1 && bare[0] == "not" || runsIntoCommand(bare) {
			force = max(force, Likely)
		} else if commands {
			force = max(force, commandForce(bare))
		}
		if n > 0 && len(clause) > 0 && bounds.starts(clause) == len(clause) || restricts(bare) {
			force = max(force, Likely)
		}
		force = max(force, markerForce(clause), negationForce(clause), clauseForce(clause))
		conditional, commanded = conditional || isCondition(bare), commands
	}
	return force
}

// restricts knows limits whose words stand apart: "leave the doors closed", "moving it requires a
// curator's approval" and "charging happens at the dock only".
func restricts(clause []string) bool {
	n := len(clause)
	if n < 3 || clause[0] == "i" {
		return false
	}
	if clause[0] == "leave" {
		state := states.find(clause[2:]) + 2 // "leave the bag on the table" has a place, and no state
		return state >= 2 && (state+1 == n || !articles.has(clause[state+1]))
	}
	need := needing.find(clause)
	return need >= 0 && consent.in(clause[need:]) || clause[n-1] == "only" && !slices.ContainsFunc(clause, isPast)
}

var articles = lexicon{list: "the, a, an, my, your, this, that"}

// statement returns the words without a closing "ok?", and whether they ask something.
func (s Sentence) statement() (words []string, isQuestion bool) {
	if last := len(s.clauses) - 1; strings.HasSuffix(strings.TrimRight(s.Text, `!"”)*`), "?") {
		if last > 0 && len(s.clause(last)) == 0 {
			last--
		}
		if tag := s.clause(last); last > 0 && tags.starts(tag) == len(tag) {
			return s.words[:s.clauses[last]], false
		}
		return s.words, true
	}
	return s.words, asking.starts(s.words) > 0 && len(s.clause(0)) == len(s.words) && !slices.Contains(s.words, "want")
}

// ordersFirst knows an order that runs on into a question.
func (s Sentence) ordersFirst() bool {
	first := fillers.after(s.clause(0))
	return len(s.clause(0)) < len(s.words) && (negationForce(first) == Firm || orderForce(first) == Firm)
}

// isCommand reports whether a clause tells the robot to act, and not just to look or to tell.
func isCommand(clause []string) bool { return isImperative(clause) && enquiries.starts(clause) == 0 }

// isImperative guesses by what the first word is not, as there is no end of verbs.
func isImperative(clause []string) bool {
	if len(clause) == 0 || nonVerbs.has(clause[0]) || narrators.has(clause[0]) || isNumber(clause[0]) {
		return false
	}
	return !isInflected(clause[0]) && (!endsWith(clause[0], "ing") || len(clause[0]) <= len("bring")) && !tells(clause[:min(len(clause), 3)])
}

func isInflected(word string) bool { return isPast(word) || isPlural(word) }

func isPast(word string) bool {
	return pasts.has(word) || endsWith(word, "ed") && !endsWith(word, "eed")
}

func isPlural(word string) bool {
	return len(word) > 3 && endsWith(word, "s") && !endsWith(word, "ss", "us", "is")
}

// tells reports whether the second or third word is the verb of a statement.
func tells(opening []string) bool {
	return len(opening) > 1 && (copulas.has(opening[1]) || opening[1] == "are" || pasts.has(opening[1]) && opening[1] != "left" ||
		len(opening) > 2 && copulas.has(opening[2]) && !narrators.has(opening[1]))
}

// commandForce judges a command by whether it says when or how it holds.
func commandForce(command []string) Force {
	force, errand := NoRule, errands.starts(command) > 0
	for i := 1; i < len(command); i++ {
		switch rest := command[i:]; {
		case occasions.starts(rest) > 0:
		case standing.starts(rest) > 0:
			return Likely
		case !errand && (general.starts(rest) > 0 || isKindOfPlace(rest)):
			force = Doubtful
		}
	}
	return force
}

// isKindOfPlace knows "in crowds" and "at junctions".
func isKindOfPlace(words []string) bool {
	return len(words) > 1 && (words[0] == "in" || words[0] == "at") && isPlural(words[1])
}

func isCondition(clause []string) bool {
	return conditions.starts(clause) > 0 && occasions.starts(clause) == 0 || len(clause) > 1 && places.has(clause[0]) && isPlural(clause[len(clause)-1])
}

// runsIntoCommand knows "if anyone falls stop", which has no comma to show where its command starts.
func runsIntoCommand(clause []string) bool {
	return len(clause) > 3 && isCondition(clause) && commonCommands.in(clause[3:]) && !slices.Contains(clause, "i")
}

var commonCommands = lexicon{list: "stop, wait, ask, tell, slow, go, use, take, say, call, return, let, give, pause, announce, warn, turn, speak"}

func markerForce(clause []string) Force {
	if guesses.in(clause) {
		return NoRule
	}
	if firmMarkers.in(clause) {
		return Firm
	}
	at := likelyMarkers.find(clause)
	if at < 0 || at+2 < len(clause) && clause[at+2] == "i" { // "every time I start it"
		return NoRule
	}
	if clause[0] == "i" && clause[at] != "must" && at > 0 && !slices.Contains(clause, "you") && !slices.Contains(clause, "want") {
		return NoRule
	}
	return Likely
}

// negationForce finds "never" or "do not" before a verb, wherever punctuation was left out.
func negationForce(clause []string) Force {
	force := NoRule
	for i, word := range clause {
		switch verb := clause[i+1:]; {
		case word == "never":
			force = max(force, negated(clause[:i], verb, &remarksAfterNever))
		case word == "do" && len(verb) > 1 && verb[0] == "not":
			force = max(force, negated(clause[:i], verb[1:], &remarksAfterNot))
		case word == "do" && len(clause) == 2 && clause[1] == "not": // "Do not, under any circumstances, ..."
			force = max(force, Likely)
		case word == "not" && i > 0 && clause[i-1] != "but" && len(fillers.after(clause[:i])) == 0 && (isImperative(verb) || len(verb) > 1 && endsWith(verb[0], "ing")):
			force = max(force, negated(nil, verb, &remarksAfterNot)) // "Let's not ...", "Could you not ..."
		}
	}
	return force
}

// negated judges a negation by the words before it in its clause and those after it.
func negated(before, verb []string, remarks *lexicon) Force {
	subject := fillers.after(before)
	if len(verb) == 0 {
		if len(subject) == 0 { // "Never, ever ..."
			return Likely
		}
		return NoRule
	}
	if remarks.starts(verb) > 0 || isInflected(verb[0]) || len(verb) == 1 && verb[0] == "ask" {
		return NoRule
	}
	if len(subject) == 0 {
		return Firm
	}
	last := subject[len(subject)-1]
	switch {
	case last == "but", last == "so", last == "please", conjunctions.has(last) && !isPronoun(subject[0]):
		return Firm
	case conjunctions.has(last), narrators.has(last), subject[0] == "my", stative.starts(verb) > 0 && len(verb) < 4 || stative.has(verb[0]) && last != "you":
		return NoRule
	case last == "you" && len(subject) > 1 && supposing.has(subject[len(subject)-2]):
		return NoRule
	}
	return Likely
}

// clauseForce looks for an order at the start of a clause and after each conjunction in it.
func clauseForce(clause []string) Force {
	force := orderForce(fillers.after(clause))
	for i := 1; i < len(clause); i++ {
		switch previous := clause[i-1]; {
		case conjunctions.has(previous) && (!narrators.has(clause[0]) || previous == "but" || previous == "so" || previous == "please"):
			rest := fillers.after(clause[i:])
			if force = max(force, orderForce(rest)); previous == "so" && isCommand(rest) {
				force = max(force, commandForce(rest))
			}
		case clause[i] == "always" && isImperative(clause[i+1:]) && !narrators.has(previous) && previous != "not":
			force = max(force, Likely)
		}
	}
	return force
}

func orderForce(words []string) Force {
	if len(words) < 2 || passing.starts(words) > 0 {
		return NoRule
	}
	firm := firmOrders.starts(words)
	length := max(firm, likelyOrders.starts(words))
	if length == 0 {
		if words[0] == "no" && !afterNo.has(words[1]) && !slices.ContainsFunc(words, isReport) {
			return Likely
		}
		return NoRule
	}
	if length < len(words) { // "Max is coming", "Nobody came", "Every time I start it"
		if next := words[length]; copulas.has(next) && (words[0] == "no" || length == 1) || next == "i" && words[0] != "whenever" ||
			isPast(next) && next != "left" && nonVerbs.has(words[0]) {
			return NoRule
		}
	}
	if firm > 0 {
		return Firm
	}
	return Likely
}

func isPronoun(word string) bool { return word != "my" && word != "that" && narrators.has(word) }

func isReport(word string) bool {
	return word == "yet" || word == "far" || word != "allowed" && isPast(word)
}
