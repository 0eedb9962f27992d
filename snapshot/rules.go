package snapshot

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/internal/disk"
	"github.com/depthwatch/depthwatch/snapshot/internal/record"
)

// HeldRules is how many of its project's rules a conversation holds, which is more than a block has
// room for: half of them the first said, and half the latest. Every hook reads and writes those.
const HeldRules = 200

// AdoptRules brings a conversation's rules up to date with its project's, as this machine has them.
// Unpinned rules may be among them afterwards: see [Store.InForce]. It changes nothing that c
// shares with a copy of itself.
func (s *Store) AdoptRules(ctx context.Context, c *conversation.Record) error {
	version := s.records.RulesVersion(scopeOf(c))
	if version != "" && version == c.Adopted.Version {
		return nil
	}
	omitted, err := s.adoptRules(ctx, c, HeldRules)
	if err == nil {
		c.Adopted = conversation.Adopted{Version: version, Omitted: omitted}
	}
	return err
}

// AllRules returns the rules in force for a conversation, however many its project has.
func (s *Store) AllRules(ctx context.Context, c conversation.Record) ([]conversation.Rule, error) {
	if _, err := s.adoptRules(ctx, &c, MaxRules); err != nil {
		return nil, err
	}
	return s.InForce(ctx, c.Memory.Rules)
}

// adoptRules leaves a conversation with up to most of its project's rules, and returns how many others there are.
func (s *Store) adoptRules(ctx context.Context, c *conversation.Record, most int) (omitted int, err error) {
	book, err := s.rulebook(scopeOf(c))
	if err != nil || len(book.current) == 0 {
		return 0, err
	}
	middle := make(map[string]bool)
	if refs := book.inForce(); len(refs) > most {
		slices.SortFunc(refs, firstSaidFirst)
		for _, r := range refs[most/2 : len(refs)-most/2] {
			middle[r.ID] = true
		}
	}
	held := holdingOf(c)
	for words, r := range book.current {
		rule, has := held.rule(words)
		switch kept := c.Kept[words]; {
		case has && kept != "" && !isEdition(kept, rule): // its own change is yet to be stored
		case middle[r.ID]:
			held.drop(words)
		case !has && book.unpinned[r.Target()], has && kept == r.ID:
		case has && isEdition(r.ID, rule):
			noteKept(c, words, r)
		default:
			if stored := book.read(ctx, r); stored != nil {
				held.adopt(r, stored)
			}
		}
	}
	held.close()
	return len(middle), nil
}

// A holding changes a conversation's rules, by the digests of their words.
type holding struct {
	c      *conversation.Record
	places map[string]int // in its rules
}

func holdingOf(c *conversation.Record) holding {
	c.Memory.Rules, c.Kept = slices.Clone(c.Memory.Rules), maps.Clone(c.Kept)
	h := holding{c, make(map[string]int, len(c.Memory.Rules))}
	for i, rule := range c.Memory.Rules {
		h.places[wordsOf(rule)] = i
	}
	return h
}

func (h holding) rule(words string) (conversation.Rule, bool) {
	if i, has := h.places[words]; has {
		return h.c.Memory.Rules[i], true
	}
	return conversation.Rule{}, false
}

func (h holding) drop(words string) {
	if i, has := h.places[words]; has {
		h.c.Memory.Rules[i] = conversation.Rule{}
		delete(h.c.Kept, words)
	}
}

// adopt takes a stored rule in place of the one with its words.
func (h holding) adopt(r record.Ref, stored *ruleRecord) {
	rule, words := stored.Rule, wordsOf(stored.Rule)
	rule.Earlier = rule.Earlier || stored.Conversation != h.c.Conversation
	if own, _ := h.rule(words); own.ID == rule.ID {
		rule.Earlier = own.Earlier
	}
	h.drop(words)
	h.c.Memory.Rules = append(h.c.Memory.Rules, rule)
	noteKept(h.c, words, r)
}

// close puts the rules in the order that they were said.
func (h holding) close() {
	rules := slices.DeleteFunc(h.c.Memory.Rules, func(rule conversation.Rule) bool { return rule.Text == "" })
	slices.SortStableFunc(rules, func(a, b conversation.Rule) int { return a.Time.Compare(b.Time) })
	h.c.Memory.Rules = rules
}

// keepRules writes a record of each of a conversation's rules that is new or changed, and returns
// those. What it cannot write now makes the conversation a leftover.
// A rule from before began came out of a transcript, which may have been read before.
func (s *Store) keepRules(ctx context.Context, c *conversation.Record, began time.Time) (written []record.Ref, err error) {
	pending := slices.DeleteFunc(slices.Clone(c.Memory.Rules), func(rule conversation.Rule) bool { return isEdition(c.Kept[wordsOf(rule)], rule) })
	if len(pending) == 0 || c.Agent != "" {
		return nil, nil
	}
	book, err := s.rulebook(scopeOf(c))
	if err != nil {
		return nil, err
	}
	var fresh []conversation.Rule
	held, isLeftover := holdingOf(c), false
	for _, rule := range pending {
		r, known := book.current[wordsOf(rule)]
		if known && isEdition(r.ID, rule) {
			noteKept(c, wordsOf(rule), r)
			continue
		}
		if known && r.Target() != rule.ID && rule.Time.Before(began) {
			if stored := book.read(ctx, r); stored != nil && rule.Time.Before(book.lastTouched(ctx, stored)) {
				held.adopt(r, stored) // it is no new saying, so it stays as it is, or out
				continue
			}
		}
		if rule.Stands() {
			fresh = append(fresh, rule)
		} else {
			isLeftover = true
		}
	}
	held.close()
	if deadline, ok := ctx.Deadline(); ok { // the rest is for answering
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)/3)
		defer cancel()
	}
	if err = book.write(ctx, c, fresh); err == nil && !isLeftover {
		return book.written, nil
	} else if errors.Is(err, errNoTime) {
		err = nil
	}
	return book.written, errors.Join(err, disk.Touch(s.leftoverPath(c), disk.Cached))
}

// InForce returns those of some rules that were not unpinned.
func (s *Store) InForce(ctx context.Context, rules []conversation.Rule) ([]conversation.Rule, error) {
	unpinned, err := s.Unpinned(ctx)
	return slices.DeleteFunc(slices.Clone(rules), func(rule conversation.Rule) bool { return unpinned[rule.ID] }), err
}
