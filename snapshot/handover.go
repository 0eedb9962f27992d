package snapshot

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/internal/disk"
)

// The handover folder has an empty file for each conversation whose work no later one has taken up.
// Its name is a [Handover]. So that work is found however many conversations have come since, without
// reading them, and a conversation's end is noted even on a full disk.
const handoverDir = "handover"

// wholeRemains is how many conversations that are over a new one reads whole.
const wholeRemains = 16

// Handover is what is known of an untaken conversation without reading it.
type Handover struct {
	// Fate is empty while the conversation runs, and after a crash.
	Fate conversation.Fate
	// Hosts has the process that is taken to hold it, if one is known.
	Hosts []conversation.Host

	project, subject string // digests
}

func handoverOf(c *conversation.Record) Handover {
	return Handover{Fate: c.Fate(), Hosts: c.Hosts[max(0, len(c.Hosts)-1):], project: ProjectID(c.Project), subject: subjectOf(c.Key)}
}

func (h Handover) name() string {
	return h.project + "." + h.subject + "." + stateName(h.Fate, h.Hosts)
}

func stateName(fate conversation.Fate, hosts []conversation.Host) string {
	if len(hosts) == 0 {
		return string(fate)
	}
	host := hosts[len(hosts)-1]
	return fmt.Sprintf("%s.%d.%d.%s", fate, host.PID, host.Start, host.Boot)
}

// Is reports whether the handover is a conversation's.
func (h Handover) Is(key conversation.Key) bool { return h.subject == subjectOf(key) }

// Among returns a test of whether a conversation is one of some.
func Among(handovers []Handover) func(conversation.Key) bool {
	subjects := slices.Sorted(slices.Values(subjectsOf(handovers)))
	return func(key conversation.Key) bool {
		_, found := slices.BinarySearch(subjects, subjectOf(key))
		return found
	}
}

func (s *Store) handovers() ([]Handover, error) {
	names, err := disk.ReadDir(s.disk.Path(handoverDir))
	handovers := make([]Handover, 0, len(names))
	for _, name := range names {
		parts := strings.Split(name, ".")
		if len(parts) != 3 && len(parts) != 6 {
			continue
		}
		h := Handover{project: parts[0], subject: parts[1], Fate: conversation.Fate(parts[2])}
		if len(parts) == 6 {
			pid, _ := strconv.Atoi(parts[3]) // then no such process runs
			start, _ := strconv.ParseInt(parts[4], 10, 64)
			h.Hosts = []conversation.Host{{PID: pid, Start: start, Boot: parts[5]}}
		}
		handovers = append(handovers, h)
	}
	return handovers, err
}

// Handovers lists the conversations, running or over, whose work no later one has taken up. A
// conversation takes up the work of those in its Follows.
func (s *Store) Handovers() ([]Handover, error) {
	upgradeErr := s.upgrade()
	handovers, err := s.handovers()
	return handovers, errors.Join(upgradeErr, err)
}

// HandoversIn is [Store.Handovers] for one project.
func (s *Store) HandoversIn(project string) ([]Handover, error) {
	handovers, err := s.Handovers()
	id := ProjectID(project)
	return slices.DeleteFunc(handovers, func(h Handover) bool { return h.project != id }), err
}

// Remains reads some untaken conversations, and returns the last heard from first. Of all but the
// last changed it reads only the open work, and passes over those that have none.
func (s *Store) Remains(ctx context.Context, handovers []Handover) []*conversation.Record {
	var found []*conversation.Record
	subjects := subjectsOf(handovers)
	for _, subject := range s.lastChangedFirst(subjects) {
		if len(found) < wholeRemains {
			if c := s.remains(ctx, handovers[slices.Index(subjects, subject)]); c != nil {
				found = append(found, c)
			}
		} else if c := s.work(subject); len(c.Memory.Tasks)+len(c.Memory.Decisions) > 0 {
			found = append(found, c)
		}
	}
	found = withoutTaken(found) // by a hook that was killed before it could say so here
	slices.SortFunc(found, func(a, b *conversation.Record) int { return b.LastSign().Compare(a.LastSign()) })
	return found
}

