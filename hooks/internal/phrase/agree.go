package phrase

import (
	"slices"
	"strings"
)

var (
	hedges = lexicon{list: `but, however, though, although, except, unless, not, no, nope, never, if, provided, as long as, maybe, perhaps,
		probably, i guess, i suppose, instead, rather, actually, hold on, hang on, wait a, wait what, let me think, let me check, later,
		cancel, only, ama, fakat, ancak, degil, hayir, belki, yok, olmaz, haric, yerine, mi, mu`}
	harmless = lexicon{list: "no problem, no worries, why not, no objection, no objections, not a problem, sorun yok, sorun degil"}
	turning  = lexicon{list: "but, however, although, except, actually, no, not, wait no, hold on, hang on, on second, only if, maybe, ama, fakat, ancak, hayir"}
	courtesy = lexicon{list: "oh, ah, well, great, good, fine, cool, nice, perfect, please, thanks, thank you, then, and, so, that, it, do, go, by me, lutfen, o zaman, oyle, yapalim, olsun"}
	// nods also open a sentence about something else.
	nods = lexicon{list: "ok, okay, alright, all right, fine, right, tamam, peki"}

	proposing = lexicon{list: `i suggest, i propose, i recommend, id suggest, id recommend, i would, id go, my recommendation, my suggestion,
		recommended, recommendation, proposal, we could, we should, we can, i could, i can, lets, how about, what about, shall i, shall we,
		should i, should we, want me to, would you like, do you want, may i, can i, i will, ill, i plan, i am going to, i intend, i think, option, the plan, best,
		oneririm, oneriyorum, onerim, yapalim`}
	enquiring = lexicon{list: `what, why, where, when, who, how many, how much, how long, how is, how are, is, are, was, were, did, has, have,
		do you know, do you see, do you have, can you, could you, anything else`}
	approving = lexicon{list: "ok, okay, good, fine, alright, acceptable, happy, agree, work, works, correct, right"}
)

// Agreement knows the words with which a user agrees.
type Agreement struct{ phrases lexicon }

// NewAgreement returns an Agreement for the given words and phrases.
func NewAgreement(phrases []string) *Agreement {
	folded := make([]string, len(phrases))
	for i, phrase := range phrases {
		folded[i] = strings.Join(Parse(phrase).words, " ")
	}
	return &Agreement{lexicon{list: strings.Join(folded, ",")}}
}

// Opening returns the sentence with which a reply plainly agrees: with no negation, condition or
// question in it, and no "but" after it.
func (a *Agreement) Opening(reply []Sentence) (Sentence, bool) {
	for len(reply) > 1 && len(courtesy.after(reply[0].words)) == 0 && a.phrases.starts(reply[0].words) == 0 {
		reply = reply[1:]
	}
	if len(reply) == 0 || !a.agrees(reply[0]) || a.hedged(reply[0]) {
		return Sentence{}, false
	}
	return reply[0], !slices.ContainsFunc(reply[1:min(len(reply), 3)], func(s Sentence) bool {
		return turning.starts(s.words) > 0 && harmless.starts(s.words) == 0
	})
}

func (a *Agreement) hedged(s Sentence) bool {
	for i := 0; i < len(s.words); i++ {
		if length := max(harmless.starts(s.words[i:]), a.phrases.starts(s.words[i:])); length > 0 {
			i += length - 1
		} else if hedges.starts(s.words[i:]) > 0 {
			return true
		}
	}
	return strings.Contains(s.Text, "?") || s.turkishForce() != NoRule
}

// agrees looks for an agreement word where it counts: at the start of a clause or, as in "rampa
// kalsın" and "the ramp sounds good", at the end of a short one.
func (a *Agreement) agrees(s Sentence) bool {
	for n := range min(len(s.clauses), 2) {
		clause := s.clause(n)
		for i := range clause {
			length := a.phrases.starts(clause[i:])
			opens := len(courtesy.after(clause[:i])) == 0 && (n == 0 || len(s.clause(0)) <= 2 || i+length == len(clause))
			closes := i+length == len(clause) && i <= 4 && nods.starts(clause[i:]) == 0 && !narrators.has(clause[0]) && !excerpts.in(clause)
			if length > 0 && (opens || closes) {
				return true
			}
		}
	}
	return false
}

// Answers reports whether an agreeing reply is about the proposal. "OK, now the battery" is not.
func (a *Agreement) Answers(reply Sentence, proposal string) bool {
	rest := courtesy.after(nods.after(reply.words))
	if nods.starts(reply.words) == 0 || len(rest) == 0 || a.phrases.in(nods.after(reply.words)) {
		return true
	}
	topic := Sentence{words: rest}.Topic()
	return asking.starts(fillers.after(rest)) == 0 && (len(topic) == 0 || topic.Shared(Parse(proposal).Topic()) > 0)
}

// Proposal returns the sentences with which an assistant's message offers a course of action, word
// for word, or "" if it offers none.
func Proposal(message string) string {
	const window, lastSentences = 2000, 4
	if len(message) > window && strings.Count(message[:len(message)-window], "```")%2 == 0 {
		message = message[len(message)-window:]
	}
	sentences := ownUnparsed(message)
	sentences = slices.DeleteFunc(sentences, func(s Sentence) bool { return strings.HasPrefix(s.Text, "[ ]") }) // those are tasks
	parse(sentences[max(0, len(sentences)-lastSentences-2):])                                                   // a question reaches two further back
	for i := len(sentences) - 1; i >= max(0, len(sentences)-lastSentences); i-- {
		s := sentences[i]
		isQuestion := strings.HasSuffix(strings.TrimRight(s.Text, "*_"), "?")
		switch {
		case isQuestion && enquiring.starts(s.words) > 0 && !approving.in(s.words) && proposing.starts(s.words) == 0:
			if !slices.ContainsFunc(sentences[:i], func(s Sentence) bool { return proposing.in(s.words) }) || s.words[0][0] != 'w' {
				return "" // a yes to this gives a fact
			}
		case isQuestion && i > 0:
			from := i - 1
			if from > 0 && !proposing.in(sentences[from].words) && proposing.in(sentences[from-1].words) {
				from--
			}
			return Join(sentences[from : i+1])
		case isQuestion, proposing.in(s.words), len(s.words) > 0 && endsWith(s.words[len(s.words)-1], "alim", "elim"): // Turkish for "let's"
			return s.Text
		}
	}
	return ""
}

// Join returns sentences as one text.
func Join(sentences []Sentence) string {
	texts := make([]string, len(sentences))
	for i, s := range sentences {
		texts[i] = s.Text
	}
	return strings.Join(texts, " ")
}
