package phrase

import "iter"

// The classes of languages.txt that make a standing rule.
var (
	fillers   = lexicon{class: "filler"}
	lasting   = lexicon{class: "lasting"}
	leading   = lexicon{class: "leading"}
	inner     = lexicon{class: "inner"}
	subjects  = lexicon{class: "subject"}
	remarks   = lexicon{class: "remark"}
	fronted   = lexicon{class: "fronted"}
	verbs     = lexicon{class: "verb"}
	endings   = lexicon{class: "ending"}
	supposing = lexicon{class: "supposing"}
	passing   = lexicon{class: "passing"}
	hearsay   = lexicon{class: "hearsay"}
	idioms    = lexicon{class: "idiom"}
	requests  = lexicon{class: "request"}
	tags      = lexicon{class: "tag"}
)

func markers() []*lexicon { return []*lexicon{&lasting, &leading, &inner} }

// Lasts reports whether a sentence is surely its writer's own order, and says that it lasts, with
// "never", "always", "from now on" or the like. "It never works" and "Never seen that" are statements.
func (s Sentence) Lasts() bool {
	if s.Voice != Typed || s.isQuestion() && !requests.opens(s.words) && !tags.opens(lastClause(s.words)) {
		return false
	}
	for i := range s.literal() {
		for _, class := range markers() {
			for language := range class.matches(s.words[i:]) {
				if s.orders(class, language, i) && !s.isReported(language, i) {
					return !passing.occursIn(language, s.words)
				}
			}
		}
	}
	return false
}

// literal yields the index of each word that is no part of an idiom, such as "never mind".
func (s Sentence) literal() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < len(s.words); i++ {
			if length := idioms.starts(s.words[i:]); length > 0 {
				i += length - 1
			} else if !yield(i) {
				return
			}
		}
	}
}

// orders reports whether the marker at a word has the place in its clause that it has in an order.
func (s Sentence) orders(class *lexicon, language language, at int) bool {
	const reach = 4 // words
	end := at + class.startsIn(language, s.words[at:])
	before, after := lastClause(s.words[:at]), firstClause(s.words[end:])
	opening, rest := fillers.afterIn(language, before), fillers.afterIn(language, after)
	isStatement := remarks.startsIn(language, rest) > 0 && verbs.startsIn(language, rest) == 0 || endings.endsIn(language, after)
	switch class {
	case &leading:
		// "Go to the hall and never take the lift", but not "it starts and never gets there".
		joined := fillers.endsIn(language, before) && subjects.startsIn(language, s.words) == 0
		placed := len(opening) <= reach && fronted.startsIn(language, opening) > 0 && !subjects.endsIn(language, opening) // "at doors always stop"
		return (len(opening) == 0 || joined || placed) && len(after) > 0 && !isStatement
	case &inner:
		return len(opening) < reach && len(before)+len(after) > 0 && !subjects.occursIn(language, before) && !remarks.endsIn(language, before) && !isStatement
	}
	// A marker that dates an order can be followed by any sentence: "from now on the ramp is shut".
	return !supposing.endsIn(language, before) && (!isStatement || !leading.endsIn(language, s.words[at:end]) && !isUnspaced([]rune(s.words[at])[0]))
}

// isReported reports whether the words from an index on are someone else's, or for someone else. Those
// after "if he says stop," and "he says so, but" are the speaker's own.
func (s Sentence) isReported(language language, at int) bool {
	before := s.words[:at]
	if clause := lastClause(before); concerning.opens(s.words) || hedges.opens(clause) {
		before = clause
	}
	return hearsay.occursIn(language, before) && !adopting.in(before)
}
