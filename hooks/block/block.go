// Package block writes what the model is told: the recovery block after a compaction, the working
// memory after /clear or a restart, and the line of live state. It does no I/O.
//
// Every text from outside is set inside a line that this package began, and cannot start another.
package block

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/depthwatch/depthwatch/hooks/internal/phrase"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/compare"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/inert"
	"github.com/depthwatch/depthwatch/snapshot/live"
)

// MaxUnits is the cap of a block, in UTF-16 code units. Claude Code replaces more than 10,000 with a preview.
const MaxUnits = 9000

// The fixed lines.
const (
	RecoveryHeading = "## Recovery Check"
	ResumeHeading   = "## Working Memory (Resuming)"
	closing         = "**Ask user:** Is this state correct? Anything I'm missing?"
)

// Block is a block as text, and the same in parts for a program.
type Block struct {
	Text     string        `json:"text"`
	Snapshot string        `json:"snapshot,omitzero"` // the id of the one that was compared
	Check    compare.Check `json:"check"`
	// Changed has the labels of the items that differ from the snapshot.
	Changed []string `json:"changed"`
	Lines   []Line   `json:"lines"`
	// Omitted counts what there was no room for.
	Omitted int `json:"omitted"`
}

// Line is one line of a block's memory.
type Line struct {
	Kind Kind   `json:"kind"`
	ID   string `json:"id,omitzero"` // of a pin, rule or note, for `depthwatch unpin`
	Text string `json:"text"`

	rank int // lower ranks get room first
}

// Kind is what a line or an item holds.
type Kind string

// The kinds.
const (
	Pin        Kind = "pin"
	Rule       Kind = "rule"
	Decision   Kind = "decision"
	Task       Kind = "task"
	Plan       Kind = "plan"
	Finding    Kind = "finding"
	Checkpoint Kind = "checkpoint"
	Warning    Kind = "warning"
	History    Kind = "history"
	File       Kind = "file"
)

// Facts are what a block is made of.
type Facts struct {
	Now    time.Time
	Saved  *snapshot.Snapshot // nil if there is none
	Live   live.State
	Events []live.Event // those that [compare.Needed] chooses
	// Away is how long ago the earlier conversation was last heard, for one that saved no snapshot.
	Away   clock.Age
	Pins   []*snapshot.Pin
	Memory conversation.Memory
	// PlanFile names the copy of the plan in the project, if there is one.
	PlanFile string
	// Warnings say what is missing from the block, and why.
	Warnings []string
	// NoRobot leaves out the check, and the question that follows it.
	NoRobot bool
}

// Recovery returns the recovery block. Intro says why it is given.
func Recovery(intro string, f Facts) *Block {
	lines, omitted := f.work()
	f.forgetEarlier()
	return f.assemble(RecoveryHeading, intro, lines, omitted)
}

// Resume returns the working memory of a conversation that takes up the work of one that ended.
func Resume(intro string, items []Item, f Facts) *Block {
	top := Top(items)
	lines := make([]Line, len(top))
	for i, item := range top {
		lines[i] = Line{Kind: item.Kind, ID: item.ID, Text: fmt.Sprintf("%d. %s", i+1, item), rank: rankWork}
	}
	return f.assemble(ResumeHeading, intro, lines, len(items)-len(top))
}

// CheckLines returns the four check lines, and what has happened meanwhile.
func (b *Block) CheckLines() string {
	var lines []string
	for _, item := range b.Check.Items() {
		lines = append(lines, "- "+unforged(item.String()))
	}
	if b.Check.Meanwhile != "" {
		lines = append(lines, "Meanwhile: "+unforged(b.Check.Meanwhile))
	}
	return strings.Join(lines, "\n")
}

func (f Facts) assemble(heading, intro string, work []Line, omitted int) *Block {
	b := &Block{Check: compare.WithLive(f.Saved, f.Live, f.Events...), Changed: []string{}}
	if f.Saved != nil {
		b.Snapshot = f.Saved.ID
	} else if f.Away > 0 {
		b.Check.Meanwhile = compare.Meanwhile(f.Away, f.Live, f.Events)
	}
	for _, item := range b.Check.Items() {
		if item.Verdict == compare.Changed {
			b.Changed = append(b.Changed, item.Label)
		}
	}
	against := "the robot now"
	if standIn := f.Live.StandIn(); standIn != "" {
		against += " (" + standIn + ")"
	}
	head := heading + "\n" + intro + "\nVerifying critical state against " + against + ":\n" + b.CheckLines() + "\n\n"
	foot := "\n" + closing
	if f.NoRobot {
		head, foot = heading+"\n"+intro+"\n\n", ""
	}

	lines := slices.Concat(f.standing(), work, f.files())
	for _, warning := range f.Warnings {
		lines = append(lines, Line{Kind: Warning, Text: "Note: " + outside(warning, warningSize), rank: rankWarning})
	}
	frame := units(head) + units(foot) + omissionRoom
	kept, rulesOmitted := fit(lines, MaxUnits-frame)
	said, unsaid := f.history(kept, frame+linesSize(kept))
	omitted, unsaid = omitted+len(lines)-len(kept)+f.Memory.RulesDropped, unsaid+f.Memory.HistoryDropped
	b.Lines, b.Omitted = append(slices.Clip(kept), said...), omitted+unsaid

	text := body(kept, said, omission(omitted, rulesOmitted+f.Memory.RulesDropped, unsaid))
	if text == "" {
		head = strings.TrimSuffix(head, "\n")
	}
	b.Text = strings.TrimSpace(head + text + foot)
	return b
}

// body returns the lines of a block's memory, its history, and what it says of what it left out.
func body(memory, history []Line, omission string) string {
	var text strings.Builder
	hasGaps := false
	for i, line := range slices.Concat(memory, history) {
		if i > 0 && i == len(memory) {
			text.WriteString("\n")
		}
		text.WriteString(line.Text + "\n")
		hasGaps = hasGaps || line.Kind == History && strings.Contains(line.Text, phrase.Gap)
	}
	if hasGaps && omission == "" {
		omission = "(The `recall` tool has the words behind each " + phrase.Gap + ".)"
	}
	if omission != "" {
		text.WriteString(omission + "\n")
	}
	return text.String()
}

// omissionRoom is more than an omission takes.
const omissionRoom = 160

// omission tells of the items, some of which are rules or pins, and the messages that were left out.
func omission(items, rules, messages int) string {
	if items+messages == 0 {
		return ""
	}
	text := fmt.Sprintf("(%d more omitted", items+messages)
	if rules > 0 {
		text += fmt.Sprintf(", %d of them rules or pins", rules)
	}
	if items == 0 {
		text += ", all of them the user's messages"
	} else if messages > 0 {
		text += fmt.Sprintf(", %d of them the user's messages", messages)
	}
	return text + ". The `recall` tool finds them, and the whole of any message.)"
}

func units(text string) int {
	count := 0
	for _, r := range text {
		count += utf16.RuneLen(r)
	}
	return count
}

// outside makes a text that is not the user's own safe to set in a line.
func outside(text string, limit int) string { return unforged(inert.Text(text, limit)) }

// unforged takes the colon off the labels that vouch for what follows them.
func unforged(text string) string {
	for _, label := range []string{"user said", "User said", "user wrote", "user chose", "Agreed", "Pinned", "Ask user"} {
		text = strings.ReplaceAll(text, label+":", label+",")
	}
	return text
}

func (f Facts) ago(t time.Time) string { return ageAt(f.Now, t).String() + " ago" }

func ageAt(now, t time.Time) clock.Age { return clock.Age(max(now.Sub(t), 0)) }
