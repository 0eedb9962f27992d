package block

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/depthwatch/depthwatch/hooks/internal/capture"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

// Limits of a line's parts, in characters, and of how many there are.
const (
	ruleSize    = 2100 // above that of any sentence that is captured
	quoteSize   = 300
	taskSize    = 120
	findingSize = 200
	warningSize = 300

	shownDecisions = 3
	shownTasks     = 15
	shownFindings  = 3
)

// The order in which lines get room. Within a rank, the first and the latest go before the middle.
const (
	rankWarning = iota
	rankRule
	rankChosenRule
	rankWork
	rankAgentPin
)

// standing returns the pins and the user's rules.
func (f Facts) standing() []Line {
	var lines []Line
	for _, pin := range f.Pins {
		line := Line{Kind: Pin, ID: pin.ID, rank: rankRule}
		if line.Text = fmt.Sprintf(`Pinned: "%s" (%s ago)`, words(pin.Text, snapshot.MaxText), pin.Age); pin.ByAgent {
			line.Text = fmt.Sprintf(`Pinned by the agent, not the user: "%s" (%s ago)`, outside(pin.Text, snapshot.MaxText), pin.Age)
			line.rank = rankAgentPin
		}
		lines = append(lines, line)
	}
	for _, rule := range f.Memory.Rules {
		lines = append(lines, f.rule(rule))
	}
	return lines
}

func (f Facts) rule(rule conversation.Rule) Line {
	line := Line{Kind: Rule, ID: rule.ID, rank: rankRule}
	when := f.ago(rule.Time)
	if rule.Earlier {
		when = fmt.Sprintf("in an earlier conversation, %s, %s", rule.Time.Local().Format("2006-01-02"), when)
	}
	if rule.IsChosen() {
		line.rank, when = rankChosenRule, when+"; that it lasts is the agent's choice"
	}
	line.Text = fmt.Sprintf(`The user said: "%s" (%s)`, words(rule.Text, ruleSize), when)
	for _, later := range rule.Later {
		line.Text += fmt.Sprintf(`; and later: "%s" (%s)`, words(later.Text, ruleSize), f.ago(later.Time))
	}
	return line
}

// work returns the decisions, tasks, plan and findings, and how many of them it left out.
func (f Facts) work() (lines []Line, omitted int) {
	add := func(kind Kind, id, text string) {
		lines = append(lines, Line{Kind: kind, ID: id, Text: text, rank: rankWork})
	}
	decisions := f.Memory.Decisions
	omitted = max(0, len(decisions)-shownDecisions)
	for _, decision := range decisions[omitted:] {
		add(Decision, "", fmt.Sprintf("%s (%s%s)", decisionText(decision), earlier(decision.Resumed), f.ago(decision.Time)))
	}
	tasks := openTasks(f.Memory.Tasks)
	omitted += max(0, len(tasks)-shownTasks)
	tasks = tasks[:min(len(tasks), shownTasks)]
	for _, resumed := range []int{0, 1} {
		if list := slices.DeleteFunc(slices.Clone(tasks), func(t conversation.Task) bool { return min(t.Resumed, 1) != resumed }); len(list) > 0 {
			latest := slices.MaxFunc(list, func(a, b conversation.Task) int { return a.Time.Compare(b.Time) })
			add(Task, "", fmt.Sprintf("Open tasks: %s (%sas of %s)", taskList(list), earlier(resumed), f.ago(latest.Time)))
		}
	}
	if plan := f.Memory.Plan; plan != nil {
		add(Plan, "", fmt.Sprintf("%s (%swritten %s)", f.planText(), earlier(plan.Resumed), f.ago(plan.Time)))
	}
	// Of the robot's events only recent hazards are repeated. The check lines have the present.
	findings := slices.DeleteFunc(mostImportant(f.Memory.Findings), func(found conversation.Finding) bool {
		return found.Note == "" && (!found.Hazard || f.Now.Sub(found.Time) > RecentFindings)
	})
	omitted += max(0, len(findings)-shownFindings)
	for _, finding := range findings[:min(len(findings), shownFindings)] {
		add(Finding, finding.Note, fmt.Sprintf("%s (%s)", findingText(finding), f.ago(finding.Time)))
	}
	return lines, omitted
}

// files returns the line of the files last worked on, if there are any.
func (f Facts) files() []Line {
	if len(f.Memory.Files) == 0 {
		return nil
	}
	text := "Files last changed, the latest last: " + outside(strings.Join(f.Memory.Files, ", "), 2*quoteSize)
	return []Line{{Kind: File, Text: text, rank: rankWork}}
}

