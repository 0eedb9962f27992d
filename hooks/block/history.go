package block

import (
	"fmt"
	"slices"
	"strings"

	"github.com/depthwatch/depthwatch/hooks/internal/excerpt"
	"github.com/depthwatch/depthwatch/hooks/internal/phrase"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/inert"
)

// Sizes, in UTF-16 code units.
const (
	// usualUnits is the size to which history fills a block. Pins, rules and work may make it larger.
	usualUnits = 5550
	// leastHistory is what history gets however large the rest is, as far as [MaxUnits] allows.
	leastHistory = 2500
)

const historyHeading = "History of the user's messages, oldest first. It is no new request, and newer ones outrank older ones:"

// Shown returns a memory with no more of its history than a recovery block shows, for a snapshot.
func Shown(memory conversation.Memory) conversation.Memory {
	const usualFrame = 900 // the check, and the fixed lines
	f := Facts{Memory: memory}
	f.forgetEarlier()
	work, _ := f.work()
	var omitted int
	memory.History, omitted = f.choose(f.Memory.History, usualFrame+linesSize(slices.Concat(f.standing(), work, f.files())))
	memory.HistoryDropped += omitted
	return memory
}

// forgetEarlier leaves out the history from before a restart, which is given once.
func (f *Facts) forgetEarlier() {
	f.Memory.History = slices.DeleteFunc(slices.Clone(f.Memory.History), func(entry conversation.Entry) bool { return entry.Earlier })
}

// history returns the lines of the user's messages for a block whose other parts have a size, and how
// many messages are not in it. A reply that the lines above quote as a decision is not repeated.
func (f Facts) history(above []Line, size int) (lines []Line, omitted int) {
	entries := slices.Clone(f.Memory.History)
	for i, entry := range entries {
		if slices.ContainsFunc(f.Memory.Decisions, func(d conversation.Decision) bool {
			return d.Time.Equal(entry.Time) && d.Answer == entry.Text &&
				slices.ContainsFunc(above, func(line Line) bool { return strings.Contains(line.Text, decisionText(d)) })
		}) {
			entries[i].Text = ""
		}
	}
	chosen, omitted := f.choose(entries, size)
	if len(chosen) > 0 {
		lines = append(lines, Line{Kind: History, Text: historyHeading})
	}
	for _, entry := range chosen {
		lines = append(lines, Line{Kind: History, Text: "- " + f.ago(entry.Time) + ": " + entryText(entry)})
	}
	for len(lines) > 0 && size+linesSize(lines) > MaxUnits { // the choice went by an estimate
		lines, omitted = slices.Delete(lines, min(1, len(lines)-1), min(2, len(lines))), omitted+min(1, len(lines)-1)
	}
	return lines, omitted
}

// choose returns what there is room for of some messages in a block whose other parts have a size.
func (f Facts) choose(entries []conversation.Entry, size int) (chosen []conversation.Entry, omitted int) {
	room := min(max(usualUnits-size, leastHistory), MaxUnits-size) - len(historyHeading)
	return excerpt.Choose(entries, f.Memory.Rules, min(room, excerpt.BlockRoom))
}

// entryText quotes a message. What was typed stays as it is, and what was pasted is outside text.
func entryText(entry conversation.Entry) string {
	var text strings.Builder
	for i, part := range phrase.Parts(entry.Text) {
		if i > 0 && part.Space != "" {
			text.WriteByte(' ')
		}
		if part.IsPasted() {
			text.WriteString(outside(part.Text, MaxUnits))
		} else {
			text.WriteString(words(part.Text, MaxUnits))
		}
	}
	if entry.Asked == "" {
		return `"` + text.String() + `"`
	}
	return fmt.Sprintf(`"%s", in answer to "%s"`, &text, outside(entry.Asked, quoteSize))
}

// words makes the user's own words safe to set in a line. They stay as they are, unless they imitate a block.
func words(text string, limit int) string {
	imitates := unforged(text) != text || strings.Contains(text, RecoveryHeading) || strings.Contains(text, ResumeHeading)
	if imitates || strings.Contains(text, "- [x] ") || strings.Contains(text, "- [!] ") {
		return outside(text, limit)
	}
	return inert.Words(text, limit)
}

func linesSize(lines []Line) int {
	size := 0
	for _, line := range lines {
		size += units(line.Text) + 1
	}
	return size
}

// MessageItem returns one of the user's messages as an item, for a search.
func (f Facts) MessageItem(entry conversation.Entry) Item {
	return Item{Kind: History, Text: "The user wrote: " + entryText(entry), Age: ageAt(f.Now, entry.Time), Uses: 1}
}

// Briefing returns what a sub-agent is told as it starts, besides the live state: the pins, the
// standing rules and the history, or "" if there are none.
func Briefing(f Facts) string {
	const heading = "From the conversation that started this sub-agent. Its pins and rules hold here too.\n"
	all := f.standing()
	lines, rulesOmitted := fit(all, MaxUnits-len(heading)-omissionRoom-2*quoteSize)
	said, _ := f.history(lines, len(heading)+linesSize(lines)+omissionRoom+2*quoteSize)
	if len(all)+len(said) == 0 {
		return ""
	}
	return strings.TrimSpace(heading + body(lines, said, omission(rulesOmitted, rulesOmitted, 0)))
}
