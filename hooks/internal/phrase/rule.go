package phrase

import "strings"

// The classes of languages.txt that make a standing rule.
var (
	fillers  = lexicon{class: "filler"}
	lasting  = lexicon{class: "lasting"}
	leading  = lexicon{class: "leading"}
	inner    = lexicon{class: "inner"}
	closing  = lexicon{class: "closing"}
	refusals = lexicon{class: "refusal"}
	subjects = lexicon{class: "subject"}
	remarks  = lexicon{class: "remark"}
	verbs    = lexicon{class: "verb"}
	endings  = lexicon{class: "ending"}
	passing  = lexicon{class: "passing"}
	hearsay  = lexicon{class: "hearsay"}
	idioms   = lexicon{class: "idiom"}
)

func markers() []*lexicon { return []*lexicon{&lasting, &leading, &inner, &closing} }

// Lasts reports whether a sentence is surely its writer's own order, and says that it lasts, with
// "never", "always", "from now on" or the like. "It never works" and "Never seen that" are statements.
func (s Sentence) Lasts() bool {
	if s.Voice != Typed || s.asks() {
		return false
	}
	for i := s.literal(0); i < len(s.words); i = s.literal(i + 1) {
		for _, class := range markers() {
			if !class.opens(s.words[i:]) {
				continue
			}
			for language := language(strings.Count(languages, "\n[")); language > anyLanguage; language-- {
				if class.starts(language, s.words[i:]) > 0 && s.orders(class, language, i) && !s.isReported(language, i) {
					return !passing.occurs(language, s.words)
				}
			}
		}
	}
	return false
}

// literal returns the index of the next word that is no part of an idiom, such as "never mind".
func (s Sentence) literal(from int) int {
	for idioms.opens(s.words[from:]) {
		from += idioms.starts(anyLanguage, s.words[from:])
	}
	return from
}

// orders reports whether a language's marker at a word has the place in its clause that it has in an order.
func (s Sentence) orders(class *lexicon, language language, at int) bool {
	const reach = 4 // words
	end := at + class.starts(language, s.words[at:])
	before, after := lastClause(s.words[:at]), firstClause(s.words[end:])
	opening, rest := fillers.skip(language, before), fillers.skip(language, after)
	isStatement := remarks.starts(language, rest) > 0 && verbs.starts(language, rest) == 0 || endings.ends(language, after)
	switch class {
	case &leading:
		// "Go to the hall and never take the lift", but not "it starts and never gets there".
		joined := fillers.ends(language, before) && subjects.starts(language, s.words) == 0
		return (len(opening) == 0 || joined) && len(after) > 0 && !isStatement
	case &inner:
		return len(opening) < reach && len(before)+len(after) > 0 && !subjects.occurs(language, before) && !remarks.ends(language, before) && !isStatement
	case &closing:
		return len(after) == 0 && (refusals.opens(opening) || refusals.opens(fillers.skip(language, s.words)))
	}
	// A marker that dates an order can be followed by any sentence: "from now on the ramp is shut".
	return !isStatement || !leading.ends(language, s.words[at:end]) && !isUnspaced([]rune(s.words[at])[0])
}

// isReported reports whether the words from an index on are someone else's, or for someone else. Those
// after "if he says stop," and "he says so, but" are the speaker's own.
func (s Sentence) isReported(language language, at int) bool {
	before := s.words[:at]
	if clause := lastClause(before); concerning.opens(s.words) || hedges.opens(clause) {
		before = clause
	}
	return hearsay.occurs(language, before) && !adopting.in(before)
}