// LastChanged returns the key of the last changed of some conversations, or a zero key.
func (s *Store) LastChanged(handovers []Handover) conversation.Key {
	for _, subject := range s.lastChangedFirst(subjectsOf(handovers)) {
		var c conversation.Record
		if _, err := s.disk.LoadOutline(s.conversationPath(subject), &c); err == nil {
			return c.Key
		}
	}
	return conversation.Key{}
}

func subjectsOf(handovers []Handover) []string {
	subjects := make([]string, len(handovers))
	for i, h := range handovers {
		subjects[i] = h.subject
	}
	return subjects
}

// lastChangedFirst sorts the subjects of conversations by the times of their records' files.
func (s *Store) lastChangedFirst(subjects []string) []string {
	changed := make(map[string]time.Time, len(subjects))
	for _, subject := range subjects {
		if info, err := os.Lstat(s.conversationPath(subject)); err == nil {
			changed[subject] = info.ModTime()
		}
	}
	return slices.SortedFunc(slices.Values(subjects), func(a, b string) int { return changed[b].Compare(changed[a]) })
}

// remains returns a conversation's record, or what its last snapshot tells of it, or nil.
func (s *Store) remains(ctx context.Context, h Handover) *conversation.Record {
	c, err := s.loadConversation(h.subject)
	if err != nil {
		s.warnUnlessMissing(err)
		last := s.lastOnDisk(ctx, h.subject)
		if last == nil {
			return nil
		}
		c = &conversation.Record{Key: last.Key, Project: last.Project, Hosts: h.Hosts, Memory: last.Memory, Opened: last.Time}
	}
	if c.Ended == nil && h.Fate != "" { // its record was not saved at its end
		c.Ended = &conversation.Ending{Time: c.LastHeard()}
		if h.Fate == conversation.Cleared {
			c.Ended.Reason = conversation.ClearReason
		}
	}
	return c
}

func withoutTaken(conversations []*conversation.Record) []*conversation.Record {
	taken := make(map[string][]time.Time)
	for _, c := range conversations {
		for _, session := range c.Follows {
			taken[session.Conversation] = append(taken[session.Conversation], session.Opened)
		}
	}
	return slices.DeleteFunc(conversations, func(c *conversation.Record) bool { return slices.ContainsFunc(taken[c.Conversation], c.Opened.Equal) })
}

// Forgo notes that nobody is to take up the work of some conversations.
func (s *Store) Forgo(handovers []Handover) (err error) {
	for _, h := range handovers {
		err = errors.Join(err, disk.Remove(s.disk.Path(handoverDir, h.name())))
	}
	return err
}

// offer notes that a conversation has work to hand on, in place of what was noted of it before.
func (s *Store) offer(c *conversation.Record) error {
	own := handoverOf(c)
	path := s.disk.Path(handoverDir, own.name())
	handovers, err := s.handovers()
	if handovers = slices.DeleteFunc(handovers, func(h Handover) bool { return h.subject != own.subject }); len(handovers) == 0 {
		return errors.Join(err, disk.Touch(path, disk.Cached))
	}
	for _, h := range handovers {
		err = errors.Join(err, os.Rename(s.disk.Path(handoverDir, h.name()), path))
	}
	return err
}

// takeUp notes that a conversation has the work of those that it follows.
func (s *Store) takeUp(c *conversation.Record) error {
	taken := make(map[string]bool)
	for _, session := range c.Follows {
		taken[subjectOf(conversation.Key{Conversation: session.Conversation})] = session.Conversation != c.Conversation
	}
	if len(taken) == 0 {
		return nil
	}
	handovers, err := s.handovers()
	return errors.Join(err, s.Forgo(slices.DeleteFunc(handovers, func(h Handover) bool { return !taken[h.subject] })))
}
