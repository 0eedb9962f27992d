package capture

import (
	"slices"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/hooks/internal/phrase"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/redact"
)

const (
	// MaxRules is how many rules a conversation keeps: several times what a block has room for.
	MaxRules     = 400
	maxLater     = 3
	maxDecisions = 20
	// looselyAmended is how many of the latest rules a sentence with no word of lifting is held against.
	looselyAmended = 24
	quoteSize      = 300 // characters of a proposal or an answer
	// maxTyped is how many bytes at each end of a prompt are read. More is a paste.
	maxTyped = 32 << 10
)

// hearUser takes the rules and the decisions out of a user's messages.
func (r *Recorder) hearUser(prompts ...prompt) { r.apply(prompts, readAll(prompts)) }

func (r *Recorder) apply(prompts []prompt, readings []reading) {
	for n, p := range prompts {
		read := readings[n]
		for i, sentence := range read.sentences {
			// Each sentence has its own moment, so that one can lift the one before it.
			said := conversation.Remark{Text: sentence.Text, Time: p.at.Add(time.Duration(i))}
			r.amend(sentence, read.reaches[i], said, p.lastSpoke)
			if force := read.forces[i]; force != phrase.NoRule {
				r.lay(said, force == phrase.Doubtful, p.echo)
			}
		}
	}
	// Only the latest decisions are kept, so the search for them goes backwards.
	for n, p := range slices.Backward(prompts) {
		if kept := r.memory.Decisions; p.answers.Role != "" && (len(kept) < maxDecisions || !p.at.Before(kept[0].Time)) {
			r.decide(readings[n].sentences, p)
		}
	}
}

// A reading is what a user's message says, apart from when it was said.
type reading struct {
	sentences []phrase.Sentence
	forces    []phrase.Force
	reaches   []phrase.Reach
}

func readAll(prompts []prompt) []reading {
	var known memo[reading]
	readings := make([]reading, len(prompts))
	for i, p := range prompts {
		readings[i] = known.of(p.text, readUser)
	}
	return readings
}

func readUser(text string) reading {
	read := reading{sentences: ownSentences(text)}
	for _, sentence := range read.sentences {
		read.forces, read.reaches = append(read.forces, sentence.Force()), append(read.reaches, sentence.Reach())
	}
	return read
}

func ownSentences(text string) []phrase.Sentence {
	if len(text) <= 2*maxTyped {
		return phrase.Own(redact.String(text))
	}
	head, tail := text[:maxTyped], text[len(text)-maxTyped:]
	head, tail = head[:max(0, strings.LastIndexAny(head, " \n"))], tail[strings.IndexAny(tail, " \n")+1:]
	if line := strings.IndexByte(tail, '\n'); line >= 0 {
		tail = tail[line:]
	}
	if strings.Count(text[:len(text)-len(tail)], "```")%2 == 1 {
		tail = "```" + tail
	}
	return append(phrase.Own(redact.String(head)), phrase.Own(redact.String(tail))...)
}

// lay adds a rule. One that is said anew is in force again: without its lifts, and under a new id
// in case the old one was unpinned.
func (r *Recorder) lay(said conversation.Remark, doubtful, echo bool) {
	rules := r.memory.Rules
	if i := slices.IndexFunc(rules, func(rule conversation.Rule) bool { return SameWords(rule.Text, said.Text) }); i >= 0 {
		if echo || !said.Time.After(rules[i].Time) {
			return
		}
		rules = slices.Delete(rules, i, i+1)
	}
	place := len(rules)
	for place > 0 && rules[place-1].Time.After(said.Time) {
		place--
	}
	id := "r-" + digest(said.Time.Format(time.RFC3339Nano), said.Text)[:8]
	r.memory.Rules = slices.Insert(rules, place, conversation.Rule{ID: id, Text: strings.Clone(said.Text), Time: said.Time, Doubtful: doubtful})
	TrimRules(r.memory)
}

// SameWords reports whether two sentences differ only in case and closing punctuation.
func SameWords(a, b string) bool {
	const closing = 3 // bytes
	return max(len(a)-len(b), len(b)-len(a)) <= closing && strings.EqualFold(strings.TrimRight(a, ".! "), strings.TrimRight(b, ".! "))
}

// TrimRules lets rules go until there are [MaxRules], and counts them. An earlier conversation's and
// doubtful ones go first, and then those from the middle: the opening rules and the latest stay.
func TrimRules(memory *conversation.Memory) {
	for len(memory.Rules) > MaxRules {
		i := slices.IndexFunc(memory.Rules, func(rule conversation.Rule) bool { return rule.Doubtful || rule.Earlier })
		if i < 0 {
			i = MaxRules / 2
		}
		memory.Rules = slices.Delete(memory.Rules, i, i+1)
		memory.RulesDropped++
	}
}

