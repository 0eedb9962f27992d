package phrase

import (
	"slices"
	"strings"
)

var (
	hedges   = lexicon{class: "hedge"}
	courtesy = lexicon{class: "courtesy"}
	nods     = lexicon{class: "nod"}    // agree only by themselves, as they also open a sentence about something else
	praise   = lexicon{class: "praise"} // is of what was done, and so no answer to a question
)

// Agreement knows the words with which a user agrees.
type Agreement struct{ phrases lexicon }

// NewAgreement returns an Agreement for the given words and phrases.
func NewAgreement(phrases []string) *Agreement {
	a := new(Agreement)
	a.phrases.once.Do(func() {
		for _, phrase := range phrases {
			a.phrases.add(anyLanguage, strings.Join(Parse(phrase).words, " "))
		}
	})
	return a
}

// MayAnswer reports whether a reply is worth reading for an agreement or a choice: it is a few words, or
// has a word of agreement near its start.
func (a *Agreement) MayAnswer(reply string) bool {
	const fewWords = 7
	words := Parse(reply[:min(len(reply), longestChoice)]).words
	return len(words) <= fewWords && len(reply) <= longestChoice || a.phrases.in(words)
}

// Agrees reports whether a reply plainly agrees to a proposal. It has no question and no "but", and
// its first sentence is a yes, or has a word of agreement and is about nothing else than the proposal.
func (a *Agreement) Agrees(reply []Sentence, proposal string) bool {
	for len(reply) > 1 && len(courtesy.after(reply[0].words)) == 0 {
		reply = reply[1:]
	}
	turns := func(s Sentence) bool {
		return s.isQuestion() || hedges.opens(courtesy.after(s.words)) && !s.Lasts() || slices.Index(s.words, "wait") == 0
	}
	if len(reply) == 0 || proposal == "" || slices.ContainsFunc(reply, turns) {
		return false
	}
	var agreeing, rest []string
	for words := courtesy.after(reply[0].words); len(words) > 0; words = courtesy.after(words) {
		if length := a.phrases.starts(anyLanguage, words); length > 0 && (!praise.opens(words) || !strings.HasSuffix(proposal, "?")) {
			agreeing, words = append(agreeing, words[:length]...), words[length:]
		} else if hedges.opens(words) {
			return false
		} else {
			rest, words = append(rest, words[0]), words[1:]
		}
	}
	opening := courtesy.after(firstClause(reply[0].words))
	isYes := len(opening) > 0 && len(a.phrases.after(opening)) == 0 && !nods.opens(opening) && !praise.opens(opening)
	topic := slices.DeleteFunc(TopicOf(strings.Join(rest, " ")), isNumber)
	return isYes || len(agreeing) > 0 && topic.Shared(TopicOf(proposal)) == len(topic) && (len(reply) == 1 || len(nods.after(agreeing)) > 0)
}
