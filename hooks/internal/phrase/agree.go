package phrase

import (
	"slices"
	"strings"
)

var (
	hedges = lexicon{list: `but, however, though, although, except, unless, not, no, nope, never, if, provided, as long as, maybe, perhaps,
		probably, i guess, i suppose, instead, rather, actually, hold on, hang on, wait a, wait what, let me think, let me check, later, cancel,
		only, as is, as it is, as it stands, ama, fakat, ancak, degil, hayir, belki, yok, olmaz, olmasin, haric, yerine, mi, mu`}
	harmless = lexicon{list: "no problem, no worries, why not, no objection, not a problem, sorun yok, sorun degil"}
	turning  = lexicon{list: "but, however, although, except, actually, no, not, wait, hold on, hang on, on second, only, maybe, ama, fakat, ancak, hayir"}
	courtesy = lexicon{list: "oh, ah, well, great, good, cool, nice, please, thanks, thank you, then, and, so, by me, lutfen, o zaman, oyle, yapalim, olsun"}
	// nods agree only when they are all that is said: they also open a sentence about something else.
	nods = lexicon{list: "ok, okay, alright, all right, fine, right, looks good, perfect, tamam, peki"}
	// praise is of what was done, and so no answer to an offer of more.
	praise = lexicon{list: "looks good, perfect"}

	offering  = lexicon{list: "want me to, would you like, do you want, shall i, should i"}
	proposing = lexicon{list: `i suggest, i propose, i recommend, id suggest, id recommend, i would, id go, recommended, recommendation,
		proposal, we could, we should, we can, i could, i can, lets, how about, what about, shall i, shall we, should i, should we, want me to,
		would you like, do you want, may i, can i, i will, ill, i plan, i am going to, the plan, oneririm, oneriyorum, *alim, *elim`}
	enquiring = lexicon{list: `what, why, where, when, who, which, how, is, are, was, were, did, has, have, do you know, do you see, do you have,
		can you, could you, anything else`}
	approving = lexicon{list: "ok, okay, good, fine, alright, acceptable, happy, agree, work, works, correct, right"}

	choosing = lexicon{list: "which, option, options, choose, pick, prefer, recommend, one of these, hangisi"}
	picking  = lexicon{list: `lets, go with, go for, do, use, take, try, pick, choose, prefer, want, i, id, ill, we, like, the, option, number,
		one, please, ok, okay, yes, suits me, it is, sounds good, is fine, works, then, thanks`}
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

// MayAnswer reports whether a reply is worth reading for an agreement or a choice: it is a few words, or
// has a word of agreement near its start.
func (a *Agreement) MayAnswer(reply string) bool {
	const fewWords = 6
	words := Parse(reply[:min(len(reply), longestChoice)]).words
	return len(words) <= fewWords && len(reply) <= longestChoice || a.phrases.in(words)
}

// Agrees reports whether a reply plainly agrees to a proposal. It has no question and no "but", and
// its first sentence is a yes, or has a word of agreement and is about nothing else than the proposal.
func (a *Agreement) Agrees(reply []Sentence, proposal string) bool {
	for len(reply) > 1 && len(courtesy.after(reply[0].words)) == 0 {
		reply = reply[1:]
	}
	if len(reply) == 0 || proposal == "" || slices.ContainsFunc(reply, Sentence.isQuestion) || slices.ContainsFunc(reply[1:], turns) {
		return false
	}
	first, offer := reply[0], Parse(proposal)
	var agreeing, rest []string
	for words := first.words; len(words) > 0; {
		length := a.phrases.starts(words)
		switch polite := max(harmless.starts(words), courtesy.starts(words)); {
		case length > 0 && (praise.starts(words) < length || !offering.in(offer.words)):
			agreeing = append(agreeing, words[:length]...)
		case polite > 0:
			length = polite
		case hedges.starts(words) > 0:
			return false
		default:
			length, rest = 1, append(rest, words[0])
		}
		words = words[length:]
	}
	onlyNods := len(nods.after(agreeing)) == 0
	if opening := courtesy.after(first.clause(0)); len(opening) > 0 && a.phrases.starts(opening) == len(opening) && nods.starts(opening) == 0 {
		return true
	}
	topic := slices.DeleteFunc(TopicOf(strings.Join(rest, " ")), isNumber)
	return len(agreeing) > 0 && topic.Shared(TopicOf(proposal)) == len(topic) && !hearsay.in(rest) && !enquiring.in(rest) &&
		(!onlyNods || len(reply) == 1)
}

func turns(s Sentence) bool { return turning.starts(s.words) > 0 && harmless.starts(s.words) == 0 }

// closing returns the last sentences of an assistant's message.
func closing(message string) []Sentence {
	const window, most = 2000, 6
	if len(message) > window && strings.Count(message[:len(message)-window], "```")%2 == 0 {
		message = message[len(message)-window:]
	}
	sentences := slices.DeleteFunc(ownUnparsed(message), func(s Sentence) bool { return strings.HasPrefix(s.Text, "[ ]") }) // those are tasks
	sentences = sentences[max(0, len(sentences)-most):]
	parse(sentences)
	return sentences
}

// Offer returns what a reply to an assistant's message may answer, word for word: the course of action
// that it proposes, its question, and the lines of the options that it gives. Each may be missing.
func Offer(message string) (proposal, question string, options []string) {
	sentences := closing(message)
	return proposalIn(sentences), questionIn(sentences), optionsIn(message, sentences)
}

// proposalIn finds one course of action: a yes to "this or that?" agrees to neither.
func proposalIn(sentences []Sentence) string {
	const reach, longest = 4, 200 // sentences from the end, and bytes
	for i := len(sentences) - 1; i >= max(0, len(sentences)-reach); i-- {
		s := sentences[i]
		switch {
		case s.isQuestion() && slices.Contains(s.words, "or"):
			return ""
		case s.isQuestion() && enquiring.starts(s.words) > 0 && !approving.in(s.words) && proposing.starts(s.words) == 0:
			if s.words[0] != "what" {
				return "" // a yes to this gives a fact
			}
		case s.isQuestion() && i > 0:
			from := i - 1
			if from > 0 && !proposing.in(sentences[from].words) && proposing.in(sentences[from-1].words) {
				from--
			}
			for from < i && len(Join(sentences[from:i+1])) > longest {
				from++
			}
			return Join(sentences[from : i+1])
		case s.isQuestion(), proposing.in(s.words):
			return s.Text
		}
	}
	return ""
}

// questionIn finds the last question, in any language, with the sentence before it if it is too short to stand alone.
func questionIn(sentences []Sentence) string {
	const standsAlone = 40 // bytes
	for i, s := range slices.Backward(sentences) {
		if s.isQuestion() && len(s.Text) < standsAlone {
			return Join(sentences[max(0, i-1) : i+1])
		} else if s.isQuestion() {
			return s.Text
		}
	}
	return ""
}

// longestChoice is the length in bytes of a reply past which it is more than a choice.
const longestChoice = 60

// Choice returns the option that a reply picks among those of an [Offer], or "" unless the reply is
// nothing but a choice: "2", "let's go with option A", "the latter".
func Choice(reply string, options []string) string {
	if len(options) == 0 || len(reply) > longestChoice || strings.Contains(reply, "?") {
		return ""
	}
	words := picking.after(Parse(reply).words)
	if len(words) == 0 || len(picking.after(words[1:])) > 0 {
		return ""
	}
	i := max(slices.IndexFunc(options, func(line string) bool { label, _ := labelOf(line); return label == words[0] }),
		slices.Index([]string{"first", "second", "third", "fourth"}, words[0]))
	if len(options) == 2 {
		i = max(i, slices.Index([]string{"former", "latter"}, words[0]))
	}
	if i < 0 || i >= len(options) {
		return ""
	}
	return options[i]
}

// labelOf returns the digit or letter of "2. Ramp" or "**Option B:** ramp", or "", and whether it is called an option.
func labelOf(line string) (label string, named bool) {
	const reach = len("#### **Option 1: x")
	item, named := strings.CutPrefix(strings.ToLower(strings.TrimLeft(line[:min(len(line), reach)], "#*-_( ")), "option ")
	if len(item) < len("1. x") || inWord(item[1]) || !named && (!strings.ContainsAny(item[1:2], ".):") || inWord(item[2])) {
		return "", false
	}
	return item[:1], named
}

// optionsIn returns the last list of a message that closes by offering a choice.
func optionsIn(message string, closing []Sentence) []string {
	var options []string
	var next byte
	listNamed := false // its items are called options, and outrank the steps listed under them
	for line := range strings.Lines(message) {
		line = strings.TrimSpace(line)
		switch label, named := labelOf(line); {
		case label == "" || listNamed && !named:
		case label == "1" || label == "a":
			options, next, listNamed = []string{line}, label[0]+1, named
		case label[0] == next:
			options, next = append(options, line), next+1
		}
	}
	offers := listNamed || slices.ContainsFunc(closing, func(s Sentence) bool { return choosing.in(s.words) })
	asks := slices.ContainsFunc(options, func(line string) bool { return strings.HasSuffix(line, "?") })
	if len(options) < 2 || !offers || asks {
		return nil
	}
	return options
}

// Join returns sentences as one text.
func Join(sentences []Sentence) string {
	texts := make([]string, len(sentences))
	for i, s := range sentences {
		texts[i] = s.Text
	}
	return strings.Join(texts, " ")
}
