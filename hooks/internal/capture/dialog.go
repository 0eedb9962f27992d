package capture

import (
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/redact"
)

// hearDialog takes in the result of the host's question dialog. Each answer is a decision. Only what
// the user typed can be a rule, as the options are the assistant's words.
func (r *Recorder) hearDialog(result gjson.Result, at time.Time) {
	if !r.isMain || result.Get("afkTimeoutMs").Exists() { // the host answered for a user who was away
		return
	}
	answers, annotations := result.Get("answers").Map(), result.Get("annotations").Map()
	typed := []string{result.Get("response").Str}
	for _, question := range result.Get("questions").Array() {
		asked := question.Get("question").Str
		answer := answers[asked].Str
		if answer == "" || answer == "[No preference]" || annotations[asked].Get("unanswered").Exists() {
			continue
		}
		answer = redact.Reply(answer, func() string { return asked })
		r.noteDecision(conversation.Decision{Proposal: condense(asked, quoteSize), Answer: condense(answer, quoteSize), Time: at, Chosen: true})
		labels := question.Get("options.#.label").Array()
		if !slices.ContainsFunc(labels, func(label gjson.Result) bool { return strings.Contains(answer, label.Str) }) {
			typed = append(typed, answer)
		}
		typed = append(typed, annotations[asked].Get("notes").Str)
	}
	r.skipped = 0 // these words answer the dialog, and no message
	r.queueUser(strings.Join(typed, "\n\n"), at, false, nil)
}
