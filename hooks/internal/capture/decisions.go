package capture

import (
	"slices"
	"strings"

	"github.com/depthwatch/depthwatch/hooks/internal/phrase"
	"github.com/depthwatch/depthwatch/hooks/internal/transcript"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/redact"
)

const (
	maxDecisions = 20
	quoteSize    = 300 // characters of a proposal or an answer
	// longestAgreement is the length in bytes of a prompt past which it is more than an answer.
	longestAgreement = 2000
)

// decideAll notes the decisions in some prompts. Only the latest are kept, so the search goes backwards.
func (r *Recorder) decideAll(prompts []prompt) {
	tried := 0
	for i, p := range slices.Backward(prompts) {
		if (tried >= 2*maxDecisions || i < len(prompts)-wholePrompts) && i >= openingPrompts {
			continue
		}
		if kept := r.memory.Decisions; len(kept) == maxDecisions && p.at.Before(kept[0].Time) {
			return
		}
		if p.answers == nil && p.answersAt == 0 || len(p.text) > longestAgreement {
			continue
		}
		if r.agreement == nil {
			r.agreement = phrase.NewAgreement(r.opts.AgreementWords)
		}
		if r.agreement.MayAnswer(p.text) {
			r.decide(p)
			tried++
		}
	}
}

// decide notes a decision if a reply picks an option of the message before it, or plainly agrees to its proposal.
func (r *Recorder) decide(p prompt) {
	offer, reply := offerIn(r.answered(&p)), phrase.Own(redact.String(transcript.Unframed(p.text)))
	proposal := phrase.Choice(p.text, offer.Options)
	if proposal == "" {
		if proposal = offer.Proposal; proposal == "" && offer.Question == "" && p.afterPlan {
			proposal = p.answers.opening()
		}
		if !r.agreement.Agrees(reply, proposal) {
			return
		}
		p.text = phrase.Join(reply[:min(len(reply), 3)])
	}
	r.noteDecision(conversation.Decision{Proposal: proposal, Answer: condense(p.text, quoteSize), Time: p.at})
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

// offerIn returns what a reply to an assistant's message may answer.
func offerIn(m *message) conversation.Offer {
	if m.whole != "" && !m.offerKnown {
		proposal, question, options := phrase.Offer(m.whole)
		m.Offer, m.offerKnown = conversation.Offer{Proposal: condense(proposal, quoteSize), Question: condense(question, askedSize)}, true
		for _, option := range options {
			m.Options = append(m.Options, condense(strings.TrimLeft(option, "#- "), askedSize))
		}
	}
	return m.Offer
}

// opening returns the start of a message, condensed.
func (m *message) opening() string {
	if m.whole == "" {
		return m.Text
	}
	return condense(m.whole, condensedSize)
}
