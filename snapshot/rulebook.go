package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/internal/record"
)

// MaxRules is how many rules a project keeps in force.
const MaxRules = 20_000

// errNoTime means that some rules were left to be written later.
var errNoTime = errors.New("out of time")

// ruleRecord is a standing rule of a project's. It is a record of its own, so that it outlasts the
// conversation in which it was said. A rule that changes, or is said again, gets a new one.
//
// Its subject is its scope and the digest of its words. Its id is its edition, the millisecond in which it
// was said and a random part, so that a listing tells which rules a conversation lacks.
type ruleRecord struct {
	Record
	conversation.Key                   // where it was last said or changed
	Project          string            `json:"project,omitzero"`
	Rule             conversation.Rule `json:"rule"`
}

// scopeOf names those who share their rules with a conversation.
func scopeOf(c *conversation.Record) string {
	if c.Alone {
		return subjectOf(conversation.Key{Conversation: c.Conversation})
	}
	return ProjectID(c.Project)
}

func wordsOf(rule conversation.Rule) string { return codec.Digest(rule.Words()) }

// The lengths of the parts of a record's id.
const editionDigits, saidDigits = 8, 11

// editionOf is the rule's id, and a digest that changes with what is shown of it.
func editionOf(rule conversation.Rule) string {
	texts := []string{rule.Text}
	for _, later := range rule.Later {
		texts = append(texts, later.Text)
	}
	return rule.ID + "-" + codec.Digest(strings.Join(texts, "\n"))[:editionDigits]
}

// isEdition reports whether the record with an id holds a rule as it is now.
func isEdition(id string, rule conversation.Rule) bool { return strings.HasPrefix(id, editionOf(rule)) }

// firstSaidFirst orders the records of rules.
func firstSaidFirst(a, b record.Ref) int {
	said := func(r record.Ref) string {
		rest := r.ID[min(len(r.Target())+1+editionDigits, len(r.ID)):]
		return rest[:min(len(rest), saidDigits)]
	}
	return cmp.Or(strings.Compare(said(a), said(b)), record.NewestFirst(b, a))
}

