package capture

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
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

// How many prompts are taken in, counting back, when a long transcript is read for the first time.
// Every prompt is searched for standing rules.
const (
	loggedPrompts  = 1000
	studiedPrompts = 80 // for the history, and as many again that may limit, lift or agree
	openingPrompts = 3  // from the start, for the history
	earlyLimits    = 30 // and likewise
)

// A prompt is a user's message that waits to be taken in.
type prompt struct {
	text      string
	at        time.Time
	answers   *message // the assistant's message just before it, if there is one
	answersAt int64    // or where that is in the transcript, if it was skipped
	echo      bool     // it was heard before
	afterPlan bool     // that message is the latest plan
	signs     phrase.Signs
}

// queueUser adds a user's message to those that wait, given the messages before it.
func (r *Recorder) queueUser(text string, at time.Time, echo bool, before []message) {
	p := prompt{text: ends(text), at: at, echo: echo}
	if n := len(before); r.skipped > 0 {
		p.answersAt, r.skipped = r.skipped, 0
	} else if n > 0 && before[n-1].Role == conversation.Assistant {
		p.answers, p.afterPlan = new(before[n-1]), r.isLatestPlan(before[n-1].Time)
	}
	if len(r.prompts) == cap(r.prompts) {
		r.glancer.wait()
		r.thin()
	}
	if r.prompts = append(r.prompts, p); len(r.prompts)-r.glancer.done == glancedPrompts {
		r.glancer.start(r.prompts)
	}
	if r.promptBytes += len(p.text); r.promptBytes > maxWaiting {
		r.takePrompts()
	}
}

// thin lets go of the waiting prompts that would not be taken in, so that a long chat needs little memory.
func (r *Recorder) thin() {
	if len(r.prompts) < 3*loggedPrompts {
		return
	}
	kept, studied := r.prompts[:0], r.study(r.prompts)
	r.promptBytes = 0
	for i, p := range r.prompts {
		if studied[i] || p.signs&phrase.MayLast != 0 || i >= len(r.prompts)-loggedPrompts {
			kept, r.promptBytes = append(kept, p), r.promptBytes+len(p.text)
		}
	}
	r.prompts, r.glancer.done = slices.Grow(kept, len(kept)), len(kept)
}

// answered returns the assistant's message just before a prompt, or nil.
func (r *Recorder) answered(p *prompt) *message {
	if p.answers == nil && p.answersAt > 0 {
		p.answers = &message{whole: keep(transcript.TextAt(r.transcript, p.answersAt))}
	}
	return p.answers
}

const (
	// maxWaiting bounds the memory that waiting prompts take, in bytes.
	maxWaiting     = 16 << 20
	glancedPrompts = 256 // in a batch
)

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
	studied, rules := r.study(prompts), newRulebook(r.memory)
	r.glancer.done = 0
	for i := range prompts {
		p := &prompts[i]
		isLogged := i >= len(prompts)-loggedPrompts
		if !studied[i] && !isLogged && p.signs&phrase.MayLast == 0 {
			continue
		}
		text := redact.String(transcript.Unframed(p.text))
		if studied[i] || p.signs&phrase.MayLast != 0 {
			rules.hear(phrase.Own(text), p.at, p.echo, studied[i])
		}
		if studied[i] || isLogged {
			r.note(p, text, studied[i])
		}
	}
	r.decideAll(prompts)
	trimHistory(r.memory)
}

// study chooses the prompts to read in full. Of a few, that is all.
func (r *Recorder) study(prompts []prompt) []bool {
	studied := make([]bool, len(prompts))
	if len(prompts) > studiedPrompts {
		r.glancer.start(prompts)
		r.glancer.wait()
	}
	limits, lifts := 0, 0
	for i := range slices.Backward(prompts) {
		p := &prompts[i]
		if studied[i] = i >= len(prompts)-studiedPrompts || i < openingPrompts; studied[i] {
			continue
		}
		if p.signs&phrase.MayLimit != 0 && limits < studiedPrompts {
			studied[i], limits = true, limits+1
		} else if p.signs&phrase.MayLift != 0 && lifts < studiedPrompts {
			studied[i], lifts = true, lifts+1
		}
	}
	limits = 0
	for i := 0; i < len(prompts) && limits < earlyLimits; i++ {
		if prompts[i].signs&phrase.MayLimit != 0 {
			studied[i], limits = true, limits+1
		}
	}
	return studied
}

// A glancer finds the signs of prompts on another core, while the transcript is being read.
type glancer struct {
	done    int // how many prompts it has been given
	running sync.WaitGroup
	failure atomic.Value // what a batch panicked with
}

// start glances at the prompts that it has not been given yet.
func (g *glancer) start(prompts []prompt) {
	batch := prompts[g.done:]
	g.done = len(prompts)
	g.running.Go(func() {
		defer func() {
			if cause := recover(); cause != nil {
				g.failure.Store(fmt.Sprint(cause))
			}
		}()
		for i := range batch {
			batch[i].signs = phrase.Glance(batch[i].text)
		}
	})
}

// wait passes on a batch's panic here, where a hook can catch it.
func (g *glancer) wait() {
	g.running.Wait()
	if cause := g.failure.Load(); cause != nil {
		panic(cause)
	}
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
