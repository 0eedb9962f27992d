// Package block writes what the model is told: the recovery block after a compaction, the working
// memory after /clear or a restart, and the line of live state. It does no I/O.
//
// Every text from outside is set inside a line that this package began, and cannot start another.
package block

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf16"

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
)

// Facts are what a block is made of.
type Facts struct {
	Now    time.Time
	Saved  *snapshot.Snapshot // nil if there is none
	Live   live.State
	Pins   []*snapshot.Pin
	Memory conversation.Memory
	// PlanFile names the copy of the plan in the project, if there is one.
	PlanFile string
	// Warnings say what is missing from the block, and why.
	Warnings []string
}

// Recovery returns the recovery block. Intro says why it is given.
func Recovery(intro string, f Facts) *Block {
	lines, omitted := f.work()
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

// CheckLines returns the four check lines.
func (b *Block) CheckLines() string {
	var lines []string
	for _, item := range b.Check.Items() {
		lines = append(lines, "- "+unforged(item.String()))
	}
	return strings.Join(lines, "\n")
}

func (f Facts) assemble(heading, intro string, work []Line, omitted int) *Block {
	b := &Block{Check: compare.WithLive(f.Saved, f.Live), Changed: []string{}}
	if f.Saved != nil {
		b.Snapshot = f.Saved.ID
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

	lines := append(f.standing(), work...)
	for _, warning := range f.Warnings {
		lines = append(lines, Line{Kind: Warning, Text: "Note: " + outside(warning, warningSize), rank: rankWarning})
	}
	const omissionRoom = 200
	var rulesOmitted int
	b.Lines, rulesOmitted = fit(lines, MaxUnits-units(head)-units(closing)-omissionRoom)
	b.Omitted = len(lines) - len(b.Lines) + omitted + f.Memory.RulesDropped

	var body strings.Builder
	for _, line := range b.Lines {
		body.WriteString(line.Text + "\n")
	}
	if b.Omitted > 0 {
		body.WriteString(omission(b.Omitted, rulesOmitted+f.Memory.RulesDropped) + "\n")
	}
	if body.Len() > 0 {
		body.WriteString("\n")
	}
	b.Text = head + body.String() + closing
	return b
}

func omission(all, rules int) string {
	if rules == 0 {
		return fmt.Sprintf("(%d more omitted.)", all)
	}
	return fmt.Sprintf("(%d more omitted, %d of them rules or pins: `depthwatch pin --list` shows those kept.)", all, rules)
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
	for _, label := range []string{"user said", "User said", "Agreed", "Pinned", "Ask user"} {
		text = strings.ReplaceAll(text, label+":", label+",")
	}
	return text
}

func (f Facts) ago(t time.Time) string { return ageAt(f.Now, t).String() + " ago" }

func ageAt(now, t time.Time) clock.Age { return clock.Age(max(now.Sub(t), 0)) }
