package block

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

// What a checkpoint holds.
const (
	CheckpointImportance = 0.95

	checkpointTasks    = 3
	checkpointFindings = 2
	notableAbove       = 0.6
	// RecentFindings is how far back a checkpoint looks for findings.
	RecentFindings = 30 * time.Minute
)

const (
	topItems         = 7
	checkpointWithin = 3 // places from the top

	planImportance     = 0.9
	taskImportance     = 0.8
	decisionImportance = 0.8
	// importanceWeight lets an item of importance 0.9 match one of 0.4 that is seven times as recent.
	importanceWeight = 2
)

// Item is a piece of working memory.
type Item struct {
	Kind       Kind      `json:"kind"`
	ID         string    `json:"id,omitzero"`
	Text       string    `json:"text"`
	Age        clock.Age `json:"age"`
	Importance float64   `json:"importance"`
	Uses       int       `json:"uses"` // how many conversations have had it
}

// String returns the item as one line, marked as history unless it is a pin, a rule or the files.
func (i Item) String() string {
	if i.Kind == Pin || i.Kind == Rule || i.Kind == File {
		return i.Text
	}
	return fmt.Sprintf("(history, %s ago) %s", i.Age, i.Text)
}

// Activation is the item's strength after ACT-R: -0.5 ln hours + 0.1 ln uses + 2 importance. An
// item counts as at least a minute old, as the logarithm has no floor.
func (i Item) Activation() float64 {
	hours := max(time.Duration(i.Age), time.Minute).Hours()
	return -0.5*math.Log(hours) + 0.1*math.Log(float64(max(i.Uses, 1))) + importanceWeight*i.Importance
}

// Rank sorts items by activation, strongest first.
func Rank(items []Item) {
	slices.SortStableFunc(items, func(a, b Item) int { return cmp.Compare(b.Activation(), a.Activation()) })
}

// Top returns the seven strongest items, with the checkpoint among the first three.
func Top(items []Item) []Item {
	items = slices.Clone(items)
	Rank(items)
	if i := slices.IndexFunc(items, func(item Item) bool { return item.Kind == Checkpoint }); i >= checkpointWithin {
		checkpoint := items[i]
		items = slices.Insert(slices.Delete(items, i, i+1), checkpointWithin-1, checkpoint)
	}
	return items[:min(len(items), topItems)]
}

// Checkpointed returns the part of a memory that a checkpoint made at a time holds: up to three open
// tasks, and up to two findings above 0.6 from the 30 minutes before.
func Checkpointed(memory conversation.Memory, at time.Time) conversation.Memory {
	tasks := openTasks(memory.Tasks)
	findings := slices.DeleteFunc(mostImportant(memory.Findings), func(finding conversation.Finding) bool {
		return finding.Importance <= notableAbove || at.Sub(finding.Time) > RecentFindings
	})
	return conversation.Memory{Tasks: tasks[:min(len(tasks), checkpointTasks)], Findings: findings[:min(len(findings), checkpointFindings)]}
}

// CheckpointText returns what [Checkpointed] chose as one line, of under 400 tokens.
func CheckpointText(chosen conversation.Memory) string {
	parts := []string{"no open tasks"}
	if len(chosen.Tasks) > 0 {
		parts[0] = "open tasks: " + taskList(chosen.Tasks)
	}
	for _, finding := range chosen.Findings {
		parts = append(parts, findingText(finding))
	}
	return "Checkpoint with " + strings.Join(parts, ". ")
}

// Items returns the memory's decisions, tasks, plan and findings as items. Rules and pins are not ranked.
func (f Facts) Items() []Item { return f.itemsBeside(conversation.Memory{}) }

// ItemsAfter is [Facts.Items] for a conversation that ended at a time, with its checkpoint.
func (f Facts) ItemsAfter(end time.Time) []Item {
	chosen := Checkpointed(f.Memory, end)
	checkpoint := Item{Kind: Checkpoint, Text: CheckpointText(chosen), Age: ageAt(f.Now, end), Importance: CheckpointImportance, Uses: 1}
	isSlight := func(item Item) bool { return item.Kind == Finding && item.ID == "" && item.Importance <= notableAbove } // a robot event
	return append([]Item{checkpoint}, slices.DeleteFunc(f.itemsBeside(chosen), isSlight)...)
}

func (f Facts) itemsBeside(checkpoint conversation.Memory) []Item {
	var items []Item
	add := func(kind Kind, id, text string, at time.Time, importance float64, resumed int) {
		items = append(items, Item{Kind: kind, ID: id, Text: text, Age: ageAt(f.Now, at), Importance: importance, Uses: 1 + resumed})
	}
	if plan := f.Memory.Plan; plan != nil {
		add(Plan, "", f.planText(), plan.Time, planImportance, plan.Resumed)
	}
	for _, decision := range slices.Backward(f.Memory.Decisions) {
		add(Decision, "", decisionText(decision), decision.Time, decisionImportance, decision.Resumed)
	}
	for _, task := range openTasks(f.Memory.Tasks)[len(checkpoint.Tasks):] {
		add(Task, "", "Open task: "+taskList([]conversation.Task{task}), task.Time, taskImportance, task.Resumed)
	}
	for _, finding := range slices.Backward(f.Memory.Findings) {
		if !slices.Contains(checkpoint.Findings, finding) {
			add(Finding, finding.Note, findingText(finding), finding.Time, finding.Importance, finding.Resumed)
		}
	}
	return items
}

// StandingItems returns the pins and rules as items, for a search. They hold now, and each text has its own age.
func (f Facts) StandingItems() []Item {
	var items []Item
	for i, line := range f.standing() {
		item := Item{Kind: line.Kind, ID: line.ID, Text: line.Text, Importance: 1, Uses: 1}
		if i < len(f.Pins) {
			item.Age = f.Pins[i].Age
		} else {
			item.Age = ageAt(f.Now, f.Memory.Rules[i-len(f.Pins)].Time)
		}
		items = append(items, item)
	}
	return items
}

// FileItems returns the files last worked on as an item, if there are any.
func (f Facts) FileItems() []Item {
	var items []Item
	for _, line := range f.files() {
		items = append(items, Item{Kind: File, Text: line.Text, Uses: 1})
	}
	return items
}
