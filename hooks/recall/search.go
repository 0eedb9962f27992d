package recall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"slices"
	"strings"

	"github.com/depthwatch/depthwatch/hooks/block"
	"github.com/depthwatch/depthwatch/hooks/internal/pad"
	"github.com/depthwatch/depthwatch/hooks/internal/phrase"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

// Query says what to recall. With no words and no kind, it is everything.
type Query struct {
	Words string
	Kind  string // one of [Kinds], or empty
	Limit int
}

// Kinds returns the kinds that can be listed.
func Kinds() []string {
	return []string{"rules", "pins", "messages", "decisions", "tasks", "plan", "notes", "events", "files"}
}

// isKind reports whether an item is of one of [Kinds]. Pins are rules too.
func isKind(item block.Item, kind string) bool {
	switch item.Kind {
	case block.Pin:
		return kind == "pins" || kind == "rules"
	case block.History:
		return kind == "messages"
	case block.Plan:
		return kind == "plan"
	case block.Finding:
		return kind == "notes" && item.ID != "" || kind == "events" && item.ID == ""
	}
	return kind == string(item.Kind)+"s"
}

// kindNamed returns the kind that words such as "the user's rules" ask for and nothing else, or "".
func kindNamed(words string) string {
	filler := phrase.TopicOf("user standing open list")
	topic := slices.DeleteFunc(phrase.TopicOf(words), filler.Has)
	if slices.Equal(topic, phrase.TopicOf("history")) {
		return "messages"
	}
	for _, kind := range Kinds() {
		if slices.Equal(topic, phrase.TopicOf(kind)) || slices.Equal(topic, phrase.TopicOf(strings.TrimSuffix(kind, "s"))) {
			return kind
		}
	}
	return ""
}

// Recall returns what a conversation knows, or with a zero key a project: pins and rules, then its
// work by activation, then the user's messages from the newest. With words it returns what has them,
// the best match first. The second result counts what is past the limit.
func (r *Reader) Recall(ctx context.Context, key conversation.Key, project string, query Query) (items []block.Item, more int, err error) {
	if query.Kind != "" {
		if query.Kind = kindNamed(query.Kind); query.Kind == "" {
			return nil, 0, fmt.Errorf("the kinds are %s", strings.Join(Kinds(), ", "))
		}
	}
	c, _ := r.store.Conversation(key) // a host without hooks has none
	c = cmp.Or(c, &conversation.Record{Key: key, Project: project})
	facts, err := r.factsOf(ctx, c)
	said, saidErr := r.Said(c)
	all := candidates(facts, said)
	if query.Kind != "" {
		all = slices.DeleteFunc(all, func(c candidate) bool { return !isKind(c.Item, query.Kind) })
	}
	if kind := kindNamed(query.Words); kind != "" && query.Kind == "" {
		listed := slices.DeleteFunc(slices.Clone(all), func(c candidate) bool { return !isKind(c.Item, kind) })
		others := slices.DeleteFunc(all, func(c candidate) bool { return isKind(c.Item, kind) })
		all = slices.Concat(listed, matching(others, query.Words))
	} else if strings.TrimSpace(query.Words) != "" && (kind == "" || kind != query.Kind) {
		all = matching(all, query.Words)
	}
	for _, found := range all[:min(len(all), max(query.Limit, 0))] {
		if found.message != nil {
			found.Item = facts.MessageItem(passage(*found.message, query.Words))
		}
		items = append(items, found.Item)
	}
	return items, len(all) - len(items), errors.Join(err, saidErr)
}

func (r *Reader) factsOf(ctx context.Context, c *conversation.Record) (block.Facts, error) {
	var notesErr, memoryErr, rulesErr, pinsErr error
	facts := block.Facts{Now: r.store.Now().Time}
	c.Memory.Findings, notesErr = r.Notes(ctx, c, snapshot.MaxNotes)
	facts.Memory, memoryErr = r.current(ctx, c, r.RobotEvents(ctx))
	if facts.Memory.RulesDropped > 0 {
		facts.Memory.Rules, rulesErr = r.store.AllRules(ctx, *c)
	}
	facts.Pins, pinsErr = r.store.Pins(ctx)
	if pad.IsCurrent(c) {
		facts.PlanFile = c.Pad.Name
	}
	return facts, errors.Join(notesErr, memoryErr, rulesErr, pinsErr)
}

