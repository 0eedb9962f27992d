package capture

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/depthwatch/depthwatch/hooks/internal/phrase"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

// The reasons for which a quote makes no rule.
var (
	ErrNotTyped = errors.New("the user typed no such words: copy them exactly from one of the user's messages, which `recall` shows. Pasted or quoted text does not count")
	ErrVague    = errors.New("that quote is too short to tell which sentence is meant: give the whole sentence")
)

// Nominate makes a standing rule of the latest sentence that the user typed with a quote in it, and
// returns the rule, which may have been there before. Said is the user's messages, oldest first.
func Nominate(memory *conversation.Memory, said []conversation.Entry, quote string, by conversation.Basis) (conversation.Rule, error) {
	quote = plain(strings.Trim(quote, `"“” `))
	for n, entry := range slices.Backward(said) {
		if quote == "" || !strings.Contains(plain(entry.Text), quote) {
			continue
		}
		sentences := phrase.Own(entry.Text)
		from, to := covering(sentences, quote)
		if from == to {
			continue
		}
		found := remark(phrase.Sentence{Text: phrase.Join(sentences[from:to])}, entry.Time, from)
		if isHearsay(quote, plain(found.Text)) {
			continue
		} else if isVague(quote, found.Text) {
			return conversation.Rule{}, ErrVague
		}
		rules := newRulebook(memory)
		if i := rules.find(found.Text); i >= 0 && (memory.Rules[i].By == conversation.ByMarker || !found.Time.After(memory.Rules[i].Time)) {
			return memory.Rules[i], nil
		}
		// The later sentences are held against this rule alone, as the others have heard them.
		var own conversation.Memory
		book := newRulebook(&own)
		book.add(found, by, false)
		for _, later := range said[n:] {
			for i, sentence := range phrase.Own(later.Text) {
				if sentence.Reach() != phrase.LastRule || later.Time.Equal(said[min(n+1, len(said)-1)].Time) {
					book.amend(sentence, remark(sentence, later.Time, i))
				}
			}
		}
		rules.add(found, by, false)
		if i := rules.find(found.Text); i >= 0 {
			memory.Rules[i].Later = own.Rules[0].Later
		}
		return own.Rules[0], nil
	}
	return conversation.Rule{}, ErrNotTyped
}

// plain evens out what a model changes when it copies words: white space, and the shape of apostrophes.
func plain(text string) string {
	return strings.ReplaceAll(strings.Join(strings.Fields(text), " "), "’", "'")
}

// covering returns the shortest run of sentences that has a quote in it, or an empty one.
func covering(sentences []phrase.Sentence, quote string) (from, to int) {
	const longest = 4
	for length := 1; length <= longest; length++ {
		for from := range max(0, len(sentences)-length+1) {
			if strings.Contains(plain(phrase.Join(sentences[from:from+length])), quote) {
				return from, from + length
			}
		}
	}
	return 0, 0
}

// isHearsay reports whether a quote is only what a sentence has in quotation marks.
func isHearsay(quote, sentence string) bool {
	before, after, _ := strings.Cut(strings.NewReplacer("“", `"`, "”", `"`).Replace(sentence), quote)
	return strings.Count(before, `"`)%2 == 1 && strings.Contains(after, `"`) && (before[0] != '"' || after[len(after)-1] != '"')
}

// isVague reports whether a quote is a single short word of a longer sentence.
func isVague(quote, sentence string) bool {
	const short = 12 // bytes
	return len(quote) < short && !strings.ContainsFunc(quote, unicode.IsSpace) && !SameWords(quote, sentence)
}

// RuleLabel is what the summariser is asked to put before each of the user's lasting rules.
const RuleLabel = "Lasting rule:"

// QuotedRules returns what a summary quotes as the user's lasting rules: after [RuleLabel], or in a
// list under a heading that names such rules.
func QuotedRules(summary string) []string {
	const most = 20
	var quotes []string
	listed := false
	if _, proper, found := strings.Cut(summary, "</analysis>"); found {
		summary = proper
	}
	for line := range strings.Lines(strings.NewReplacer("“", `"`, "”", `"`).Replace(summary)) {
		label, rest, hasQuote := strings.Cut(strings.TrimSpace(line), `"`)
		key := phrase.Key(label)
		isLabelled := phrase.Mentions(key, "lasting rule") || phrase.Mentions(key, "standing rule")
		if end := strings.LastIndexByte(rest, '"'); end > 0 && (isLabelled || listed && !strings.ContainsFunc(label, unicode.IsLetter)) {
			quotes = append(quotes, rest[:end])
		} else if hasQuote || label != "" {
			listed = isLabelled
		}
	}
	return quotes[:min(len(quotes), most)]
}
