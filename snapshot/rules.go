package snapshot

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/internal/record"
)

// MaxRules is how many rules a project keeps in force.
const MaxRules = 2000

// ruleRecord is a standing rule of a project's. It is a record of its own, so that it outlasts the
// conversation in which it was said. A rule that changes, or is said again, gets a new one.
type ruleRecord struct {
	Record
	conversation.Key                   // where it was last said or changed
	Project          string            `json:"project,omitzero"`
	Rule             conversation.Rule `json:"rule"`
}

// scopeOf begins the subject of every rule that a conversation shares in.
func scopeOf(c *conversation.Record) string {
	if c.Alone {
		return subjectOf(conversation.Key{Conversation: c.Conversation})
	}
	return ProjectID(c.Project)
}

func wordsOf(rule conversation.Rule) string { return codec.Digest(rule.Words()) }

// editionOf begins the id of a record that holds a rule as it is now, so a listing tells whether one does.
func editionOf(rule conversation.Rule) string {
	texts := []string{rule.Text}
	for _, later := range rule.Later {
		texts = append(texts, later.Text)
	}
	return rule.ID + "-" + codec.Digest(strings.Join(texts, "\n"))[:8]
}

// currentRules returns the record that counts for each rule whose subject begins with scope, by the
// rest of that subject. It is the newest in force among each writer's last, or else the newest.
func currentRules(refs []record.Ref, scope string) map[string]record.Ref {
	current, seen, unpinned := make(map[string]record.Ref), make(map[string]bool), record.Unpinned(refs)
	for _, r := range refs {
		if r.Kind != record.Rule || seen[r.Subject] || !strings.HasPrefix(r.Subject, scope) {
			continue
		}
		seen[r.Subject] = true
		words := strings.TrimPrefix(r.About(), scope)
		if newer, known := current[words]; !known || unpinned[newer.Target()] && !unpinned[r.Target()] {
			current[words] = r
		}
	}
	return current
}

// AdoptRules brings a conversation's rules up to date with its project's, as this machine has them.
// Unpinned rules may be among them afterwards: see [Store.InForce]. It changes nothing that c
// shares with a copy of itself.
func (s *Store) AdoptRules(ctx context.Context, c *conversation.Record) error {
	refs, err := s.records.Refs()
	current := currentRules(refs, scopeOf(c))
	if len(current) == 0 {
		return err
	}
	c.Memory.Rules, c.Kept = slices.Clone(c.Memory.Rules), maps.Clone(c.Kept)
	own := make(map[string]conversation.Rule, len(c.Memory.Rules))
	for _, rule := range c.Memory.Rules {
		own[wordsOf(rule)] = rule
	}
	unpinned := record.Unpinned(refs)
	for words, r := range current {
		rule, has := own[words]
		switch kept := c.Kept[words]; {
		case !has && unpinned[r.Target()], has && kept == r.ID:
		case has && kept != "" && !strings.HasPrefix(kept, editionOf(rule)): // its own change is yet to be stored
		case has && strings.HasPrefix(r.ID, editionOf(rule)):
			noteKept(c, words, r)
		default:
			if stored := s.readRule(ctx, r); stored != nil {
				adopt(c, r, stored)
			}
		}
	}
	return nil
}

// readRule returns a rule with its times on the present clock, or nil after a warning.
func (s *Store) readRule(ctx context.Context, r record.Ref) *ruleRecord {
	for stored := range records[ruleRecord](ctx, s, []record.Ref{r}, func(record.Ref) bool { return true }) {
		conversation.Retime(stored, s.Now().Time.Sub(stored.Time)-time.Duration(stored.Age))
		return stored
	}
	return nil
}