// currentRules returns the record that counts for each rule, by its subject less a scope and its
// writer. It is the newest in force among each writer's last, or else the newest.
func currentRules(refs []record.Ref, scope string, unpinned map[string]bool) map[string]record.Ref {
	current, seen := make(map[string]record.Ref, len(refs)), make(map[string]bool, len(refs))
	for _, r := range refs {
		if r.Kind != record.Rule || seen[r.Subject] {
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

// A rulebook is the listing of one scope's rules on this machine.
type rulebook struct {
	store    *Store
	scope    string
	others   []record.Ref          // the records that are no rules
	current  map[string]record.Ref // by the digest of their words
	unpinned map[string]bool
	newest   record.Ref // of all these records, and those written since
	written  []record.Ref
}

func (s *Store) rulebook(scope string) (*rulebook, error) {
	others, othersErr := s.records.Refs()
	rules, err := s.records.Rules(scope)
	if err = errors.Join(othersErr, err); err != nil {
		return nil, err
	}
	unpinned := record.Unpinned(others)
	return &rulebook{
		store: s, scope: scope, others: others, unpinned: unpinned,
		current: currentRules(rules, scope, unpinned), newest: newestOf(others, rules),
	}, nil
}

// inForce returns the records that count and were not unpinned, in no order.
func (b *rulebook) inForce() []record.Ref {
	refs := make([]record.Ref, 0, len(b.current))
	for _, r := range b.current {
		if !b.unpinned[r.Target()] {
			refs = append(refs, r)
		}
	}
	return refs
}

// A readRule is a record as it was read at a moment. Records never change, so a server reads each only once.
type readRule struct {
	ruleRecord
	at clock.Stamp
}

// read returns a rule with its times on the present clock, or nil after a warning.
func (b *rulebook) read(ctx context.Context, r record.Ref) *ruleRecord {
	s, now := b.store, b.store.Now()
	cached, _ := s.shared.rules.Load(r.Subject)
	known, _ := cached.(*readRule)
	if known == nil || known.ID != r.ID {
		known = &readRule{at: now}
		if err := s.readRecord(ctx, r, &known.ruleRecord); err != nil {
			s.warnUnlessMissing(err)
			return nil
		}
		s.shared.rules.Store(r.Subject, known)
	}
	stored := known.ruleRecord
	stored.Age, stored.Rule.Later = stored.Age+clock.AgeAt(now, known.at), slices.Clone(stored.Rule.Later)
	conversation.Retime(&stored, now.Time.Sub(stored.Time)-time.Duration(stored.Age))
	return &stored
}

// lastTouched returns when a rule was unpinned, or else stored.
func (b *rulebook) lastTouched(ctx context.Context, stored *ruleRecord) time.Time {
	age := stored.Age
	for removal := range records[unpin](ctx, b.store, b.others, func(r record.Ref) bool { return r.Kind == record.Unpin && r.Subject == stored.Rule.ID }) {
		age = min(age, removal.Age)
	}
	return b.store.Now().Time.Add(-time.Duration(age))
}

// write flushes a record of each of some rules of a conversation's, and notes that in its Kept. Once
// ctx has ended, it fails with errNoTime.
func (b *rulebook) write(ctx context.Context, c *conversation.Record, rules []conversation.Rule) error {
	const together = 32 // a disk takes their flushes in little more time than one
	for from := 0; from < len(rules); from += together {
		if from > 0 && ctx.Err() != nil {
			return errNoTime
		}
		if err := b.writeAll(ctx, c, rules[from:min(from+together, len(rules))]); err != nil {
			return err
		}
	}
	return nil
}

func (b *rulebook) writeAll(ctx context.Context, c *conversation.Record, rules []conversation.Rule) error {
	s := b.store
	if len(b.current) >= MaxRules && len(b.inForce()) >= MaxRules {
		return fmt.Errorf("%w: this project has %d rules, so new ones stay with their conversation: unpin some", ErrInvalid, MaxRules)
	}
	writer, counter, now := s.writer(ctx), s.nextCounter(b.newest, nil), s.Now()
	refs, errs := make([]record.Ref, len(rules)), make([]error, len(rules))
	var flushes sync.WaitGroup
	for i, rule := range rules {
		refs[i] = record.Ref{
			Counter: counter + uint64(i), Kind: record.Rule, Subject: record.By(b.scope+wordsOf(rule), writer),
			ID: fmt.Sprintf("%s%0*x%s", editionOf(rule), saidDigits, max(rule.Time.UnixMilli(), 0), codec.RandomHex(4)),
		}
		var data []byte
		if data, errs[i] = s.encode(refs[i], &ruleRecord{Key: c.Key, Project: c.Project, Rule: rule}, now); errs[i] != nil {
			continue
		}
		if flush := func() { errs[i] = s.flush(refs[i], data, now) }; i < len(rules)-1 {
			flushes.Go(flush)
		} else {
			flush() // most often the only one, which is not worth a thread
		}
	}
	flushes.Wait()
	var editions []record.Ref // each new one, and the one that it may replace
	for i, r := range refs {
		if words := wordsOf(rules[i]); errs[i] == nil {
			if old, known := b.current[words]; known {
				editions = append(editions, r, old)
			}
			b.current[words], b.newest, b.written = r, r, append(b.written, r)
			noteKept(c, words, r)
		}
	}
	if len(editions) > 0 {
		s.records.Tidy(editions)
	}
	return cmp.Or(errs...)
}

func noteKept(c *conversation.Record, words string, r record.Ref) {
	if c.Kept == nil {
		c.Kept = make(map[string]string)
	}
	c.Kept[words] = r.ID
}
