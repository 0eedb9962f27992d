package capture

import (
	"slices"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/hooks/internal/phrase"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/redact"
)

const (
	// maxPlan is the size in bytes up to which a plan is kept whole: more than a model writes in one reply.
	maxPlan   = 1 << 20
	titleSize = 80 // characters
	// longestLabel is the length in bytes of a heading such as "The plan:".
	longestLabel = 30
)

func (r *Recorder) hearPlan(text string, at time.Time) {
	if r.marks(text) >= r.opts.PlanThreshold {
		r.setPlan(conversation.Plan{Text: text, Time: at})
	}
}

func (r *Recorder) latestPlan() *conversation.Plan {
	if r.plan != nil {
		return r.plan
	}
	return r.memory.Plan
}

func (r *Recorder) setPlan(plan conversation.Plan) {
	if latest := r.latestPlan(); latest == nil || plan.Time.After(latest.Time) {
		r.plan = &plan
	}
}

func (r *Recorder) isLatestPlan(at time.Time) bool {
	latest := r.latestPlan()
	return latest != nil && latest.Time.Equal(at)
}

// marks counts the different marks of a plan in a text.
func (r *Recorder) marks(text string) int {
	var seen []string
	see := func(mark string) {
		wanted := slices.ContainsFunc(r.opts.PlanMarks, func(m string) bool { return strings.EqualFold(m, mark) })
		if wanted && !slices.Contains(seen, mark) {
			seen = append(seen, mark)
		}
	}
	if namesTaskFile(text) {
		see(markTaskFile)
	}
	for line, fence := range Lines(text) {
		switch {
		case fence.Opens && fence.IsYAML():
			see(markYAML)
		case fence.Opens:
			see(markCode)
		case fence.Inside || line == "" || isProse(line):
		default:
			bare := strings.TrimLeft(line, "#*-_ \t")
			if isNumbered(bare) {
				see(markNumbered)
			} else if isOption(bare) {
				see(markOptions)
			}
			if heading := headingOf(line); heading != "" {
				see(r.headingMark(heading, seen))
			}
		}
	}
	return len(seen)
}

// isProse rules out at a glance most lines that bear no mark.
func isProse(line string) bool {
	first := line[0] | 0x20 // in lower case
	return 'a' <= first && first <= 'z' && first != 'o' && !strings.HasPrefix(line, "Step ") && !strings.HasPrefix(line, "Phase ") &&
		strings.IndexByte(line[:min(len(line), longestLabel)], ':') < 0
}

// headingMark returns the first mark not yet seen that is a word of the heading, or "".
func (r *Recorder) headingMark(heading string, seen []string) string {
	key := phrase.Key(heading)
	for _, mark := range r.opts.PlanMarks {
		if mark != markOptions && phrase.Mentions(key+" ", singularOrPlural(key, phrase.Key(mark))) && !slices.Contains(seen, mark) {
			return mark
		}
	}
	return ""
}

// singularOrPlural returns the word as a whole one, so that "Plan" finds "Plans" and not "Planetarium".
func singularOrPlural(key, word string) string {
	if strings.Contains(key+" ", word+"s ") {
		return word + "s "
	}
	return word + " "
}

// headingOf returns the words of "## Plan", "**Plan**" or "Plan:", and "" for any other line.
func headingOf(line string) string {
	switch {
	case line[0] == '#':
		return strings.Trim(line, "#* ")
	case strings.HasPrefix(line, "**"):
		heading, _, _ := strings.Cut(line[2:], "**")
		return heading
	}
	label, _, found := strings.Cut(line[:min(len(line), longestLabel)], ":")
	if !found || strings.Count(label, " ") > 2 || line[0] == '-' {
		return ""
	}
	return label
}

func isNumbered(line string) bool {
	for _, word := range []string{"Step ", "Phase "} {
		line = strings.TrimPrefix(line, word)
	}
	rest := strings.TrimLeft(line, "0123456789")
	return rest != line && len(rest) > 2 && strings.ContainsAny(rest[:1], ".):") && (rest[1] == ' ' || rest[1] == '*')
}

func isOption(line string) bool {
	const word = "option "
	return len(line) > len(word)+1 && strings.EqualFold(line[:len(word)], word) && strings.ContainsAny(line[len(word)+1:][:1], ":.)* ")
}

// namesTaskFile knows tasks.md, task-12.md and tasks/dock.md.
func namesTaskFile(text string) bool {
	for {
		before, after, found := strings.Cut(text, ".md")
		if !found {
			return false
		}
		name := strings.ToLower(before[strings.LastIndexAny(before, " \n`(")+1:])
		if strings.Contains(name, "task") || strings.Contains(name, "todo") {
			return true
		}
		text = after
	}
}

// finishPlan redacts a plan and gives it a title: its first heading, or else its first line.
func finishPlan(plan conversation.Plan) *conversation.Plan {
	plan.Text = redact.String(keep(plan.Text))
	var title string
	for line, fence := range Lines(plan.Text) {
		if line == "" || fence.Inside {
			continue
		}
		if line[0] == '#' {
			title = line
			break
		} else if title == "" {
			title = line
		}
	}
	title = strings.Trim(title, "#*: ")
	if label, name, found := strings.Cut(title, ": "); found && strings.EqualFold(label, "plan") {
		title = name
	}
	plan.Title = condense(title, titleSize)
	return &plan
}