// A candidate is an item that may be found. That of a message is written only if it is returned.
type candidate struct {
	block.Item
	message *conversation.Entry
	score   float64
}

func candidates(facts block.Facts, said []conversation.Entry) []candidate {
	work := facts.Items()
	block.Rank(work)
	var all []candidate
	for _, item := range slices.Concat(facts.StandingItems(), work, facts.FileItems()) {
		all = append(all, candidate{Item: item})
	}
	seen := make(map[string]bool)
	for _, rule := range facts.Memory.Rules {
		seen[rule.Text] = true
	}
	for _, entry := range slices.Backward(slices.Concat(unlogged(facts.Memory.History), said)) {
		if text := strings.TrimSpace(entry.Text + "\n" + entry.Asked); !seen[text] {
			seen[text] = true
			all = append(all, candidate{Item: block.Item{Kind: block.History, Text: text}, message: &entry})
		}
	}
	return all
}

// unlogged returns the entries that the log may lack, as no hook has run since the first release stored them.
func unlogged(history []conversation.Entry) []conversation.Entry {
	return slices.DeleteFunc(slices.Clone(history), func(entry conversation.Entry) bool { return !entry.WasRule })
}

// matching ranks by BM25, in which a rare word counts for more than a common one and a short text for
// more than a long one. The query's words in their order count once more.
func matching(all []candidate, query string) []candidate {
	const k1, b = 1.2, 0.5
	wanted, exact := phrase.TopicOf(query), phrase.Key(query)
	terms, having, total := make([]phrase.Topic, len(all)), make(map[string]int), 0
	for i, c := range all {
		terms[i] = termsOf(c.Text)
		total += len(terms[i])
		for _, term := range wanted {
			if terms[i].Has(term) {
				having[term]++
			}
		}
	}
	for i := range all {
		c, length := &all[i], float64(len(terms[i])*len(all))/float64(max(total, 1))
		for _, term := range wanted {
			if n := float64(having[term]); terms[i].Has(term) {
				c.score += math.Log(1+(float64(len(all))-n+0.5)/(n+0.5)) * (k1 + 1) / (1 + k1*(1-b+b*length))
			}
		}
		if key := phrase.Key(c.Text); phrase.Mentions(key, exact) || len(wanted) == 0 && len(exact) > 2 && strings.Contains(key, exact) {
			c.score = 2*c.score + 1
		}
		if c.Kind == block.Pin || c.Kind == block.Rule {
			c.score *= 2
		}
	}
	all = slices.DeleteFunc(all, func(c candidate) bool { return c.score == 0 })
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	return all
}

// termsOf returns a text's topic, and the names by which people ask for the addresses in it.
func termsOf(text string) phrase.Topic {
	terms := []string{text}
	for field := range strings.FieldsSeq(text) {
		if field = strings.Trim(field, `.,;"'()`); !strings.ContainsAny(field, ".:/") {
			continue
		}
		host, _, _ := strings.Cut(field[strings.LastIndexAny(field, "@/")+1:], ":")
		if _, err := netip.ParseAddr(host); err == nil {
			terms = append(terms, "ip address host")
		} else if strings.Contains(field, "://") {
			terms = append(terms, "url address link")
		} else if strings.Contains(field, "/") {
			terms = append(terms, "path file folder", strings.ReplaceAll(field, ".", " "))
		}
	}
	return phrase.TopicOf(strings.Join(terms, " "))
}

// passage cuts a long message to the part of it that starts near the first of the query's words.
func passage(entry conversation.Entry, query string) conversation.Entry {
	const size = 900 // bytes
	if len(entry.Text) <= size {
		return entry
	}
	wanted, parts := phrase.TopicOf(query), phrase.Parts(entry.Text)
	best, most := 0, 0
	for i, part := range parts {
		if shared := wanted.Shared(termsOf(part.Text)); shared > most {
			best, most = i, shared
		}
	}
	var lines []string
	from, to := max(0, best-1), max(0, best-1)
	for length := 0; to < len(parts) && (to <= best || length < size); to++ {
		lines = append(lines, phrase.Ends(parts[to].Text, size))
		length += len(lines[len(lines)-1])
	}
	if from > 0 {
		lines = slices.Insert(lines, 0, phrase.Gap)
	}
	if to < len(parts) {
		lines = append(lines, phrase.Gap)
	}
	entry.Text = strings.Join(lines, "\n")
	return entry
}
