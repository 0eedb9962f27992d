package capture

import (
	"slices"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/hooks/internal/phrase"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

const (
	// maxRules is how many rules a conversation has at once: 400 new ones beside those that it holds of its project's.
	maxRules = snapshot.HeldRules + 400
	maxLater = 3
	// maxAmended is how many rules a sentence is shown with for the words that they share.
	maxAmended = 3
)

// A rulebook adds sentences to a memory's rules.
type rulebook struct {
	memory *conversation.Memory
	topics map[string]phrase.Topic // of the rules, by their text
}

func newRulebook(memory *conversation.Memory) rulebook {
	return rulebook{memory, make(map[string]phrase.Topic)}
}

// hear takes in the typed sentences of one message.
func (b rulebook) hear(sentences []phrase.Sentence, at time.Time, echo bool) {
	for i, sentence := range sentences {
		said := remark(sentence, at, i)
		b.amend(sentence, said)
		if sentence.Lasts() {
			b.add(said, conversation.ByMarker, echo)
		}
	}
}

// remark dates the ith sentence of a message. Each has its own moment, so that one can lift the one before it.
func remark(sentence phrase.Sentence, at time.Time, i int) conversation.Remark {
	return conversation.Remark{Text: sentence.Text, Time: at.Add(time.Duration(i))}
}

func ruleID(said conversation.Remark) string {
	return "r-" + digest(said.Time.UTC().Format(time.RFC3339Nano), said.Text)[:8]
}

// add adds a rule. One that is said anew is in force again: without its lifts, and under a new id
// in case the old one was unpinned.
func (b rulebook) add(said conversation.Remark, by conversation.Basis, echo bool) {
	rules, renewed := b.memory.Rules, false
	if i := b.find(said.Text); i >= 0 {
		if echo || !said.Time.After(rules[i].Time) {
			return
		}
		renewed = rules[i].Renewed || len(rules[i].Later) > 0
		rules = slices.Delete(rules, i, i+1)
	}
	place := len(rules)
	for place > 0 && rules[place-1].Time.After(said.Time) {
		place--
	}
	b.memory.Rules = slices.Insert(rules, place, conversation.Rule{ID: ruleID(said), Text: strings.Clone(said.Text), Time: said.Time, By: by, Renewed: renewed})
	trimRules(b.memory)
}

func (b rulebook) find(text string) int {
	return slices.IndexFunc(b.memory.Rules, func(rule conversation.Rule) bool { return SameWords(rule.Text, text) })
}

// SameWords reports whether two sentences differ only in case and closing punctuation.
func SameWords(a, b string) bool {
	const closing = 3 // bytes
	return max(len(a)-len(b), len(b)-len(a)) <= closing && strings.EqualFold(strings.TrimRight(a, ".! "), strings.TrimRight(b, ".! "))
}

// trimRules lets rules go from the middle until there are maxRules, and counts them: the first and the latest stay.
func trimRules(memory *conversation.Memory) {
	if extra := len(memory.Rules) - maxRules; extra > 0 {
		memory.Rules = slices.Delete(memory.Rules, maxRules/2, maxRules/2+extra)
		memory.RulesDropped += extra
	}
}

// amend notes a sentence beside each earlier rule that it may lift or change.
func (b rulebook) amend(sentence phrase.Sentence, said conversation.Remark) {
	rules := b.memory.Rules
	for len(rules) > 0 && !rules[len(rules)-1].Time.Before(said.Time) {
		rules = rules[:len(rules)-1]
	}
	if len(rules) == 0 {
		return
	}
	for _, i := range b.targets(sentence, rules) {
		rule := &rules[i]
		if SameWords(rule.Text, said.Text) {
			continue
		}
		rule.Later = slices.DeleteFunc(slices.Clone(rule.Later), func(known conversation.Remark) bool { return known.Text == said.Text })
		rule.Later = append(rule.Later, conversation.Remark{Text: strings.Clone(said.Text), Time: said.Time})
		slices.SortStableFunc(rule.Later, func(a, b conversation.Remark) int { return a.Time.Compare(b.Time) })
		if len(rule.Later) > maxLater { // a passing mention goes before a lift does
			i := max(0, slices.IndexFunc(rule.Later[:maxLater], isPassing))
			rule.Later = slices.Delete(rule.Later, i, i+1)
		}
	}
}

func isPassing(remark conversation.Remark) bool {
	return phrase.Parse(remark.Text).Reach() < phrase.AnyTopic
}

// targets returns the indexes of the rules that a sentence is most about.
func (b rulebook) targets(sentence phrase.Sentence, rules []conversation.Rule) []int {
	reach := sentence.Reach()
	if reach == phrase.NoReach {
		return nil
	}
	var best []int
	topic, most := phrase.TopicOf(sentence.Text), 1
	for i, rule := range rules {
		theirs, known := b.topics[rule.Text]
		if !known {
			theirs = phrase.TopicOf(rule.Text)
			b.topics[rule.Text] = theirs
		}
		switch shared := topic.Shared(theirs); {
		case shared < most, reach == phrase.WholeTopic && !topic.Restates(theirs):
		case shared > most:
			best, most = append(best[:0], i), shared
		default:
			best = append(best, i)
		}
	}
	switch {
	case len(best) == 0 && reach == phrase.LastRule:
		return []int{len(rules) - 1}
	case len(best) == 0 && reach == phrase.AllRules:
		for i := range rules {
			best = append(best, i)
		}
		return best
	}
	return last(best, maxAmended)
}
