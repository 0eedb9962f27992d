package phrase

// The classes of languages.txt that make a standing rule.
var (
	fillers  = lexicon{class: "filler"}
	lasting  = lexicon{class: "lasting"}
	leading  = lexicon{class: "leading"}
	inner    = lexicon{class: "inner"}
	subjects = lexicon{class: "subject"}
	remarks  = lexicon{class: "remark"}
	fronted  = lexicon{class: "fronted"}
	verbs    = lexicon{class: "verb"}
	endings  = lexicon{class: "ending"}
	passing  = lexicon{class: "passing"}
	hearsay  = lexicon{class: "hearsay"}

	requests = lexicon{class: "request"}
	tags     = lexicon{class: "tag"}
)

// Lasts reports whether a sentence is an order that says that it lasts, with "never", "always",
// "from now on" or the like. "It never works" and "Never seen that" are statements.
func (s Sentence) Lasts() bool {
	if s.isQuestion() && !requests.opens(s.words) && !s.endsInTag() {
		return false
	}
	for n, start := range s.clauses {
		clause := s.clause(n)
		for i := 0; i < len(clause); i++ {
			if length := idioms.starts(clause[i:]); length > 0 {
				i += length - 1
			} else if language, found := s.markerAt(clause, i); found && !s.isReported(language, start, start+i) {
				return !passing.occursIn(language, s.words)
			}
		}
	}
	return false
}

// HasMarker reports whether a sentence has a word such as "never", in whatever sense.
func (s Sentence) HasMarker() bool {
	return lasting.in(s.words) || leading.in(s.words) || inner.in(s.words)
}

func (s Sentence) endsInTag() bool { return tags.opens(s.clause(len(s.clauses) - 1)) }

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
		joined := fillers.endsIn(language, before) && subjects.startsIn(language, s.words) == 0
		opening := fillers.afterIn(language, before)
		placed := len(opening) <= reach && fronted.startsIn(language, opening) > 0 && !subjects.endsIn(language, opening) // "at doors always stop"
		if (len(opening) == 0 || joined || placed) && end < len(clause) && !isStatement(language, clause, end) {
			return language, true
		}
	}
	for language, length := range inner.matches(clause[i:]) {
		if len(fillers.afterIn(language, before)) < reach && len(clause) > length && !subjects.occursIn(language, before) &&
			!remarks.endsIn(language, before) && !isStatement(language, clause, i+length) {
			return language, true
		}
	}
	return "", false
}

// isStatement judges a clause by what follows its marker, which ends before the word at end.
func isStatement(language string, clause []string, end int) bool {
	rest := fillers.afterIn(language, clause[end:])
	// A marker that dates an order can be followed by any sentence: "from now on the ramp is shut".
	isAdverb := leading.endsIn(language, clause[:end]) || inner.endsIn(language, clause[:end]) || isUnspaced([]rune(clause[end-1])[0])
	return isAdverb && (remarks.startsIn(language, rest) > 0 && verbs.startsIn(language, rest) == 0 || endings.endsIn(language, clause))
}

// isReported reports whether the words from an index on are someone else's, given where their clause
// starts. Those after "if he says stop," and "he says so, but" are the speaker's own.
func (s Sentence) isReported(language string, start, at int) bool {
	if !concerning.opens(s.words) && !hedges.opens(s.words[start:at]) {
		start = 0
	}
	for i := start; i < at; i++ {
		if hearsay.startsIn(language, s.words[i:]) > 0 && (i == 0 || s.words[i-1] != "i") {
			return true
		}
	}
	return false
}