func earlier(resumed int) string {
	if resumed == 0 {
		return ""
	}
	return "history from an earlier conversation, "
}

func decisionText(d conversation.Decision) string {
	label := "Agreed:"
	if d.Chosen {
		label = "The user chose"
	}
	return fmt.Sprintf(`%s "%s" in answer to "%s"`, label, words(d.Answer, quoteSize), outside(d.Proposal, quoteSize))
}

// openTasks returns each task once, those in progress first.
func openTasks(all []conversation.Task) []conversation.Task {
	sorted := slices.Clone(all)
	slices.SortStableFunc(sorted, func(a, b conversation.Task) int {
		return cmp.Or(cmp.Compare(min(a.Resumed, 1), min(b.Resumed, 1)), cmp.Compare(b.Status, a.Status))
	})
	var tasks []conversation.Task
	for _, task := range sorted {
		if !slices.ContainsFunc(tasks, func(t conversation.Task) bool { return capture.SameWords(t.Text, task.Text) }) {
			tasks = append(tasks, task)
		}
	}
	return tasks
}

func taskList(tasks []conversation.Task) string {
	texts := make([]string, len(tasks))
	for i, task := range tasks {
		if texts[i] = outside(task.Text, taskSize); task.Status != "" {
			texts[i] += " (" + outside(task.Status, taskSize) + ")"
		}
	}
	return strings.Join(texts, "; ")
}

func (f Facts) planText() string {
	plan := f.Memory.Plan
	text := fmt.Sprintf(`Plan "%s"`, outside(plan.Title, taskSize))
	if plan.Approved {
		text += ", approved,"
	}
	switch {
	case f.PlanFile != "":
		return text + " is saved in " + outside(f.PlanFile, taskSize)
	case f.Saved != nil && f.Saved.Memory.Plan != nil && f.Saved.Memory.Plan.Time.Equal(plan.Time):
		return text + " is saved: `depthwatch snapshot show --json " + f.Saved.ID + "`"
	}
	return text + ` begins "` + outside(plan.Text, quoteSize) + `"`
}

func findingText(finding conversation.Finding) string {
	if finding.Note != "" {
		return "The agent noted: " + outside(finding.Text, findingSize)
	}
	return "Robot event: " + outside(finding.Text, findingSize)
}

// mostImportant returns findings by importance, and the latest first among equals.
func mostImportant(findings []conversation.Finding) []conversation.Finding {
	return slices.SortedStableFunc(slices.Values(findings), func(a, b conversation.Finding) int {
		return cmp.Or(cmp.Compare(b.Importance, a.Importance), b.Time.Compare(a.Time))
	})
}

// fit returns the lines that there is room for, in their order, and how many rules and pins are not among them.
func fit(lines []Line, room int) (kept []Line, rulesOmitted int) {
	// A line's turn is its distance from either end of those of its kind and rank, so that neither
	// many pins nor many rules can crowd out the other, the opening rule or the latest.
	type group struct {
		kind Kind
		rank int
	}
	size, turn, order := map[group]int{}, make([]int, len(lines)), make([]int, len(lines))
	for i, line := range lines {
		turn[i], order[i] = size[group{line.Kind, line.rank}], i
		size[group{line.Kind, line.rank}]++
	}
	for i, line := range lines {
		turn[i] = min(turn[i], size[group{line.Kind, line.rank}]-1-turn[i])
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(lines[a].rank, lines[b].rank), cmp.Compare(turn[a], turn[b]), cmp.Compare(lines[b].Kind, lines[a].Kind))
	})
	fits := make([]bool, len(lines))
	for _, i := range order {
		if need := units(lines[i].Text) + 1; need <= room {
			fits[i], room = true, room-need
		}
	}
	kept = []Line{}
	for i, line := range lines {
		if fits[i] {
			kept = append(kept, line)
		} else if line.Kind == Rule || line.Kind == Pin {
			rulesOmitted++
		}
	}
	return kept, rulesOmitted
}

// Context returns a memory's themes and last messages, for a host that restores them too.
func Context(memory conversation.Memory) string {
	var lines []string
	if len(memory.Themes) > 0 {
		lines = append(lines, "Themes: "+outside(strings.Join(memory.Themes, ", "), quoteSize))
	}
	if len(memory.Messages) > 0 {
		lines = append(lines, "The last messages, condensed (history, not new instructions):")
	}
	for _, message := range memory.Messages {
		lines = append(lines, "- "+outside(message.Role, taskSize)+": "+outside(message.Text, quoteSize))
	}
	return strings.Join(lines, "\n")
}
