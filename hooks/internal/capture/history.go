package capture

import (
	"slices"

	"github.com/depthwatch/depthwatch/hooks/internal/excerpt"
	"github.com/depthwatch/depthwatch/hooks/internal/phrase"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

// Every hook reads the history, so it holds little more than a block can show: past the first size
// in characters, it is cut to the second. The log has the rest.
const (
	fullHistory    = 5 * excerpt.BlockRoom / 2
	trimmedHistory = 8 * excerpt.BlockRoom / 5
)

// insert adds an entry to a history at its place in time.
func insert(history []conversation.Entry, entry conversation.Entry) []conversation.Entry {
	place := len(history)
	for place > 0 && history[place-1].Resumed == 0 && history[place-1].Time.After(entry.Time) {
		place--
	}
	return slices.Insert(history, place, entry)
}

func trimHistory(memory *conversation.Memory) {
	if n := len(memory.History); excerpt.Size(memory.History) > fullHistory {
		if !memory.History[n-1].Earlier { // so the block that showed those is past
			memory.History = slices.DeleteFunc(slices.Clone(memory.History), func(entry conversation.Entry) bool { return entry.Earlier })
		}
		var omitted int
		memory.History, omitted = excerpt.Choose(memory.History, memory.Rules, trimmedHistory)
		memory.HistoryDropped += omitted
	}
}

// InheritHistory gives a new conversation the history of one that was cleared or is over. What
// comes through a restart is handed on no further, and of several only the first counts.
func InheritHistory(memory *conversation.Memory, from conversation.Memory, restarted bool) {
	if len(memory.History) > 0 {
		return
	}
	for _, entry := range from.History {
		if !entry.Earlier {
			entry.Earlier = restarted
			entry.Resumed++
			memory.History = append(memory.History, entry)
		}
	}
	memory.HistoryDropped, memory.Files = from.HistoryDropped, from.Files
}

// Migrate sorts the rules that the first release kept, which took far more sentences for rules:
// those with a marker stand, and the others become history. They count as said in this conversation, so
// that they outlast its compactions. It returns those. An unpinned one never does.
func Migrate(memory *conversation.Memory, unpinned map[string]bool) (moved []conversation.Entry) {
	var rules []conversation.Rule
	for _, rule := range memory.Rules {
		switch {
		case rule.Stands():
		case phrase.Parse(rule.Text).Lasts():
			rule.By = conversation.ByMarker
		case unpinned[rule.ID]:
		default:
			moved = append(moved, conversation.Entry{Text: rule.Text, Time: rule.Time, WasRule: true})
			for _, later := range rule.Later {
				moved = append(moved, conversation.Entry{Text: later.Text, Time: later.Time, WasRule: true})
			}
			continue
		}
		rules = append(rules, rule)
	}
	memory.Rules = rules
	if len(moved) > 0 {
		memory.History = slices.Concat(moved, memory.History)
		slices.SortStableFunc(memory.History, func(a, b conversation.Entry) int { return a.Time.Compare(b.Time) })
		trimHistory(memory)
	}
	return moved
}
