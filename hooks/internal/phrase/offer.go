package phrase

import (
	"cmp"
	"slices"
	"strings"
)

var (
	proposing = lexicon{class: "proposing"}
	enquiring = lexicon{class: "enquiring"} // opens a question about a fact
	choosing  = lexicon{class: "choosing"}  // makes a list one of options
	picking   = lexicon{class: "picking"}   // may stand around the option in a reply
)

// Offer returns what a reply to an assistant's message may answer, word for word: the course of action
// that it proposes, its question, and the lines of the options that it gives. Each may be missing.
func Offer(message string) (proposal, question string, options []string) {
	const window, most = 1000, 4 // bytes and sentences, from the end
	tail := message
	if len(tail) > window && strings.Count(tail[:len(tail)-window], "```")%2 == 0 {
		tail = tail[len(tail)-window:]
	}
	var closing []Sentence
	for _, p := range cutUp(strings.TrimSpace(tail)) {
		if !p.IsPasted() && !strings.HasPrefix(p.Said.Text, "[ ]") { // that is a task
			closing = append(closing[max(0, len(closing)+1-most):], p.Said)
		}
	}
	options = optionsIn(message, closing)
	for i, s := range slices.Backward(closing) {
		if !s.isQuestion() {
			if proposing.in(s.words) && proposal == "" {
				proposal = s.Text
			}
			continue
		}
		question = cmp.Or(question, withLeadUp(closing[:i+1]))
		isOfFact := enquiring.opens(s.words) && !proposing.opens(s.words)
		switch {
		case slices.Contains(s.words, "or"), isOfFact && s.words[0] != "what": // a yes to these agrees to no one course
			return proposal, question, options
		case !isOfFact:
			return cmp.Or(proposal, withLeadUp(closing[:i+1])), question, options
		}
	}
	return proposal, question, options
}

// withLeadUp returns the last sentence with the one before it, or the two if the first of them proposes something.
func withLeadUp(sentences []Sentence) string {
	const longest = 200 // bytes
	from := max(0, len(sentences)-2)
	if from > 0 && !proposing.in(sentences[from].words) && proposing.in(sentences[from-1].words) {
		from--
	}
	for from < len(sentences)-1 && len(Join(sentences[from:])) > longest {
		from++
	}
	return Join(sentences[from:])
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
