package capture

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/depthwatch/depthwatch/hooks/internal/phrase"
	"github.com/depthwatch/depthwatch/hooks/internal/transcript"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/redact"
)

const (
	// maxTyped is how many bytes at each end of a prompt are read. More is a paste.
	maxTyped = 32 << 10
	// maxEntry is how many bytes of a prompt are kept, once its pastes are folded.
	maxEntry = 16 << 10
	// shortReply is the length in characters up to which a prompt is kept with the question before it.
	shortReply = 100
	askedSize  = 160 // characters
)

// How many prompts are read when a long transcript is heard for the first time. Every prompt is
// searched for standing rules.
const (
	wholePrompts    = 1000 // from the start, which are logged, as are those near the end
	studiedPrompts  = 60   // from the end, for the history
	openingPrompts  = 3    // and from the start
	limitingPrompts = 30   // and again from each end, of those that may limit
	liftsAfterRule  = 20   // in between, of those that follow a rule and may lift it

	// maxWaiting bounds the memory that waiting prompts take, in bytes.
	maxWaiting = 16 << 20
)

// A prompt is a user's message that waits to be taken in.
type prompt struct {
	text      string
	at        time.Time
	answers   *message // the assistant's message just before it, if there is one
	answersAt int64    // or where that is in the transcript, if it was skipped
	echo      bool     // it was heard before
	afterPlan bool     // that message is the latest plan
}

// queueUser adds a user's message to those that wait, given the messages before it. It returns the
// message, less a password that the one before it asked for.
func (r *Recorder) queueUser(text string, at time.Time, echo bool, before []message) string {
	p := prompt{at: at, echo: echo}
	if n := len(before); r.skipped > 0 {
		p.answersAt, r.skipped = r.skipped, 0
	} else if n > 0 && before[n-1].Role == conversation.Assistant {
		p.answers, p.afterPlan = new(before[n-1]), r.isLatestPlan(before[n-1].Time)
	}
	if p.answers != nil || p.answersAt > 0 {
		text = redact.Reply(text, func() string { return cmp.Or(offerIn(r.answered(&p)).Question, p.answers.opening()) })
	}
	p.text = ends(text)
	r.prompts = append(r.prompts, p)
	if r.promptBytes += len(p.text); r.promptBytes > maxWaiting {
		r.takePrompts()
	}
	return text
}

// passesOver reports whether a prompt far from a transcript's end is one of very many, and neither has
// a sign of a rule nor closely follows one.
func (r *Recorder) passesOver(text string) bool {
	switch {
	case len(r.prompts) < wholePrompts:
	case r.mayLast(ends(text)):
		r.liftsDue = liftsAfterRule
	case r.liftsDue > 0:
		r.liftsDue--
	default:
		r.memory.HistoryDropped++
		return true
	}
	return false
}

func (r *Recorder) mayLast(text string) bool {
	if r.glance == nil {
		r.glance = phrase.NewGlance()
	}
	return r.glance.Finds(text)
}

// answered returns the assistant's message just before a prompt, or nil.
func (r *Recorder) answered(p *prompt) *message {
	if p.answers == nil && p.answersAt > 0 {
		p.answers = &message{whole: keep(transcript.TextAt(r.transcript, p.answersAt))}
	}
	return p.answers
}

// ends returns a prompt, or the two ends of a huge one, cut at line ends.
func ends(text string) string {
	if len(text) <= 2*maxTyped {
		return text
	}
	head, tail := text[:maxTyped], text[len(text)-maxTyped:]
	head, tail = head[:max(0, strings.LastIndexAny(head, " \n"))], tail[strings.IndexAny(tail, " \n")+1:]
	if line := strings.IndexByte(tail, '\n'); line >= 0 {
		tail = tail[line:]
	}
	if strings.Count(text[len(head):len(text)-len(tail)], "```")%2 == 1 {
		tail = "```" + tail
	}
	return head + "\n" + phrase.Gap + "\n" + tail
}

// takePrompts brings the waiting prompts into the memory, in the order that they were said.
func (r *Recorder) takePrompts() {
	prompts := r.prompts
	r.prompts, r.promptBytes = nil, 0
	if len(prompts) == 0 {
		return
	}
	studied, rules, lifts := study(prompts), newRulebook(r.memory), liftsAfterRule
	for i := range prompts {
		p := &prompts[i]
		text := redact.String(transcript.Unframed(p.text))
		switch {
		case studied[i], r.mayLast(text):
			lifts = liftsAfterRule
			rules.hear(phrase.Own(text), p.at, p.echo)
		case lifts > 0 && len(r.memory.Rules) > 0 && skim(text).Reach() >= phrase.AnyTopic:
			lifts--
			rules.hear(phrase.Own(text), p.at, p.echo)
		}
		r.note(p, text, studied[i])
	}
	r.decideAll(prompts)
	trimHistory(r.memory)
}

// skim reads the ends of a prompt as one sentence, and as no question.
func skim(text string) phrase.Sentence {
	const size = 1000 // bytes
	return phrase.Parse(phrase.Ends(text, size) + ".")
}

// study chooses the prompts for the history. Of a few, that is all.
func study(prompts []prompt) []bool {
	studied := make([]bool, len(prompts))
	from, to := min(openingPrompts, len(prompts)), len(prompts)-studiedPrompts
	for i := range studied {
		studied[i] = i < from || i >= to
	}
	take := func(i int) int {
		if studied[i] = skim(prompts[i].text).Weight() >= phrase.Limits; studied[i] {
			return 1
		}
		return 0
	}
	for taken := 0; from < to && taken < limitingPrompts; from++ {
		taken += take(from)
	}
	for taken := 0; from < to && taken < limitingPrompts; to-- {
		taken += take(to - 1)
	}
	return studied
}

// note adds a prompt, whose redacted text is given, to what is to be logged, and if it is studied to the history.
func (r *Recorder) note(p *prompt, text string, studied bool) {
	entry := conversation.Entry{Text: phrase.Ends(phrase.Fold(text), maxEntry), Time: p.at}
	if studied && utf8.RuneCountInString(entry.Text) <= shortReply && r.answered(p) != nil {
		entry.Asked = askedIn(p.answers, entry.Text)
	}
	history := r.memory.History
	switch {
	case entry.Text == "":
		return
	case p.echo: // but the question may have been missed
		if i := slices.IndexFunc(history, func(known conversation.Entry) bool { return known.Time.Equal(p.at) }); i >= 0 && history[i].Asked == "" {
			history[i].Asked = entry.Asked
		}
		return
	case studied:
		r.memory.History = insert(history, entry)
	default:
		r.memory.HistoryDropped++
	}
	r.said = append(r.said, entry)
}

// askedIn returns what a short reply answers in an assistant's message: the option that it picks, or else the question.
func askedIn(m *message, reply string) string {
	question := offerIn(m).Question
	if option := phrase.Choice(reply, offerIn(m).Options); option != "" {
		return strings.TrimSpace(option + " " + question)
	}
	return question
}
