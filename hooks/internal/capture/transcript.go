package capture

import (
	"slices"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/hooks/internal/phrase"
	"github.com/depthwatch/depthwatch/hooks/internal/transcript"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

// Boundary is a compaction that a transcript tells of. What the host did not record is zero.
type Boundary struct {
	Offset                    int64 // in bytes
	Time                      time.Time
	Trigger                   string
	Duration                  time.Duration
	TokensBefore, TokensAfter int
}

// Reading is what a transcript held besides memory.
type Reading struct {
	Size       int64     // in bytes
	First      time.Time // of the first message read, if there was one
	Boundaries []Boundary
}

// Transcript takes in a Claude Code transcript from where the last reading stopped, until it ends
// or the time is up. A missing file is an empty one.
func (r *Recorder) Transcript(path string, until time.Time) (Reading, error) {
	l := listener{Recorder: r}
	r.transcript = path
	position, err := transcript.Read(path, r.cursor.Offset, until, &l)
	if r.skipped > 0 { // the next prompt may answer it
		l.Said(transcript.Message{Place: transcript.Place{Offset: r.skipped, Time: r.cursor.Time}, Text: transcript.TextAt(path, r.skipped)})
	}
	r.takePrompts()
	// Most events find only tool output. Leaving the cursor where it is spares them a write.
	if gain := position.Offset - r.cursor.Offset; l.heard || gain < 0 || gain > lazyRead || r.cursor.Unread > 0 {
		r.cursor.Offset, r.cursor.Unread = position.Offset, position.Unread
	}
	if l.last.Role != "" {
		r.cursor.Last = digest(l.last.Role, l.last.whole)
	}
	r.size = position.Size
	return Reading{Size: position.Size, First: r.first, Boundaries: l.boundaries}, err
}

// listener is a [Recorder] as a [transcript.Listener].
type listener struct {
	*Recorder
	heard      bool    // anything that matters
	last       message // the last read, unless it was an echo
	boundaries []Boundary
}

func (l *listener) Said(said transcript.Message) {
	if l.isMain && said.Sidechain || !l.isMain && said.ByUser {
		return
	}
	if said.Skipped && said.Offset > 0 && (len(l.cursor.Ahead) == 0 || said.Offset < l.cursor.Ahead[0].Offset) {
		l.heard, l.skipped = true, said.Offset
		return
	} else if said.Skipped { // it may be one that an event has brought
		said.Text = transcript.TextAt(l.transcript, said.Offset)
	}
	role := conversation.Assistant
	if said.ByUser {
		role = conversation.User
	}
	at, echo := l.echoed(role, said)
	if !echo {
		at = l.timeOf(said.Place)
	}
	if !at.After(l.cursor.Time) {
		at = l.cursor.Time.Add(time.Microsecond)
	}
	if l.first.IsZero() {
		l.first = at
	}
	m := message{Message: conversation.Message{Role: role, Time: at}, whole: keep(said.Text)}
	l.hear(m, l.cursor.Time, echo)
	l.heard, l.cursor.Time, l.cursor.Last, l.last = true, at, "", message{}
	if !echo {
		l.last = m
	}
}

func (l *listener) PassesOver(prompt string) bool {
	passes := l.isMain && len(l.cursor.Ahead) == 0 && l.passesOver(prompt)
	if passes {
		l.heard, l.skipped = true, 0
	}
	return passes
}

// echoed returns when an event brought this message, if one did, and takes that hearing's place.
func (l *listener) echoed(role string, said transcript.Message) (at time.Time, found bool) {
	ahead := l.cursor.Ahead
	if len(ahead) == 0 || said.Offset+int64(len(said.Text)) < ahead[0].Offset {
		return time.Time{}, false
	}
	sum := digest(role, said.Text)
	i := slices.IndexFunc(ahead, func(heard conversation.Heard) bool { return heard.Digest == sum })
	if i < 0 {
		return time.Time{}, false
	}
	at, l.cursor.Ahead = ahead[i].Time, ahead[i+1:]
	l.messages = slices.DeleteFunc(l.messages, func(m message) bool { return m.Time.Equal(at) })
	return at, true
}

// timeOf returns a row's time. One with none, or from the future, comes just before what events
// have brought, or else now.
func (l *listener) timeOf(row transcript.Place) time.Time {
	if at := row.Time; !at.IsZero() && !at.After(l.now) {
		return at
	}
	if len(l.cursor.Ahead) > 0 {
		return l.cursor.Ahead[0].Time.Add(-time.Second)
	}
	return l.now
}

func (l *listener) Follows(tool string) bool { return isFollowed(tool) || isEdit(tool) }

func (l *listener) Called(id, tool, input string, row transcript.Place) {
	if l.isMain && row.Sidechain {
		return
	}
	if l.heard = true; isEdit(tool) {
		l.noteFile(input)
		return
	}
	id = callID(id)
	if i := slices.Index(l.cursor.CallsAhead, id); i >= 0 {
		l.cursor.CallsAhead = slices.Delete(l.cursor.CallsAhead, i, i+1)
		return
	}
	// This call is news, so those after it must be replayed to end in the right state.
	l.cursor.CallsAhead = nil
	l.call(id, tool, strings.Clone(input), l.timeOf(row))
}

func (l *listener) Awaits() bool {
	return l.cursor.ProposedBy != "" || l.cursor.AskedBy != "" || slices.ContainsFunc(l.memory.Tasks, awaitsID)
}

func (l *listener) Returned(id string, result transcript.Result) {
	if id = callID(id); id == l.cursor.ProposedBy || id == l.cursor.AskedBy || l.createdBy(id) >= 0 {
		l.heard = true
		l.result(id, result.Failed, keep(result.Text), keep(result.Data), l.timeOf(result.Place))
	}
}

func (l *listener) Compacted(b transcript.Boundary) {
	if l.isMain && b.Sidechain {
		return
	}
	l.heard = true
	l.boundaries = append(l.boundaries, Boundary{
		Offset: b.Offset, Time: l.timeOf(b.Place), Trigger: b.Trigger, Duration: b.Duration,
		TokensBefore: b.TokensBefore, TokensAfter: b.TokensAfter,
	})
}

// keep copies a text out of the reader's buffer. Of one that nobody typed whole, it takes the two ends.
func keep(text string) string {
	if len(text) <= maxPlan {
		return strings.Clone(text)
	}
	return strings.ToValidUTF8(text[:maxPlan/2]+"\n\n"+phrase.Gap+"\n\n"+text[len(text)-maxPlan/2:], "")
}