// amend notes a sentence beside each earlier rule that it may lift or change.
func (r *Recorder) amend(sentence phrase.Sentence, reach phrase.Reach, said conversation.Remark, lastSpoke time.Time) {
	if len(r.memory.Rules) == 0 || reach == phrase.NoReach && !sentence.GivesLimit() {
		return
	}
	rules := r.memory.Rules
	if reach < phrase.ByTopic { // as most sentences are, so they must not cost more with every rule
		rules = last(rules, looselyAmended)
	}
	earlier := make([]*conversation.Rule, 0, looselyAmended)
	for i := range rules {
		if rule := &rules[i]; rule.Time.Before(said.Time) && !SameWords(rule.Text, said.Text) {
			earlier = append(earlier, rule)
		}
	}
	targets := r.about(sentence, earlier, reach)
	if n := len(earlier); len(targets) == 0 && n > 0 {
		switch {
		case reach == phrase.AllRules:
			targets = earlier
		case reach == phrase.LastRule, reach == phrase.LastMessage && !earlier[n-1].Time.Before(lastSpoke):
			targets = earlier[n-1:]
		}
	}
	said.Text = strings.Clone(said.Text)
	for _, rule := range targets {
		rule.Later = slices.DeleteFunc(rule.Later, func(known conversation.Remark) bool { return known.Text == said.Text })
		rule.Later = append(rule.Later, said)
		slices.SortStableFunc(rule.Later, func(a, b conversation.Remark) int { return a.Time.Compare(b.Time) })
		if len(rule.Later) > maxLater { // a passing mention goes before a lift does
			i := max(0, slices.IndexFunc(rule.Later[:maxLater], isPassing))
			rule.Later = slices.Delete(rule.Later, i, i+1)
		}
	}
}

func isPassing(remark conversation.Remark) bool {
	sentence := phrase.Parse(remark.Text)
	return sentence.Reach() < phrase.ByTopic && !sentence.GivesLimit() && sentence.Force() == phrase.NoRule
}

// about returns the rules that share most with a sentence's topic.
func (r *Recorder) about(sentence phrase.Sentence, rules []*conversation.Rule, reach phrase.Reach) []*conversation.Rule {
	const most = 3
	var best []*conversation.Rule
	topic, givesLimit, bestShared := sentence.Topic(), sentence.GivesLimit(), 1
	for _, rule := range rules {
		theirs := r.topics.of(rule.Text, func(text string) phrase.Topic { return phrase.Parse(text).Topic() })
		concerned := reach >= phrase.ByTopic || reach == phrase.ByWholeTopic && topic.Covers(theirs) || givesLimit && topic.Renumbers(theirs)
		if !concerned {
			continue
		}
		if shared := topic.Shared(theirs); shared > bestShared {
			best, bestShared = append(best[:0], rule), shared
		} else if shared == bestShared {
			best = append(best, rule)
		}
	}
	return last(best, most)
}

// decide notes a decision if a reply plainly agrees to what the message before it proposed.
func (r *Recorder) decide(reply []phrase.Sentence, p prompt) {
	if r.agreement == nil {
		r.agreement = phrase.NewAgreement(r.opts.AgreementWords)
	}
	answer, agrees := r.agreement.Opening(reply)
	if !agrees {
		return
	}
	proposal := r.proposal(p.answers)
	if proposal == "" && p.afterPlan {
		proposal = p.answers.opening()
	}
	if proposal == "" || !r.agreement.Answers(answer, proposal) {
		return
	}
	r.noteDecision(conversation.Decision{Proposal: proposal, Answer: condense(phrase.Join(reply[:min(len(reply), 3)]), quoteSize), Time: p.at})
}

// noteDecision adds a decision. One that was made more than once has its latest time.
func (r *Recorder) noteDecision(decision conversation.Decision) {
	decisions := r.memory.Decisions
	i := slices.IndexFunc(decisions, func(d conversation.Decision) bool {
		return d.Proposal == decision.Proposal && d.Answer == decision.Answer
	})
	switch {
	case i < 0:
		decisions = append(decisions, decision)
	case decision.Time.Before(decisions[i].Time):
		return
	default:
		decisions[i] = decision
	}
	slices.SortStableFunc(decisions, func(a, b conversation.Decision) int { return a.Time.Compare(b.Time) })
	r.memory.Decisions = last(decisions, maxDecisions)
}

// proposal returns what an assistant's message offers, if anything.
func (r *Recorder) proposal(m message) string {
	if m.whole == "" || m.Role != conversation.Assistant {
		return m.Proposal
	}
	return r.proposals.of(m.whole, func(text string) string { return condense(phrase.Proposal(text), quoteSize) })
}

// opening returns the start of a message, condensed.
func (m message) opening() string {
	if m.whole == "" {
		return m.Text
	}
	return condense(m.whole, condensedSize)
}