// adopt puts a stored rule among a conversation's, in place of the one with its words.
func adopt(c *conversation.Record, r record.Ref, stored *ruleRecord) {
	rules, rule, words := c.Memory.Rules, stored.Rule, stored.Rule.Words()
	rule.Earlier = rule.Earlier || stored.Conversation != c.Conversation
	if i := slices.IndexFunc(rules, func(own conversation.Rule) bool { return own.Words() == words }); i >= 0 {
		if rules[i].ID == rule.ID {
			rule.Earlier = rules[i].Earlier
		}
		rules = slices.Delete(rules, i, i+1)
	}
	place := len(rules)
	for place > 0 && rules[place-1].Time.After(rule.Time) {
		place--
	}
	c.Memory.Rules = slices.Insert(rules, place, rule)
	noteKept(c, wordsOf(rule), r)
}

func noteKept(c *conversation.Record, words string, r record.Ref) {
	if c.Kept == nil {
		c.Kept = make(map[string]string)
	}
	c.Kept[words] = r.ID
}

// keepRules writes a record of each of a conversation's rules that is new or changed, the newest
// first, and reports whether there was one. Once ctx has ended it leaves the rest for the next call.
// A rule from before began came out of a transcript, which may have been read before.
func (s *Store) keepRules(ctx context.Context, c *conversation.Record, began time.Time) (wrote bool, err error) {
	pending := slices.DeleteFunc(slices.Clone(c.Memory.Rules), func(rule conversation.Rule) bool {
		return !rule.Stands() || strings.HasPrefix(c.Kept[wordsOf(rule)], editionOf(rule))
	})
	if len(pending) == 0 || c.Agent != "" {
		return false, nil
	}
	refs, err := s.records.Refs()
	if err != nil {
		return false, err
	}
	scope, writer, unpinned := scopeOf(c), s.writer(ctx), record.Unpinned(refs)
	current, room := currentRules(refs, scope), MaxRules
	for _, r := range current {
		if !unpinned[r.Target()] {
			room--
		}
	}
	for _, rule := range slices.Backward(pending) {
		if wrote && ctx.Err() != nil {
			break
		}
		words := wordsOf(rule)
		r, known := current[words]
		if known && strings.HasPrefix(r.ID, editionOf(rule)) {
			noteKept(c, words, r)
			continue
		}
		if known && r.Target() != rule.ID && rule.Time.Before(began) {
			if stored := s.readRule(ctx, r); stored != nil && rule.Time.Before(s.lastTouched(ctx, refs, stored)) {
				adopt(c, r, stored) // it is no new saying, so it stays as it is, or out
				continue
			}
		}
		if !known || unpinned[r.Target()] {
			if room--; room < 0 {
				return wrote, fmt.Errorf("%w: this project has %d rules, so new ones end with their conversation: unpin some", ErrInvalid, MaxRules)
			}
		}
		r = record.Ref{ID: editionOf(rule) + codec.RandomHex(4), Subject: record.By(scope+words, writer)}
		if err := s.addToDisk(ctx, &ruleRecord{Record: Record{Kind: record.Rule}, Key: c.Key, Project: c.Project, Rule: rule}, r); err != nil {
			return wrote, err
		}
		noteKept(c, words, r)
		wrote = true
	}
	return wrote, nil
}

// lastTouched returns when a rule was unpinned, or else stored.
func (s *Store) lastTouched(ctx context.Context, refs []record.Ref, stored *ruleRecord) time.Time {
	age := stored.Age
	for removal := range records[unpin](ctx, s, refs, func(r record.Ref) bool { return r.Kind == record.Unpin && r.Subject == stored.Rule.ID }) {
		age = min(age, removal.Age)
	}
	return s.Now().Time.Add(-time.Duration(age))
}

// InForce returns those of some rules that were not unpinned.
func (s *Store) InForce(ctx context.Context, rules []conversation.Rule) ([]conversation.Rule, error) {
	unpinned, err := s.Unpinned(ctx)
	return slices.DeleteFunc(slices.Clone(rules), func(rule conversation.Rule) bool { return unpinned[rule.ID] }), err
}
